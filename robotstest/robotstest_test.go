package robotstest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/robots/robots"
	"github.com/robots/robots/robotstest"
)

const file = "User-agent: FooBot\nDisallow: /cart\nDisallow: /*?sort=\nDisallow: https://shop.test/old\n"

type recorder struct {
	testing.TB
	mu       sync.Mutex
	failures []string
}

func (r *recorder) Errorf(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failures = append(r.failures, fmt.Sprintf(format, args...))
}

func (r *recorder) want(t *testing.T, failures ...string) {
	t.Helper()
	if diff := cmp.Diff(failures, r.failures); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestCheck(t *testing.T) {
	r := &recorder{TB: t}
	robotstest.Check(r, robots.Parse(strings.NewReader(file)), "FooBot", map[string]bool{
		"/": true, "/cart": false, "/cart/1": true, "/about": false, "cart": false,
	})
	r.want(t,
		`robots.txt: want "/about" disallowed for "FooBot", but it is allowed: no rule applies`,
		`robots.txt: want "/cart/1" allowed for "FooBot", but it is disallowed by line 2 (disallow: /cart) for user-agent foobot`,
		`"cart": robots: the target is neither a path that starts with "/" nor an absolute URL`,
	)
}

func TestHandler(t *testing.T) {
	r := &recorder{TB: t}
	ask := func(next http.Handler, agent, url string, status int) string {
		req, w := httptest.NewRequest(http.MethodGet, url, nil), httptest.NewRecorder()
		req.Header.Set("User-Agent", agent)
		robotstest.Handler(r, file, next).ServeHTTP(w, req)
		if w.Code != status {
			t.Errorf("%s: status %d, want %d", url, w.Code, status)
		}
		return w.Body.String()
	}
	if got := ask(http.NotFoundHandler(), "FooBot/1", "/robots.txt", 200); got != file {
		t.Errorf("served %q", got)
	}
	ask(nil, "FooBot/1", "/old", 200)
	ask(nil, "BarBot/1", "/cart", 200)
	r.want(t)
	ask(http.NotFoundHandler(), "FooBot/1", "/a?sort=1", 404)
	ask(nil, "FooBot/1", "https://shop.test:443/old", 200)
	r.want(t,
		`robots.txt: GET "/a?sort=1" from "FooBot/1" is disallowed by line 3 (disallow: /*?sort=) for user-agent foobot`,
		`robots.txt: GET "/old" from "FooBot/1" is disallowed by line 4 (disallow: https://shop.test/old) for user-agent foobot`,
	)
}

func TestCheckGoogle(t *testing.T) {
	const text = "User-agent: *\nDisallow: /admin/\nUser_agent: BadBot\nDisallow: /"
	r := &recorder{TB: t}
	robotstest.CheckGoogle(r, text, "Googlebot/2.1", map[string]bool{"/": true, "/admin/": false, "cart": false})
	robotstest.CheckGoogle(r, text, "AdsBot-Google", map[string]bool{"/admin/": true})
	if len(r.failures) != 2 || !strings.HasSuffix(r.failures[0], `want "/" allowed for "Googlebot/2.1", but it is disallowed by line 4 (disallow: /) for user-agent *`) {
		t.Errorf("%q", r.failures)
	}
}

func TestCheckFailsWithoutAFile(t *testing.T) {
	for _, p := range []*robots.Policy{nil, new(robots.Policy), robots.Unreachable("", 503, nil)} {
		r := &recorder{TB: t}
		robotstest.Check(r, p, "FooBot", map[string]bool{"/cart": false, "/admin": false})
		r.want(t, "robots.txt: there are no rules to check: "+p.Err().Error())
	}
	robotstest.Check(t, robots.DisallowAll(), "FooBot", map[string]bool{"/cart": false})
}
