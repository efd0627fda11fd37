package integration_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gocolly/colly/v2"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

// newCollector returns a collector that obeys robots.txt. The Transport beneath it
// checks redirects too, and fetches each file once. A nil base is the default one.
func newCollector(base http.RoundTripper) *colly.Collector {
	c := colly.NewCollector(colly.UserAgent("FooBot/1.0"), colly.IgnoreRobotsTxt(), colly.Async())
	c.WithTransport(&polite.Transport{UserAgent: c.UserAgent, Base: base, MaxPerHost: 4})
	c.OnHTML("a[href]", func(e *colly.HTMLElement) {
		_ = e.Request.Visit(e.Attr("href")) // OnError reports
	})
	// Colly gives a request 10 seconds, so one whose turn is further off than 5 is
	// deferred. Colly does not try that again, nor a 429, unless it is told to.
	var mu sync.Mutex
	tries := map[string]int{}
	mayRetry := func(url string) bool {
		mu.Lock()
		defer mu.Unlock()
		tries[url]++
		return tries[url] < 10
	}
	c.OnError(func(r *colly.Response, err error) {
		var refused *polite.Error
		switch {
		case (r.StatusCode == http.StatusTooManyRequests || r.StatusCode == http.StatusServiceUnavailable) && mayRetry(r.Request.URL.String()):
			_ = r.Request.Retry() // the host is held now, so this waits or is deferred
		case !errors.As(err, &refused):
			fmt.Println(r.Request.URL.Path, "failed:", err)
		case errors.Is(err, polite.ErrDisallowed):
			fmt.Println(r.Request.URL.Path, "is", refused.Decision)
		default:
			time.Sleep(time.Until(refused.RetryAt))   // each request has a goroutine of its own
			r.Request.URL, _ = url.Parse(refused.URL) // which may be a redirect's target
			_ = r.Request.Retry()
		}
	})
	return c
}

func Example_colly() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Println("the site was asked for", r.URL)
		switch r.URL.Path {
		case "/robots.txt":
			fmt.Fprint(w, "User-agent: FooBot\nDisallow: /private\n")
		case "/login":
			http.Redirect(w, r, "/private/login", http.StatusFound)
		case "/":
			fmt.Fprint(w, `<html><a href="/shop">1</a> <a href="/private">2</a> <a href="/login">3</a>`)
		}
	}))
	defer site.Close()

	c := newCollector(nil)
	if err := c.Visit(site.URL + "/"); err != nil {
		fmt.Println(err)
	}
	c.Wait()
	// Unordered output:
	// the site was asked for /robots.txt
	// the site was asked for /
	// the site was asked for /shop
	// the site was asked for /login
	// /private is disallowed by line 2 (disallow: /private) for user-agent foobot
	// /login is disallowed by line 2 (disallow: /private) for user-agent foobot
}

func TestCollyFetchesEveryPage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var last time.Time
		fetched := map[string]bool{}
		c := newCollector(fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			if r.URL.Path == "/robots.txt" {
				fmt.Fprint(w, "User-agent: *\nCrawl-delay: 1\n")
				return
			}
			if time.Since(last) < time.Second {
				t.Errorf("%s came after %v", r.URL, time.Since(last))
			}
			last = time.Now()
			if strings.HasSuffix(r.URL.Path, "0") {
				http.Redirect(w, r, r.URL.Path+"/", http.StatusFound)
				return
			}
			fetched[r.URL.Path] = true
			for i := range 40 {
				fmt.Fprintf(w, `<html><a href="/%d">link</a>`, i)
			}
		}))
		if err := c.Visit("http://a.test/"); err != nil {
			t.Fatal(err)
		}
		c.Wait()
		if len(fetched) != 41 {
			t.Errorf("%d of 41 pages", len(fetched))
		}
	})
}

func TestCollyFetchesEveryPageOfARateLimitedSite(t *testing.T) {
	for _, retryAfter := range []string{"", "1"} {
		synctest.Test(t, func(t *testing.T) {
			limit := &fixture.RateLimit{Rate: 2, Burst: 5, Latency: 50 * time.Millisecond, RetryAfter: retryAfter}
			c := newCollector(fixture.Fake(limit.Around(func(w http.ResponseWriter, _ *http.Request) {
				for i := range 111 {
					fmt.Fprintf(w, `<html><a href="/%d">link</a>`, i)
				}
			})))
			if err := c.Visit("http://a.test/"); err != nil {
				t.Fatal(err)
			}
			c.Wait()
			if limit.Served != 112 || limit.RefusedShare() > 0.2 {
				t.Errorf("%d of 112 pages, and %d refusals", limit.Served, limit.Refused)
			}
		})
	}
}
