package integration_test

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"github.com/quic-go/quic-go/http3"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

func TestDoTriesADroppedRequestAgainOnRealStacks(t *testing.T) {
	if testing.Short() {
		t.Skip("each stack waits out a hold in real time")
	}
	for _, s := range stacks {
		if strings.HasPrefix(s.name, "an HTTP proxy") { // the proxy answers for the site that hung up
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			var isHeld atomic.Bool
			drops := func(_ http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/page" && !isHeld.Load() {
					panic(http.ErrAbortHandler)
				}
			}
			n := fixture.NewNetwork(t, s.isHTTP2, drops)
			client := &http.Client{Transport: &polite.Transport{Base: s.start(t, n, drops), Observe: func(e polite.Event) {
				if e.Kind == polite.KindHeld {
					isHeld.Store(true)
				}
			}}}
			req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, n.URL("//a.test/page"), nil)
			resp, err := polite.Do(client, req)
			must(t, err)
			resp.Body.Close()
			if resp.StatusCode != http.StatusOK {
				t.Error(resp.Status)
			}
		})
	}
}

func TestDoGivesUpOnAnUntrustedCertificateOnRealStacks(t *testing.T) {
	onEachStack(t, listing, func(t *testing.T, s stack, n *fixture.Network, base http.RoundTripper) {
		if !s.isHTTP2 {
			t.Skip("it has no certificate")
		}
		n.TLSClientConfig.InsecureSkipVerify = false
		switch base := base.(type) {
		case *http.Transport:
			base.TLSClientConfig.InsecureSkipVerify = false
		case *http3.Transport:
			base.TLSClientConfig.InsecureSkipVerify = false
		}
		fetches := 0
		client := &http.Client{Transport: &polite.Transport{Base: base, Observe: func(e polite.Event) {
			if e.Kind == polite.KindUnreachable {
				fetches++
			}
		}}}
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, n.URL("//a.test/page"), nil)
		if _, err := polite.Do(client, req); !errors.As(err, new(*tls.CertificateVerificationError)) || fetches != 1 { //nolint:bodyclose // there is none
			t.Errorf("after %d fetches of robots.txt: %v", fetches, err)
		}
	})
}

func TestDoSendsAPOSTOnceAboveRetryableHTTP(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		posts := 0
		retrying := retryablehttp.NewClient()
		retrying.Logger, retrying.Backoff = nil, retryablehttp.LinearJitterBackoff
		retrying.RetryWaitMax = time.Second
		retrying.HTTPClient.Transport = &polite.Transport{Base: fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				posts++
				w.Header().Set("Retry-After", "100")
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		})}
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		req, _ := http.NewRequestWithContext(ctx, http.MethodPost, "http://a.test/order", strings.NewReader("an order"))
		if _, err := polite.Do(retrying.StandardClient(), req); err == nil || errors.Is(err, polite.ErrDeferred) || posts != 1 { //nolint:bodyclose // there is none
			t.Errorf("after %d POSTs: %v", posts, err)
		}
	})
}
