package polite_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

func TestThirtyHostsSixteenWorkers(t *testing.T) {
	s := newSite(answer(200, rules))
	client := &http.Client{Transport: &polite.Transport{UserAgent: agent, Base: fixture.Serve(t, s.serve)}}
	var wg sync.WaitGroup
	for range 16 {
		wg.Go(func() {
			for i := range 30 {
				host := fmt.Sprintf("http://h%d.test", i)
				wantSent(t, get(client, host+"/page"))
				for _, err := range []error{
					get(client, host+"/private"),
					get(client, host+"/?to=/private"),
					get(client, fmt.Sprintf("%s/?to=http://h%d.test/private", host, (i+1)%30)),
					do(client, newRequest(t, http.MethodHead, host+"/private", nil)),
				} {
					if !errors.Is(err, polite.ErrDisallowed) {
						t.Errorf("got %v", err)
					}
				}
			}
		})
	}
	wg.Wait()
	s.wantFetches(t, 30)
	equal(t, len(s.pages), 16*30*3)
	if slices.ContainsFunc(s.pages, func(r *http.Request) bool { return r.URL.Path == "/private" }) {
		t.Error("a disallowed request reached the server")
	}
}

func TestErrorNamesTheRule(t *testing.T) {
	s := newSite(answer(200, "User-agent: FooBot\nDisallow: /*?id=\x1b\nDisallow: /a%2Fb\nDisallow: http://bücher.test/old\n"))
	client := s.client(&polite.Transport{})
	e := rejection(t, get(client, "http://u:secret@a.test/x?id=%1b"), polite.ErrDisallowed)
	equal(t, *e, polite.Error{
		URL:      "http://u:xxxxx@a.test/x?id=%1b",
		Decision: robots.Decision{Agent: "foobot", Rule: robots.Record{Line: 2, Key: "disallow", Value: "/*?id=\x1b"}},
	})
	equal(t, e.Error(), `polite: robots.txt: http://u:xxxxx@a.test/x?id=%1b is disallowed by line 2 (disallow: /*?id=\x1b) for user-agent foobot`)
	equal(t, rejection(t, get(client, home+"?to=/a%252fb"), polite.ErrDisallowed).URL, home+"a%2fb")
	wantSent(t, get(client, home+"a/b"))
	wantSent(t, get(client, home+"old"))
	rejection(t, get(client, "http://bücher.test/old"), polite.ErrDisallowed)
	rejection(t, get(client, "http://xn--bcher-kva.test/old"), polite.ErrDisallowed)
	s.wantFetches(t, 2)
}

type body struct {
	io.Reader
	closed bool
}

func (b *body) Close() error { b.closed = true; return nil }

func TestRejectionClosesTheBody(t *testing.T) {
	for url, file := range map[string]http.HandlerFunc{
		home + "private": answer(200, rules), home: answer(503, ""), "ftp://a.test/": nil,
	} {
		s, b := newSite(file), &body{Reader: strings.NewReader("x")}
		err := finish(s.client(&polite.Transport{}).Transport.RoundTrip(newRequest(t, http.MethodPost, url, b)))
		if err == nil || !b.closed || len(s.pages) > 0 {
			t.Errorf("%s: error %v, closed %v", url, err, b.closed)
		}
	}
}

func TestUserAgent(t *testing.T) {
	s := newSite(answer(200, "User-agent: FooBot\nDisallow: /foo\nUser-agent: BarBot\nDisallow: /bar\nUser-agent: Go-http-client\nDisallow: /go\n"))
	as := func(client *http.Client, userAgent, path string) error {
		req := newRequest(t, http.MethodGet, home+path, nil)
		req.Header.Set("User-Agent", userAgent)
		return do(client, req)
	}
	client := s.client(&polite.Transport{})
	req := newRequest(t, http.MethodGet, home+"bar", nil)
	req.Header.Set("Accept", "text/html")
	wantSent(t, do(client, req))
	equal(t, req.Header, http.Header{"Accept": {"text/html"}})
	equal(t, s.pages[0].Header, http.Header{"Accept": {"text/html"}, "User-Agent": {agent}})

	wantSent(t, as(client, "BarBot/2", "foo"))
	equal(t, s.pages[1].UserAgent(), "BarBot/2")
	rejection(t, as(client, "BarBot/2", "bar"), polite.ErrDisallowed)
	rejection(t, as(client, "Unnamed/1", "foo"), polite.ErrDisallowed)
	s.wantFetches(t, 1)

	// With no agent configured, each request's own has an entry.
	client = &http.Client{Transport: &polite.Transport{Base: fixture.Fake(s.serve)}}
	rejection(t, as(client, "BarBot/2", "bar"), polite.ErrDisallowed)
	equal(t, s.fetches[1].UserAgent(), "BarBot/2")
	rejection(t, get(client, home+"go"), polite.ErrDisallowed)
	s.wantFetches(t, 3)

	client = &http.Client{Transport: &polite.Transport{Base: fixture.Fake(s.serve), Cache: s.cache()}}
	rejection(t, get(client, home+"foo"), polite.ErrDisallowed)
}

func TestRobotsTxtIsNeverCheckedOrPaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(302, "", "Location", "/private?to=http://b.test/private"))
		cache := &polite.Cache{}
		client := s.client(&polite.Transport{Cache: cache, MinDelay: time.Second})
		cache.Client = client
		rejection(t, get(client, home+"private"), polite.ErrDisallowed)
		wantSent(t, get(client, home+"robots.txt"))
		s.wantFetches(t, 2)
		s.wantStarts(t, 0, 0, 0, 0)

		// Other requests gain nothing by passing through it.
		rejection(t, get(client, home+"?to=/robots.txt"), polite.ErrDisallowed)
		rejection(t, do(client, newRequest(t, http.MethodPost, home+"robots.txt", nil)), polite.ErrDisallowed)
	})
}

func TestCancelWhileWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		client := s.client(&polite.Transport{MinDelay: 10 * time.Second})
		wantSent(t, get(client, home))
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		for range 2 { // the second takes no turn
			if err := do(client, newRequest(t, http.MethodGet, home, nil).WithContext(ctx)); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
		}
		equal(t, time.Since(s.start), time.Second)
		wantSent(t, get(client, home))
		s.wantStarts(t, 0, 10)
	})
}

// BenchmarkWarmCheck reports what a Transport adds, as a share of a GET on
// loopback. A difference of two GETs would drown in their noise, so the
// Transport is timed over a Base that does nothing.
func BenchmarkWarmCheck(b *testing.B) {
	file := answer(200, fixture.Read(b, "../testdata/shop.txt")+"User-agent: SpeedBot\nDisallow: /cart\nDisallow: /*?sort=\n")
	plain, canned := &http.Client{Transport: fixture.Serve(b, answer(200, "page"))}, &http.Response{Body: http.NoBody}
	transport := &polite.Transport{
		UserAgent: "SpeedBot/1.0",
		Base:      fixture.RoundTripper(func(*http.Request) (*http.Response, error) { return canned, nil }),
		Cache:     newSite(file).cache(),
	}
	const url, batch = "http://shop.example/products/shoes?size=10", 200
	req := httptest.NewRequest(http.MethodGet, url, nil)
	var total [2]time.Duration
	for b.Loop() {
		for i, f := range []func() error{
			func() error { return get(plain, url) },
			func() error { _, err := transport.RoundTrip(req); return err }, //nolint:bodyclose // there is none
		} {
			start := time.Now()
			for range batch {
				if err := f(); err != nil {
					b.Fatal(err)
				}
			}
			total[i] += time.Since(start)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(total[0])/float64(batch*b.N), "ns/GET")
	b.ReportMetric(float64(total[1])/float64(batch*b.N), "ns/check")
	b.ReportMetric(100*float64(total[1])/float64(total[0]), "%")
}

func TestExempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		client := s.client(&polite.Transport{MinDelay: time.Hour, Exempt: func(r *http.Request) bool { return r.URL.Host == "a.test" }})
		wantSent(t, get(client, home+"private"))
		s.wantFetches(t, 0)
		rejection(t, get(client, home+"?to=http://b.test/private"), polite.ErrDisallowed)
		s.wantStarts(t, 0, 0)
		equal(t, s.pages[0].UserAgent(), agent)
	})
}

func TestPolicyIsThatOfARequest(t *testing.T) {
	s := newSite(answer(200, rules))
	transport := &polite.Transport{}
	client := s.client(transport)
	if p, err := transport.Policy(t.Context(), home+"x"); err != nil || p.Allowed(agent, "/private") || !p.Allowed(agent, "/") {
		t.Fatal(err)
	}
	wantSent(t, get(client, home))
	s.wantFetches(t, 1)
	equal(t, s.fetches[0].UserAgent(), agent)
	if p, err := transport.Policy(t.Context(), "a.test"); err == nil || p.Allowed(agent, "/") {
		t.Error("an unusable URL has a policy")
	}
}

func TestCauseIsReachable(t *testing.T) {
	cause := &net.DNSError{Name: "a.test", IsNotFound: true}
	err := get(&http.Client{Transport: &polite.Transport{Base: web(func() (string, error) { return "", cause })}}, home)
	var found *net.DNSError
	if !errors.As(err, &found) || !errors.Is(err, cause) || errors.Is(err, io.EOF) || errors.Unwrap(rejection(t, err, polite.ErrDeferred)) != polite.ErrDeferred {
		t.Errorf("got %v", err)
	}
}

func TestTraceSeesOnlyThePage(t *testing.T) {
	type mine struct{}
	base, requests, dials := fixture.Serve(t, newSite(answer(200, rules, "Connection", "close")).serve), 0, 0
	client := &http.Client{Transport: &polite.Transport{Base: fixture.RoundTripper(func(r *http.Request) (*http.Response, error) {
		equal(t, r.Context().Value(mine{}) != nil, true)
		return base.RoundTrip(r)
	})}}
	ctx := httptrace.WithClientTrace(context.WithValue(t.Context(), mine{}, 1), &httptrace.ClientTrace{
		GetConn: func(string) { requests++ }, ConnectStart: func(string, string) { dials++ },
	})
	wantSent(t, do(client, newRequest(t, http.MethodGet, home, nil).WithContext(ctx)))
	equal(t, []int{requests, dials}, []int{1, 1})
}

type idler struct {
	http.RoundTripper
	closed int
}

func (i *idler) CloseIdleConnections() { i.closed++ }

func TestCloseIdleConnections(t *testing.T) {
	base := new(idler)
	(&http.Client{Transport: &polite.Transport{Base: base}}).CloseIdleConnections()
	equal(t, base.closed, 1)
}

func TestTrainingTokenIsNoWayPastTheRules(t *testing.T) {
	transport := &polite.Transport{UserAgent: "__usage_ai-training", Base: fixture.Fake(answer(200, rules))}
	rejection(t, get(&http.Client{Transport: transport}, home+"private"), polite.ErrDisallowed)
}
