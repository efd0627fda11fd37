package polite

// This file holds entries in memory, within a bound.

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"math"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/outcome"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/polite/internal/pace"
	"github.com/robots/robots/polite/internal/times"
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
	// Client fetches the files, as in [robots.Fetch]. It may be a client whose
	// [Transport] uses this Cache. Set it to give a fetch credentials or cookies,
	// since a page's are never used. Without a Client, a fetch keeps only the
	// cookies that its own redirects set.
	Client *http.Client

	// UserAgent is sent with each fetch.
	UserAgent string

	// Store, if not nil, is asked before any site. It is given each file fetched, each hold of a minute or more
	// that is not for lack of a connection, and each Retry-After on a robots.txt, so that a restart forgets none of them.
	Store Store

	// MaxAge, if positive, lowers the 24 hours that a file may stay fresh.
	MaxAge time.Duration

	// MaxBytes bounds the memory of policies, their indexes and pacing state;
	// 0 means 64 MiB. The least recently used origins go first; the newest stays
	// whatever its size. Pacing may take 300 KiB however low the bound.
	MaxBytes int64

	// Observe, if not nil, is told of fetches and of the Store's failures. If it is
	// nil, the Observe of the [Transport] that needs the file is told instead. It is
	// called from many goroutines, under no lock, and the fetch's callers wait for it.
	Observe func(Event)

	owner *Transport // the one that NewClient made it for, or nil

	once    sync.Once
	clock   times.Clock
	hosts   pace.Hosts
	guarded guardedURLs

	mu      sync.Mutex
	entries *simplelru.LRU[key, *entry]
	bytes   int64 // of entries

	// These outlive the entries that they are about.
	forgotten  times.Table   // by location: when Forget was last called
	lastForget times.Instant // the latest of those
	retries    times.Table   // by key: the end of a Retry-After on robots.txt

	flights   map[key]*flight
	abandoned int // flights that no caller waits for
}

// A key includes the agent, since a site may serve each a different file.
type key struct {
	site
	userAgent string
	address   string // the host and port to ask, if those are not the site's; see Transport on Host
}

// asked returns the site that the request for the file is sent to.
func (k key) asked() site { return site{k.scheme, cmp.Or(k.address, k.authority)} }

// String is the key in a Store, and so part of the stored format.
func (k key) String() string {
	s := k.location() + "#" + url.QueryEscape(k.userAgent)
	if k.address != "" {
		s += "#" + k.address
	}
	return s
}

// setUp must be called before any other method.
func (c *Cache) setUp() {
	c.once.Do(func() {
		c.clock.Start = time.Now().Add(-1)
		c.hosts.Init(c.clock, c.maxBytes())
		c.flights = map[key]*flight{}
		// It fails only for a size below 1.
		c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ key, e *entry) { c.bytes -= e.bytes })
	})
}

// Get returns the policy for the site of rawURL, which may be any of its pages.
//
// As with [robots.Fetch], the policy is never nil and an unreachable site is no
// error. Get fails only if rawURL is unusable or ctx ends before the file is
// there; the fetch then goes on for other callers.
//
// It fetches with the Cache's own Client and UserAgent. To see what a [Transport]
// goes by, use [Transport.Policy]. For the Cache of [NewClient], the two are the same.
func (c *Cache) Get(ctx context.Context, rawURL string) (*robots.Policy, error) {
	if c.owner != nil && c.owner.Cache == c {
		return c.owner.Policy(ctx, rawURL)
	}
	return c.policy(ctx, rawURL, c.UserAgent, func() caller { return caller{} })
}

// A caller is what the Transport that asks for a file lends to the Cache.
type caller struct {
	base    http.RoundTripper // for a Cache without a Client
	observe func(Event)       // for a Cache without an Observe
	chain   guard.Chain       // says where the file may be fetched from

	// These are set if the file is for a page. Its fetch may then not begin while that host is held or has no room.
	host uint64
	need pace.Need
}

// policy calls from only if the file must be renewed.
func (c *Cache) policy(ctx context.Context, rawURL, userAgent string, from func() caller) (*robots.Policy, error) {
	s, err := siteOf(rawURL)
	if err != nil {
		return robots.Unreachable("", 0, err), err
	}
	c.setUp()
	k := key{site: s, userAgent: userAgent}
	e, isCurrent := c.last(k)
	if !isCurrent {
		e, err = c.entry(ctx, k, from())
	}
	if err != nil {
		return robots.Unreachable(s.location(), 0, err), err
	}
	policy := e.serve()
	if policy == e.outage {
		e.tellOutage(outcome.TryOf(ctx))
	}
	return policy, nil
}

