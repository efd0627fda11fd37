package polite_test

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

// wantRefused checks that err names an internal address, and asks for no other try.
func wantRefused(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, robots.ErrInternalAddress) || errors.As(err, new(*polite.Error)) {
		t.Errorf("got %v", err)
	}
}

func TestPublicPageLeadsToNoInternalAddress(t *testing.T) {
	fixture.OnEachNetwork(t, answer(200, rules), func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		holdsAlways := func(_ *http.Response, err error) bool { return err != nil }
		client := &http.Client{Transport: &polite.Transport{Base: base, MaxWait: -1, BackOff: holdsAlways}}
		for _, to := range []string{"//inside.test/", "//inside.test/robots.txt", "//100.64.0.7/", "//[64:ff9b::a00:7]/", "//b.test/?to=//inside.test/"} {
			wantRefused(t, get(client, n.URL("//a.test/?to="+to)))
		}
		equal(t, n.SentInside(), []string{})

		// The host is not closed to a caller who names it, and that opens it to no one else.
		wantSent(t, get(client, n.URL("//inside.test/?to=//inside-b.test/")))
		wantRefused(t, get(client, n.URL("//inside.test/?to=//a.test/?to=//inside-b.test/secret")))
		equal(t, n.SentInside(), []string{"inside.test/robots.txt", "inside.test/", "inside-b.test/robots.txt", "inside-b.test/", "inside.test/"})
	})
}

func TestConnectionIsJudgedAndNotTheName(t *testing.T) {
	fixture.OnEachNetwork(t, answer(200, rules), func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		// The files come from elsewhere, as if DNS had given a public address for them.
		cache := newSite(answer(200, rules)).cache()
		client := &http.Client{Transport: &polite.Transport{Base: base, Cache: cache, MaxWait: -1, BackOff: func(_ *http.Response, err error) bool { return err != nil }}}
		for range 2 { // the second time, the connection is in the pool
			wantRefused(t, get(client, n.URL("//a.test/?to=//inside.test/secret")))
			wantSent(t, get(client, n.URL("//inside.test/")))
		}
		equal(t, n.SentInside(), []string{"inside.test/", "inside.test/"})
	})
}

func TestHostThatIsAnAddressIsRefusedBeforeItCanBeDeferred(t *testing.T) {
	transport := &polite.Transport{Base: fixture.NewNetwork(t, false, answer(200, rules))}
	wantSent(t, transport.Hold(t.Context(), "http://10.0.0.7/", time.Hour))
	wantRefused(t, get(&http.Client{Transport: transport}, home+"?to=http://10.0.0.7/"))
}

// claiming returns a Base with no network, so that it works under synctest. It reports the connections that n would.
func claiming(n *fixture.Network, h http.HandlerFunc) http.RoundTripper {
	return roundTripper(func(req *http.Request) (*http.Response, error) {
		conn, _ := net.Pipe()
		remote := net.TCPAddrFromAddrPort(n.AddressOf(req.URL.Hostname() + ":80"))
		httptrace.ContextClientTrace(req.Context()).GotConn(httptrace.GotConnInfo{Conn: claimed{conn, remote}})
		if err := req.Context().Err(); err != nil {
			return nil, err
		}
		return fixture.Fake(n.Handler(h))(req)
	})
}

type claimed struct {
	net.Conn
	remote net.Addr
}

func (c claimed) RemoteAddr() net.Addr { return c.remote }

func TestDeferredRedirectStaysGuarded(t *testing.T) {
	for _, why := range []string{"a failed lookup", "a hold", "a delay"} {
		n := fixture.NewNetwork(t, false, nil)
		inBubble(t, why, func(t *testing.T) {
			start, base := time.Now(), claiming(n, answer(200, rules+"Crawl-delay: 100"))
			transport := &polite.Transport{Base: roundTripper(func(req *http.Request) (*http.Response, error) {
				if why == "a failed lookup" && req.URL.Host == "inside.test" && time.Since(start) == 0 {
					return nil, &net.DNSError{IsTemporary: true}
				}
				return base.RoundTrip(req)
			})}
			client := &http.Client{Transport: transport}
			switch why {
			case "a hold":
				wantSent(t, transport.Hold(t.Context(), "http://inside.test/", time.Hour))
			case "a delay":
				wantSent(t, get(client, "http://inside.test/"))
			}
			e := rejection(t, get(client, home+"?to=http://INSIDE.test:80/secret?a=1"), polite.ErrDeferred)
			for _, wait := range []time.Duration{time.Until(e.RetryAt), 3 * day} {
				time.Sleep(wait)
				wantRefused(t, get(client, e.URL))
				time.Sleep(time.Hour)
				wantSent(t, get(client, "http://inside.test/other"))
			}
			equal(t, strings.Contains(fmt.Sprint(n.Requests()), "secret"), false)
		})
	}
}

func TestFloodOfDeferredRedirectsIsBoundedAndOpensNothing(t *testing.T) {
	n := fixture.NewNetwork(t, false, nil)
	synctest.Test(t, func(t *testing.T) {
		transport := &polite.Transport{Base: claiming(n, answer(200, rules)), Cache: &polite.Cache{MaxBytes: 1 << 20}}
		client := &http.Client{Transport: transport}
		wantSent(t, errors.Join(transport.Hold(t.Context(), "http://inside.test/", time.Hour), transport.Hold(t.Context(), "http://b.test/", day)))
		first := rejection(t, get(client, home+"?to=http://inside.test/secret"), polite.ErrDeferred)
		before := fixture.Heap()
		for i := range 30_000 {
			redirect := newRequest(t, http.MethodGet, fmt.Sprint("http://b.test/", i), nil)
			redirect.Response = new(http.Response)
			rejection(t, finish(transport.RoundTrip(redirect)), polite.ErrDeferred)
		}
		if grown := fixture.Heap() - before; grown > 256<<10 {
			t.Errorf("the heap grew by %d bytes", grown)
		}
		time.Sleep(time.Until(first.RetryAt))
		wantRefused(t, get(client, first.URL))
		wantSent(t, get(client, "http://inside-b.test/"))
	})
}

