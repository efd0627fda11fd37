package sitemap_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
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
					if slices.ContainsFunc(n.Requests(), func(url string) bool { return url[0] == 'i' || url[0] == '1' }) {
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
