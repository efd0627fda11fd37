package robots_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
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
		errors.Is(policy.Err(), robots.ErrInternalAddress) != isRefused {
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

func TestHiddenAddressIsJudgedByItsHost(t *testing.T) {
	for name, hide := range map[string]func(*testing.T, *fixture.Network){
		"a proxy":               func(t *testing.T, n *fixture.Network) { n.UseProxy(t) },
		"a proxy in the dialer": func(_ *testing.T, n *fixture.Network) { n.UseTunnel() },
		"a VPN":                 func(_ *testing.T, n *fixture.Network) { n.Move("", "198.18.0.5") },
	} {
		t.Run(name, func(t *testing.T) {
			fixture.OnEachNetwork(t, leadsOn, func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
				hide(t, n)
				for range 2 {
					wantLastHop(t, n, base, "a.to.b.test", false)
					wantLastHop(t, n, base, "a.to.inside.test", false)
					wantLastHop(t, n, base, "a.to.address.test", true)
					wantLastHop(t, n, base, "a.to.self.test", true)
					wantLastHop(t, n, base, "localhost", false)
				}
			})
		})
	}
}

func TestVPNForSomeNames(t *testing.T) {
	fixture.OnEachNetwork(t, leadsOn, func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		n.Move("b.test", "198.19.0.5")
		n.Move("b.to.inside.test", "198.19.0.6")
		for _, base := range []http.RoundTripper{base, fixture.RoundTripper((&http.Client{Transport: base}).Do)} {
			wantLastHop(t, n, base, "a.to.b.test", false)
			wantLastHop(t, n, base, "b.to.inside.test", true)
		}
	})
}

func TestRespeltHostOrPortHidesNoAddress(t *testing.T) {
	for _, host := range []string{"inside.test:0PORT", "inside.test:", "INSIDE.test.", "inside.bücher.test", "198.18.0.5"} {
		t.Run(host, func(t *testing.T) {
			redirects := func(w http.ResponseWriter, r *http.Request) {
				port := map[int]string{1: "80", 2: "443"}[r.ProtoMajor]
				w.Header().Set("Location", "//"+strings.Replace(host, "PORT", port, 1)+"/")
				w.WriteHeader(http.StatusFound)
			}
			fixture.OnEachNetwork(t, redirects, func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
				policy, _ := robots.Fetch(t.Context(), &http.Client{Transport: base}, "FooBot", n.URL("//a.test"))
				if !errors.Is(policy.Err(), robots.ErrInternalAddress) || len(n.Requests()) != 1 {
					t.Errorf("got %v after %q", policy.Err(), n.Requests())
				}
			})
		})
	}
}

func TestOneRequestTeachesNothingAboutAnother(t *testing.T) {
	fixture.OnEachNetwork(t, leadsOn, func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		getsToken := fixture.RoundTripper(func(req *http.Request) (*http.Response, error) {
			token, _ := http.NewRequestWithContext(req.Context(), http.MethodGet, n.URL("//inside-tokens.test/"), nil)
			resp, err := base.RoundTrip(token)
			if err != nil {
				return nil, err
			}
			resp.Body.Close()
			return base.RoundTrip(req)
		})
		for host, want := range map[string]error{"a.to.b.test": nil, "inside.to.inside.test": nil, "a.to.inside.test": robots.ErrInternalAddress} {
			if policy, _ := robots.Fetch(t.Context(), &http.Client{Transport: getsToken}, "FooBot", n.URL("//"+host)); !errors.Is(policy.Err(), want) {
				t.Errorf("%s: %v", host, policy.Err())
			}
		}
		wantLastHop(t, n, base, "a.to.inside.test", true)
		wantLastHop(t, n, base, "a.to.inside-tokens.test", true)
	})
}

// A quicConn is what quic-go shows to httptrace. Every method but those for its addresses panics.
type quicConn struct {
	net.Conn
	remote net.Addr
}

func (c quicConn) RemoteAddr() net.Addr { return c.remote }

func TestQUICConnectionIsNeverClosed(t *testing.T) {
	n := fixture.NewNetwork(t, false, leadsOn)
	base := fixture.RoundTripper(func(req *http.Request) (*http.Response, error) {
		trace, hostPort := httptrace.ContextClientTrace(req.Context()), req.URL.Host+":80"
		trace.GetConn(hostPort)
		trace.GotConn(httptrace.GotConnInfo{Conn: quicConn{remote: net.UDPAddrFromAddrPort(n.AddressOf(hostPort))}})
		if err := req.Context().Err(); err != nil {
			return nil, err
		}
		return fixture.Fake(n.Handler(leadsOn))(req)
	})
	wantLastHop(t, n, base, "a.to.inside.test", true)
	wantLastHop(t, n, base, "a.to.b.test", false)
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
	for name, detach := range map[string]func(context.Context) context.Context{
		"alone": context.WithoutCancel,
		"with a trace of its own": func(ctx context.Context) context.Context {
			return httptrace.WithClientTrace(context.WithoutCancel(ctx), new(httptrace.ClientTrace))
		},
	} {
		t.Run(name, func(t *testing.T) {
			fixture.OnEachNetwork(t, leadsOn, func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
				detached := fixture.RoundTripper(func(req *http.Request) (*http.Response, error) {
					return base.RoundTrip(req.WithContext(detach(req.Context())))
				})
				for range 20 { // every other time, the connection is in the pool
					wantLastHop(t, n, detached, "a.to.inside.test", true)
					wantLastHop(t, n, detached, "a.to.inside.test", true)
					wantLastHop(t, n, detached, "inside.test", false)
				}
				if name == "alone" {
					wantLastHop(t, n, fixture.RoundTripper((&http.Client{Transport: detached}).Do), "a.to.inside.test", true)
				}
			})
		})
	}
}

// For a pooled HTTP/2 connection, net/http names the site and no longer the proxy.
func TestTunnelThatAnotherClientOpenedIsHidden(t *testing.T) {
	for _, proxy := range []string{"http://inside-proxy.test:3129", "https://inside-proxy.test"} {
		n := fixture.NewNetwork(t, true, leadsOn)
		n.UseProxyAt(t, proxy)
		for _, host := range []string{"a.to.address.test", "a.to.b.test"} {
			resp, err := (&http.Client{Transport: n}).Get("https://" + host + "/")
			if err != nil {
				t.Fatal(err)
			}
			resp.Body.Close()
		}
		wrapped := fixture.RoundTripper(n.RoundTrip)
		wantLastHop(t, n, wrapped, "a.to.address.test", true)
		wantLastHop(t, n, wrapped, "c.to.a.to.b.test", false)
	}
}
