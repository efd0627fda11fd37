package polite_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/polite"
)

func TestForgetfulPacerBreaksNoDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 2"))
		client := s.client(&polite.Transport{Pacer: pacer(func(context.Context, string, time.Duration, time.Duration) (time.Duration, bool, error) {
			return 0, true, nil
		})})
		together(3, func(int) { wantSent(t, get(client, home)) })()
		s.wantStaggeredStarts(t, 0, 2, 4)
	})
}

func TestFleetIsToldOfAHoldThatItLacks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, shared := newSite(answer(200, rules)), &fleetPacer{fail: func(context.Context) error { return io.EOF }}
		s.page = answer(429, "", "Retry-After", "600")
		client := s.client(&polite.Transport{Pacer: shared})
		wantSent(t, get(client, home))
		shared.fail = nil
		for range 2 { // after an outage, and after a loss
			wantDeferred(t, get(client, home), 10*time.Minute)
			other := s.client(&polite.Transport{Pacer: shared})
			wantDeferred(t, get(other, home), 10*time.Minute)
			shared.held, client = time.Time{}, other
		}
	})
}

func TestHoldDuringTheWaitForAFleetTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, shared := newSite(answer(200, rules+"Crawl-delay: 10")), &fleetPacer{turn: time.Now()}
		wait := together(1, func(int) { wantSent(t, get(s.client(&polite.Transport{Pacer: shared}), home)) })
		time.Sleep(9 * time.Second)
		wantSent(t, (&polite.Transport{Pacer: shared}).Hold(t.Context(), home, 21*time.Second))
		wait()
		s.wantStarts(t, 30)
	})
}

func TestFarFleetTurnIsDeferred(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, shared := newSite(answer(200, rules+"Crawl-delay: 10")), &fleetPacer{turn: time.Now().Add(time.Hour)}
		deferred := rejection(t, get(s.client(&polite.Transport{Pacer: shared}), home), polite.ErrDeferred)
		equal(t, time.Until(deferred.RetryAt).Truncate(time.Second), time.Hour+10*time.Second)
	})
}

func TestWaitForAFleetTurnMeetsALongerDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 10"))
		transport := &polite.Transport{Pacer: &fleetPacer{turn: time.Now()}, Cache: new(polite.Cache)}
		wait := together(1, func(int) { wantSent(t, get(s.client(transport), home)) })
		s.file = answer(200, rules+"Crawl-delay: 30")
		transport.Cache.Forget(home)
		wait()
		s.wantStaggeredStarts(t, 30)
	})
}

func TestFleetIsNotToldOfAHoldThatMayBeAnothers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		alone, shared := &polite.Transport{Cache: &polite.Cache{MaxBytes: 1}}, new(fleetPacer)
		for i := range 20_000 {
			wantSent(t, alone.Hold(t.Context(), origin(i), time.Hour))
		}
		transport := &polite.Transport{Cache: alone.Cache, Pacer: shared}
		client, guesses := newSite(answer(200, rules)).client(transport), 0
		for i := range 100 { // by its second request, each host has been evicted
			if err := get(client, origin(-1-i%50)); err != nil {
				wantReason(t, err, polite.ReasonMemory)
				guesses++
			}
		}
		for i := range 50 {
			wantSent(t, transport.Hold(t.Context(), origin(-1-i), time.Second))
		}
		if time.Until(shared.held) != time.Second {
			t.Errorf("after %d guesses, the fleet holds a host for %v", guesses, time.Until(shared.held))
		}
	})
}

func TestFailingPacerDoesNotShortenRetryAt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		transport := &polite.Transport{Pacer: &fleetPacer{fail: func(context.Context) error { return io.EOF }}}
		client := newSite(answer(200, rules+"Crawl-delay: 1")).client(transport)
		equal(t, errors.Is(transport.Hold(t.Context(), home, time.Hour), io.EOF), true)
		wantDeferred(t, get(client, home), time.Hour)
	})
}

func TestOthersSuccessEndsTheDoubling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, shared := newSite(answer(200, rules+"Crawl-delay: 1")), new(fleetPacer)
		unlucky, other := s.client(&polite.Transport{Pacer: shared}), s.client(&polite.Transport{Pacer: shared})
		for range 3 {
			s.page = nil
			wantSent(t, get(other, home))
			s.page = answer(429, "")
			wantSent(t, get(unlucky, home))
			equal(t, time.Until(shared.held), 2*time.Second)
			time.Sleep(time.Minute)
		}
	})
}

func TestRequestThatKeepsLosingTurnsIsDeferred(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 0.05"))
		client := s.client(&polite.Transport{Pacer: pacer(func(_ context.Context, _ string, gap, _ time.Duration) (time.Duration, bool, error) {
			return gap, time.Since(s.start) > time.Hour, nil
		})})
		wantReason(t, get(client, home), polite.ReasonDelay)
		equal(t, time.Since(s.start).Truncate(time.Second), time.Minute)
	})
}

func TestMachinesAFewMillisecondsApartShareTheTurns(t *testing.T) {
	for _, maxWait := range []time.Duration{-1, time.Second, time.Minute} {
		for _, delay := range []time.Duration{500 * time.Millisecond, time.Second, 10 * time.Second} {
			inBubble(t, fmt.Sprint(maxWait, delay), func(t *testing.T) {
				s, shared, turns := newSite(answer(200, rules)), new(fleetPacer), make([]int, 3)
				together(len(turns), func(i int) {
					line := latePacer{shared, steadyLag(time.Duration(i+1) * time.Millisecond)}
					client := s.client(&polite.Transport{MinDelay: delay, MaxWait: maxWait, Pacer: line})
					for time.Since(s.start) < 500*delay {
						if !sleepIfDeferred(t, get(client, home)) {
							turns[i]++
						}
					}
				})()
				if slices.Min(turns) < 60 || len(s.starts) < 450 {
					t.Errorf("the machines got %v turns", turns)
				}
			})
		}
	}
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

type pacer func(ctx context.Context, key string, gap, maxWait time.Duration) (time.Duration, bool, error)

func (p pacer) Reserve(ctx context.Context, key string, gap, maxWait time.Duration) (time.Duration, bool, error) {
	return p(ctx, key, gap, maxWait)
}

func TestPacer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, down := newSite(answer(200, rules+"Crawl-delay: 2")), false
		client := s.client(&polite.Transport{Pacer: pacer(func(ctx context.Context, key string, gap, maxWait time.Duration) (time.Duration, bool, error) {
			equal(t, fmt.Sprint(key, " ", gap, maxWait), "xn--bcher-kva.test:81 2s 0s")
			if down {
				<-ctx.Done()
				return 0, true, ctx.Err()
			}
			return 7 * time.Second, true, nil
		})})
		wantSent(t, get(client, "http://bücher.test:81/"))
		down = true
		time.Sleep(2 * time.Second)
		e := rejection(t, get(client, "http://bücher.test:81/"), polite.ErrDeferred)
		if !e.RetryAt.After(time.Now()) || !strings.HasSuffix(e.Error(), "the pacer is unreachable: context deadline exceeded") {
			t.Errorf("got %v", e)
		}
		s.wantStarts(t, 7)
	})
}
