package polite

// This file is the life of an entry: fetched, fresh, revalidated, stale.

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/internal/status"
)

// An entry is what is known of one origin. It never changes once cached.
type entry struct {
	until time.Time // when to ask the site again
	bytes int64

	good      *robots.Policy // from the last good answer, if any
	goodBytes int64
	receipt   receipt // of that answer

	outage   *robots.Policy // why the last fetch failed, if it did
	failures int            // in a row
}

func (e *entry) current() bool { return time.Now().Before(e.until) }

func (e *entry) serve() *robots.Policy {
	if e.outage == nil || e.good != nil && time.Since(e.receipt.Fetched) < maxStale {
		return e.good
	}
	return e.outage // RFC 9309 section 2.3.1.4
}

func (e *entry) setGood(k key, r receipt, body []byte) {
	e.good, e.receipt = robots.ParseResponse(k.location, r.Status, bytes.NewReader(body)), r
	e.goodBytes = int64(e.good.Size())
}

// renew returns the successor of old, from the Store or else from the site.
func (c *Cache) renew(ctx context.Context, client *http.Client, k key, old *entry) *entry {
	e := &entry{good: old.good, goodBytes: old.goodBytes, receipt: old.receipt}
	stored, body, hasBody := c.load(ctx, k)
	if hasBody = hasBody && !stored.Fetched.Before(e.receipt.Fetched); hasBody {
		e.setGood(k, stored, body)
		if e.until = stored.expiry(c.MaxAge); e.current() {
			return e
		}
	}

	conditions := e.receipt.conditions()
	resp, err := request.Get(ctx, client, k.userAgent, k.location, conditions)
	unchanged := err == nil && resp.Status == http.StatusNotModified && len(conditions) > 0
	if unchanged && resp.URL != e.receipt.Source { // a redirect now leads to some other file
		resp, err = request.Get(ctx, client, k.userAgent, k.location, nil)
		unchanged = false
	}
	if err == nil && status.IsAnswer(resp.Status) {
		err = errors.Unwrap(robots.ParseResponse(k.location, resp.Status, bytes.NewReader(resp.Body)).Err())
	}
	switch {
	case unchanged:
		e.receipt.confirm(resp.Header)
	case err == nil && status.IsAnswer(resp.Status):
		body, hasBody = resp.Body, true
		e.setGood(k, newReceipt(resp), body)
	default:
		if err == nil {
			err = status.Error(resp.Status)
		}
		e.outage, e.failures = robots.Unreachable(k.location, resp.Status, err), old.failures+1
		e.until = time.Now().Add(retryDelay(resp.Header, e.failures))
		return e
	}
	e.until = e.receipt.expiry(c.MaxAge)
	if hasBody {
		c.save(ctx, k, e.receipt, body)
	}
	return e
}
