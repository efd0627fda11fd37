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
)

// An entry is what is known of one origin. It never changes once cached.
type entry struct {
	until   time.Time // when to ask the site again
	forgets int       // the Cache's, when the renewal began
	bytes   int64

	good     goodCopy
	outage   *robots.Policy // why the last fetch failed, if it did
	failures int            // in a row
}

// A goodCopy is the last answer that said what the file is. Its zero value is none.
type goodCopy struct {
	policy *robots.Policy
	size   int
	metadata

	// Earlier releases stored some answers that say nothing of the file, such as
	// 408. One of those serves while it is fresh, but never replaces a real copy.
	doubtful bool
}

func newCopy(k key, m metadata, body []byte) goodCopy {
	p := robots.ParseResponse(k.location, m.Status, bytes.NewReader(body))
	return goodCopy{policy: p, size: p.Size(), metadata: m, doubtful: !request.IsAnswer(m.Status, body)}
}

func (e *entry) serve() *robots.Policy {
	if e.outage == nil || e.good.policy != nil && time.Since(e.good.Fetched) < maxStale {
		return e.good.policy
	}
	return e.outage // RFC 9309 section 2.3.1.4
}

// A renewal gets the successor of an entry, from the Store or else from the site.
type renewal struct {
	cache   *Cache
	key     key
	client  *http.Client
	mustAsk bool // Forget was called, so a fresh copy in the Store will not do
	forgets int

	observe func(Event)
	events  []Event // for observe, once the renewal is over
}

func (r *renewal) note(e Event) {
	if r.observe != nil {
		e.URL = r.key.location
		r.events = append(r.events, e)
	}
}

func (r *renewal) renew(ctx context.Context, old *entry) *entry {
	e := &entry{good: old.good, forgets: r.forgets}
	if e.good.doubtful {
		e.good = goodCopy{}
	}
	stored, body, storeWorks := r.load(ctx)
	inStore := stored.policy != nil && !stored.Fetched.Before(e.good.Fetched) && (!stored.doubtful || e.good.policy == nil)
	// After Forget, a failed fetch is tried again although the stored copy is still fresh.
	isNews := !r.mustAsk && (old.outage == nil || stored.Fetched.After(e.good.Fetched))
	if inStore && isNews && time.Now().Before(stored.expiry(r.cache.MaxAge)) {
		e.good, e.until = stored, stored.expiry(r.cache.MaxAge)
		r.note(Event{Kind: KindLoaded, Status: stored.Status, Duration: max(time.Since(stored.Fetched), 0)})
		return e
	}
	if inStore && !stored.doubtful {
		e.good = stored
	}

	// No body is kept in memory, so a Store that lacks it needs a whole response.
	conditions := e.good.conditions()
	if storeWorks && !inStore {
		conditions = nil
	}
	start := time.Now()
	resp, unchanged, err := r.fetch(ctx, conditions, e.good.Source)
	if err == nil && unchanged {
		e.good.confirm(resp.Header)
		r.note(Event{Kind: KindRevalidated, Status: resp.Status, Duration: time.Since(start)})
	} else if err == nil {
		fetched := newCopy(r.key, newMetadata(resp), resp.Body)
		err = errors.Unwrap(fetched.policy.Err()) // as for gzip data
		if err == nil {
			e.good, body = fetched, resp.Body
			r.note(Event{Kind: KindFetched, Status: resp.Status, Duration: time.Since(start)})
		}
	}
	if err != nil {
		r.fail(e, old.failures+1, resp, err)
		return e
	}
	e.until = e.good.expiry(r.cache.MaxAge)
	if inStore || !unchanged {
		r.save(ctx, e.good.metadata, body)
	}
	return e
}

// fetch asks the site. Any conditions are for the file at source.
func (r *renewal) fetch(ctx context.Context, conditions http.Header, source string) (resp request.Response, unchanged bool, err error) {
	resp, err = request.Get(ctx, r.client, r.key.userAgent, r.key.location, conditions)
	switch {
	case err != nil || request.IsAnswer(resp.Status, resp.Body):
		return resp, false, err
	case resp.Status != http.StatusNotModified || len(conditions) == 0:
		return resp, false, request.StatusError(resp.Status)
	case resp.URL != source: // a redirect now leads to some other file
		return r.fetch(ctx, nil, "")
	}
	return resp, true, nil
}

func (r *renewal) fail(e *entry, failures int, resp request.Response, err error) {
	delay := retryDelay(resp.Header, failures)
	e.outage, e.failures, e.until = robots.Unreachable(r.key.location, resp.Status, err), failures, time.Now().Add(delay)
	r.note(Event{Kind: KindUnreachable, Status: resp.Status, Duration: delay, Err: err})
	if e.serve() != e.outage {
		r.note(Event{Kind: KindStale, Status: resp.Status, Duration: time.Since(e.good.Fetched), Err: err})
	}
}
