package polite_test

// This file is about which answers hold a host, and for how long.

import (
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/polite"
)

// holdAfter returns the hold that one answer brings.
func holdAfter(t *testing.T, page http.HandlerFunc) (hold time.Duration) {
	s := newSite(answer(200, rules))
	s.page = page
	wantSent(t, get(s.client(&polite.Transport{Observe: func(e polite.Event) {
		if e.Kind == polite.KindHeld {
			hold = e.Duration
		}
	}}), home))
	return hold
}

func TestAnyFailureWithARetryAfterHolds(t *testing.T) {
	for _, c := range []struct {
		status int
		after  string
		want   time.Duration
	}{
		{403, "50", 50 * time.Second}, {502, "50", 50 * time.Second}, {400, "50", 50 * time.Second},
		{200, "50", 0}, {202, "50", 0}, {304, "50", 0}, {403, "", 0}, {500, "soon", 0},
		{404, "86400", 0}, {410, "86400", 0}, // these say when to ask for that page again
		{403, "0", 0}, // some CDNs send this with every answer of their own
	} {
		inBubble(t, fmt.Sprint(c), func(t *testing.T) {
			equal(t, holdAfter(t, answer(c.status, "", "Retry-After", c.after)), c.want)
		})
	}
}

func TestRetryAfterAsServersSpellIt(t *testing.T) {
	const now = 946684800 // in a bubble
	for after, want := range map[string]time.Duration{
		"2m10s": 130 * time.Second, "1.5m": 90 * time.Second, "1500ms": 1500 * time.Millisecond, "1H": time.Hour,
		"90 seconds": 90 * time.Second, "5 min": 5 * time.Minute, "1 hour 30 minutes": 90 * time.Minute, "-5s": 2 * time.Second,
		fmt.Sprint(now + 30): 30 * time.Second, fmt.Sprint(now+30, ".5"): 30500 * time.Millisecond, fmt.Sprint((now + 30) * int64(1000)): 30 * time.Second,
		fmt.Sprint(now - 30): 2 * time.Second, fmt.Sprint(now + 7*86400): day,
		"86400": day, "31536000": day, "315360000": day, "99999999999999999999": day, "NaN": 2 * time.Second,
	} {
		inBubble(t, after, func(t *testing.T) {
			equal(t, holdAfter(t, answer(429, "", "Retry-After", after)), want)
		})
	}
	inBubble(t, "a Unix time is on the server's clock", func(t *testing.T) {
		equal(t, holdAfter(t, answer(429, "", "Retry-After", "1798761630", "Date", "Fri, 01 Jan 2027 00:00:00 GMT")), 30*time.Second)
	})
}

func TestRetryAfterThatKeepsProvingTooShortGrows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var holds []float64
		s := newSite(answer(200, rules))
		client := s.client(&polite.Transport{MaxWait: day, Observe: func(e polite.Event) {
			if e.Kind == polite.KindHeld {
				holds = append(holds, e.Duration.Seconds())
			}
		}})
		for i := range 13 {
			if s.page = answer(429, "", "Retry-After", "1"); i == 11 {
				s.page = nil
			}
			wantSent(t, get(client, home))
		}
		equal(t, holds, []float64{1, 1, 2, 4, 8, 16, 32, 64, 128, 150, 150, 1})
	})
}
