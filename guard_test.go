package robots_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
)

// leadsOn redirects the robots.txt of "a.to.b.test" to that of "b.test". The host "address.test"
// stands for a link-local address, and "self.test" for "localhost". Any other file is empty.
func leadsOn(w http.ResponseWriter, r *http.Request) {
	if _, next, ok := strings.Cut(r.Host, ".to."); ok {
		next = strings.NewReplacer("address.test", "169.254.0.7", "self.test", "localhost").Replace(next)
		http.Redirect(w, r, "//"+next+"/robots.txt", http.StatusFound)
	}
}

// wantLastHop fetches the file of host, and checks whether the last of its redirects was refused.
func wantLastHop(t *testing.T, n *fixture.Network, base http.RoundTripper, host string, isRefused bool) {
	t.Helper()
	before, want := len(n.Requests()), 1+strings.Count(host, ".to.")
	if isRefused {
		want--
	}
	policy, err := robots.Fetch(t.Context(), &http.Client{Transport: base}, "FooBot", n.URL("//"+host))
	sent := n.Requests()[before:]
	if err != nil || len(sent) != want || policy.Allowed("FooBot", "/") == isRefused ||
		strings.Contains(fmt.Sprint(policy.Err()), "internal address") != isRefused {
		t.Errorf("%s: %q were sent, and the errors are %v and %v", host, sent, policy.Err(), err)
	}
}

func TestPublicFileLeadsToNoInternalAddress(t *testing.T) {
	fixture.OnEachNetwork(t, leadsOn, func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		for range 2 { // the second time, every connection is in the pool
			wantLastHop(t, n, base, "a.to.inside.test", true)
			wantLastHop(t, n, base, "a.to.address.test", true)
			wantLastHop(t, n, base, "inside.to.a.to.inside.test", true)
			wantLastHop(t, n, base, "inside.test", false)
			wantLastHop(t, n, base, "inside.to.inside.test", false)
			wantLastHop(t, n, base, "inside.to.address.test", false)
			wantLastHop(t, n, base, "a.to.b.test", false)
		}
	})
}

func TestProxyHidesAllButAHostThatIsAnAddress(t *testing.T) {
	fixture.OnEachNetwork(t, leadsOn, func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		n.UseProxy(t)
		for range 2 {
			wantLastHop(t, n, base, "a.to.b.test", false)
			wantLastHop(t, n, base, "a.to.inside.test", false)
			wantLastHop(t, n, base, "a.to.address.test", true)
			wantLastHop(t, n, base, "a.to.self.test", true)
			wantLastHop(t, n, base, "localhost", false)
		}
	})
}

func TestBaseThatFollowsRedirectsItselfIsGuarded(t *testing.T) {
	fixture.OnEachNetwork(t, leadsOn, func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		following := fixture.RoundTripper((&http.Client{Transport: base}).Do)
		wantLastHop(t, n, following, "a.to.inside.test", true)
		wantLastHop(t, n, following, "a.to.b.test", false)
	})
}

func TestRefusalSparesOtherRequestsOnItsConnection(t *testing.T) {
	refused := make(chan struct{})
	n := fixture.NewNetwork(t, true, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/stream" {
			_ = http.NewResponseController(w).Flush()
			<-refused
			io.WriteString(w, "the end")
		}
		leadsOn(w, r)
	})
	resp, err := (&http.Client{Transport: n}).Get("https://inside.test/stream")
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	wantLastHop(t, n, n, "a.to.inside.test", true)
	close(refused)
	if body, err := io.ReadAll(resp.Body); string(body) != "the end" || slices.Contains(n.Requests(), "inside.test/robots.txt") {
		t.Errorf("got %q, %v after %q", body, err, n.Requests())
	}
}

func TestBaseThatIgnoresCancellationIsGuarded(t *testing.T) {
	fixture.OnEachNetwork(t, leadsOn, func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		detached := fixture.RoundTripper(func(req *http.Request) (*http.Response, error) {
			return base.RoundTrip(req.WithContext(context.WithoutCancel(req.Context())))
		})
		for range 20 { // every other time, the connection is in the pool
			wantLastHop(t, n, detached, "a.to.inside.test", true)
			wantLastHop(t, n, detached, "a.to.inside.test", true)
			wantLastHop(t, n, detached, "inside.test", false)
		}
	})
}

func TestTunnelThatAnotherRequestOpenedIsKnownForAProxy(t *testing.T) {
	n := fixture.NewNetwork(t, true, leadsOn)
	n.UseProxy(t)
	n.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: "inside-proxy.test:3129"}) // no other test has seen this one
	resp, err := (&http.Client{Transport: n}).Get("https://a.to.address.test/robots.txt?to=")
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
	wantLastHop(t, n, n.Transport, "a.to.address.test", true)
}
