package polite_test

// This file is fleets whose Pacer answers late, as one behind a busy network
// does, and as any does for a process that is stopped for a while.

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/polite"
)

// A latePacer is one machine's line to the fleet. Its lag says how long a call of
// "Reserve" or "Hold" takes to get there, and how long the answer takes to come back.
type latePacer struct {
	*fleetPacer
	lag func(method string) (there, back time.Duration)
}

func (p latePacer) Reserve(ctx context.Context, key string, gap, maxWait time.Duration) (time.Duration, bool, error) {
	there, back := p.lag("Reserve")
	time.Sleep(there)
	defer time.Sleep(back)
	return p.fleetPacer.Reserve(ctx, key, gap, maxWait)
}

func (p latePacer) Hold(ctx context.Context, key string, d time.Duration) (time.Duration, error) {
	there, back := p.lag("Hold")
	time.Sleep(there)
	defer time.Sleep(back)
	return p.fleetPacer.Hold(ctx, key, d)
}

// lateOnce is the lag of a line on which only the first answer of a method is late.
func lateOnce(method string, by time.Duration) func(string) (there, back time.Duration) {
	return func(called string) (there, back time.Duration) {
		if called == method {
			back, by = by, 0
		}
		return 0, back
	}
}

func TestFleetBooksNothingAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, shared := newSite(answer(200, rules+"Crawl-delay: 10")), &fleetPacer{turn: time.Now()}
		wait := together(3, func(int) { wantSent(t, get(s.client(&polite.Transport{Pacer: shared}), home)) })
		shared.mu.Lock()
		equal(t, time.Until(shared.turn), 0)
		shared.mu.Unlock()
		wait()
		s.wantStaggeredStarts(t, 10, 20, 30)
	})
}

func TestLateTurnIsGivenUpOnce(t *testing.T) {
	for name, c := range map[string]struct {
		delay string
		lag   func(string) (there, back time.Duration)
		want  float64
	}{
		"late":                  {"1", lateOnce("Reserve", 900*time.Millisecond), 1},
		"within a quarter":      {"1", lateOnce("Reserve", 250*time.Millisecond), 0.25},
		"within 100 ms":         {"0.2", lateOnce("Reserve", 100*time.Millisecond), 0.1},
		"past 100 ms":           {"0.2", lateOnce("Reserve", 101*time.Millisecond), 0.2},
		"every answer too late": {"1", func(string) (_, _ time.Duration) { return 0, time.Second }, 6},
	} {
		inBubble(t, name, func(t *testing.T) {
			s := newSite(answer(200, rules+"Crawl-delay: "+c.delay))
			wantSent(t, get(s.client(&polite.Transport{Pacer: latePacer{new(fleetPacer), c.lag}}), home))
			if len(s.starts) != 1 || s.starts[0].Seconds() < c.want || s.starts[0].Seconds() > c.want+0.11 {
				t.Errorf("the starts are %v, want %v", s.starts, c.want)
			}
		})
	}
}

func TestLateAnswerSendsNothingIntoAHold(t *testing.T) {
	for _, method := range []string{"Reserve", "Hold"} {
		inBubble(t, method, func(t *testing.T) {
			s, shared := newSite(answer(200, rules+"Crawl-delay: 1")), new(fleetPacer)
			client := s.client(&polite.Transport{Pacer: latePacer{shared, lateOnce(method, 1500*time.Millisecond)}})
			wait := together(1, func(int) { wantSent(t, get(client, home)) })
			wantSent(t, (&polite.Transport{Pacer: shared}).Hold(t.Context(), home, 10*time.Second))
			wait()
			s.wantStarts(t, 10)
		})
	}
}

func TestStoppedProcessShortensNoGap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, shared := newSite(answer(200, rules+"Crawl-delay: 1")), new(fleetPacer)
		var wg sync.WaitGroup
		for machine := range 3 {
			stopAt := time.Now()
			client := s.client(&polite.Transport{MaxWait: time.Hour, Pacer: latePacer{shared, func(method string) (there, back time.Duration) {
				if machine > 0 || method != "Reserve" || time.Now().Before(stopAt) {
					return 0, 0
				}
				stopAt = time.Now().Add(40 * time.Second)
				return 0, 2500 * time.Millisecond
			}}})
			wg.Go(func() {
				for range 50 {
					wantSent(t, get(client, home))
				}
			})
			synctest.Wait()
		}
		wg.Wait()
		for i, start := range s.starts[1:] {
			if gap := start - s.starts[i]; gap < time.Second {
				t.Errorf("the request at %v came %v after the last", start, gap)
			}
		}
	})
}

