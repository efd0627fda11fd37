package polite_test

// This file is about the bound on requests in flight, and the wait for room under it.

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

// A gauge is a handler that takes some time, and notes the most calls at once.
type gauge struct {
	takes time.Duration

	mu            sync.Mutex
	running, peak int
}

func (g *gauge) add(n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.running += n
	g.peak = max(g.peak, g.running)
}

func (g *gauge) serve(http.ResponseWriter, *http.Request) {
	g.add(1)
	defer g.add(-1)
	time.Sleep(g.takes)
}

// atOnce asks for so many pages, each in a goroutine of its own, and returns how many were served and deferred.
func atOnce(client *http.Client, pages int) (served, deferred int) {
	return withWorkers(client, home, pages, pages)
}

// withWorkers is atOnce with so many goroutines, for the site at url. It tries no page again.
func withWorkers(client *http.Client, url string, workers, pages int) (served, deferred int) {
	var next, good, late atomic.Int32
	var wg sync.WaitGroup
	for range workers {
		wg.Go(func() {
			for page := next.Add(1); int(page) <= pages; page = next.Add(1) {
				resp, err := client.Get(fmt.Sprint(url, page))
				if finish(resp, err) == nil && resp.StatusCode == http.StatusOK {
					good.Add(1)
				} else if errors.Is(err, polite.ErrDeferred) {
					late.Add(1)
				}
			}
		})
	}
	wg.Wait()
	return int(good.Load()), int(late.Load())
}

func TestCrowdIsBoundedAndAllArrive(t *testing.T) {
	for maxPerHost, want := range map[int]int{0: 8, 3: 3, -1: 2000} {
		inBubble(t, fmt.Sprint(maxPerHost), func(t *testing.T) {
			s, g := newSite(answer(200, rules)), &gauge{takes: 5 * time.Second}
			s.page = g.serve
			served, _ := atOnce(s.client(&polite.Transport{MaxPerHost: maxPerHost}), 2000)
			equal(t, []int{served, g.peak}, []int{2000, want})
		})
	}
}

func TestCrowdOutlastsBriefHolds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var asked atomic.Int32
		s := newSite(answer(200, rules))
		s.page = func(w http.ResponseWriter, _ *http.Request) {
			if time.Sleep(5 * time.Second); asked.Add(1)%500 == 0 {
				w.WriteHeader(http.StatusTooManyRequests)
			}
		}
		served, deferred := atOnce(s.newClient(), 2000)
		equal(t, []int{served, deferred}, []int{1996, 0})
	})
}

func TestOnlyAWaitForRoomIsPatient(t *testing.T) {
	for name, c := range map[string]struct {
		file             string
		maxWait, timeout time.Duration
		served           int
		within           time.Duration
	}{
		"a MaxWait":     {maxWait: 12 * time.Second, served: 24, within: 15 * time.Second},
		"a Timeout":     {timeout: 24 * time.Second, served: 24, within: 15 * time.Second},
		"a Crawl-delay": {file: "Crawl-delay: 10", served: 7, within: 65 * time.Second},
	} {
		inBubble(t, name, func(t *testing.T) {
			s := newSite(answer(200, rules+c.file))
			s.page = (&gauge{takes: 5 * time.Second}).serve
			client := s.client(&polite.Transport{MaxWait: c.maxWait})
			client.Timeout = c.timeout
			served, deferred := atOnce(client, 200)
			equal(t, []int{served, deferred}, []int{c.served, 200 - c.served})
			equal(t, time.Since(s.start), c.within)
		})
	}
	inBubble(t, "requests that never end", func(t *testing.T) {
		s := newSite(answer(200, rules))
		client := s.client(&polite.Transport{MaxPerHost: 1})
		resp, err := client.Get(home)
		wantReason(t, get(client, home), polite.ReasonInFlight)
		equal(t, time.Since(s.start), 130*time.Second)
		wantSent(t, finish(resp, err))
	})
}

func TestOpenBodiesStallNothingByDefault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		client := s.newClient()
		for range 100 {
			resp, err := client.Get(home)
			if err != nil {
				t.Fatal(err)
			}
			defer resp.Body.Close()
		}
		equal(t, time.Since(s.start), 0)
	})
}

func TestNestedRequestsAreNotStalled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		client := s.newClient()
		s.page = func(_ http.ResponseWriter, r *http.Request) { // as a Base that gets a token first
			if time.Sleep(time.Second); r.URL.Path != "/token" {
				wantSent(t, do(client, newRequest(t, "", home+"token", nil).WithContext(r.Context())))
			}
		}
		served, _ := atOnce(client, 20)
		equal(t, served, 20)
		equal(t, time.Since(s.start), 6*time.Second)
	})
}

