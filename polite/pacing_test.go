package polite_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/polite"
)

func wantDeferred(t *testing.T, err error, d time.Duration) {
	t.Helper()
	equal(t, time.Until(rejection(t, err, polite.ErrDeferred).RetryAt), d)
}

// together runs n calls of f, each begun once the one before is blocked or done.
func together(n int, f func(i int)) (wait func()) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { f(i) })
		synctest.Wait()
	}
	return wg.Wait
}

func TestRetryAfterHoldsTheHost(t *testing.T) {
	for _, status := range []int{420, 429, 430, 503, 509, 529} {
		for value, want := range map[string]time.Duration{"600": 10 * time.Minute, httpDate(time.Hour): time.Hour, "9999999": day, "soon": 2 * time.Second,
			"Sat, 01 Jan 2000 01:00:00 +0000": time.Hour, "Sat, 1 Jan 2000 01:00:00 UTC": time.Hour, "2000-01-01T03:00:00+02:00": time.Hour,
			"Saturday, 01-Jan-00 01:00:00 GMT": time.Hour, "Sat Jan  1 01:00:00 2000": time.Hour,
		} {
			inBubble(t, fmt.Sprint(status, value), func(t *testing.T) {
				s := newSite(answer(200, rules))
				s.page = answer(status, "", "Retry-After", value)
				client := s.client(&polite.Transport{MaxWait: -1})
				wantSent(t, get(client, home))
				wantDeferred(t, get(client, "https://A.test./"), want)
				rejection(t, get(client, home+"private"), polite.ErrDisallowed)
				wantSent(t, get(client, "http://b.test/"))
				time.Sleep(want)
				wantSent(t, get(client, home))
				s.wantStarts(t, 0, 0, want.Seconds())
			})
		}
	}
}

func TestHoldDoubles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, status := newSite(answer(200, rules)), 429
		s.page = func(w http.ResponseWriter, _ *http.Request) { time.Sleep(time.Second); w.WriteHeader(status) }
		var mu sync.Mutex
		var holds []time.Duration
		client := s.client(&polite.Transport{MaxWait: time.Hour, Observe: func(e polite.Event) {
			mu.Lock()
			defer mu.Unlock()
			if e.Kind == polite.KindHeld {
				holds = append(holds, e.Duration/time.Second)
			}
		}})
		together(5, func(int) { wantSent(t, get(client, home)) })()
		equal(t, holds, []time.Duration{2, 2, 2, 2, 2}) // those in flight do not double it
		holds = nil
		for _, status = range []int{429, 429, 503, 429, 429, 429, 429, 429, 429, 429, 500, 503} {
			wantSent(t, get(client, home))
		}
		equal(t, holds, []time.Duration{4, 8, 16, 32, 64, 128, 256, 512, 600, 600, 2})
	})
}

func TestWaitersMeetAHold(t *testing.T) {
	for retryAfter, want := range map[string][]float64{"600": {0}, "5": {0, 6, 8, 10}, "20": {0, 21, 23, 25}} {
		inBubble(t, retryAfter, func(t *testing.T) {
			s := newSite(answer(200, rules+"Crawl-delay: 2"))
			s.page = func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/0" {
					time.Sleep(time.Second)
					answer(429, "", "Retry-After", retryAfter)(w, r)
				}
			}
			client := s.client(&polite.Transport{})
			together(4, func(i int) {
				if err := get(client, fmt.Sprint(home, i)); err != nil {
					equal(t, rejection(t, err, polite.ErrDeferred).RetryAt, s.start.Add(601*time.Second))
				}
			})()
			s.wantStarts(t, want...)
		})
	}
}

func TestWaitersMeetNewRules(t *testing.T) {
	for name, c := range map[string]struct {
		file string
		want []float64
	}{
		"closed":       {"Disallow: /", []float64{0}},
		"longer delay": {"Crawl-delay: 1000", []float64{0, 1000, 2000}},
		"slow renewal": {"Crawl-delay: 600", []float64{0, 620, 1220}},
	} {
		inBubble(t, name, func(t *testing.T) {
			s := newSite(nil)
			s.file = func(w http.ResponseWriter, r *http.Request) {
				if time.Since(s.start) == 0 {
					answer(200, rules+"Crawl-delay: 600", "Cache-Control", "max-age=60")(w, r)
					return
				}
				time.Sleep(20 * time.Second)
				answer(200, rules+c.file)(w, r)
			}
			client := s.client(&polite.Transport{MaxWait: time.Hour})
			together(3, func(int) {
				if err := get(client, home); err != nil {
					rejection(t, err, polite.ErrDisallowed)
				}
			})()
			s.wantStarts(t, c.want...)
		})
	}
}

func TestRedirectMayWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 2"))
		wantSent(t, get(s.client(&polite.Transport{MaxWait: -1, MaxPerHost: 1}), home+"?to=/dir/"))
		s.wantStarts(t, 0, 2)
		e := rejection(t, get(s.client(&polite.Transport{MinDelay: 61 * time.Second}), home+"?to=/dir/"), polite.ErrDeferred)
		equal(t, e.URL, home+"dir/")
	})
}

func TestMaxDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 999999999"))
		for _, minDelay := range []time.Duration{0, 30 * time.Second} {
			client := s.client(&polite.Transport{MaxDelay: 10 * time.Second, MinDelay: minDelay})
			wantSent(t, get(client, "http://a.test:81/"))
			wantSent(t, get(client, "http://a.test.:81/"))
		}
		s.wantStarts(t, 0, 10, 10, 40)
	})
}

func TestLongerDelayThatComesNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, cache := newSite(answer(200, rules)), new(polite.Cache)
		wantSent(t, get(s.client(&polite.Transport{Cache: cache, MinDelay: time.Second}), home))
		time.Sleep(time.Minute)
		wantDeferred(t, get(s.client(&polite.Transport{Cache: cache, MinDelay: time.Hour}), home), 59*time.Minute)
	})
}

func TestHoldsOutliveAFullTable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		client := s.client(&polite.Transport{Cache: &polite.Cache{MaxBytes: 8 << 10}})
		for i := range 200 {
			s.page = nil
			if i == 0 || i >= 100 {
				s.page = answer(429, "", "Retry-After", "3600")
			}
			if err := get(client, origin(i)); err != nil {
				t.Error(err)
			}
		}
		for _, i := range []int{0, 100, 110} {
			wantDeferred(t, get(client, origin(i)), time.Hour)
		}
	})
}

func TestHostsWithoutADelayAreDroppedFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, cache := newSite(answer(200, rules)), &polite.Cache{MaxBytes: 8 << 10}
		slow, quick := s.client(&polite.Transport{Cache: cache, MinDelay: time.Hour}), s.client(&polite.Transport{Cache: cache})
		wantSent(t, get(slow, home))
		for i := range 100 {
			time.Sleep(time.Second)
			wantSent(t, get(quick, origin(i)))
		}
		wantDeferred(t, get(slow, home), time.Hour-100*time.Second)
		wantSent(t, get(slow, "http://new.test/"))
	})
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

// A fleetPacer is a Holder for one host.
type fleetPacer struct {
	mu         sync.Mutex
	turn, held time.Time
	gap        time.Duration // of the last turn
	fail       func(context.Context) error
}

func (p *fleetPacer) Reserve(_ context.Context, _ string, gap, maxWait time.Duration) (time.Duration, bool, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	wait := max(time.Until(p.turn.Add(max(gap, p.gap))), 0)
	if wait <= maxWait {
		p.turn, p.gap = time.Now().Add(wait), gap
	}
	return wait, wait <= maxWait, nil
}

func (p *fleetPacer) Hold(ctx context.Context, _ string, d time.Duration) (time.Duration, error) {
	if p.fail != nil {
		return 0, p.fail(ctx)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if d > max(time.Until(p.held), 0) {
		p.held = time.Now().Add(d)
	}
	return max(time.Until(p.held), 0), nil
}

func TestHolder(t *testing.T) {
	for delay, want := range map[string][]float64{"0": {0, 21}, "4": {0, 21, 25}} {
		inBubble(t, "one's 429 holds the others, with a delay of "+delay, func(t *testing.T) {
			s, shared := newSite(answer(200, rules+"Crawl-delay: "+delay)), new(fleetPacer)
			s.page = func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/0" {
					time.Sleep(time.Second)
					answer(429, "", "Retry-After", "20")(w, r)
				}
			}
			together(len(want), func(i int) {
				time.Sleep(time.Duration(i) * 1500 * time.Millisecond / time.Duration(len(want)-1))
				wantSent(t, get(s.client(&polite.Transport{Pacer: shared}), fmt.Sprint(home, i)))
			})()
			s.wantStaggeredStarts(t, want...)
		})
	}
	inBubble(t, "one that hangs", func(t *testing.T) {
		s, shared := newSite(answer(200, rules)), &fleetPacer{fail: func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }}
		var kinds []string
		client := s.client(&polite.Transport{Pacer: shared, Observe: func(e polite.Event) { kinds = append(kinds, e.Kind) }})
		wantSent(t, get(client, home))
		s.page = answer(429, "", "Retry-After", "600")
		wantSent(t, get(client, home))
		s.wantStaggeredStarts(t, 2, 2)
		equal(t, kinds, []string{"store-failed", "fetched", "store-failed", "held"})
		wantDeferred(t, get(client, home), 598*time.Second)
		wantDeferred(t, get(s.client(&polite.Transport{Pacer: shared, MinDelay: 1}), home), 5*time.Second)
	})
	inBubble(t, "one that fails at once is asked again", func(t *testing.T) {
		shared := &fleetPacer{held: time.Now().Add(time.Hour), fail: func(context.Context) error { return io.EOF }}
		client := newSite(answer(200, rules)).client(&polite.Transport{Pacer: shared})
		wantSent(t, get(client, home))
		shared.fail = nil
		wantDeferred(t, get(client, home), time.Hour)
	})
	inBubble(t, "a slow renewal of the rules costs no turn", func(t *testing.T) {
		s, shared := newSite(answer(200, rules+"Crawl-delay: 100", "Cache-Control", "max-age=60")), new(fleetPacer)
		client := s.client(&polite.Transport{Pacer: shared, MaxWait: time.Hour})
		wantSent(t, get(client, home))
		s.file = func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(time.Second)
			answer(200, rules+"Crawl-delay: 100")(w, r)
		}
		wantSent(t, get(client, home))
		s.wantStaggeredStarts(t, 0, 101)
	})
}
