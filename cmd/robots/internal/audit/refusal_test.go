package audit

// These tests are of long lists on hosts that refuse requests.

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
)

func TestHostThatRefusesEverythingIsGivenUp(t *testing.T) {
	for _, file := range []string{"", star + "Disallow: /$"} { // the second closes the home page
		for _, down := range []int{5, 300} {
			for _, jobs := range []int{1, 32} {
				synctest.Test(t, func(t *testing.T) {
					var refused atomic.Int32
					start := time.Now()
					got, errs := run{jobs: jobs}.verdicts(t, fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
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
					}), numberedPages("down.test", down)+numberedPages("up.test", 200))
					// One page may have had all its tries before there was a reason to doubt the host.
					took := time.Since(start)
					if strings.Replace(got, "x", "?", 1) != strings.Repeat("?", down)+strings.Repeat("i", 200) || !strings.Contains(errs, "2 minutes") ||
						took < 2*time.Minute || took > 130*time.Second || refused.Load() > 40 {
						t.Errorf("%q, %d pages, %d jobs: %d refusals in %v: %s", file, down, jobs, refused.Load(), took, got)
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
		file        string
		jobs        int
		within      time.Duration
	}{
		"in the middle":            {500, 1e6, 1e6, "", 32, 2 * time.Minute},
		"at the top":               {0, 1e6, 1e6, "", 32, 2 * time.Minute},
		"at the top, one job":      {0, 1e6, 1e6, "", 1, 5 * time.Minute},
		"with a short Crawl-delay": {500, 1e6, 1e6, star + "Crawl-delay: 0.003", 32, 2 * time.Minute}, // new pages are then always in line
		"behind a limit":           {500, 50, 20, "", 32, 5 * time.Minute},
		"behind a strict limit":    {500, 5, 1, "", 32, 20 * time.Minute},
		"behind a burst of two":    {500, 5, 2, "", 32, 20 * time.Minute},
		"with a long Crawl-delay":  {500, 1e6, 1e6, star + "Crawl-delay: 200", 32, 3000 * 200 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				limited := fixture.Fake((&fixture.RateLimit{Rate: c.rate, Burst: c.burst, Latency: 10 * time.Millisecond}).Around(func(w http.ResponseWriter, r *http.Request) {
					if page, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/p")); err == nil && page >= c.first && page < c.first+100 {
						w.WriteHeader(http.StatusServiceUnavailable)
					}
				}))
				got, _ := run{jobs: c.jobs}.verdicts(t, fixture.RoundTripper(func(req *http.Request) (*http.Response, error) {
					if req.URL.Path == "/robots.txt" {
						return fixture.Fake(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, c.file) })(req)
					}
					resp, err := limited(req)
					resp.StatusCode = map[int]int{200: 200, 429: 503, 503: 503}[resp.StatusCode] // as nginx does, so the two look alike
					return resp, err
				}), numberedPages("a.test", 1000))
				t.Log(time.Since(start))
				if got != strings.Repeat("i", c.first)+strings.Repeat("x", 100)+strings.Repeat("i", 900-c.first) || time.Since(start) > c.within {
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
			got, _ := run{}.verdicts(t, fixture.Fake(func(w http.ResponseWriter, _ *http.Request) {
				time.Sleep(time.Second)
				if age := time.Since(start) - 3*time.Second; age > 0 && age < c.lasts {
					w.Header().Set("Retry-After", c.after)
					w.WriteHeader(c.status)
				}
			}), numberedPages("a.test", 200))
			if got != strings.Repeat("i", 200) {
				t.Errorf("%+v: %s", c, got)
			}
		})
	}
}

func TestWaitForARetryAfterIsNoReasonToGiveUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		got, _ := run{}.verdicts(t, fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(time.Second)
			if time.Since(start) < time.Minute {
				w.Header().Set("Retry-After", "600")
			}
			if r.URL.Path != "/robots.txt" && time.Since(start) < 610*time.Second {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}), numberedPages("a.test", 10))
		if got != "iiiiiiiiii" {
			t.Error(got)
		}
	})
}

func TestHostThatAlwaysSaysWhenStillComesToAnEnd(t *testing.T) {
	for status, want := range map[int]string{503: "xxx", 429: "???", 403: "xxx", 404: "xxx"} {
		synctest.Test(t, func(t *testing.T) {
			got, errs := run{}.verdicts(t, fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path != "/robots.txt" {
					w.Header().Set("Retry-After", "5")
					w.WriteHeader(status)
				}
			}), numberedPages("a.test", 3))
			if got != want || strings.Contains(errs, "2 minutes") {
				t.Error(got)
			}
		})
	}
}

func TestTimeoutBoundsEachPageAndNotItsWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		got, _ := run{timeout: 3 * time.Second}.verdicts(t, fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			if fmt.Fprint(w, star+"Crawl-delay: 10"); r.Host == "hangs.test" && r.URL.Path == "/p0" {
				<-r.Context().Done()
			}
		}), numberedPages("hangs.test", 1)+numberedPages("a.test", 2))
		if got != "?ii" || time.Since(start) != 10*time.Second {
			t.Errorf("after %v:\n%s", time.Since(start), got)
		}
	})
}

func TestLongRunIsNoted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for list, want := range map[string]int{numberedPages("slow.test", 40): 1, numberedPages("slow.test", 1): 0, numberedPages("a.test", 40): 0} {
			reports, notes := run{}.all(t, fixture.Fake(shopPages), list)
			if strings.Count(notes, "Crawl-delay") != want || slices.ContainsFunc(reports, func(r Report) bool { return !r.Index }) {
				t.Errorf("%.40q: %s", list, notes)
			}
		}
	})
}

func TestPagesWaitOutDelaysAndRates(t *testing.T) {
	for record, want := range map[string]time.Duration{"Crawl-delay: 200": 39 * 200 * time.Second, "Request-rate: 1/10s": 39 * 10 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			got, _ := run{}.verdicts(t, fixture.Fake(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, star+record) }), numberedPages("a.test", 40))
			if got != strings.Repeat("i", 40) || time.Since(start) != want {
				t.Errorf("%s: %s after %v", record, got, time.Since(start))
			}
		})
	}
}

func TestPagesWaitOutALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var running, peak atomic.Int32
		list, limited := numberedPages("a.test", 500), (&fixture.RateLimit{Rate: 5, Burst: 5, Latency: time.Second}).Around(shopPages)
		reports, _ := run{jobs: 8}.all(t, fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			if n := running.Add(1); n > peak.Load() {
				peak.Store(n)
			}
			defer running.Add(-1)
			limited(w, r)
		}), list)
		indexable := ""
		for _, r := range reports {
			if r.Index {
				indexable += r.Asked + "\n"
			}
		}
		if indexable != list || peak.Load() > 8 {
			t.Errorf("with %d at once:\n%s", peak.Load(), indexable)
		}
	})
}

func TestBrokenPageBehindALimitIsStillTold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tries := 0
		got, _ := run{}.verdicts(t, fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/robots.txt" {
				w.WriteHeader([]int{503, 429}[tries%2])
				tries++
			}
		}), "http://a.test/")
		if got != "x" || tries != 11 {
			t.Errorf("after %d tries: %s", tries, got)
		}
	})
}
