package sitemap_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
	"github.com/robots/robots/sitemap"
)

// listsInside is on every host. Its robots.txt and its index list public and internal sitemaps.
func listsInside(w http.ResponseWriter, r *http.Request) {
	listed := []string{"//b.test/pages", "//inside-b.test/pages", "//10.0.0.7/pages", "//b.test/moved?to=//inside-c.test/pages"}
	switch r.URL.Path {
	case "/robots.txt":
		io.WriteString(w, "Sitemap: "+strings.Join(listed, "\nSitemap: "))
	case "/index":
		io.WriteString(w, index(listed...))
	default:
		io.WriteString(w, urlset("http://"+r.Host+"/page"))
	}
}

// pagesAndRefusals walks, and gives each refusal of an internal address as "refused".
func pagesAndRefusals(t *testing.T, transport http.RoundTripper, urls ...string) []string {
	got := walk(t, transport, urls...)
	for i, text := range got {
		if strings.Contains(text, "internal address") {
			got[i] = "refused"
		}
	}
	return got
}

func TestPublicSiteListsNoInternalSitemap(t *testing.T) {
	for _, start := range []string{"/robots.txt", "/index"} {
		for _, isPolite := range []bool{false, true} {
			t.Run(fmt.Sprint(start, isPolite), func(t *testing.T) {
				fixture.OnEachNetwork(t, listsInside, func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
					if isPolite {
						base = &polite.Transport{Base: base}
					}
					equal(t, pagesAndRefusals(t, base, n.URL("//a.test"+start)), []string{"http://b.test/page", "refused", "refused", "refused"})
					if len(n.SentInside()) > 0 {
						t.Errorf("these were sent: %q", n.Requests())
					}

					// An internal site may list its own, even after a public one.
					equal(t, pagesAndRefusals(t, base, n.URL("//inside.test"+start)),
						[]string{"http://b.test/page", "http://inside-b.test/page", "http://10.0.0.7/page", "refused"})
				})
			})
		}
	}
}

func TestSitemapThatWasRefusedIsReadIfTheCallerNamesIt(t *testing.T) {
	n := fixture.NewNetwork(t, false, listsInside)
	equal(t, pagesAndRefusals(t, n, home+"/index", "http://inside-b.test/pages"),
		[]string{"http://b.test/page", "refused", "refused", "refused", "http://inside-b.test/page"})
}

func TestExemptSitemapMayBeInternal(t *testing.T) {
	fixture.OnEachNetwork(t, listsInside, func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		transport := &polite.Transport{Base: base, Exempt: func(r *http.Request) bool { return r.Host == "inside-b.test" || r.Host == "10.0.0.7" }}
		equal(t, pagesAndRefusals(t, fixture.RoundTripper(transport.RoundTrip), n.URL("//a.test/index")),
			[]string{"http://b.test/page", "http://inside-b.test/page", "http://10.0.0.7/page", "refused"})
	})
}

func TestRefusalHasAName(t *testing.T) {
	n, refusals := fixture.NewNetwork(t, false, listsInside), 0
	for _, err := range sitemap.Walk(t.Context(), &http.Client{Transport: n}, home+"/index") {
		if errors.Is(err, robots.ErrInternalAddress) {
			refusals++
		}
	}
	equal(t, refusals, 3)
}

// listsItsOwn is on every host. Its index lists a sitemap on that host, and one on an internal host.
func listsItsOwn(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/robots.txt":
	case "/index":
		io.WriteString(w, index("/pages", "//inside-b.test/pages"))
	default:
		io.WriteString(w, urlset("http://"+r.Host+"/page"))
	}
}

func TestDeferralDoesNotMakeAnIntranetPublic(t *testing.T) {
	n := fixture.NewNetwork(t, false, listsItsOwn)
	transport, isDeferred := &polite.Transport{Base: n}, map[string]bool{}
	defersOnce := fixture.RoundTripper(func(req *http.Request) (*http.Response, error) {
		if url := req.URL.String(); !isDeferred[url] {
			isDeferred[url] = true
			return nil, &polite.Error{URL: url, RetryAt: time.Now(), Reason: polite.ReasonDelay}
		}
		return transport.RoundTrip(req)
	})
	equal(t, pagesAndRefusals(t, defersOnce, "http://inside.test/index"), []string{"http://inside.test/page", "http://inside-b.test/page"})
}

func TestCachedIndexLeadsInsideOnlyOnItsOwnHost(t *testing.T) {
	for start, want := range map[string][]string{
		"http://inside.test/index": {"http://inside.test/page", "refused"},
		"http://a.test/index":      {"http://a.test/page", "refused"},
		"http://10.0.0.7/index":    {"http://10.0.0.7/page", "http://inside-b.test/page"},
	} {
		n := fixture.NewNetwork(t, false, listsItsOwn)
		for _, transport := range []http.RoundTripper{
			fixture.Caching(n), fixture.Caching(&polite.Transport{Base: n}), &polite.Transport{Base: fixture.Caching(n)},
		} {
			resp, err := (&http.Client{Transport: transport}).Get(start)
			if err != nil {
				t.Fatal(err)
			}
			resp.Body.Close()
			equal(t, pagesAndRefusals(t, transport, start), want)
		}
	}
}

func TestInternalSitemapIsAskedAgainAfterThePublicOneThatItLeadsToRefused(t *testing.T) {
	var hasRefused atomic.Bool
	n := fixture.NewNetwork(t, false, func(w http.ResponseWriter, r *http.Request) {
		if !hasRefused.Swap(true) {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		listsItsOwn(w, r)
	})
	equal(t, pagesAndRefusals(t, n, "http://inside.test/?to=//a.test/pages"), []string{"http://a.test/page"})
}
