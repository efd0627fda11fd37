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

// redirectedKey is for whether a request that was answered with a redirect left its chain public.
// An http.Client gives each redirect the first request's context, so this has to travel with the response.
type redirectedKey struct{}

// startsPublic reports whether a request with the given context belongs to a public chain from its start.
func (t *Transport) startsPublic(ctx context.Context) bool {
	outer := guard.From(ctx)
	if outer != nil && t.Exempt != nil {
		outer.Exempt(t.Exempt) // Fetch and a sitemap's walk have a guard of their own, above this Transport
	}
	return t.PublicOnly || outer.IsPublic()
}

// followsPublicSite reports whether a public site gave one of the redirects that led to req.
func followsPublicSite(req *http.Request) bool {
	for req.Response != nil {
		from := req.Response.Request
		if from == nil || from.URL == nil || req.URL == nil {
			return true // nothing is known of it
		}
		if isPublic, ok := from.Context().Value(redirectedKey{}).(bool); ok {
			return isPublic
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

// passChainOn lets the request that follows a redirect know whether its chain is public.
func passChainOn(chain *guard.Chain, req *http.Request, resp *http.Response) {
	if request.IsRedirect(resp.StatusCode) {
		resp.Request = cmp.Or(resp.Request, req).WithContext(context.WithValue(req.Context(), redirectedKey{}, chain.IsPublic()))
	}
}

// checkAddress refuses a request whose host is known to be internal, by its name or from its
// robots.txt. That must come before any deferral, since a deferred URL comes back as the caller's own.
func (v *visit) checkAddress() error {
	if v.isPublic && (v.isInternal || guard.IsInternalHost(v.req.URL)) {
		return guard.NewError(v.req)
	}
	return nil
}
