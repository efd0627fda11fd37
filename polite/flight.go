package polite

// This file runs one renewal at a time for each key, in a goroutine of its own,
// so that any of the callers who wait for it can leave.

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/polite/internal/pace"
	"github.com/robots/robots/polite/internal/times"
)

// maxAbandoned is how many renewals may go on with no caller waiting. Letting one
// finish helps a site that is slower than its callers' deadlines.
const maxAbandoned = 32

// A flight is a renewal under way.
type flight struct {
	callers int // guarded by Cache.mu
	cancel  context.CancelFunc
	reach   guard.Reach

	done     chan struct{} // closed once the rest is set
	entry    *entry
	err      error
	panicked atomic.Pointer[func()] // panics again, in the one caller who takes it
}

// join adds a caller to the flight for k, which it starts if there is none.
// It returns nil if none may start now. The caller holds c.mu.
func (c *Cache) join(ctx context.Context, k key, old *entry, forgotten times.Instant, from caller) *flight {
	if f := c.flights[k]; f != nil {
		if f.callers == 0 {
			c.abandoned--
		}
		f.callers++
		return f
	}
	var ticket pace.Ticket // its own, since the fetch may outlive the page
	ticket.Take(&c.hosts, from.host, pace.Limits{})
	if from.need.IsFetch && !ticket.Allow(from.need) {
		return nil
	}
	ctx, cancel := context.WithCancel(guard.With(untraced{context.WithoutCancel(ctx)}, from.chain))
	f := &flight{callers: 1, cancel: cancel, reach: from.chain.Reach, done: make(chan struct{})}
	k.site, k.address = k.clone(), strings.Clone(k.address)
	c.flights[k] = f
	r := &renewal{cache: c, key: k, client: c.Client, observe: c.Observe, lastForget: c.lastForget}
	if old.lastForget < forgotten {
		r.forgotten = c.clock.Start.Add(time.Duration(forgotten))
	}
	if retry, _ := c.retries.Get(times.Hash(k.String())); old == noEntry && retry > c.clock.Now() {
		r.notBefore = c.clock.Start.Add(time.Duration(retry))
	}
	if r.client == nil {
		client := http.Client{Transport: from.base}
		if from.base == nil {
			client = *http.DefaultClient
		}
		client.Transport = request.RedirectCookies{Base: client.Transport}
		r.client = &client
	}
	if r.observe == nil {
		r.observe = from.observe
	}
	go f.run(ctx, r, old, ticket.Done)
	return f
}

func (f *flight) run(ctx context.Context, r *renewal, old *entry, end func()) {
	defer close(f.done)
	defer f.cancel()
	defer f.catch() // a panic in Observe
	defer func() {
		// Observe may use the Cache, so it is called only once the flight has landed.
		isWanted := r.cache.land(r.key, f)
		end()
		if !isWanted {
			return
		}
		if f.entry == nil {
			r.note(Event{Kind: KindUnreachable, Err: f.err})
		}
		for _, e := range r.events {
			r.observe(e)
		}
	}()
	defer f.catch() // a panic in Base or the Store
	f.err = errors.New("polite: the fetch of robots.txt ended its goroutine")
	f.entry, f.err = r.renew(ctx, old)
}

// catch keeps a panic for a caller, who may be ready to recover from it.
func (f *flight) catch() {
	value := recover()
	if value == nil {
		return
	}
	f.err = fmt.Errorf("polite: panic while fetching robots.txt: %v\n\n%s", value, debug.Stack())
	again := func() { panic(value) }
	f.panicked.Store(&again)
}

// land ends f and keeps its entry. It reports false if f was given up before.
func (c *Cache) land(k key, f *flight) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.flights[k] != f {
		return false
	}
	delete(c.flights, k)
	if f.callers == 0 {
		c.abandoned--
	}
	if f.entry != nil {
		c.add(k, f.entry)
	}
	return true
}

// await returns the result of f, or leaves it when ctx ends.
func (c *Cache) await(ctx context.Context, k key, f *flight) (*entry, error) {
	select {
	case <-f.done:
		if again := f.panicked.Swap(nil); again != nil {
			(*again)()
		}
		return f.entry, f.err
	case <-ctx.Done():
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	f.callers--
	switch {
	case f.callers > 0 || c.flights[k] != f:
	case c.abandoned < maxAbandoned:
		c.abandoned++
	default:
		delete(c.flights, k)
		f.cancel()
	}
	return nil, request.ContextError(ctx)
}

// untraced hides a page's httptrace hooks, and keeps its other values, which Base may need.
type untraced struct{ context.Context }

// traced has a value for just the keys that httptrace uses, which are private.
var traced = httptrace.WithClientTrace(context.Background(), &httptrace.ClientTrace{DNSStart: func(httptrace.DNSStartInfo) {}})

func (u untraced) Value(key any) any {
	if traced.Value(key) != nil {
		return nil
	}
	return u.Context.Value(key)
}
