package polite

// This file is the life of an entry: fetched, fresh, revalidated, stale.

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/date"
	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/outcome"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/polite/internal/times"
)

// An entry is what is known of one origin. Only recalledFor changes once it is cached.
type entry struct {
	until       time.Time     // when to ask the site again
	hasAnswered bool          // the site has, to one of the fetches that failed
	lastForget  times.Instant // the Cache's last call of Forget before this entry was fetched
	bytes       int64
	recalledFor atomic.Uint64 // the hash of a host whose hold was read from the Store; see restart.go

	good     goodCopy
	outage   *robots.Policy   // why the last fetch failed, if it did
	failures int              // in a row
	cause    *outcome.Outcome // of that fetch
}

// A goodCopy is the last answer that said what the file is. Its zero value is none.
type goodCopy struct {
	policy *robots.Policy
	size   int
	metadata

	// A doubtful answer may say nothing of the file. It serves while it is fresh, but
	// never replaces a real copy. A 403 is one, and so is a 408 in a Store.
	doubtful bool
}

func newCopy(k key, m metadata, body []byte) goodCopy {
	p := robots.ParseResponse(k.location(), m.Status, bytes.NewReader(body))
	return goodCopy{policy: p, size: p.Size(), metadata: m, doubtful: !request.IsAnswer(m.Status, body) || request.IsDenial(m.Status)}
}

// hasFile reports whether g is a copy of a file, and young enough to serve.
func (g *goodCopy) hasFile() bool {
	return g.policy != nil && request.IsSuccess(g.Status) && time.Since(g.Fetched) < maxStale
}

// isCurrent reports whether e may serve, given when its origin was last forgotten.
func (e *entry) isCurrent(forgotten times.Instant) bool {
	return e.lastForget >= forgotten && time.Until(e.until) > 0
}

func (e *entry) serve() *robots.Policy {
	if e.outage == nil || e.good.policy != nil && time.Since(e.good.Fetched) < maxStale {
		return e.good.policy
	}
	return e.outage // RFC 9309 section 2.3.1.4
}

// tellOutage tells try, which may be nil, why the file is unreachable and when it is fetched again.
func (e *entry) tellOutage(try *outcome.Try) {
	try.Tell(func(r *outcome.Report) { r.File, r.HasAnswered, r.Wait = e.cause, e.hasAnswered, time.Until(e.until) })
}

// A renewal gets the successor of an entry, from the Store or else from the site.
type renewal struct {
	cache  *Cache
	key    key
	client *http.Client

	lastForget times.Instant // the Cache's last call of Forget, for any site
	forgotten  time.Time     // when Forget was called, if the old entry is from before that
	notBefore  time.Time     // the end of a Retry-After whose entry was evicted, or is another process's

	observe func(Event)
	events  []Event // for observe, once the renewal is over
}

func (r *renewal) note(e Event) {
	if r.observe != nil {
		e.URL = r.key.location()
		r.events = append(r.events, e)
	}
}

// renew fails only if the site itself is at an internal address that this fetch may not reach.
// That is not kept as an outage, since it would close the site to a caller who names it.
func (r *renewal) renew(ctx context.Context, old *entry) (*entry, error) {
	e := &entry{good: old.good, lastForget: r.lastForget}
	if e.good.doubtful {
		e.good = goodCopy{}
	}
	stored, body, storeWorks := r.load(ctx)
	inStore := stored.policy != nil && !stored.Fetched.Before(e.good.Fetched) && (!stored.doubtful || e.good.policy == nil)
	if inStore && r.isNews(stored, old) && time.Now().Before(stored.expiry(r.cache.MaxAge)) {
		e.good, e.until = stored, stored.expiry(r.cache.MaxAge)
		r.note(Event{Kind: KindLoaded, Status: stored.Status, Duration: max(time.Since(stored.Fetched), 0)})
		return e, nil
	}
	if inStore && !stored.doubtful {
		e.good = stored
	}

	if storeWorks && (old == noEntry || r.forgotten.IsZero()) { // Forget overrides a Retry-After that this process knows of
		r.recallRetryAfter(ctx, e.good.Fetched)
	}
	if time.Now().Before(r.notBefore) {
		e.outage, e.until = robots.Unreachable(r.key.location(), 0, errRetryAfter), r.notBefore
		e.cause = &outcome.Outcome{Kind: outcome.Refusal, RetryAfter: time.Until(e.until)}
		return e, nil
	}

	// No body is kept in memory, so a Store that lacks it needs a whole response.
	conditions := e.good.conditions()
	if storeWorks && !inStore {
		conditions = nil
	}
	start := time.Now()
	resp, unchanged, err := r.fetch(ctx, conditions, e.good.Source)
	if refusal := guard.RefusedStart(err); refusal != nil {
		return nil, refusal
	}
	if err == nil && request.IsDenial(resp.Status) && e.good.hasFile() {
		err = request.StatusError(resp.Status)
	}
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
		r.fail(e, old, resp, err)
		if e.cause.RetryAfter > 0 && r.cache.Store != nil {
			r.noteStore(r.cache.saveHold(ctx, r.key.holdKey(), time.Until(e.until)))
		}
		return e, nil
	}
	e.until = e.good.expiry(r.cache.MaxAge)
	if (inStore || !unchanged) && (storeWorks || !e.good.doubtful) { // a Store that did not answer may hold a real copy
		r.save(ctx, e.good.metadata, body)
	}
	return e, nil
}

var errRetryAfter = errors.New("the site asked for it to be left alone for now")

// isNews reports whether a stored copy that is fresh spares asking the site.
func (r *renewal) isNews(stored goodCopy, old *entry) bool {
	if !r.forgotten.IsZero() {
		// Without the old entry, only the date shows whether the copy came after Forget.
		return old == noEntry && stored.Fetched.After(r.forgotten.Add(maxSkew))
	}
	// After Forget, a failed fetch is tried again although the stored copy is still fresh.
	return old.outage == nil || stored.Fetched.After(old.good.Fetched)
}

// fetch asks the site. Any conditions are for the file at source.
func (r *renewal) fetch(ctx context.Context, conditions http.Header, source string) (resp request.Response, unchanged bool, err error) {
	header := http.Header{}
	maps.Copy(header, conditions)
	if r.key.address != "" {
		header.Set("Host", r.key.authority)
	}
	resp, err = request.Get(ctx, r.client, r.key.userAgent, r.key.asked().location(), header)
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

// fail makes e, the successor of old, an outage.
func (r *renewal) fail(e, old *entry, resp request.Response, err error) {
	cause := outcome.Of(nil, err, resp.Progress)
	if resp.Status != 0 && !request.IsSuccess(resp.Status) {
		cause = outcome.OfStatus(resp.Status, resp.Header)
	}
	cause.RetryAfter = max(date.RetryAfter(resp.Header), 0) // here it counts with any status
	e.outage, e.cause = robots.Unreachable(r.key.location(), resp.Status, err), &cause
	e.failures, e.hasAnswered = old.failures+1, old.hasAnswered || resp.Status != 0
	isStale, first := e.serve() != e.outage, firstRetry
	if isStale {
		first = firstStaleRetry
	}
	delay := request.RetryDelay(first, cause.RetryAfter, e.failures)
	e.until = time.Now().Add(delay)
	r.note(Event{Kind: KindUnreachable, Status: resp.Status, Duration: delay, Err: err})
	if isStale {
		r.note(Event{Kind: KindStale, Status: resp.Status, Duration: time.Since(e.good.Fetched), Err: err})
	}
}
