package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

func Example() {
	site := demoSite()
	defer site.Close()
	crawl(context.Background(), newClient(nil), os.Stdout, maxPages, site.URL+"/")
	// Unordered output:
	// fetched  "/"                  200
	// fetched  "/shoes"             200
	// fetched  "/sale"              200
	// fetched  "/forum"             200, links not followed
	// fetched  "/account/help"      200
	// skipped  "/shoes?sort=price"  disallowed by line 4 (disallow: /*?sort=) for user-agent *
	// skipped  "/account/orders"    disallowed by line 2 (disallow: /account/) for user-agent *
	// skipped  "/login"             disallowed by line 2 (disallow: /account/) for user-agent *
}

func TestRateLimitedSite(t *testing.T) {
	for _, rate := range []float64{1, 5, 50} {
		for _, retryAfter := range []string{"", "1"} {
			synctest.Test(t, func(t *testing.T) {
				pages, start := int(max(60*rate, 300)), time.Now()
				limit := &fixture.RateLimit{Rate: rate, Burst: rate, Latency: 50 * time.Millisecond, RetryAfter: retryAfter}
				var deferrals atomic.Int64
				client := newClient(func(e polite.Event) {
					if e.Kind == polite.KindDeferred {
						deferrals.Add(1)
					}
				})
				client.Transport.(*polite.Transport).Base = fixture.Fake(limit.Around(func(w http.ResponseWriter, r *http.Request) {
					for i := 1; i < pages && r.URL.Path == "/"; i++ {
						fmt.Fprintf(w, `<html><a href="/%d">link</a>`, i)
					}
				}))
				crawl(t.Context(), client, io.Discard, pages, "http://a.test/")
				took := time.Since(start).Seconds() / (float64(pages) / rate)
				t.Logf("%v a second, Retry-After %q: %.2f times the ideal, %d deferrals", rate, retryAfter, took, deferrals.Load())
				if limit.Served != pages || took > 1.6 || int(deferrals.Load()) > 2*perHost*pages {
					t.Errorf("%d of %d pages", limit.Served, pages)
				}
			})
		}
	}
}

// Each site has 500 pages that take 50 ms each.
func TestRefusingSites(t *testing.T) {
	const pages = 500
	for name, c := range map[string]struct {
		rate, share float64 // of the limit, and of random failures
		broken      string
		within      time.Duration
	}{
		"5 a second":      {rate: 5, within: 130 * time.Second},
		"2% fail":         {rate: 1e6, share: 0.02, within: 45 * time.Second},
		"one page broken": {rate: 1e6, broken: "/7", within: 39 * time.Second},
	} {
		test := func(t *testing.T) {
			var mu sync.Mutex
			var lastGood time.Duration
			start, rng, good, brokenTries := time.Now(), rand.New(rand.NewPCG(1, 22)), 0, 0
			limit := &fixture.RateLimit{Rate: c.rate, Burst: max(2, c.rate/1e3), Latency: 50 * time.Millisecond}
			site := limit.Around(func(w http.ResponseWriter, r *http.Request) {
				mu.Lock()
				defer mu.Unlock()
				if r.URL.Path == c.broken {
					brokenTries++
				}
				if r.URL.Path == c.broken || rng.Float64() < c.share {
					w.WriteHeader(http.StatusServiceUnavailable)
					return
				}
				good, lastGood = good+1, time.Since(start)
				for i := 1; i < pages && r.URL.Path == "/"; i++ {
					fmt.Fprintf(w, `<html><a href="/%d">link</a>`, i)
				}
			})
			client := newClient(nil)
			client.Transport.(*polite.Transport).Base = fixture.Fake(site)
			crawl(t.Context(), client, io.Discard, pages, "http://a.test/")
			t.Logf("%d pages in %v, and %d refusals by the limit", good, lastGood, limit.Refused)
			if good+min(brokenTries, 1) != pages || brokenTries > 5 || lastGood > c.within {
				t.Fail()
			}
		}
		t.Run(name, func(t *testing.T) {
			for range fixture.Scaled(5, 50) { // answers that come at one instant are taken in any order
				synctest.Test(t, test)
			}
		})
	}
}

func TestDeadHostIsLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := newClient(nil)
		client.Transport.(*polite.Transport).Base = fixture.RoundTripper(func(*http.Request) (*http.Response, error) { return nil, io.EOF })
		var out strings.Builder
		crawl(t.Context(), client, &out, maxPages, "http://dead.test/")
		if !strings.HasPrefix(out.String(), "left") {
			t.Error(out.String())
		}
	})
}

func TestOnlyALocalSiteIsCrawledWithoutPublicOnly(t *testing.T) {
	for link, want := range map[string]bool{"http://127.0.0.1:8080/": true, "http://[::1]/": true, "http://10.0.0.7/": true, "https://203.0.113.7/": false, ":": false} {
		if isLocal(link) != want {
			t.Errorf("%s: want %v", link, want)
		}
	}
}

func TestCredentialsAreNotRedirectedToHTTP(t *testing.T) {
	client, last := newClient(nil), ""
	client.Transport.(*polite.Transport).Base = fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Scheme == "https" && r.URL.Path == "/" {
			http.Redirect(w, r, "http://a.test/", http.StatusFound)
		}
		last = r.URL.String() + r.Header.Get("Authorization")
	})
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://a.test/", nil)
	req.Header.Set("Authorization", "secret")
	resp, err := client.Do(req)
	if err != nil || last != "http://a.test/" {
		t.Fatalf("the last request was %q: %v", last, err)
	}
	resp.Body.Close()
}
