package polite_test

import (
	"context"
	"errors"
	"io"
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
