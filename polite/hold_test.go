package polite_test

// This file is about which answers hold a host, and for how long.

import (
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

func TestHold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := new(fleetPacer)
		s, transport := newSite(answer(200, rules)), &polite.Transport{Pacer: shared}
		client := s.client(transport)
		wantSent(t, errors.Join(transport.Hold(t.Context(), home, 0), get(client, home)))
		for _, c := range [][2]time.Duration{{time.Hour, time.Hour}, {time.Minute, time.Hour}, {9 * day, day}} {
			wantSent(t, transport.Hold(t.Context(), "https://A.test/x", c[0]))
			wantDeferred(t, get(client, home), c[1])
			wantDeferred(t, get(s.client(&polite.Transport{Pacer: shared}), home), c[1])
		}
		s.wantStarts(t, 0)
	})
}

func TestBackOffChoosesOutcomes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		transport := &polite.Transport{MaxWait: -1, BackOff: func(resp *http.Response, err error) bool {
			return errors.Is(err, io.ErrUnexpectedEOF) || err == nil && resp.StatusCode == 502
		}}
		client := s.client(transport)
		s.page = answer(429, "")
		wantSent(t, errors.Join(get(client, home), get(client, home)))
		s.page = answer(502, "")
		wantSent(t, get(client, home))
		wantDeferred(t, get(client, home), 2*time.Second)
		time.Sleep(2 * time.Second)
		done, _ := transport.Admit(t.Context(), home)
		done(nil, io.ErrUnexpectedEOF)
		wantDeferred(t, get(client, home), 4*time.Second)
	})
}
