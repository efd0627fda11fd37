package polite

// This file is what a Transport with no Base sends its requests through.

import (
	"cmp"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/robots/robots/internal/guard"
)

// An HTTP/2 connection that has been quiet for so long is pinged, and dropped if it stays quiet for as long again.
// Otherwise one that a NAT has forgotten would be given every later request.
const pingAfter = 15 * time.Second

// maxIdle stands for the bound on a host, where there is none or it is huge.
const maxIdle = 256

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
	base.HTTP2 = cmp.Or(base.HTTP2, new(http.HTTP2Config))
	base.HTTP2.SendPingTimeout = cmp.Or(base.HTTP2.SendPingTimeout, pingAfter)
	base.HTTP2.PingTimeout = cmp.Or(base.HTTP2.PingTimeout, pingAfter)

	// With net/http's two, most pages would need a handshake. This is twice the
	// bound, since a request that has left the room may still be reading its body.
	idle := 2 * min(cmp.Or(t.bound(), maxIdle), maxIdle)
	if base.MaxIdleConnsPerHost >= 0 { // or else the program wants none
		base.MaxIdleConnsPerHost = max(base.MaxIdleConnsPerHost, idle)
	}
	if base.MaxIdleConns > 0 { // or else there is no limit
		base.MaxIdleConns = max(base.MaxIdleConns, idle)
	}
	return base
}
