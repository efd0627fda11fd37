package source

// This file keeps the sites that were used last, within a bound, since a list may name millions.

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/robots/robots/internal/request"
)

// A cache is not safe for concurrent use.
type cache struct {
	entries         *simplelru.LRU[string, cached]
	bytes, maxBytes int
	hasDropped      bool // some site, to make room
}

type cached struct {
	site  *Site
	err   error // why there is none
	bytes int

	fetched  time.Time // when site came
	asked    time.Time // when the last fetch was, which may have failed
	lasts    time.Duration
	failures int // in a row
}

func newCache(maxBytes int) *cache {
	c := &cache{maxBytes: maxBytes}
	// It fails only for a size below 1.
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ string, old cached) { c.bytes -= old.bytes })
	return c
}

func (c *cache) add(key string, entry cached) {
	entry.bytes = 768 + 3*len(key)
	if entry.site != nil {
		entry.bytes += entry.site.bytes
	}
	c.entries.Remove(key)
	c.entries.Add(strings.Clone(key), entry) // the key may be part of a long line
	c.bytes += entry.bytes
	for c.bytes > c.maxBytes && c.entries.Len() > 1 {
		c.entries.RemoveOldest()
		c.hasDropped = true
	}
}

// A run may go on for days, as when another program feeds it. So a file is fetched again after a day
// (RFC 9309 section 2.4). A site that was unreachable is tried again, but not as soon as in a crawl:
// no line waits for that, and each try at a host that ignores us stalls the output.
// Meanwhile its last good file serves, for up to 30 days (section 2.3.1.4).
const (
	maxStale        = 30 * 24 * time.Hour
	fileLasts       = 24 * time.Hour
	firstRetry      = time.Minute
	maxFetchedBytes = 64 << 20
)

// Sites fetches each origin's robots.txt once, however many callers want it. It is safe for concurrent use.
type Sites struct {
	loader *Loader
	ways   Ways

	mu      sync.Mutex
	cache   *cache
	putOff  *cache                   // the sites that gave a Retry-After, so that a flood of others does not push that out
	loading map[string]chan struct{} // each is closed when its fetch ends
}

// NewSites returns Sites that reads each file in the given ways.
func NewSites(l *Loader, ways Ways) *Sites {
	return &Sites{loader: l, ways: ways, cache: newCache(maxFetchedBytes), putOff: newCache(maxFetchedBytes / 4), loading: map[string]chan struct{}{}}
}

// key returns the name under which an origin's file is kept. One that was
// fetched before its login was known must not serve afterwards.
func (s *Sites) key(origin string) string {
	if s.loader.Logins.For(origin) != nil {
		return origin + " with a login"
	}
	return origin
}

// lookup returns what is kept under key, and whether it may still serve. The caller holds s.mu.
func (s *Sites) lookup(key string) (entry cached, isFresh bool) {
	entry, isKept := s.cache.entries.Get(key)
	if !isKept {
		entry, _ = s.putOff.entries.Get(key)
	}
	return entry, entry.site != nil && time.Since(entry.asked) < entry.lasts
}

// fresh returns the site for key if it needs no fetch, and otherwise nil.
func (s *Sites) fresh(key string) *Site {
	s.mu.Lock()
	defer s.mu.Unlock()
	if entry, isFresh := s.lookup(key); isFresh {
		return entry.site
	}
	return nil
}

// Get returns the site at an origin. It fails only if that is internal and the chain in ctx is public.
func (s *Sites) Get(ctx context.Context, origin string) (*Site, error) {
	key := s.key(origin)
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.loading[key] != nil {
		// This is a channel, since a test's fake clock stands still while anyone waits for a lock.
		loaded := s.loading[key]
		s.mu.Unlock()
		<-loaded
		s.mu.Lock()
	}
	old, isFresh := s.lookup(key)
	if isFresh {
		return old.site, nil
	}

	s.loading[key] = make(chan struct{})
	s.mu.Unlock()
	site, err := s.loader.Site(ctx, origin, s.ways)
	s.mu.Lock()
	close(s.loading[key])
	delete(s.loading, key)
	if err != nil {
		return nil, err
	}
	entry := old.after(site)
	s.cache.add(key, entry)
	if entry.failures > 0 && site.retryAfter > 0 {
		s.putOff.add(key, entry)
	} else {
		s.putOff.entries.Remove(key)
	}
	return entry.site, nil
}

// after returns the entry that replaces old, which may be zero, once a fetch has given site.
func (old cached) after(site *Site) cached {
	now := time.Now()
	next := cached{site: site, fetched: now, asked: now, lasts: fileLasts}
	isGood := old.site != nil && !old.site.isDoubtful() && now.Sub(old.fetched) < maxStale
	switch {
	case isGood && site.isDoubtful():
		next.site, next.fetched = old.site, old.fetched
	case !site.isUnreachable():
		return next
	}
	next.failures = old.failures + 1
	next.lasts = request.RetryDelay(firstRetry, site.retryAfter, next.failures)
	return next
}

func (s *Site) isUnreachable() bool {
	return slices.ContainsFunc(s.Readings(), func(r *Reading) bool { return r.Policy.Err() != nil })
}

// isDoubtful reports whether s may say nothing of the file, as an outage or a firewall's 403 does.
func (s *Site) isDoubtful() bool {
	return s.isUnreachable() || request.IsDenial(s.Readings()[0].Policy.Status())
}