func TestNestedRequestForAnotherHostKeepsItsBound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		client := s.client(&polite.Transport{MaxPerHost: 2})
		s.page = func(_ http.ResponseWriter, r *http.Request) {
			if r.Host == "login.test" {
				time.Sleep(time.Second)
			} else {
				wantSent(t, do(client, newRequest(t, "", "http://login.test/token", nil).WithContext(r.Context())))
			}
		}
		together(10, func(i int) { wantSent(t, get(client, fmt.Sprintf("http://%d.test/", i))) })()
		equal(t, time.Since(s.start), 5*time.Second)
	})
}

// silentFirst never answers so many requests, and serves the rest.
func silentFirst(silent int32) http.HandlerFunc {
	var asked atomic.Int32
	return func(_ http.ResponseWriter, r *http.Request) {
		if asked.Add(1) <= silent {
			<-r.Context().Done()
		}
	}
}

func TestSilentPagesCostNoOthers(t *testing.T) {
	inBubble(t, "the first hundred", func(t *testing.T) {
		s := newSite(answer(200, rules))
		silent := silentFirst(100)
		s.page = func(w http.ResponseWriter, r *http.Request) { time.Sleep(50 * time.Millisecond); silent(w, r) }
		served, _ := atOnce(s.newClient(), 1100)
		equal(t, served, 1000)
	})
	pages := fixture.Scaled(500, 2000)
	for _, workers := range []int{1, 9, 150, pages} {
		for _, takes := range []time.Duration{50 * time.Millisecond, 3 * time.Second, 40 * time.Second} {
			inBubble(t, fmt.Sprint("one in ten ", workers, takes), func(t *testing.T) {
				s := newSite(answer(200, rules))
				s.page = func(_ http.ResponseWriter, r *http.Request) {
					if time.Sleep(takes); strings.HasSuffix(r.URL.Path, "0") {
						<-r.Context().Done()
					}
				}
				served, _ := withWorkers(s.newClient(), home, workers, pages)
				equal(t, served, pages*9/10)
				t.Log(time.Since(s.start))
			})
		}
	}
}

// A slowServer works on only so many requests at a time, and keeps the others waiting.
type slowServer struct {
	gauge
	workers chan struct{}
}

func newSlowServer(workers int, takes time.Duration) *slowServer {
	return &slowServer{gauge{takes: takes}, make(chan struct{}, workers)}
}

func (s *slowServer) ServeHTTP(http.ResponseWriter, *http.Request) {
	s.add(1)
	defer s.add(-1)
	s.workers <- struct{}{}
	time.Sleep(s.takes)
	<-s.workers
}

func TestSlowServerNeverHasOverEightToAnswer(t *testing.T) {
	for workers, takes := range map[int]time.Duration{1: 2 * time.Second, 3: 7 * time.Second, 8: 100 * time.Second} {
		inBubble(t, fmt.Sprint(workers), func(t *testing.T) {
			s, server := newSite(answer(200, rules)), newSlowServer(workers, takes)
			s.page = server.ServeHTTP
			served, _ := withWorkers(s.newClient(), home, 150, 600)
			equal(t, []int{served, server.peak}, []int{600, 8})
		})
	}
}

func TestSlowServerThatFailsNowAndThenDefersNoOne(t *testing.T) {
	for _, status := range []int{429, 504} {
		for _, takes := range []time.Duration{20 * time.Second, 59 * time.Second, 100 * time.Second} {
			inBubble(t, fmt.Sprint(status, takes), func(t *testing.T) {
				var asked atomic.Int32
				s := newSite(answer(200, rules))
				s.page = func(w http.ResponseWriter, _ *http.Request) {
					if n := asked.Add(1); n%200 == 1 {
						time.Sleep(takes - time.Millisecond) // so that its hold begins before the others end
						w.WriteHeader(status)
					} else {
						time.Sleep(takes)
					}
				}
				served, deferred := withWorkers(s.newClient(), home, 150, 600)
				equal(t, []int{served, deferred}, []int{597, 0})
			})
		}
	}
}

func TestBaseWithOneConnectionLosesNoPage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := fixture.NewMemory(t, false, (&gauge{takes: 10 * time.Second}).serve)
		m.MaxConnsPerHost = 1
		served, _ := withWorkers(&http.Client{Transport: &polite.Transport{Base: m.Transport}}, secureHome, 60, 60)
		equal(t, served, 60)
	})
}

func TestDefaultBoundCoversFetches(t *testing.T) {
	for _, takes := range []time.Duration{time.Second, 25 * time.Second} {
		inBubble(t, fmt.Sprint(takes), func(t *testing.T) {
			g := &gauge{takes: takes}
			client := newSite(g.serve).client(&polite.Transport{HostKey: oneKey})
			together(100, func(i int) { wantSent(t, get(client, origin(i))) })()
			equal(t, g.peak, 8)
		})
	}
}

