package polite

// This file keeps long holds in the Store, so that a crawler which restarts still obeys them.
// There are two kinds, in one format: a host's hold, and a Retry-After on a robots.txt, which
// puts off only the next fetch of that file. testdata/README.md describes the format.

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"time"

	"github.com/robots/robots/internal/request"
)

// A shorter hold is over before most programs have restarted, and is not worth a write.
const minStoredHold = time.Minute

// storeRetry is how soon a hold is read again, after the Store failed.
const storeRetry = 5 * time.Second

const holdFormat = "robots-hold/1"

// A storedHold is a hold in a Store. Its JSON is part of the stored format.
type storedHold struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
}

func (v *visit) holdKey() string { return "hold#" + url.QueryEscape(v.name) }

func (k key) holdKey() string { return "hold#" + k.String() }

// loadHold returns the hold that the Store has under key. It is zero if there is none that can be used.
// With an error, storeWorks tells a value that is bad from a Store that did not answer.
func (c *Cache) loadHold(ctx context.Context, key string) (h storedHold, storeWorks bool, err error) {
	ctx, cancel := withBackendTimeout(ctx)
	defer cancel()
	value, err := c.Store.Get(ctx, key)
	if err != nil || len(value) == 0 {
		return storedHold{}, err == nil, err
	}
	if _, err := unseal(holdFormat, value, &h); err != nil {
		return storedHold{}, true, err
	}
	if time.Until(h.Since) > maxSkew {
		return storedHold{}, true, errors.New("the stored hold is dated in the future")
	}
	if h.Until.Sub(h.Since) > maxRetry {
		h.Until = h.Since.Add(maxRetry)
	}
	return h, true, nil
}

// left returns how long h still lasts.
func (h storedHold) left() time.Duration { return min(time.Until(h.Until), maxRetry) }

// saveHold stores a hold of length d, unless the Store has a longer one.
func (c *Cache) saveHold(ctx context.Context, key string, d time.Duration) error {
	now := time.Now().UTC()
	h := storedHold{Since: now, Until: now.Add(d)}
	if stored, _, _ := c.loadHold(ctx, key); !stored.Until.Before(h.Until) { // one that cannot be read is replaced
		return nil
	}
	ctx, cancel := withBackendTimeout(ctx)
	defer cancel()
	header, err := json.Marshal(h)
	if err != nil {
		return err
	}
	return c.Store.Set(ctx, key, seal(holdFormat, header, nil), d)
}

// recallHold makes sure that the host knows of any hold in the Store, and reports whether it does. That is
// read once for all who ask together. If the Store fails, requests go on, and one reads it again some seconds later.
func (v *visit) recallHold() (isKnown bool, err error) {
	for ctx := v.req.Context(); ctx.Err() == nil; {
		var mayGo, isFirst bool
		var done chan struct{}
		v.update(func(h *hostQueue, now instant) {
			isKnown, mayGo = h.isRecalled, h.isRecalled || now < h.recallAt
			if isFirst = !mayGo && h.recalling == nil; isFirst {
				h.recalling = make(chan struct{})
			}
			done = h.recalling
		})
		if mayGo {
			return isKnown, nil
		}
		if isFirst {
			v.readHold(done)
		}
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
	return false, request.ContextError(v.req.Context())
}

// readHold gives the host the Store's hold, and closes done. If this request
// ends first, or the Store panics, the next request reads it instead.
func (v *visit) readHold(done chan struct{}) {
	var stored storedHold
	var isRead, isDown bool
	asked := v.now()
	defer v.update(func(h *hostQueue, now instant) {
		defer h.wakeIfHeldLonger(h.heldUntil)
		if left := stored.left(); left > 0 {
			h.hold(now, now.add(left))
		}
		if isDown { // one that hangs may take no more than a tenth of the time
			h.recallAt = now.add(max(storeRetry, 10*now.since(asked)))
		}
		h.isRecalled, h.recalling = isRead, nil
		close(done)
	})
	stored, isRead, err := v.cache.loadHold(v.req.Context(), v.holdKey())
	if isDown = !isRead && v.req.Context().Err() == nil; isRead || isDown {
		v.observeStore(err)
	}
}

// storeHold gives the Store the host's hold, which has so long left.
func (v *visit) storeHold(ctx context.Context, left time.Duration) {
	for v.cache.Store != nil && left >= minStoredHold {
		stored := v.now().add(left)
		if err := v.cache.saveHold(ctx, v.holdKey(), left); err != nil {
			v.observeStore(err)
			return
		}
		// This write may have overtaken that of a longer hold.
		left = 0
		v.update(func(h *hostQueue, now instant) {
			if h.sharedUntil > stored.add(jitter) {
				left = h.sharedUntil.since(now)
			}
		})
	}
}

// observeStore reports the Store's error, if err is one.
func (v *visit) observeStore(err error) {
	observe := v.cache.Observe
	if observe == nil {
		observe = v.t.Observe
	}
	if err != nil && observe != nil {
		observe(Event{Kind: KindStoreFailed, URL: v.url(), Err: err})
	}
}

// recallRetryAfter puts the fetch off for any Retry-After in the Store, unless the site has answered since.
func (r *renewal) recallRetryAfter(ctx context.Context, answered time.Time) {
	stored, _, err := r.cache.loadHold(ctx, r.key.holdKey())
	if err != nil {
		r.note(Event{Kind: KindStoreFailed, Err: err})
	}
	if until := time.Now().Add(stored.left()); until.After(r.notBefore) && !stored.Since.Before(answered) {
		r.notBefore = until
	}
}

func (r *renewal) storeRetryAfter(ctx context.Context, d time.Duration) {
	if err := r.cache.saveHold(ctx, r.key.holdKey(), d); err != nil {
		r.note(Event{Kind: KindStoreFailed, Err: err})
	}
}
