package polite_test

// This file is about who gets the turns of a fleet, and of hosts that share a key.

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/polite"
)

// steadyLag is a line on which every message takes so long, each way.
func steadyLag(d time.Duration) func(string) (there, back time.Duration) {
	return func(string) (there, back time.Duration) { return d, d }
}

// sleepIfDeferred reports whether err is a deferral, and then sleeps until its RetryAt.
func sleepIfDeferred(t *testing.T, err error) bool {
	var deferred *polite.Error
	if !errors.As(err, &deferred) {
		wantSent(t, err)
		return false
	}
	if time.Until(deferred.RetryAt) <= 0 {
		t.Errorf("this RetryAt is not in the future: %v", err)
		time.Sleep(time.Hour)
	}
	time.Sleep(time.Until(deferred.RetryAt))
	return true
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

func TestSiblingsAreAskedBackInTheFuture(t *testing.T) {
	for _, maxWait := range []time.Duration{-1, time.Second, 10 * time.Second, time.Minute} {
		for _, perHost := range []int{0, 2} {
			inBubble(t, fmt.Sprint(maxWait, perHost), func(t *testing.T) {
				s, rng := siblings(), rand.New(rand.NewPCG(1, 28))
				s.page = func(http.ResponseWriter, *http.Request) { time.Sleep(300 * time.Millisecond) }
				client := s.client(&polite.Transport{HostKey: oneKey, MaxWait: maxWait, MaxPerHost: perHost})
				together(30, func(i int) {
					url := fmt.Sprintf("http://%d.test:%d/", []int{0, 1, 2, 5, 10, 30}[rng.IntN(6)], 1000+i)
					for pages := 0; pages < 5; {
						if !sleepIfDeferred(t, get(client, url)) {
							pages++
						}
					}
				})()
				if took := time.Since(s.start); took > 150*30*time.Second {
					t.Errorf("150 pages took %v", took)
				}
			})
		}
	}
}

func TestSuccessThatShortensALearntDelayWakesTheNextRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "", new(polite.Transport))
		s.play(".x", 4)
		s.page = func(http.ResponseWriter, *http.Request) { time.Sleep(time.Millisecond) }
		together(2, func(int) { wantSent(t, get(s.client, home)) })()
		n := len(s.starts)
		if gap, delay := s.starts[n-1]-s.starts[n-2], s.eased[len(s.eased)-1]; gap >= delay {
			t.Errorf("the delay was %v, and still %v after a success", delay, gap)
		}
	})
}
