package polite_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

// wantRefused checks that err names an internal address, and asks for no other try.
func wantRefused(t *testing.T, err error) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), "internal address") || errors.As(err, new(*polite.Error)) {
		t.Errorf("got %v", err)
	}
}

// sentInside returns the requests that reached an internal address.
func sentInside(n *fixture.Network) []string {
	return slices.DeleteFunc(n.Requests(), func(url string) bool { return !strings.HasPrefix(url, "inside") && url[0] != '1' })
}

func TestPublicPageLeadsToNoInternalAddress(t *testing.T) {
	fixture.OnEachNetwork(t, answer(200, rules), func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		holdsAlways := func(_ *http.Response, err error) bool { return err != nil }
		client := &http.Client{Transport: &polite.Transport{Base: base, MaxWait: -1, BackOff: holdsAlways}}
		for _, to := range []string{"//inside.test/", "//inside.test/robots.txt", "//100.64.0.7/", "//[64:ff9b::a00:7]/", "//b.test/?to=//inside.test/"} {
			wantRefused(t, get(client, n.URL("//a.test/?to="+to)))
		}
		equal(t, sentInside(n), []string{})

		// The host is not closed to a caller who names it, and that opens it to no one else.
		wantSent(t, get(client, n.URL("//inside.test/?to=//inside-b.test/")))
		wantRefused(t, get(client, n.URL("//inside.test/?to=//a.test/?to=//inside-b.test/secret")))
		equal(t, sentInside(n), []string{"inside.test/robots.txt", "inside.test/", "inside-b.test/robots.txt", "inside-b.test/", "inside.test/"})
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
		equal(t, sentInside(n), []string{"inside.test/", "inside.test/"})
	})
}

// A deferred URL would come back as the caller's own.
func TestInternalAddressIsRefusedBeforeItCanBeDeferred(t *testing.T) {
	n := fixture.NewNetwork(t, false, answer(200, rules))
	transport := &polite.Transport{Base: n, Cache: new(polite.Cache)}
	client := &http.Client{Transport: transport}
	wantSent(t, get(client, "http://inside.test/"))
	for _, url := range []string{"http://10.0.0.7/", "http://inside.test/"} {
		wantSent(t, transport.Hold(t.Context(), url, time.Hour))
		wantRefused(t, get(client, home+"?to="+url))
		transport.Cache.Forget(url) // a hold also defers a request whose file must be fetched again
		wantRefused(t, get(client, home+"?to="+url))
	}
}

func TestFileThatLeadsInsideIsUnreachable(t *testing.T) {
	fixture.OnEachNetwork(t, answer(302, "", "Location", "//inside.test/file"), func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		client := &http.Client{Transport: &polite.Transport{Base: base}}
		e := rejection(t, get(client, n.URL("//a.test/")), polite.ErrDeferred)
		equal(t, strings.Contains(e.Error(), "internal address"), true)
		wantRefused(t, get(client, n.URL("//a.test/robots.txt")))
		equal(t, sentInside(n), []string{})
	})
}

func TestPublicOnly(t *testing.T) {
	fixture.OnEachNetwork(t, answer(200, rules), func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		transport := &polite.Transport{Base: base, PublicOnly: true}
		client := &http.Client{Transport: transport}
		for _, url := range []string{n.URL("//inside.test/"), n.URL("//10.0.0.7/")} {
			wantRefused(t, get(client, url))
			wantRefused(t, get(client, url+"robots.txt"))
			_, err := transport.Admit(t.Context(), url)
			wantRefused(t, err)
			_, err = transport.Policy(t.Context(), url)
			wantRefused(t, err)
		}
		wantSent(t, get(client, n.URL("//a.test/?to=//b.test/")))
		equal(t, sentInside(n), []string{})
	})
}

func TestPublicOnlyWorksThroughAnInternalProxy(t *testing.T) {
	fixture.OnEachNetwork(t, answer(200, rules), func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		n.UseProxy(t)
		client := &http.Client{Transport: &polite.Transport{Base: base, PublicOnly: true}}
		wantSent(t, get(client, n.URL("//a.test/?to=//b.test/")))
		wantRefused(t, get(client, n.URL("//a.test/?to=//10.0.0.7/")))
		equal(t, sentInside(n), []string{})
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
