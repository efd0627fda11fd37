package polite_test

// This file is the made-up web that the tests crawl.

import (
	"errors"
	"io"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

const (
	agent = "FooBot/1.0"
	rules = "User-agent: *\nDisallow: /private\n"
	home  = "http://a.test/"
	day   = 24 * time.Hour
)

// A site answers for every host, and logs what it is asked.
type site struct {
	mu      sync.Mutex
	file    http.HandlerFunc
	page    http.HandlerFunc // if nil, pages answer 200
	start   time.Time
	fetches []*http.Request // of robots.txt
	pages   []*http.Request
	starts  []time.Duration // of pages
}

// answer returns a handler that sends body, and headers given as name and value in turn.
func answer(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Add(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		io.WriteString(w, body)
	}
}

func newSite(file http.HandlerFunc) *site { return &site{file: file, start: time.Now()} }

// serve redirects a page to its "to" parameter, if it has one.
func (s *site) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	if r.URL.Path == "/robots.txt" {
		s.fetches = append(s.fetches, r)
		s.mu.Unlock()
		s.file(w, r)
		return
	}
	s.pages, s.starts = append(s.pages, r), append(s.starts, time.Since(s.start))
	s.mu.Unlock()
	if s.page != nil {
		s.page(w, r)
	} else if to := r.URL.Query().Get("to"); to != "" {
		http.Redirect(w, r, to, http.StatusFound)
	} else {
		io.WriteString(w, rules)
	}
}

func (s *site) cache() *polite.Cache {
	return &polite.Cache{Client: &http.Client{Transport: fixture.Fake(s.serve)}, UserAgent: agent}
}

func (s *site) client(t *polite.Transport) *http.Client {
	t.UserAgent, t.Base = agent, fixture.Fake(s.serve)
	return &http.Client{Transport: t}
}

func (s *site) wantFetches(t *testing.T, want int) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.fetches) != want {
		t.Fatalf("after %v: %d fetches of robots.txt, want %d", time.Since(s.start), len(s.fetches), want)
	}
}

// wantStarts compares the times, in seconds, at which pages were asked for.
func (s *site) wantStarts(t *testing.T, want ...float64) {
	t.Helper()
	var got []float64
	for _, d := range s.starts {
		got = append(got, d.Seconds())
	}
	equal(t, got, want)
}

// wantStaggeredStarts is wantStarts for a fleet, where each wait for a turn may be up to 100 ms longer.
func (s *site) wantStaggeredStarts(t *testing.T, want ...float64) {
	t.Helper()
	for i, start := range s.starts[:min(len(want), len(s.starts))] {
		if late := start.Seconds() - want[i]; late >= 0 && late <= 0.1*float64(i+1) {
			want[i] = start.Seconds()
		}
	}
	s.wantStarts(t, want...)
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func inBubble(t *testing.T, name string, f func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, f) })
}

func finish(resp *http.Response, err error) error {
	if err == nil {
		io.Copy(io.Discard, resp.Body)
		resp.Body.Close()
	}
	return err
}

func get(c *http.Client, url string) error { return finish(c.Get(url)) }

func do(c *http.Client, req *http.Request) error { return finish(c.Do(req)) }

func newRequest(t *testing.T, method, url string, body io.Reader) *http.Request {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, body)
	if err != nil {
		t.Fatal(err)
	}
	return req
}

func wantSent(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

// rejection returns err as an Error of exactly the given kind.
func rejection(t *testing.T, err, kind error) *polite.Error {
	t.Helper()
	var e *polite.Error
	if !errors.As(err, &e) || !errors.Is(err, kind) || errors.Is(err, polite.ErrDeferred) == errors.Is(err, polite.ErrDisallowed) {
		t.Fatalf("got %v, want %v", err, kind)
	}
	return e
}

// state returns what c holds for home: "rules", "open" or "closed".
func state(t *testing.T, c *polite.Cache) string {
	t.Helper()
	switch p, err := c.Get(t.Context(), home); {
	case err != nil:
		return err.Error()
	case p.Allowed(agent, "/private"):
		return "open"
	case p.Allowed(agent, "/") && p.Err() == nil:
		return "rules"
	case p.Err() == nil:
		return "closed without a cause"
	}
	return "closed"
}

// wantNextFetch checks that c asks the site again after exactly d.
func (s *site) wantNextFetch(t *testing.T, c *polite.Cache, d time.Duration) {
	t.Helper()
	n := len(s.fetches)
	time.Sleep(d - 1)
	state(t, c)
	s.wantFetches(t, n)
	time.Sleep(time.Nanosecond)
	state(t, c)
	s.wantFetches(t, n+1)
}

// sleepIfDeferred reports whether err is a deferral, and then sleeps until its RetryAt.
func sleepIfDeferred(t *testing.T, err error) bool {
	var deferred *polite.Error
	if !errors.As(err, &deferred) {
		wantSent(t, err)
		return false
	}
	if time.Until(deferred.RetryAt) <= 0 {
		t.Errorf("this RetryAt is not in the future: %v", err)
		time.Sleep(time.Hour)
	}
	time.Sleep(time.Until(deferred.RetryAt))
	return true
}
