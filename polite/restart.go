package polite

// This file keeps long holds in the Store, so that a crawler which restarts still obeys them.
// There are two kinds, in one format: a host's hold, and a Retry-After on a robots.txt, which
// puts off only the next fetch of that file. testdata/README.md describes the format.

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/robots/robots/polite/internal/pace"
)

// A shorter hold is over before most programs have restarted, and is not worth a write.
const minStoredHold = time.Minute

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
	return put(ctx, c.Store, key, holdFormat, h, nil, d)
}

// readHold returns the host's hold in the Store, and whether the Store answered.
func (v *visit) readHold() (left time.Duration, storeWorks bool) {
	stored, storeWorks, err := v.cache.loadHold(v.req.Context(), v.holdKey())
	if storeWorks || v.req.Context().Err() == nil { // or else the Store is not to blame
		v.observeStore(err)
	}
	return stored.left(), storeWorks
}

// storeHold gives the Store the host's hold, which has so long left.
func (v *visit) storeHold(ctx context.Context, left time.Duration) {
	for v.cache.Store != nil && left >= minStoredHold {
		until := time.Now().Add(left)
		err := v.cache.saveHold(ctx, v.holdKey(), left)
		v.observeStore(err)
		// This write may have overtaken that of a longer hold.
		if left = v.ticket.Peek(v.need).Shared; err != nil || left <= time.Until(until)+pace.Jitter {
			return
		}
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
	r.noteStore(err)
	if until := time.Now().Add(stored.left()); until.After(r.notBefore) && !stored.Since.Before(answered) {
		r.notBefore = until
	}
}
