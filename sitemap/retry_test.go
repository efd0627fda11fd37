package sitemap_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
	"github.com/robots/robots/sitemap"
)

// shop serves an index of ten sitemaps, each with five pages.
func shop(w http.ResponseWriter, r *http.Request) {
	var locs []string
	for i := range 10 {
		locs = append(locs, fmt.Sprint(r.URL.Path, "/", i))
	}
	if r.URL.Path == "/index" {
		io.WriteString(w, index(locs...))
	} else {
		io.WriteString(w, urlset(locs[:5]...))
	}
}

func TestWalkTriesAgainAfter429(t *testing.T) {
	for _, retryAfter := range []string{"", "30"} {
		for _, isPolite := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				limit := &fixture.RateLimit{Rate: 0.1, Burst: 2, RetryAfter: retryAfter}
				var transport http.RoundTripper = fixture.Fake(limit.Around(shop))
				if isPolite {
					transport = &polite.Transport{Base: transport, MaxWait: -1}
				}
				if got := walk(t, transport, home+"/index"); len(got) != 50 || limit.Refused == 0 || limit.Refused > 30 {
					t.Errorf("Retry-After %q, polite %v: %d refusals, and %q", retryAfter, isPolite, limit.Refused, got)
				}
			})
		}
	}
}

func TestWalkThatFetchesAsItGoes(t *testing.T) {
	for _, delay := range []int{0, 1, 100} {
		synctest.Test(t, func(t *testing.T) {
			client := &http.Client{Transport: &polite.Transport{MaxPerHost: 1, MaxWait: -1, Base: fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/robots.txt" {
					fmt.Fprint(w, "User-agent: *\nCrawl-delay: ", delay)
					return
				}
				shop(w, r)
			})}}
			fetch := func(ctx context.Context, loc string) error {
				req, _ := http.NewRequestWithContext(ctx, http.MethodGet, loc, nil)
				resp, err := client.Do(req)
				if err == nil {
					resp.Body.Close()
				}
				return err
			}
			var workers sync.WaitGroup
			pages := 0
			for e, err := range sitemap.Walk(t.Context(), client, home+"/index") {
				if pages++; err != nil {
					t.Fatal(err)
				}
				if pages%2 == 0 {
					wantError(t, fetch(polite.WithMaxWait(t.Context(), time.Hour), e.Loc), "")
					continue
				}
				workers.Go(func() { // these take every turn that they can
					for deferred := new(polite.Error); errors.As(fetch(t.Context(), e.Loc), &deferred); {
						time.Sleep(time.Until(deferred.RetryAt))
					}
				})
			}
			workers.Wait()
			equal(t, pages, 50)
		})
	}
}

func TestWalkerMaxWait(t *testing.T) {
	for maxWait, want := range map[time.Duration]string{0: "Walker.MaxWait (2m0s)", -1: "429", 9 * time.Minute: "Walker.MaxWait (9m0s)", 10 * time.Minute: ""} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			w := sitemap.Walker{MaxWait: maxWait, Client: &http.Client{Transport: fixture.Fake(func(w http.ResponseWriter, _ *http.Request) {
				if time.Since(start) < 10*time.Minute {
					w.Header().Set("Retry-After", "300")
					w.WriteHeader(http.StatusTooManyRequests)
				}
				io.WriteString(w, a)
			})}}
			var errs []error
			for _, err := range w.Pages(t.Context(), home) {
				errs = append(errs, err)
			}
			equal(t, len(errs), 1)
			wantError(t, errs[0], want)
		})
	}
}

func TestWalkKeepsItsPlaceBehindACrowdOfItsOwnPages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := &http.Client{Transport: &polite.Transport{Base: fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case "/index":
				io.WriteString(w, index("/1", "/2"))
			case "/1", "/2":
				io.WriteString(w, strings.Repeat(home+"/page\n", 500))
			case "/page":
				time.Sleep(5 * time.Second)
			}
		})}}
		var workers sync.WaitGroup
		pages := 0
		for e, err := range sitemap.Walk(t.Context(), client, home+"/index") {
			wantError(t, err, "")
			pages++
			workers.Go(func() {
				if resp, err := client.Get(e.Loc); err == nil {
					resp.Body.Close()
				}
			})
			synctest.Wait()
		}
		workers.Wait()
		equal(t, pages, 1000)
	})
}

// Each hop is deferred, so the client never sees more than one redirect.
func TestEndlessDeferredRedirectsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hops := 0
		got := walk(t, &polite.Transport{MinDelay: 90 * time.Second, Base: fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			if hops++; r.URL.Path != "/robots.txt" && hops < 100 {
				http.Redirect(w, r, r.URL.Path+"x", http.StatusFound)
			}
		})}, home+"/")
		if len(got) != 1 || !strings.Contains(got[0], "MaxWait") || hops < 11 || hops > 14 {
			t.Errorf("%q after %d requests", got, hops)
		}
	})
}

func TestWalkLosesNoRedirectToATimeout(t *testing.T) {
	for delay := range 13 {
		synctest.Test(t, func(t *testing.T) {
			var requests atomic.Int32
			site := fixture.NewMemory(t, true, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/robots.txt" {
					fmt.Fprint(w, "User-agent: *\nCrawl-delay: ", delay)
					return
				}
				requests.Add(1)
				select {
				case <-time.After(4 * time.Second):
				case <-r.Context().Done():
				}
				if r.URL.Path == "/old" {
					http.Redirect(w, r, "/new", http.StatusFound)
					return
				}
				shop(w, r)
			})
			client, pages := &http.Client{Transport: &polite.Transport{Base: site}, Timeout: 10 * time.Second}, 0
			for _, err := range sitemap.Walk(t.Context(), client, "https://a.test/old") {
				if err != nil {
					t.Fatalf("with a delay of %d seconds: %v", delay, err)
				}
				pages++
			}
			equal(t, pages, 5)
			equal(t, requests.Load(), 2)
		})
	}
}
