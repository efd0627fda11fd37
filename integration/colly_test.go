package integration_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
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
	return c
}

// crawl visits start and all that it links to. Colly never tries a page again by itself.
func crawl(c *colly.Collector, start string) error {
	const maxTries, maxPause = 5, 10 * time.Minute
	var mu sync.Mutex
	var later []*colly.Request // they go behind all the others, since they may be broken
	c.OnError(func(r *colly.Response, err error) {
		var unsent *polite.Error
		switch {
		case errors.Is(err, polite.ErrDisallowed) && errors.As(err, &unsent):
			fmt.Println(r.Request.URL.Path, "is", unsent.Decision)
		case errors.As(err, &unsent) && unsent.Decision.Err == nil && time.Until(unsent.RetryAt) < maxPause:
			// Colly gives a request 10 seconds, so one whose turn is further off than 5 is deferred.
			time.Sleep(time.Until(unsent.RetryAt))   // each request has a goroutine of its own
			r.Request.URL, _ = url.Parse(unsent.URL) // which may be a redirect's target
			_ = r.Request.Retry()
		case r.StatusCode >= 500 || slices.Contains([]int{0, 408, 420, 429, 430}, r.StatusCode): // with 0, there was no answer
			mu.Lock()
			defer mu.Unlock()
			later = append(later, r.Request)
		default:
			fmt.Println(r.Request.URL.Path, "failed:", err)
		}
	})
	err := c.Visit(start)
	c.Wait()
	for range maxTries - 1 {
		again := later
		later = nil
		for _, r := range again {
			_ = r.Retry() // if the host is still held, this waits or is deferred
		}
		c.Wait()
	}
	for _, r := range later {
		fmt.Println(r.URL, "is left for another run")
	}
	return err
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

	if err := crawl(newCollector(nil), site.URL+"/"); err != nil {
		fmt.Println(err)
	}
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
		if err := crawl(c, "http://a.test/"); err != nil {
			t.Fatal(err)
		}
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
			if err := crawl(c, "http://a.test/"); err != nil {
				t.Fatal(err)
			}
			if limit.Served != 112 || limit.RefusedShare() > 0.2 {
				t.Errorf("%d of 112 pages, and %d refusals", limit.Served, limit.Refused)
			}
		})
	}
}

func TestCollyEndsDespiteADeadHostAndABrokenPage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var lastGood time.Duration
		start, good, broken := time.Now(), 0, 0
		site := fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(50 * time.Millisecond)
			mu.Lock()
			defer mu.Unlock()
			switch {
			case time.Since(start) > 24*time.Hour:
				panic("the crawl never ends")
			case r.URL.Host == "dead.test":
				w.WriteHeader(http.StatusBadGateway)
			case r.URL.Path == "/7":
				broken++
				w.WriteHeader(http.StatusServiceUnavailable)
			case r.URL.Path != "/robots.txt":
				good, lastGood = good+1, time.Since(start)
				fmt.Fprint(w, `<html><a href="http://dead.test/">link</a>`)
				for i := 1; i < 500 && r.URL.Path == "/"; i++ {
					fmt.Fprintf(w, `<a href="/%d">link</a>`, i)
				}
			}
		})
		if err := crawl(newCollector(site), "http://a.test/"); err != nil {
			t.Fatal(err)
		}
		if good != 499 || broken != 5 || lastGood > 20*time.Second {
			t.Errorf("%d pages in %v, and %d tries of the broken one", good, lastGood, broken)
		}
	})
}
