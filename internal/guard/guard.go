// Package guard keeps a public site from leading a crawler to an internal address.
//
// A URL that the caller names is fetched wherever it points. But redirects, an index's
// entries and Sitemap lines are URLs that a site chose, and together they make a chain:
//
//	http://wiki.corp/a        10.0.0.7       sent: the caller named it
//	http://files.corp/b       10.0.0.8       sent: only internal hosts have had a say
//	https://example.com/c     203.0.113.7    sent, and the chain is public from now on
//	http://files.corp/d       10.0.0.8       refused
//
// The address that counts is that of the connection which is about to carry the request.
// Looking a name up beforehand would let DNS give one answer to the check and another to the request.
package guard

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
)

// A Chain is a series of requests, each for a URL from the answer to the one before.
// The zero Chain has had no request yet. It is safe for concurrent use.
type Chain struct {
	isPublic     atomic.Bool
	startsInside atomic.Bool
	exempt       atomic.Pointer[func(*http.Request) bool]
}

// Next returns a chain that goes on from c, and leaves c as it is. That is for an
// index, whose entries do not follow from each other. A nil c gives a new chain.
func (c *Chain) Next() *Chain {
	next := new(Chain)
	if c != nil {
		next.isPublic.Store(c.isPublic.Load())
		next.exempt.Store(c.exempt.Load())
	}
	return next
}

// IsPublic reports whether c has been to a public address. A nil c has not.
func (c *Chain) IsPublic() bool { return c != nil && c.isPublic.Load() }

// MakePublic treats c as if it had been to a public address.
func (c *Chain) MakePublic() { c.isPublic.Store(true) }

// StartsInside reports whether the first connection of c was to an internal address.
func (c *Chain) StartsInside() bool { return c.startsInside.Load() }

// Exempt lets the requests that isExempt picks go anywhere.
func (c *Chain) Exempt(isExempt func(*http.Request) bool) { c.exempt.Store(&isExempt) }

type chainKey struct{}

// With returns a context whose requests belong to c.
func With(ctx context.Context, c *Chain) context.Context {
	return context.WithValue(ctx, chainKey{}, c)
}

// From returns the chain that ctx has, or nil.
func From(ctx context.Context) *Chain {
	c, _ := ctx.Value(chainKey{}).(*Chain)
	return c
}

// An Error is a request that was not written, because it was for an internal address.
type Error struct {
	host       string
	isRedirect bool
}

// NewError returns the error for req.
func NewError(req *http.Request) *Error {
	return &Error{host: req.URL.Hostname(), isRedirect: req.Response != nil}
}

// RefusedStart returns the Error in err if that is for the URL which was asked for, and not for
// one of its redirects. Otherwise it returns nil. Such an error says nothing of the site, which a caller may yet name.
func RefusedStart(err error) error {
	if refusal := new(Error); errors.As(err, &refusal) && !refusal.isRedirect {
		return refusal
	}
	return nil
}

func (e *Error) Error() string {
	return fmt.Sprintf("the host %.300q has an internal address, and this request may reach only public ones", e.host)
}

// A Transport guards the requests of one chain.
type Transport struct {
	Base   http.RoundTripper
	Chain  *Chain
	Cancel context.CancelCauseFunc // ends the context of those requests
}

// RoundTrip implements http.RoundTripper.
func (t Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	exempt := t.Chain.exempt.Load()
	return t.Send(req.Context(), req, exempt != nil && (*exempt)(req))
}
