package polite

// This file finds out whether a public site has had a say in a request's URL.
// Package guard then keeps such a request from internal addresses.

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/polite/internal/times"
)

// lendExempt changes the guard that Fetch or a sitemap's walk has above this Transport, if ctx
// is from one. That guard would otherwise refuse the later requests of its chain that Exempt picks.
func (t *Transport) lendExempt(ctx context.Context) {
	if t.Exempt != nil {
		guard.SetExempt(ctx, t.Exempt)
	}
}

// reachOf returns where req may go.
func (t *Transport) reachOf(req *http.Request) guard.Reach {
	if req.URL == nil { // it will fail for that
		return guard.Anywhere
	}
	reach := guard.From(req.Context()).ReachFor(req.URL)
	switch {
	case t.PublicOnly:
		return guard.PublicOnly
	case reach == guard.Anywhere && (followsPublicSite(req) || t.cache().isGuarded(req.URL)):
		return guard.Outside
	}
	return reach
}

// redirectedKey is for the chain of a request that was answered with a redirect. An http.Client
// gives each redirect the first request's context, so this has to travel with the response.
type redirectedKey struct{}

// followsPublicSite reports whether a public site gave one of the redirects that led to req.
func followsPublicSite(req *http.Request) bool {
	for req.Response != nil {
		from := req.Response.Request
		if from == nil || from.URL == nil {
			return true // nothing is known of it
		}
		chain, isKnown := from.Context().Value(redirectedKey{}).(guard.Chain)
		if !isKnown { // something above the Transport made this response, as a cache does
			chain = chain.AfterUnseen(from.URL)
		}
		if isPublic := chain.ReachFor(req.URL) != guard.Anywhere; isPublic || isKnown {
			return isPublic
		}
		req = from
	}
	return false
}

// passChainOn lets the request that follows a redirect know its chain.
func passChainOn(chain guard.Chain, req *http.Request, resp *http.Response) {
	if request.IsRedirect(resp.StatusCode) {
		resp.Request = cmp.Or(resp.Request, req).WithContext(context.WithValue(req.Context(), redirectedKey{}, chain))
	}
}

// keepGuarded is for a request that is deferred. If a public site chose its URL, that
// must not pass for the caller's own when it comes back.
func (v *visit) keepGuarded(retryAt time.Time) {
	if v.reach == guard.Outside || v.reach == guard.PublicOnly && v.req.Response != nil {
		v.cache.addGuarded(v.req.URL, retryAt)
	}
}

// guardedURLs are those that a public site chose, and that were deferred. It is safe for concurrent use.
//
// When there are too many to keep, the tables guess (see package times). They never miss a URL until an
// hour after its RetryAt, so a site gains nothing by a flood of redirects. A guess must
// hold for the host too, so that such a flood closes no other host to a caller who names it.
type guardedURLs struct {
	mu          sync.Mutex
	urls, hosts times.Table
}

func (c *Cache) addGuarded(u *url.URL, retryAt time.Time) {
	g, host := &c.guarded, hostHash(u)
	until := c.clock.Now().Add(max(time.Until(retryAt), 0) + time.Hour)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.hosts.Extend(host, until, c.markBytes()/2)
	g.urls.Extend(host^targetHash(u), until, c.markBytes()/2)
}

func (c *Cache) isGuarded(u *url.URL) bool {
	g := &c.guarded
	if g.bytes() == 0 {
		return false
	}
	now, host := c.clock.Now(), hostHash(u)
	g.mu.Lock()
	defer g.mu.Unlock()
	hostUntil, hostIsGuess := g.hosts.Get(host)
	if hostUntil == 0 {
		return false
	}
	until, isGuess := g.urls.Get(host ^ targetHash(u))
	return until != 0 && !isGuess || until > now && (!hostIsGuess || hostUntil > now)
}

func (g *guardedURLs) bytes() int64 { return g.urls.Bytes() + g.hosts.Bytes() }

// hostHash and targetHash are the same for every spelling of a URL, since a caller may respell it.
func hostHash(u *url.URL) uint64 {
	s, _ := siteAt(u.Scheme, u.Host)
	return times.Hash(normal.Server(s.authority))
}

func targetHash(u *url.URL) uint64 {
	target, _, _ := normal.ParseTarget(nil, u.RequestURI())
	return times.Hash(target.Path)
}
