package integration_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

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
