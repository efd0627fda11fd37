package guard

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/internal/wire"
)

// In these two cases the dial is let go on, so its error could tell an open port from a closed one.
func TestErrorOfAnInternalDialIsHidden(t *testing.T) {
	inside, outside := net.IPAddr{IP: net.IPv4(10, 0, 0, 7)}, net.IPAddr{IP: net.IPv4(203, 0, 113, 7)}
	for network, found := range map[string][]net.IPAddr{"tcp": {inside, outside}, "udp": {inside}} {
		base := fixture.RoundTripper(func(req *http.Request) (*http.Response, error) { // it only claims to dial
			trace := httptrace.ContextClientTrace(req.Context())
			trace.GetConn("a.test:80")
			trace.DNSDone(httptrace.DNSDoneInfo{Addrs: found})
			trace.ConnectStart(network, "10.0.0.7:80")
			return nil, errors.New("10.0.0.7:80: connection refused")
		})
		ctx, cancel := context.WithCancelCause(t.Context())
		defer cancel(nil)
		req, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://a.test/", nil)
		_, err := Transport{Base: base, Chain: &Chain{Reach: Outside}, Cancel: cancel, Progress: new(wire.Progress)}.RoundTrip(req) //nolint:bodyclose // there is none
		if !errors.Is(err, ErrInternal) || strings.Contains(err.Error(), "10.0.0.7") {
			t.Errorf("over %s: %v", network, err)
		}
	}
}