func TestHostThatWasInternalMayBecomePublic(t *testing.T) {
	fixture.OnEachNetwork(t, answer(200, rules), func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		client := &http.Client{Transport: &polite.Transport{Base: base}}
		last := newRequest(t, http.MethodGet, n.URL("//inside.test/"), nil)
		last.Close = true // the connection ends with the VPN
		wantSent(t, do(client, last))
		n.Move("inside.test", "203.0.113.8")
		wantSent(t, get(client, n.URL("//a.test/?to=//inside.test/")))
	})
}

func TestRedirectOfUnknownOriginCountsAsPublic(t *testing.T) {
	n := fixture.NewNetwork(t, false, answer(200, rules))
	transport := &polite.Transport{Base: n}
	client := &http.Client{Transport: roundTripper(func(req *http.Request) (*http.Response, error) {
		resp, err := transport.RoundTrip(req)
		if err == nil {
			resp.Request = nil
		}
		return resp, err
	})}
	wantRefused(t, get(client, home+"?to=http://inside.test/"))
	equal(t, n.SentInside(), []string{})
}

func TestCachedRedirectLeadsInsideOnlyOnItsOwnHost(t *testing.T) {
	n := fixture.NewNetwork(t, false, answer(200, rules))
	for _, transport := range []http.RoundTripper{&polite.Transport{Base: fixture.Caching(n)}, fixture.Caching(&polite.Transport{Base: n})} {
		for i := range 2 {
			wantRefused(t, get(&http.Client{Transport: transport}, home+"?to=http://inside.test/secret"))
			if i == 1 { // the page is new, and only the redirect is in the cache
				wantSent(t, get(&http.Client{Transport: transport}, "http://inside.test/?to=/next"))
			} else {
				wantSent(t, finish(transport.RoundTrip(newRequest(t, http.MethodGet, "http://inside.test/?to=/next", nil))))
			}
		}
	}
	equal(t, slices.Contains(n.Requests(), "inside.test/secret"), false)
}

func TestFileThatLeadsInsideIsUnreachable(t *testing.T) {
	fixture.OnEachNetwork(t, answer(302, "", "Location", "//inside.test/file"), func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		client := &http.Client{Transport: &polite.Transport{Base: base}}
		e := rejection(t, get(client, n.URL("//a.test/")), polite.ErrDeferred)
		equal(t, errors.Is(e, robots.ErrInternalAddress), true)
		wantRefused(t, get(client, n.URL("//a.test/robots.txt")))
		equal(t, n.SentInside(), []string{})
	})
}

func TestExemptRequestMayGoInside(t *testing.T) {
	fixture.OnEachNetwork(t, answer(200, rules), func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		isExempt := func(r *http.Request) bool { return r.URL.Path == "/own" }
		for _, publicOnly := range []bool{false, true} {
			client := &http.Client{Transport: &polite.Transport{Base: base, PublicOnly: publicOnly, Exempt: isExempt}}
			wantSent(t, get(client, n.URL("//a.test/?to=//inside.test/own")))
			wantSent(t, get(client, n.URL("//a.test/?to=//10.0.0.7/own")))
			wantRefused(t, get(client, n.URL("//a.test/own?to=//inside.test/")))
			wantRefused(t, get(client, n.URL("//a.test/?to=//inside.test/own?to=/secret")))
		}
	})
}

func TestRefusedFetchFailsNoCallerWhoNamedTheHost(t *testing.T) {
	n := fixture.NewNetwork(t, false, answer(200, rules))
	for i := range 50 {
		cache, url := new(polite.Cache), fmt.Sprintf("http://inside-%d.test/", i)
		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() { wantSent(t, get(&http.Client{Transport: &polite.Transport{Base: n, Cache: cache}}, url)) })
			wg.Go(func() {
				wantRefused(t, get(&http.Client{Transport: &polite.Transport{Base: n, Cache: cache, PublicOnly: true}}, url))
			})
		}
		wg.Wait()
	}
}

func TestRedirectThatTheTransportDidNotSeeCountsAsPublic(t *testing.T) {
	n := fixture.NewNetwork(t, false, answer(200, rules))
	transport := &polite.Transport{Base: n}
	client := &http.Client{Transport: roundTripper(func(req *http.Request) (*http.Response, error) {
		if to := req.URL.Query().Get("cached"); to != "" { // as an HTTP cache would answer
			return fixture.Fake(answer(301, "", "Location", to))(req)
		}
		return transport.RoundTrip(req)
	})}
	wantRefused(t, get(client, home+"?cached=http://inside.test/"))
	wantSent(t, get(client, "http://inside.test/?cached=/next"))
}

func TestFileMayLeadToAnExemptAddress(t *testing.T) {
	n := fixture.NewNetwork(t, false, func(w http.ResponseWriter, r *http.Request) {
		if r.Host == "a.test" && r.URL.Path == "/robots.txt" {
			http.Redirect(w, r, "//inside.test/robots.txt", http.StatusFound)
		}
	})
	isOwn := func(r *http.Request) bool { return r.URL.Host == "inside.test" }
	wantSent(t, get(&http.Client{Transport: &polite.Transport{Base: n, Exempt: isOwn}}, home))
}
