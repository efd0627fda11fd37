package polite

// This file holds entries in memory, within a bound.

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/request"
)

const defaultMaxBytes = 64 << 20

// A Cache fetches each origin's robots.txt once and keeps it current
// (RFC 9309 section 2.4).
//
// A file is fresh for as long as its response says, between 1 minute and 24
// hours. While a site is unreachable, or gives an answer such as 429 that says
// nothing of the file, its last good file serves for up to 30 days; without one,
// everything is disallowed.
//
// The zero value works. A Cache is safe for concurrent use, and must not be
// copied or changed after its first use.
type Cache struct {
	// Client fetches the files, as in [robots.Fetch]. It may be one that
	// uses this Cache through a [Transport].
	Client *http.Client

	// UserAgent is sent with each fetch.
	UserAgent string

	// Store, if not nil, is asked before any site and given each file fetched.
	Store Store

	// MaxAge, if positive, lowers the 24 hours that a file may stay fresh.
	MaxAge time.Duration

	// MaxBytes bounds the memory of policies, their indexes and pacing state;
	// 0 means 64 MiB. The least recently used origins go first; the newest stays
	// whatever its size.
	MaxBytes int64

	// Observe, if not nil, is told of fetches and of the Store's failures. Nil
	// means that of the [Transport] that asks. It is called from many goroutines,
	// under no lock, and those who asked wait for it.
	Observe func(Event)

	hosts hostTable
	seats seatTable

	mu        sync.Mutex
	entries   *simplelru.LRU[key, *entry]
	bytes     int64 // of entries
	forgets   int   // calls of Forget, so far
	flights   map[key]*flight
	abandoned int // flights that no caller waits for
}

// A key includes the agent, since a site may serve each a different file.
type key struct{ location, userAgent string }

// String is the key in a Store, and so part of the stored format.
func (k key) String() string { return k.location + "#" + url.QueryEscape(k.userAgent) }

// Get returns the policy for the site of rawURL, which may be any of its pages.
//
// As with [robots.Fetch], the policy is never nil and an unreachable site is no
// error. Get fails only if rawURL is unusable or ctx ends before the file is
// there; the fetch then goes on for other callers.
//
// It fetches with the Cache's own Client and UserAgent. To see what a [Transport]
// goes by, use [Transport.Policy].
func (c *Cache) Get(ctx context.Context, rawURL string) (*robots.Policy, error) {
	return c.policy(ctx, rawURL, c.UserAgent, asker{})
}

// An asker is what a Transport lends to a Cache that has no Client or Observe.
type asker struct {
	base    http.RoundTripper
	observe func(Event)
}

func (c *Cache) policy(ctx context.Context, rawURL, userAgent string, from asker) (*robots.Policy, error) {
	location, err := robots.Location(rawURL)
	if err != nil {
		return robots.Unreachable("", 0, err), err
	}
	e, err := c.entry(ctx, key{location, userAgent}, from)
	if err != nil {
		return robots.Unreachable(location, 0, err), err
	}
	return e.serve(), nil
}

// entry returns a current entry for k.
func (c *Cache) entry(ctx context.Context, k key, from asker) (*entry, error) {
	for {
		c.mu.Lock()
		e, forgotten := c.lookup(k)
		if e.forgets >= forgotten && time.Now().Before(e.until) {
			c.mu.Unlock()
			return e, nil
		}
		if ctx.Err() != nil {
			c.mu.Unlock()
			return nil, request.ContextError(ctx)
		}
		f := c.join(ctx, k, e, e.forgets < forgotten, from)
		c.mu.Unlock()
		e, err := c.await(ctx, k, f)
		if err != nil || e.forgets >= forgotten { // or else the fetch began before Forget was called
			return e, err
		}
	}
}

// Forget makes the next use of rawURL's site, by any agent, ask the site and not
// trust the Store. The old copy still serves if the site is then unreachable.
// Delays and holds are not affected, and neither are other machines.
func (c *Cache) Forget(rawURL string) {
	location, err := robots.Location(rawURL)
	if err != nil {
		return // nothing is known of it
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.forgets++
	c.add(key{location, everyAgent}, &entry{forgets: c.forgets})
}

// everyAgent keys the entry that records an origin's last Forget. It is no valid header.
const everyAgent = "\x00"

var noEntry = new(entry)

// lookup returns the entry for k, and the number of its origin's last Forget.
// The caller holds c.mu.
func (c *Cache) lookup(k key) (e *entry, forgotten int) {
	if c.entries == nil {
		return noEntry, 0
	}
	e, _ = c.entries.Get(k)
	if c.forgets > 0 {
		if mark, ok := c.entries.Get(key{k.location, everyAgent}); ok {
			forgotten = mark.forgets
		}
	}
	return cmp.Or(e, noEntry), forgotten
}

// add replaces the entry for k. The caller holds c.mu.
func (c *Cache) add(k key, e *entry) {
	e.bytes = e.footprint(k)
	if c.entries == nil {
		// It fails only for a size below 1.
		c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ key, e *entry) { c.bytes -= e.bytes })
	}
	c.entries.Remove(k)
	c.entries.Add(k, e)
	c.bytes += e.bytes
	for c.entries.Len() > 1 && c.bytes+c.hosts.bytes.Load() > c.maxBytes() {
		c.entries.RemoveOldest()
	}
}

func (c *Cache) maxBytes() int64 { return cmp.Or(max(c.MaxBytes, 0), defaultMaxBytes) }