func TestAdmitHasNoBoundUnlessItIsSet(t *testing.T) {
	transport := &polite.Transport{Base: fixture.Fake(answer(200, rules)), MaxWait: -1}
	for range 100 {
		_, err := transport.Admit(t.Context(), home)
		wantSent(t, err)
	}
}

func TestCallerWhoObeysRetryAtDoesNotSpin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		s.page = func(_ http.ResponseWriter, r *http.Request) {
			if time.Sleep(time.Millisecond); strings.HasSuffix(r.URL.Path, "slow") {
				time.Sleep(9 * time.Second)
			}
		}
		client := s.client(&polite.Transport{MaxPerHost: 1, MaxWait: -1})
		wantSent(t, get(client, home))
		defer together(1, func(int) { wantSent(t, get(client, home+"slow")) })()
		deferrals := 0
		for sleepIfDeferred(t, get(client, home)) {
			deferrals++
		}
		equal(t, deferrals, 91)
	})
}

func TestCrowdOnNginx(t *testing.T) {
	app := httptest.NewServer(http.HandlerFunc((&gauge{takes: 50 * time.Millisecond}).serve))
	defer app.Close()
	url := fixture.StartNginx(t, false, "limit_conn_zone $server_port zone=all:1m;",
		"limit_conn all 10; limit_conn_status 502; location / { proxy_pass "+app.URL+"; }", map[string]string{}).URL
	served, _ := withWorkers(polite.NewClient(agent), url, 2000, 2000)
	equal(t, served, 2000)
}

func TestMaxPerHost(t *testing.T) {
	inBubble(t, "others wait, or are deferred", func(t *testing.T) {
		s := newSite(answer(200, rules))
		s.page = func(http.ResponseWriter, *http.Request) { time.Sleep(25 * time.Second) }
		client := s.client(&polite.Transport{MaxPerHost: 2, MaxWait: time.Minute})
		together(8, func(i int) {
			if err := get(client, home); i < 6 {
				wantSent(t, err)
			} else {
				wantDeferred(t, err, time.Second)
			}
		})()
		s.wantStarts(t, 0, 0, 25, 25, 50, 50)
	})
	inBubble(t, "requests that end together let the next start a delay apart", func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 2"))
		s.page = func(http.ResponseWriter, *http.Request) { time.Sleep(10*time.Second - time.Since(s.start)) }
		client := s.client(&polite.Transport{MaxPerHost: 2})
		together(5, func(int) { wantSent(t, get(client, home)) })()
		s.wantStarts(t, 0, 2, 10, 12, 14)
	})
	for name, end := range map[string]func(io.ReadCloser){
		"closed": func(b io.ReadCloser) { b.Close(); b.Close() },
		"read":   func(b io.ReadCloser) { io.Copy(io.Discard, b) },
	} {
		inBubble(t, name, func(t *testing.T) {
			client := newSite(answer(200, rules)).client(&polite.Transport{MaxPerHost: 1, MaxWait: -1, MinDelay: time.Second})
			resp, err := client.Get(home) //nolint:bodyclose // end sees to it
			wantSent(t, err)
			time.Sleep(time.Minute)
			wantDeferred(t, get(client, home), 6*time.Second)
			wantSent(t, get(client, "http://b.test/"))
			end(resp.Body)
			wantSent(t, get(client, home))
		})
	}
	inBubble(t, "a request that fails is no longer in flight", func(t *testing.T) {
		s := newSite(answer(200, rules))
		s.page = func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
		client := s.client(&polite.Transport{MaxPerHost: 1, MaxWait: -1})
		client.Timeout = time.Second
		for range 2 {
			equal(t, errors.Is(get(client, home), polite.ErrDeferred), false)
		}
	})
}

func TestRequeueingOnMaxPerHostKeepsPace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		s.page = func(http.ResponseWriter, *http.Request) { time.Sleep(20 * time.Millisecond) }
		client := s.client(&polite.Transport{MaxPerHost: 2, MaxWait: -1})
		var deferrals atomic.Int32
		var wg sync.WaitGroup
		for range 500 {
			wg.Go(func() {
				for e := new(polite.Error); errors.As(get(client, home), &e); time.Sleep(time.Until(e.RetryAt)) {
					deferrals.Add(1)
				}
			})
		}
		wg.Wait()
		t.Logf("500 pages that need 5s took %v and %d deferrals", time.Since(s.start), deferrals.Load())
		// The order in which the callers come back is up to the scheduler, and gives from 7.5 to a little over 8 seconds.
		if time.Since(s.start) > 9*time.Second || deferrals.Load() > 2000 {
			t.Fail()
		}
	})
}
