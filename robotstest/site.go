package robotstest

// This file is a site that watches how it is crawled.

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/request"
)

// A Site is a running server that fails its test when a crawler asks for a page
// before robots.txt, asks for a disallowed one, or comes back clearly sooner than the
// Crawl-delay or Request-rate allows. It allows for a quarter of the delay, and for up
// to half of a short one.
//
// Crawlers are told apart by the product token in their User-Agent. If robots.txt was
// fetched without a name, that counts for every crawler that has not fetched it itself.
// A Site is safe for concurrent use.
type Site struct {
	URL string // such as "http://127.0.0.1:43210", with no final slash

	t     testing.TB
	pages http.Handler

	mu        sync.Mutex
	status    int
	robotsTxt string
	requests  []string
	served    map[string]*robots.Policy // by crawler
	lastPage  map[string]time.Time
}

// NewSite starts a Site on loopback, which closes when the test ends. It serves
// robotsTxt, and passes all other requests on to pages, as a real site would
// whatever its rules. A nil pages answers with an empty page.
func NewSite(t testing.TB, robotsTxt string, pages http.Handler) *Site {
	s := &Site{t: t, pages: pages, status: http.StatusOK, robotsTxt: robotsTxt, served: map[string]*robots.Policy{}, lastPage: map[string]time.Time{}}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// SetRobots changes how robots.txt is answered from now on. A crawler is held to
// what it was last served, so it is not blamed for a change that it has not seen.
//
// After a 4xx it may fetch everything. After a 5xx it may fetch nothing, unless it
// has an earlier copy to go by (RFC 9309 section 2.4).
func (s *Site) SetRobots(status int, robotsTxt string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status, s.robotsTxt = status, robotsTxt
}

// Requests returns the path and query of each request so far, in order, those for
// "/robots.txt" included.
func (s *Site) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Site) serve(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/robots.txt" {
		status, text := s.takeRobots(r)
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, text) // a crawler may hang up
		return
	}
	if fault := s.judge(r); fault != "" {
		s.t.Errorf("robots.txt: %s %q from %q %s", r.Method, r.URL.RequestURI(), r.UserAgent(), fault)
	}
	if s.pages != nil {
		s.pages.ServeHTTP(w, r)
	}
}

// crawlerOf returns the name of the crawler that sent r, or "" if it gave none.
func crawlerOf(r *http.Request) string {
	name := strings.ToLower(agent.Names(new([1]string), r.UserAgent())[0])
	if name == "go-http-client" {
		return ""
	}
	return name
}

func (s *Site) takeRobots(r *http.Request) (status int, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r.URL.RequestURI())
	policy := robots.ParseResponse("http://"+r.Host+"/robots.txt", s.status, strings.NewReader(s.robotsTxt))
	if r.Method != http.MethodHead && (policy.Err() == nil || s.served[crawlerOf(r)] == nil) {
		s.served[crawlerOf(r)] = policy
	}
	return s.status, s.robotsTxt
}

// judge returns what is wrong with a request for a page, or "".
func (s *Site) judge(r *http.Request) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r.URL.RequestURI())
	crawler := crawlerOf(r)
	policy, gap := cmp.Or(s.served[crawler], s.served[""]), time.Since(s.lastPage[crawler])
	s.lastPage[crawler] = time.Now()
	if policy == nil {
		return "came before any request for /robots.txt"
	}
	group := policy.Group(r.UserAgent())
	if d := group.Explain(r.URL.RequestURI()); !d.Allowed {
		return "is " + d.String()
	}
	// One request that is slow to arrive makes the next look early.
	delay := request.Delay(group)
	if gap < delay-max(delay/4, min(delay/2, 50*time.Millisecond)) {
		return fmt.Sprintf("came %v after the one before, and the file asks for %v", gap.Round(time.Millisecond), delay)
	}
	return ""
}
