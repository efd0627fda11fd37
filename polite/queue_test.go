package polite_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/polite"
)

func TestCancelledWaitersGiveTheirTurnsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 10"))
		client := s.client(&polite.Transport{})
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		together(7, func(i int) {
			req := newRequest(t, http.MethodGet, home, nil)
			if i != 0 && i != 4 {
				req = req.WithContext(ctx)
			}
			equal(t, do(client, req) == nil, i == 0 || i == 4)
		})()
		wantSent(t, get(client, home))
		s.wantStarts(t, 0, 10, 20)
	})
}

func TestHoldDefersAtOnceThoseWhoCannotWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, transport := newSite(answer(200, rules+"Crawl-delay: 10")), new(polite.Transport)
		client := s.client(transport)
		wait := together(6, func(i int) {
			ctx := polite.WithMaxWait(t.Context(), []time.Duration{0, time.Hour, 0, 0, time.Hour, 0}[i])
			if err := do(client, newRequest(t, http.MethodGet, home, nil).WithContext(ctx)); err != nil {
				equal(t, time.Since(s.start), 0)
			}
		})
		wantSent(t, transport.Hold(t.Context(), home, 100*time.Second))
		wait()
		s.wantStarts(t, 0, 100, 110)
	})
}

// With a real clock every start is a little late, and that adds up along a queue.
func TestLastInTheQueueIsNotTurnedAwayForAMoment(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, transport := newSite(answer(200, rules+"Crawl-delay: 30")), new(polite.Transport)
		client := s.client(transport)
		wait := together(3, func(int) { wantSent(t, get(client, home)) })
		wantSent(t, transport.Hold(t.Context(), home, 30*time.Second+50*time.Millisecond))
		wait()
		s.wantStarts(t, 0, 30.05, 60.05)
	})
}

// Requests with random limits come, wait, give up and are refused. The site judges.
func TestRandomVisitors(t *testing.T) {
	for seed := range uint64(100) {
		inBubble(t, fmt.Sprint(seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 17))
			span := func(most int) time.Duration { return time.Duration(rng.Int64N(int64(most) * int64(time.Second))) }
			delay, limit := time.Duration(rng.IntN(3))*time.Second, 1+rng.IntN(3)
			transport := &polite.Transport{MinDelay: delay, MaxPerHost: limit}
			if seed%2 == 0 {
				transport.Pacer = new(fleetPacer)
			}
			newSite(answer(200, rules)).client(transport)
			var mu sync.Mutex
			var last, heldUntil time.Time
			var inFlight int
			var wg sync.WaitGroup
			for range 30 {
				arrives, givesUp, takes, maxWait, isRefused := span(60), span(100), span(4), span(40)-5*time.Second, rng.IntN(8) == 0
				wg.Go(func() {
					time.Sleep(arrives)
					ctx, cancel := context.WithCancel(polite.WithMaxWait(t.Context(), maxWait))
					defer time.AfterFunc(givesUp, cancel).Stop()
					came := time.Now()
					done, err := transport.Admit(ctx, home)
					if time.Since(came) > max(maxWait, 0)*101/100 {
						t.Errorf("it waited %v of %v", time.Since(came), maxWait)
					}
					if err != nil {
						return
					}
					mu.Lock()
					if inFlight++; inFlight > limit || time.Since(last) < delay || time.Now().Before(heldUntil) {
						t.Errorf("%d in flight, %v after the last, held for %v", inFlight, time.Since(last), time.Until(heldUntil))
					}
					last = time.Now()
					mu.Unlock()
					time.Sleep(takes)
					mu.Lock()
					defer mu.Unlock()
					resp := &http.Response{StatusCode: 200, Header: http.Header{"Retry-After": {"5"}}}
					if inFlight--; isRefused {
						resp.StatusCode, heldUntil = 429, time.Now().Add(5*time.Second)
					}
					done(resp, nil)
				})
			}
			wg.Wait()
			time.Sleep(time.Minute) // no one is left in the queue or counted as in flight
			_, err := transport.Admit(polite.WithMaxWait(t.Context(), -1), home)
			wantSent(t, err)
		})
	}
}

