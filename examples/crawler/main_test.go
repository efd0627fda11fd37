package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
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
				pages, start := int(max(120*rate, 500)), time.Now()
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
