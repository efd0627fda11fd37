package robotstest_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/robots/robots/polite"
	"github.com/robots/robots/robotstest"
)

func TestSite(t *testing.T) {
	r := &recorder{TB: t}
	site := robotstest.NewSite(r, "User-agent: *\nDisallow: /a\nUser-agent: Slow\nCrawl-delay: 3600\nUser-agent: Rated\nRequest-rate: 2/1h\n", http.NotFoundHandler())
	var paths []string
	ask := func(agent, path, want string) {
		t.Helper()
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, site.URL+path, nil)
		req.Header.Set("User-Agent", agent)
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		resp.Body.Close()
		r.mu.Lock()
		defer r.mu.Unlock()
		if got := strings.Join(r.failures, "\n"); (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s asks for %s: %q, want %q", agent, path, got, want)
		}
		r.failures, paths = nil, append(paths, path)
	}
	ask("Foo/1", "/", "before any request for /robots.txt")
	ask("Foo/1", "/robots.txt", "")
	ask("Foo/2", "/b?c", "")
	ask("Foo/1", "/a", "disallowed by line 2")
	ask("Bar", "/b", "before any request")

	ask("Slow", "/robots.txt", "")
	ask("Slow", "/a", "")
	ask("Slow", "/a", "the file asks for 1h0m0s")
	ask("Rated", "/robots.txt", "")
	ask("Rated", "/a", "")
	ask("Rated", "/a", "the file asks for 30m0s")

	site.SetRobots(200, "User-agent: *\nDisallow: /b\n")
	ask("Foo", "/b", "")
	ask("Foo", "/robots.txt", "")
	ask("Foo", "/b", "disallowed by line 2")

	site.SetRobots(503, "")
	ask("Foo", "/robots.txt", "")
	ask("Foo", "/a", "")
	ask("Bar", "/robots.txt", "")
	ask("Bar", "/a", "HTTP 503")

	site.SetRobots(404, "User-agent: *\nDisallow: /\n")
	ask("Go-http-client/1.1", "/robots.txt", "")
	ask("Baz", "/b", "")
	if !slices.Equal(site.Requests(), paths) {
		t.Errorf("Requests = %q", site.Requests())
	}
}

func TestPoliteClientPasses(t *testing.T) {
	site := robotstest.NewSite(t, "User-agent: *\nDisallow: /cart\n", nil)
	client := polite.NewClient("FooBot/1.0")
	for _, path := range []string{"/", "/cart"} {
		if resp, err := client.Get(site.URL + path); err == nil {
			resp.Body.Close()
		}
	}
	if got := site.Requests(); !slices.Equal(got, []string{"/robots.txt", "/"}) {
		t.Errorf("Requests = %q", got)
	}
}