// last returns the entry for k, which may be noEntry, and whether it may serve without being renewed.
func (c *Cache) last(k key) (e *entry, isCurrent bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, forgotten := c.lookup(k)
	return e, e.isCurrent(forgotten)
}

// entry returns a current entry for k. It returns nil, nil if the caller may not fetch now.
func (c *Cache) entry(ctx context.Context, k key, from caller) (*entry, error) {
	for {
		c.mu.Lock()
		e, forgotten := c.lookup(k)
		if e.isCurrent(forgotten) {
			c.mu.Unlock()
			return e, nil
		}
		if ctx.Err() != nil {
			c.mu.Unlock()
			return nil, request.ContextError(ctx)
		}
		f := c.join(ctx, k, e, forgotten, from)
		c.mu.Unlock()
		if f == nil {
			return nil, nil
		}
		e, err := c.await(ctx, k, f)
		if f.reach > from.chain.Reach && errors.Is(err, guard.ErrInternal) {
			continue // another caller's fetch was refused, and this one's may not be
		}
		if err != nil || e.lastForget >= forgotten { // or else the fetch began before Forget was called
			return e, err
		}
	}
}

// Forget makes the next request to rawURL's site fetch its robots.txt again, even if
// the Store has a copy. If the site is then unreachable, the old copy is still used.
// Delays and holds are not affected, and neither are other machines.
func (c *Cache) Forget(rawURL string) {
	location, err := robots.Location(rawURL)
	if err != nil {
		return // nothing is known of it
	}
	c.setUp()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastForget = max(c.clock.Now(), c.lastForget+1) // so that calls within one tick of the clock keep their order
	c.forgotten.Set(times.Hash(location), c.lastForget, c.markBytes())
	c.trim()
}

var noEntry = new(entry)

// lookup returns the entry for k, and when its origin was last forgotten. The caller holds c.mu.
func (c *Cache) lookup(k key) (e *entry, forgotten times.Instant) {
	e, _ = c.entries.Get(k)
	if c.lastForget != 0 {
		byName, _ := c.forgotten.Get(times.Hash(k.location()))
		byAddress, _ := c.forgotten.Get(times.Hash(k.asked().location()))
		forgotten = max(byName, byAddress)
	}
	return cmp.Or(e, noEntry), forgotten
}

// add replaces the entry for k. The caller holds c.mu.
func (c *Cache) add(k key, e *entry) {
	e.bytes = e.footprint(k)
	c.entries.Remove(k)
	c.entries.Add(k, e)
	c.bytes += e.bytes
	c.trim()
}

// trim evicts entries until all fits in MaxBytes. The caller holds c.mu.
func (c *Cache) trim() {
	for c.entries.Len() > 1 && c.bytes+c.hosts.Bytes()+c.guarded.bytes()+c.forgotten.Bytes()+c.retries.Bytes() > c.maxBytes() {
		k, e, _ := c.entries.RemoveOldest()
		if left := time.Until(e.until); e.cause != nil && e.cause.RetryAfter > 0 && left > 0 {
			c.retries.Set(times.Hash(k.String()), c.clock.Now().Add(left), c.markBytes())
		}
	}
}

func (c *Cache) maxBytes() int64 { return cmp.Or(max(c.MaxBytes, 0), defaultMaxBytes) }

// markBytes is the room for each of forgotten, retries and guarded.
func (c *Cache) markBytes() int64 { return max(c.maxBytes()/32, 16<<10) }

// Bytes of heap besides text and policies. TestFootprint holds them to the real figures.
const (
	entryBytes       = 816 // with its place in a list, and in a map that has seen many come and go
	errorBytes       = 256
	certificateBytes = 2048
)

func (e *entry) footprint(k key) int64 {
	g := &e.good
	n := entryBytes + len(k.scheme) + len(k.authority) + len(k.userAgent) + len(k.address) + g.size + len(g.Source) + len(g.ETag) + len(g.LastModified)
	if e.outage == nil {
		return int64(n)
	}
	n += errorBytes + e.outage.Size()
	var failed *tls.CertificateVerificationError // it keeps what the site sent
	if errors.As(e.outage.Err(), &failed) {
		for _, cert := range failed.UnverifiedCertificates {
			n += certificateBytes + 4*len(cert.Raw)
		}
	}
	return int64(n)
}
