package polite

// This file finds out whether a public site has had a say in a request's URL.
// Package guard then keeps such a request from internal addresses.

import (
	"cmp"
	"context"
	"net/http"

	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/request"
)

// redirectedKey is for the chain of a request that was answered with a redirect. An http.Client
// gives each redirect the first request's context, so the chain has to travel with the response.
type redirectedKey struct{}

// newChain returns the chain for a request with the given context.
func (t *Transport) newChain(ctx context.Context) *guard.Chain {
	outer := guard.From(ctx)
	if outer != nil && t.Exempt != nil {
		outer.Exempt(t.Exempt) // Fetch and a sitemap's walk have a guard of their own, above this Transport
	}
	chain := new(guard.Chain)
	if t.PublicOnly || outer.IsPublic() {
		chain.MakePublic()
	}
	return chain
}

// chainOf is newChain for a request that may be a redirect.
func (t *Transport) chainOf(req *http.Request) *guard.Chain {
	chain := t.newChain(req.Context())
	if followsPublicSite(req) {
		chain.MakePublic()
	}
	return chain
}

// followsPublicSite reports whether a public site gave one of the redirects that led to req.
func followsPublicSite(req *http.Request) bool {
	for req.Response != nil {
		from := req.Response.Request
		if from == nil || from.URL == nil || req.URL == nil {
			return true // nothing is known of it
		}
		if chain, ok := from.Context().Value(redirectedKey{}).(*guard.Chain); ok {
			return chain.IsPublic()
		}
		// Something above the Transport made this response, as a cache does, so its address
		// is unknown. A host that leads to itself gains nothing by that.
		if from.URL.Host != req.URL.Host && !guard.IsInternalHost(from.URL) {
			return true
		}
		req = from
	}
	return false
}

// passChainOn lets the request that follows a redirect find its chain.
func passChainOn(chain *guard.Chain, req *http.Request, resp *http.Response) {
	if request.IsRedirect(resp.StatusCode) {
		resp.Request = cmp.Or(resp.Request, req).WithContext(context.WithValue(req.Context(), redirectedKey{}, chain))
	}
}

// checkAddress refuses a request whose host is already known to be internal. That must come
// before any deferral, since a deferred URL comes back as the caller's own.
func (v *visit) checkAddress() error {
	if v.isInternal && v.chain.IsPublic() {
		return guard.NewError(v.req)
	}
	return v.chain.CheckHost(v.req)
}
