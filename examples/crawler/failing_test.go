package main

// This file crawls sites of 400 pages, some of which fail.

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

const sitePages = 400

func homePage() string {
	var links strings.Builder
	for i := 1; i < sitePages; i++ {
		fmt.Fprintf(&links, `<a href="/%d">link</a>`, i)
	}
	return "<html>" + links.String()
}

// siteWith answers 503 for the pages that are broken.
func siteWith(isBroken func(page int) bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if page, err := strconv.Atoi(r.URL.Path[1:]); r.URL.Path == "/" {
			io.WriteString(w, homePage())
		} else if err == nil && isBroken(page) {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}
}

// crawlSite returns how many pages came, and how long the crawl took.
func crawlSite(t *testing.T, base http.RoundTripper, start string) (pages int, took time.Duration) {
	var out strings.Builder
	client, began := newClient(nil), time.Now()
	client.Transport.(*polite.Transport).Base = base
	crawl(t.Context(), client, &out, sitePages, start)
	if lines := strings.Count(out.String(), "\n"); lines != sitePages {
		t.Errorf("%d pages were reported", lines)
	}
	return len(regexp.MustCompile(`(?m)^fetched .* 200$`).FindAllString(out.String(), -1)), time.Since(began)
}

func TestBrokenPagesCostNoOthers(t *testing.T) {
	section := func(page int) bool { return page/20 == 5 }
	for name, c := range map[string]struct {
		isBroken func(int) bool
		rate     float64
		good     int
	}{
		"a section":                {section, 1e6, 380},
		"a section behind a limit": {section, 5, 380},
		"one in a hundred":         {func(page int) bool { return page%100 == 50 }, 1e6, 396},
	} {
		var times []time.Duration
		for range 5 { // pages are taken at random
			synctest.Test(t, func(t *testing.T) {
				limit := &fixture.RateLimit{Rate: c.rate, Burst: 2 * c.rate, Latency: time.Millisecond}
				pages, took := crawlSite(t, fixture.Fake(limit.Around(siteWith(c.isBroken))), "http://a.test/")
				if times = append(times, took); pages != c.good {
					t.Errorf("%s: %d pages in %v", name, pages, took)
				}
			})
		}
		if slices.Sort(times); times[2] > 4*time.Minute {
			t.Errorf("%s: the crawls took %v", name, times)
		}
	}
}

func TestOutageLosesNoPage(t *testing.T) {
	for _, status := range []int{0, 403, 408, 502, 504, 522} { // 0 stands for a network error
		synctest.Test(t, func(t *testing.T) {
			var failed atomic.Int32
			start, site := time.Now(), siteWith(func(int) bool { return false })
			pages, _ := crawlSite(t, fixture.RoundTripper(func(req *http.Request) (*http.Response, error) {
				time.Sleep(50 * time.Millisecond)
				if age := time.Since(start); age < time.Second || age > 30*time.Second {
					return fixture.Fake(site)(req)
				}
				if failed.Add(1); status == 0 {
					return nil, errors.New("connection reset")
				}
				return &http.Response{StatusCode: status, Header: map[int]http.Header{403: {"Retry-After": {"30"}}}[status], Body: http.NoBody}, nil
			}), "http://a.test/")
			if pages != sitePages || failed.Load() > 25 {
				t.Errorf("status %d: %d pages, and %d requests during the outage", status, pages, failed.Load())
			}
		})
	}
}

func TestSlowSiteIsNotLeftForOneFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var requests atomic.Int32
		site := siteWith(func(int) bool { return requests.Add(1) == 10 })
		pages, _ := crawlSite(t, fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			if site(w, r); r.URL.Path == "/robots.txt" {
				io.WriteString(w, "User-agent: *\nCrawl-delay: 90")
			}
		}), "http://a.test/")
		if pages != sitePages {
			t.Errorf("%d pages", pages)
		}
	})
}

// html.Parse gives such a page up.
func TestLinksOfADeeplyNestedPageAreFound(t *testing.T) {
	pages, _ := crawlSite(t, fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			io.WriteString(w, strings.Repeat("<div>", 1000)+homePage())
		}
	}), "http://a.test/")
	if pages != sitePages {
		t.Errorf("%d pages", pages)
	}
}

// startNginx serves the site at 5 requests a second, and returns its URL.
func startNginx(t *testing.T, burst, broken string) string {
	locations := fmt.Sprintf(`location = /robots.txt { return 404; }
		location ~ ^/(%s)$ { return 503; }
		location = / { limit_req zone=all %[2]s; try_files /home.html =404; }
		location / { limit_req zone=all %[2]s; try_files /page.html =404; }`, broken, burst)
	files := map[string]string{"home.html": homePage(), "page.html": "<html>"}
	return fixture.StartNginx(t, false, "limit_req_zone $server_port zone=all:1m rate=5r/s;", locations, files).URL
}

func TestOnNginx(t *testing.T) {
	for _, burst := range []string{"", "burst=5 nodelay", "burst=10 nodelay"} {
		for broken, want := range map[string]int{"none": 400, "1[01][0-9]": 380} {
			t.Run(fmt.Sprint(want, " good pages, ", burst), func(t *testing.T) {
				t.Parallel()
				pages, took := crawlSite(t, nil, startNginx(t, burst, broken))
				if t.Logf("%d pages in %v", pages, took.Round(time.Second)); pages != want {
					t.Fail()
				}
			})
		}
	}
}
