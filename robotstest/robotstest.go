// Package robotstest puts robots.txt in tests: [Check] and [CheckGoogle] for a site's
// file, and [Site] or the simpler [Handler] for a crawler.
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
	"github.com/robots/robots/internal/google"
)

// Check fails t for each path in want whose verdict for agent is another, and
// names the deciding line. A malformed path fails whatever is wanted. So does a policy
// that is nil or has an Err, since that disallows every path without any rule.
//
//	robotstest.Check(t, policy, "FooBot", map[string]bool{"/": true, "/cart": false})
func Check(t testing.TB, p *robots.Policy, agent string, want map[string]bool) {
	t.Helper()
	if err := p.Err(); err != nil {
		t.Errorf("robots.txt: there are no rules to check: %s", display.Safe(err.Error()))
		return
	}
	check(t, "robots.txt", agent, want, func(path string) (robots.Decision, error) {
		d := p.Explain(agent, path)
		return d, d.Err
	})
}

// CheckGoogle is [Check] for a file as Google reads it, which forgives less than
// package robots does. A site's owner wants this one.
func CheckGoogle(t testing.TB, robotsTxt, agent string, want map[string]bool) {
	t.Helper()
	file := google.Parse([]byte(robotsTxt))
	name := file.Choose(agent)
	check(t, "robots.txt, as Google reads it", agent, want, func(path string) (robots.Decision, error) {
		allowed, by, err := file.Check(name, path)
		return robots.Decision{Allowed: allowed, Agent: name, Rule: robots.Record(by)}, err
	})
}

func check(t testing.TB, what, agent string, want map[string]bool, explain func(path string) (d robots.Decision, malformed error)) {
	t.Helper()
	for _, path := range slices.Sorted(maps.Keys(want)) {
		d, err := explain(path)
		if err != nil {
			t.Errorf("%q: %v", path, err)
		} else if d.Allowed != want[path] {
			t.Errorf("%s: want %q %s for %q, but it is %v", what, path, display.Verdict(want[path]), agent, d)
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
