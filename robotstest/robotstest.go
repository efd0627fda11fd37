// Package robotstest puts robots.txt in tests: [Check] for a site's file, and
// [Site] or the simpler [Handler] for a crawler.
package robotstest

import (
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/display"
)

// Check fails t for each path in want whose verdict for agent is another, and
// names the deciding line. A malformed path fails whatever is wanted.
//
//	robotstest.Check(t, policy, "Googlebot", map[string]bool{"/": true, "/cart": false})
func Check(t testing.TB, p *robots.Policy, agent string, want map[string]bool) {
	t.Helper()
	for _, path := range slices.Sorted(maps.Keys(want)) {
		d := p.Explain(agent, path)
		switch {
		case d.Err != nil && d.Err != p.Err():
			t.Errorf("%q: %v", path, d.Err)
		case d.Allowed != want[path]:
			t.Errorf("robots.txt: want %q %s for %q, but it is %v", path, display.Verdict(want[path]), agent, d)
		}
	}
}

// Handler serves robotsTxt at /robots.txt, and fails t for each request that it
// disallows for that request's User-Agent. Like a real site, it then passes
// every request on to next. A nil next answers with an empty page.
//
//	site := httptest.NewServer(robotstest.Handler(t, "User-agent: *\nDisallow: /cart\n", pages))
//	defer site.Close()
func Handler(t testing.TB, robotsTxt string, next http.Handler) http.Handler {
	policy := robots.Parse(strings.NewReader(robotsTxt))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/robots.txt" {
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			_, _ = io.WriteString(w, robotsTxt) // a crawler may hang up
			return
		}
		site := "http://" + r.Host // for rules written as URLs
		if r.TLS != nil {
			site = "https://" + r.Host
		}
		if d := policy.Explain(r.UserAgent(), site+r.URL.RequestURI()); !d.Allowed {
			t.Errorf("robots.txt: %s %q from %q is %v", r.Method, r.URL.RequestURI(), r.UserAgent(), d)
		}
		if next != nil {
			next.ServeHTTP(w, r)
		}
	})
}
