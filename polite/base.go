package polite

// This file is what a Transport with no Base sends its requests through.

import (
	"net"
	"net/http"
	"slices"

	"github.com/robots/robots/internal/guard"
)

// An ownBase is a Transport's copy of http.DefaultTransport.
type ownBase struct{ original, copy *http.Transport }

func (t *Transport) base() http.RoundTripper {
	if t.Base != nil {
		return t.Base
	}
	original, ok := http.DefaultTransport.(*http.Transport)
	if !ok {
		return http.DefaultTransport
	}
	for {
		own := t.ownBase.Load()
		if own != nil && own.original == original { // a program may replace it at any time, as tests do
			return own.copy
		}
		t.ownBase.CompareAndSwap(own, &ownBase{original, t.newBase(original)})
	}
}

// newBase returns a copy of original that keeps its dialer and its proxy.
func (t *Transport) newBase(original *http.Transport) *http.Transport {
	base := original.Clone()
	// A copy that has a dialer or a TLS configuration would still offer HTTP/2, but no longer speak it.
	if base.TLSClientConfig != nil && slices.Contains(base.TLSClientConfig.NextProtos, "h2") {
		base.ForceAttemptHTTP2 = true
	}
	if base.DialContext != nil {
		base.DialContext = guard.Dialer(base.DialContext)
	} else if base.Dial == nil { //nolint:staticcheck // a program may still set it
		base.DialContext = guard.Dialer(new(net.Dialer).DialContext)
	}
	if base.DialTLSContext != nil {
		base.DialTLSContext = guard.Dialer(base.DialTLSContext)
	}
	return base
}