func TestLateAnswersNeitherLengthenNorShortenAHold(t *testing.T) {
	const late = 300 * time.Millisecond
	for seed := range uint64(20) {
		synctest.Test(t, func(t *testing.T) {
			s, shared := newSite(answer(200, rules)), &fleetPacer{held: time.Now().Add(10 * time.Second)}
			var wg sync.WaitGroup
			for machine := range uint64(3) {
				rng := rand.New(rand.NewPCG(seed, machine))
				client := s.client(&polite.Transport{MaxWait: -1, Pacer: latePacer{shared, func(string) (there, back time.Duration) {
					switch rng.IntN(20) {
					case 0:
						return late, 0
					case 1:
						return 0, late
					}
					return 0, 0
				}}})
				wg.Go(func() {
					for get(client, home) != nil && time.Since(s.start) < time.Minute {
						time.Sleep(10 * time.Millisecond)
					}
				})
			}
			wg.Wait()
			equal(t, shared.held.Sub(s.start), 10*time.Second)
			if len(s.starts) != 3 || s.starts[0] < 10*time.Second || s.starts[2] > 10*time.Second+5*late {
				t.Errorf("seed %d: the starts are %v", seed, s.starts)
			}
		})
	}
}

func TestSlowHolderBreaksNoDelayAndLosesFewTurns(t *testing.T) {
	for slow := range 12 {
		for _, machines := range []int{1, 4} {
			synctest.Test(t, func(t *testing.T) {
				s := newSite(answer(200, rules+"Crawl-delay: 2"))
				var mu sync.Mutex
				calls := 0
				shared := latePacer{new(fleetPacer), func(method string) (there, back time.Duration) {
					mu.Lock()
					defer mu.Unlock()
					if method != "Hold" {
						return 0, 0
					}
					if calls++; calls == slow {
						return 1900 * time.Millisecond, 0
					}
					return 300 * time.Millisecond, 0
				}}
				var clients []*http.Client
				for range machines {
					clients = append(clients, s.client(&polite.Transport{Pacer: shared}))
				}
				together(4, func(i int) { wantSent(t, get(clients[i%machines], home)) })()
				for i, start := range s.starts[1:] {
					if start-s.starts[i] < 2*time.Second || start > 10*time.Second {
						t.Errorf("%d machines, answer %d is slow: the starts are %v", machines, slow, s.starts)
					}
				}
			})
		}
	}
}

func TestQuestionThatIsLateOnItsWayThereEndsNoHoldEarly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, shared := newSite(answer(200, rules)), &fleetPacer{held: time.Now().Add(time.Second)}
		transport := &polite.Transport{Pacer: latePacer{shared, func(method string) (there, back time.Duration) {
			return map[string]time.Duration{"Hold": 700 * time.Millisecond}[method], 0
		}}}
		client := s.client(transport)
		_, err := transport.Policy(t.Context(), home)
		wantSent(t, err)
		wantSent(t, get(client, home))
		equal(t, s.starts[0] >= time.Second, true)
	})
}

// steadyLag is a line on which every message takes so long, each way.
func steadyLag(d time.Duration) func(string) (there, back time.Duration) {
	return func(string) (there, back time.Duration) { return d, d }
}

func TestLateTurnIsKeptByARequestThatCannotWaitForTheNext(t *testing.T) {
	for _, maxWait := range []time.Duration{-1, 500 * time.Millisecond, time.Second, 1500 * time.Millisecond, 2 * time.Second, 3 * time.Second} {
		inBubble(t, fmt.Sprint(maxWait), func(t *testing.T) {
			s := newSite(answer(200, rules+"Crawl-delay: 1"))
			client := s.client(&polite.Transport{MaxWait: maxWait, Pacer: latePacer{new(fleetPacer), steadyLag(150 * time.Millisecond)}})
			for time.Since(s.start) < time.Minute {
				sleepIfDeferred(t, get(client, home))
			}
			if len(s.starts) < 15 {
				t.Errorf("the starts are %v", s.starts)
			}
		})
	}
}
