package main

// These tests are of long lists on hosts that refuse requests.

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
)

func numberedPages(host string, count int) (list string) {
	for i := range count {
		list += fmt.Sprintf("http://%s/p%d\n", host, i)
	}
	return list
}

// verdicts returns a letter for each line: "i" for indexable, "x" for not, and "?" for no answer.
func verdicts(stdout string) (letters string) {
	for line := range strings.Lines(stdout) {
		verdict, _, _ := strings.Cut(line, "\t")
		letters += map[string]string{"indexable": "i", "not indexable": "x", "no answer": "?"}[verdict]
	}
	return letters
}

func TestHostThatRefusesEverythingIsGivenUp(t *testing.T) {
	for _, file := range []string{"", star + "Disallow: /$"} { // the second closes the home page
		for _, down := range []int{5, 300} {
			for _, jobs := range []string{"1", "32"} {
				synctest.Test(t, func(t *testing.T) {
					var refused atomic.Int32
					start := time.Now()
					stdout, _, status := runOn(fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
						time.Sleep(time.Millisecond)
						switch {
						case r.URL.Path == "/robots.txt":
							fmt.Fprint(w, file)
						case r.URL.Path == "/" && file != "":
							t.Error("a disallowed page was fetched")
						case r.Host == "down.test":
							refused.Add(1)
							w.WriteHeader(http.StatusServiceUnavailable)
						}
					}), "page -list - -jobs "+jobs, numberedPages("down.test", down)+numberedPages("up.test", 200))
					// One page may have had all its tries before there was a reason to doubt the host.
					got, took := verdicts(stdout), time.Since(start)
					if strings.Replace(got, "x", "?", 1) != strings.Repeat("?", down)+strings.Repeat("i", 200) || status != exitError || !strings.Contains(stdout, "2 minutes") ||
						took < 2*time.Minute || took > 130*time.Second || refused.Load() > 40 {
						t.Errorf("%q, %d pages, %s jobs: %d refusals in %v: %s", file, down, jobs, refused.Load(), took, got)
					}
				})
			}
		}
	}
}

func TestBrokenSectionGetsItsAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		first       int
		rate, burst float64
		file, jobs  string
		within      time.Duration
	}{
		"in the middle":           {500, 1e6, 1e6, "", "32", 2 * time.Minute},
		"at the top":              {0, 1e6, 1e6, "", "32", 2 * time.Minute},
		"at the top, one job":     {0, 1e6, 1e6, "", "1", 5 * time.Minute},
		"behind a limit":          {500, 50, 20, "", "32", 5 * time.Minute},
		"behind a strict limit":   {500, 5, 1, "", "32", 20 * time.Minute},
		"behind a burst of two":   {500, 5, 2, "", "32", 20 * time.Minute},
		"with a long Crawl-delay": {500, 1e6, 1e6, star + "Crawl-delay: 200", "32", 3000 * 200 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				limited := fixture.Fake((&fixture.RateLimit{Rate: c.rate, Burst: c.burst, Latency: 10 * time.Millisecond}).Around(func(w http.ResponseWriter, r *http.Request) {
					if page, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/p")); err == nil && page >= c.first && page < c.first+100 {
						w.WriteHeader(http.StatusServiceUnavailable)
					}
				}))
				stdout, _, _ := runOn(fixture.RoundTripper(func(req *http.Request) (*http.Response, error) {
					if req.URL.Path == "/robots.txt" {
						return fixture.Fake(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, c.file) })(req)
					}
					resp, err := limited(req)
					resp.StatusCode = map[int]int{200: 200, 429: 503, 503: 503}[resp.StatusCode] // as nginx does, so the two look alike
					return resp, err
				}), "page -list - -jobs "+c.jobs, numberedPages("a.test", 1000))
				t.Log(time.Since(start))
				if got := verdicts(stdout); got != strings.Repeat("i", c.first)+strings.Repeat("x", 100)+strings.Repeat("i", 900-c.first) || time.Since(start) > c.within {
					t.Error(got)
				}
			})
		})
	}
}

func TestHostThatComesBackLosesNoPage(t *testing.T) {
	for _, c := range []struct {
		status int
		after  string
		lasts  time.Duration
	}{{503, "", 100 * time.Second}, {429, "", 100 * time.Second}, {503, "600", 20 * time.Minute}, {403, "50", 45 * time.Second}} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			stdout, _, _ := runOn(fixture.Fake(func(w http.ResponseWriter, _ *http.Request) {
				time.Sleep(time.Second)
				if age := time.Since(start) - 3*time.Second; age > 0 && age < c.lasts {
					w.Header().Set("Retry-After", c.after)
					w.WriteHeader(c.status)
				}
			}), "page -list -", numberedPages("a.test", 200))
			if got := verdicts(stdout); got != strings.Repeat("i", 200) {
				t.Errorf("%+v: %s", c, got)
			}
		})
	}
}

func TestWaitForARetryAfterIsNoReasonToGiveUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		stdout, _, _ := runOn(fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(time.Second)
			if time.Since(start) < time.Minute {
				w.Header().Set("Retry-After", "600")
			}
			if r.URL.Path != "/robots.txt" && time.Since(start) < 610*time.Second {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}), "page -list -", numberedPages("a.test", 10))
		if verdicts(stdout) != "iiiiiiiiii" {
			t.Error(stdout)
		}
	})
}

func TestHostThatAlwaysSaysWhenStillComesToAnEnd(t *testing.T) {
	for status, want := range map[int]string{503: "xxx", 429: "???", 403: "xxx", 404: "xxx"} {
		synctest.Test(t, func(t *testing.T) {
			stdout, _, _ := runOn(fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path != "/robots.txt" {
					w.Header().Set("Retry-After", "5")
					w.WriteHeader(status)
				}
			}), "page -list -", numberedPages("a.test", 3))
			if verdicts(stdout) != want || strings.Contains(stdout, "2 minutes") {
				t.Error(stdout)
			}
		})
	}
}

func TestTimeoutBoundsEachPageAndNotItsWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		stdout, _, _ := runOn(fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			if fmt.Fprint(w, star+"Crawl-delay: 10"); r.Host == "hangs.test" && r.URL.Path == "/p0" {
				<-r.Context().Done()
			}
		}), "page -timeout 3 -list -", numberedPages("hangs.test", 1)+numberedPages("a.test", 2))
		if verdicts(stdout) != "?ii" || time.Since(start) != 10*time.Second {
			t.Errorf("after %v:\n%s", time.Since(start), stdout)
		}
	})
}

func TestLongRunIsNoted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for list, want := range map[string]int{numberedPages("slow.test", 40): 1, numberedPages("slow.test", 1): 0, numberedPages("a.test", 40): 0} {
			if _, stderr, status := runOn(fixture.Fake(shopPages), "page -list -", list); strings.Count(stderr, "Crawl-delay") != want || status != exitOK {
				t.Errorf("%.40q: status %d, %s", list, status, stderr)
			}
		}
	})
}