func TestAdmit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules+"Disallow: /100%$\nCrawl-delay: 2"))
		transport := &polite.Transport{MaxPerHost: 1, Exempt: func(r *http.Request) bool { return r.URL.Host == "own.test" }}
		s.client(transport)
		admit := func(url string) error {
			done, err := transport.Admit(t.Context(), url)
			if err == nil {
				done(nil, nil)
			}
			return err
		}
		rejection(t, admit(home+"private"), polite.ErrDisallowed)
		equal(t, rejection(t, admit("http://u:p@a.test/100%#x"), polite.ErrDisallowed).URL, "http://u:xxxxx@a.test/100%#x")
		wantSent(t, errors.Join(admit("http://own.test/private"), admit(home+"50%"), admit(home)))
		equal(t, time.Since(s.start), 2*time.Second)
		for _, url := range []string{"a.test/", "http://u:secret@a b/", "mailto:a@b"} {
			if err := admit(url); err == nil || strings.Contains(err.Error(), "secret") || transport.Hold(t.Context(), url, time.Hour) == nil {
				t.Errorf("%s: %v", url, err)
			}
		}

		done, err := transport.Admit(t.Context(), home)
		wantSent(t, err)
		wantReason(t, admit(home), polite.ReasonInFlight)
		done(&http.Response{StatusCode: 429, Header: http.Header{"Retry-After": {"600"}}}, nil)
		done(&http.Response{StatusCode: 429, Header: http.Header{"Retry-After": {"900"}}}, nil)
		wantDeferred(t, admit(home), 10*time.Minute)
		s.wantStarts(t)
	})
}

func TestBusyHostsOutliveAFullTable(t *testing.T) {
	flood := func(t *testing.T, client *http.Client) {
		for i := range 100 {
			wantSent(t, get(client, origin(i)))
		}
	}
	inBubble(t, "with a request in flight", func(t *testing.T) {
		client := newSite(answer(200, rules)).client(&polite.Transport{MaxWait: -1, MaxPerHost: 1, Cache: &polite.Cache{MaxBytes: 1}})
		resp, err := client.Get(home)
		flood(t, client)
		wantReason(t, get(client, home), polite.ReasonInFlight)
		wantSent(t, finish(resp, err))
	})
	inBubble(t, "with a queue", func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 40"))
		client := s.client(&polite.Transport{Cache: &polite.Cache{MaxBytes: 1}})
		wait := together(2, func(int) { wantSent(t, get(client, home)) })
		flood(t, client)
		wantDeferred(t, get(client, home), 80*time.Second)
		wait()
	})
}

// BenchmarkHoldOfALongQueue reports what a hold costs for each request that it turns away.
// That must not grow with their number.
func BenchmarkHoldOfALongQueue(b *testing.B) {
	for _, waiters := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(waiters), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				transport := &polite.Transport{MaxPerHost: 1, MaxWait: time.Hour}
				newSite(answer(200, rules)).client(transport)
				var wg sync.WaitGroup
				for i := range waiters {
					if i%2 == 0 { // these stay, so the others leave from the middle
						go func() { _, _ = transport.Admit(polite.WithMaxWait(b.Context(), day), home) }()
					} else {
						wg.Go(func() { _, _ = transport.Admit(b.Context(), home) })
					}
					runtime.Gosched()
				}
				time.Sleep(time.Second)
				b.StartTimer()
				_ = transport.Hold(b.Context(), home, 2*time.Hour)
				wg.Wait()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*waiters), "ns/waiter")
		})
	}
}

// The hundredth is for a request whose turn has all but come. One behind another would spin on it.
func TestRequestBehindAnotherGetsNoExtraTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		questions := 0
		slow := latePacer{new(fleetPacer), func(method string) (there, back time.Duration) {
			if method == "Reserve" {
				return 0, 1500 * time.Millisecond
			}
			if questions++; questions == 100 {
				cancel()
			}
			return 0, 0
		}}
		s := newSite(answer(200, rules))
		client := s.client(&polite.Transport{MinDelay: time.Millisecond, MaxWait: time.Second, Pacer: slow})
		wait := together(1, func(int) { wantSent(t, get(client, home)) })
		wantReason(t, do(client, newRequest(t, http.MethodGet, home, nil).WithContext(ctx)), polite.ReasonDelay)
		equal(t, time.Since(s.start), time.Second)
		wait()
	})
}
