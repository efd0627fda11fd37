// Package guard keeps a public site from leading a crawler to an internal address.
//
// A URL that the caller names is fetched wherever it points. But redirects, an index's
// entries and Sitemap lines are URLs that a site chose, and together they make a chain.
// Just before a request is written, its connection is judged to be one of three kinds:
//
//   - A public connection leads to an address on the Internet. Its answer makes the chain public.
//   - An internal connection leads to any other address. A public chain may not use it.
//   - A hidden connection leads to a proxy, a tunnel or a VPN, so the site's own address is
//     unknown. Only a URL whose host is itself an internal address then counts as internal.
//
// Here is one chain, in which only example.org is reached through a proxy:
//
//	http://wiki.corp/a      10.0.0.7:80       internal   sent: the caller named it
//	http://files.corp/b     10.0.0.8:80       internal   sent: only internal hosts have had a say
//	https://example.com/c   203.0.113.7:443   public     sent, and the chain is public from now on
//	https://example.org/d   10.0.0.1:3128     hidden     sent: that address is the proxy's
//	http://files.corp/e     10.0.0.8:80       internal   refused
//
// Looking a name up beforehand would let DNS give one answer to the check and another to the
// request. Remembering addresses would go wrong when a network changes. So each connection
// is judged by itself, and only the Chain passes from one request to the next.
package guard

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/robots/robots/internal/wire"
)

// A Reach says where a request may go. Each is stricter than the one before.
type Reach uint8

const (
	// Anywhere is for a URL in which no public site has had a say.
	Anywhere Reach = iota

	// Outside is for a public chain, which may use no internal connection.
	Outside

	// PublicOnly is Outside, and the addresses that a VPN hands out count as internal too.
	PublicOnly
)

// A Chain is what a series of requests passes on, when each is for a URL from the
// answer to the one before. The zero Chain has had no request yet.
type Chain struct {
	Reach  Reach
	Exempt func(*http.Request) bool // picks requests that may go anywhere; it may be nil

	unseen *url.URL // the last request's, if its answer used no connection
}

// ReachFor returns where the next request may go, if it is for u.
func (c Chain) ReachFor(u *url.URL) Reach {
	// A host whose address is unknown gains nothing by leading to itself.
	if c.Reach == Anywhere && c.unseen != nil && nameOf(c.unseen) != nameOf(u) && !IsInternalHost(c.unseen) {
		return Outside
	}
	return c.Reach
}

// AfterUnseen returns the chain after an answer for u that used no connection, as one from a cache does.
func (c Chain) AfterUnseen(u *url.URL) Chain {
	c.Reach, c.unseen = c.ReachFor(u), u
	return c
}

type chainKey struct{}

// With returns a context whose requests go on from c.
func With(ctx context.Context, c Chain) context.Context {
	return context.WithValue(ctx, chainKey{}, c)
}

// From returns the chain that ctx has, or the zero Chain.
func From(ctx context.Context) Chain {
	c, _ := ctx.Value(chainKey{}).(Chain)
	return c
}

// ErrInternal is what every Error is.
var ErrInternal = errors.New("robots: internal address")

// An Error is a request that was not written, because it was for an internal address.
// It says nothing of what is there.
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

// Unwrap returns ErrInternal.
func (e *Error) Unwrap() error { return ErrInternal }

// A Transport guards the requests of one chain, which come one after another.
// Each is also under a [wire.Watch], and so is never sent without end.
type Transport struct {
	Base     http.RoundTripper
	Chain    *Chain                  // each answer updates it
	Cancel   context.CancelCauseFunc // ends the context of those requests
	Progress *wire.Progress          // is set when one fails
}

// RoundTrip implements http.RoundTripper. Base finds the chain in the request's context.
func (t Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	isExempt := t.Chain.Exempt != nil && t.Chain.Exempt(req)
	return t.Send(With(req.Context(), *t.Chain), req, isExempt)
}
