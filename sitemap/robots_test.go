package sitemap_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

const robotsTxt = home + "/robots.txt"

func withSitemapLine(loc string, faults ...fault) *faulty {
	return &faulty{files: map[string]string{robotsTxt: "Sitemap: " + loc, loc: urlset(a)}, faults: map[string][]fault{robotsTxt: faults}}
}

func TestPoliteWalkAsksForRobotsTxtOnce(t *testing.T) {
	for _, loc := range []string{home + "/map", "http://cdn.test/map"} {
		site := withSitemapLine(loc)
		transport := &polite.Transport{Base: site}
		for range 2 {
			equal(t, walk(t, transport, robotsTxt), []string{a})
		}
		equal(t, site.asked[robotsTxt], 1)
	}
}

func TestCachedRobotsTxtServesInAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := withSitemapLine(home + "/map")
		transport := &polite.Transport{Base: site}
		equal(t, walk(t, transport, robotsTxt), []string{a})
		site.faults[robotsTxt] = always(status(503))
		time.Sleep(48 * time.Hour)
		equal(t, walk(t, transport, robotsTxt), []string{a})
	})
}

func TestRobotsTxtThatFailsIsTriedAgain(t *testing.T) {
	for name, f := range map[string]fault{"502": status(502), "429": status(429, "100"), "cut": cutBefore("/map"), "drop": failing(io.EOF)} {
		withEachClient(t, name, func(t *testing.T, wrap func(http.RoundTripper) http.RoundTripper) {
			equal(t, walk(t, wrap(withSitemapLine(home+"/map", f)), robotsTxt), []string{a})
		})
	}
}

func TestRobotsTxtWithoutSitemapsIsAnError(t *testing.T) {
	for want, faults := range map[string][]fault{"no Sitemap line": nil, "HTTP 404": always(status(404))} {
		withEachClient(t, want, func(t *testing.T, wrap func(http.RoundTripper) http.RoundTripper) {
			site := &faulty{files: map[string]string{robotsTxt: "User-agent: *\nDisallow: /cart"}, faults: map[string][]fault{robotsTxt: faults}}
			if got := walk(t, wrap(site), robotsTxt); len(got) != 1 || !strings.Contains(got[0], want) || site.asked[robotsTxt] != 1 {
				t.Errorf("after %v: %q", site.asked, got)
			}
		})
	}
}

func TestRobotsTxtBehindALoginIsReadWithIt(t *testing.T) {
	site := fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
		if _, _, ok := r.BasicAuth(); !ok {
			w.WriteHeader(http.StatusUnauthorized)
		}
		io.WriteString(w, map[string]string{"/robots.txt": "Sitemap: /map", "/map": urlset(a)}[r.URL.Path])
	})
	equal(t, walk(t, &polite.Transport{Base: site}, "http://qa:secret@a.test/robots.txt"), []string{a})
}

// The cached file came from a public address. That the name leads inside by now must not make its lines an intranet's.
func TestOnlyAFileThatComesFromInsideLeadsThere(t *testing.T) {
	var n *fixture.Network
	n = fixture.NewNetwork(t, false, func(w http.ResponseWriter, r *http.Request) {
		if r.Host == "a.test" && !n.AddressOf("a.test:80").Addr().IsPrivate() {
			io.WriteString(w, "Sitemap: http://inside-b.test/pages")
		}
	})
	transport := &polite.Transport{Base: n}
	if _, err := transport.Policy(t.Context(), home); err != nil {
		t.Fatal(err)
	}
	n.Move("a.test", "10.0.0.9")
	equal(t, pagesAndRefusals(t, transport, robotsTxt), []string{"refused"})
	equal(t, n.SentInside(), []string{})
}

func TestDeferredRedirectToRobotsTxtEscapesNoRule(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hasFile := false
		got := walk(t, &polite.Transport{Base: fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			if next := map[string]string{"/map": "/robots.txt", "/robots.txt": "/private"}[r.URL.Path]; hasFile && next != "" {
				http.Redirect(w, r, next, http.StatusFound)
			}
			hasFile = true
			io.WriteString(w, "User-agent: *\nDisallow: /private\nCrawl-delay: 100\n"+a)
		})}, home+"/map")
		if len(got) != 1 || !strings.Contains(got[0], "disallowed") {
			t.Errorf("got %q", got)
		}
	})
}
