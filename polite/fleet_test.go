package polite_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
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
		s.wantStarts(t, 0, 2, 4)
	})
}

// A slowHolder takes as long over its n'th answer as its function says.
type slowHolder struct {
	*fleetPacer
	calls atomic.Int32
	takes func(n int32) time.Duration
}

func (h *slowHolder) Hold(ctx context.Context, key string, d time.Duration) (time.Duration, error) {
	time.Sleep(h.takes(h.calls.Add(1)))
	return h.fleetPacer.Hold(ctx, key, d)
}

func TestSlowHolderBreaksNoDelayAndLosesFewTurns(t *testing.T) {
	for slow := range int32(12) {
		for _, machines := range []int{1, 4} {
			synctest.Test(t, func(t *testing.T) {
				s := newSite(answer(200, rules+"Crawl-delay: 2"))
				shared := &slowHolder{fleetPacer: new(fleetPacer), takes: func(n int32) time.Duration {
					if n == slow {
						return 1900 * time.Millisecond
					}
					return 300 * time.Millisecond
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
		wantDeferred(t, get(s.client(&polite.Transport{Pacer: shared}), home), time.Hour+10*time.Second)
	})
}

func TestEveryFleetTurnIsCheckedAgainJustBeforeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, shared := newSite(answer(200, rules+"Crawl-delay: 10")), &fleetPacer{turn: time.Now()}
		other := &polite.Transport{Pacer: shared}
		wait := together(1, func(int) { wantSent(t, get(s.client(&polite.Transport{Pacer: shared, MaxWait: time.Hour}), home)) })
		for range 2 { // the turns are at 10 s and 40 s, and a hold begins a second before each
			time.Sleep(9 * time.Second)
			wantSent(t, other.Hold(t.Context(), home, 21*time.Second))
			_, _, err := shared.Reserve(t.Context(), "", 20*time.Second, time.Hour)
			wantSent(t, err)
			time.Sleep(21 * time.Second)
		}
		wait()
		s.wantStarts(t, 70)
	})
}

func TestFleetTurnIsTakenAgainForALongerDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 10"))
		transport := &polite.Transport{Pacer: &fleetPacer{turn: time.Now()}, Cache: new(polite.Cache)}
		wait := together(1, func(int) { wantSent(t, get(s.client(transport), home)) })
		s.file = answer(200, rules+"Crawl-delay: 30")
		transport.Cache.Forget(home)
		wait()
		s.wantStarts(t, 40)
	})
}

// Here every check must fetch robots.txt anew, which takes half a second.
func TestSlowCheckLosesOneFleetTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(500 * time.Millisecond)
			answer(200, rules+"Crawl-delay: 2")(w, r)
		})
		cache, turns := new(polite.Cache), 0
		client := s.client(&polite.Transport{Cache: cache, Pacer: pacer(func(_ context.Context, _ string, gap, maxWait time.Duration) (time.Duration, bool, error) {
			turns++
			cache.Forget(home)
			return gap, gap <= maxWait, nil
		})})
		wantSent(t, get(client, home))
		equal(t, turns, 2)
	})
}

func TestFleetIsNotToldOfAHoldThatMayBeAnothers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		alone, shared := &polite.Transport{Cache: &polite.Cache{MaxBytes: 1}}, new(fleetPacer)
		for i := range 50_000 {
			wantSent(t, alone.Hold(t.Context(), origin(i), time.Hour))
		}
		client, guesses := newSite(answer(200, rules)).client(&polite.Transport{Cache: alone.Cache, Pacer: shared}), 0
		for i := range 10 {
			if err := get(client, origin(-1-i)); err != nil {
				wantReason(t, err, "memory")
				guesses++
			}
		}
		if guesses == 0 || time.Until(shared.held) > 0 {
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
