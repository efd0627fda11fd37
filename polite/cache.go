package polite

// This file holds entries in memory and has one caller at a time renew each.

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/singleflight"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/ended"
)

const defaultMaxBytes = 64 << 20

// A Cache fetches each origin's robots.txt once and keeps it current
// (RFC 9309 section 2.4).
//
// A file is fresh for as long as its response says, between 1 minute and 24
// hours. While a site is unreachable or answers 429, its last good file serves
// for up to 30 days; without one, everything is disallowed.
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

	flights singleflight.Group
	slots   slotTable

	mu      sync.Mutex
	entries *simplelru.LRU[key, *entry]
	bytes   int64 // of entries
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
func (c *Cache) Get(ctx context.Context, rawURL string) (*robots.Policy, error) {
	location, err := robots.Location(rawURL)
	if err != nil {
		return robots.Unreachable("", 0, err), err
	}
	e, err := c.entry(ctx, key{location, c.UserAgent}, nil)
	if err != nil {
		return robots.Unreachable(location, 0, err), err
	}
	return e.serve(), nil
}

// entry returns a current entry. Without a Client, it fetches through any base.
func (c *Cache) entry(ctx context.Context, k key, base http.RoundTripper) (*entry, error) {
	if e := c.lookup(k); e.current() {
		return e, nil
	}
	if ctx.Err() != nil {
		return nil, ended.Err(ctx)
	}
	client := c.Client
	if client == nil && base != nil {
		client = &http.Client{Transport: base}
	}
	flight := c.flights.DoChan(k.String(), func() (any, error) {
		e := c.lookup(k) // another flight may have just landed
		if !e.current() {
			e = c.renew(context.WithoutCancel(ctx), client, k, e)
			c.add(k, e)
		}
		return e, nil
	})
	select {
	case result := <-flight:
		return result.Val.(*entry), nil
	case <-ctx.Done():
		return nil, ended.Err(ctx)
	}
}

// lookup returns the entry for k, or an empty one.
func (c *Cache) lookup(k key) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries != nil {
		if e, ok := c.entries.Get(k); ok {
			return e
		}
	}
	return new(entry)
}

func (c *Cache) add(k key, e *entry) {
	e.bytes = e.footprint(k)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		// It fails only for a size below 1.
		c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ key, e *entry) { c.bytes -= e.bytes })
	}
	c.entries.Remove(k)
	c.entries.Add(k, e)
	c.bytes += e.bytes
	for c.entries.Len() > 1 && c.bytes+c.slots.bytes.Load() > c.maxBytes() {
		c.entries.RemoveOldest()
	}
}

func (c *Cache) maxBytes() int64 { return cmp.Or(max(c.MaxBytes, 0), defaultMaxBytes) }
