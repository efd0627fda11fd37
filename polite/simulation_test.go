package polite_test

// This file crawls a made-up web for a simulated day. Each host judges for itself
// whether the crawler was polite to it.

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

const (
	simWorkers = 32
	simLatency = 200 * time.Millisecond
)

// A host's number modulo 10 says what is wrong with it. The rest are healthy.
const (
	throttles = iota + 1
	hasOutages
	redirects
	changesRules
)

type simHost struct {
	number, pages int
	delay         time.Duration
	stall         time.Duration // it answers no page for this long
	rng           *rand.Rand

	mu                     sync.Mutex
	served                 bool          // a robots.txt
	closed                 bool          // "/late", by the file last served
	gap                    time.Duration // by that file
	first, last, heldUntil time.Time
	inFlight, requests     int
	fetched                map[string]bool
}

func (h *simHost) serve(t *testing.T, age time.Duration, w http.ResponseWriter, r *http.Request) {
	kind := h.number % 10
	if r.URL.Path == "/robots.txt" {
		time.Sleep(simLatency)
		h.mu.Lock()
		defer h.mu.Unlock()
		if kind == hasOutages && age%(6*time.Hour) < 2*time.Hour {
			w.WriteHeader([]int{503, 429, 408, 202}[h.rng.IntN(4)])
			return
		}
		h.served, h.closed, h.gap = true, kind == changesRules && age > 2*time.Hour, h.delay
		text := rules
		if h.closed {
			h.gap *= 2
			text += "Disallow: /late\n"
		}
		answer(200, fmt.Sprint(text, "Crawl-delay: ", h.gap.Seconds()), "Cache-Control", "max-age=3600")(w, r)
		return
	}

	h.mu.Lock()
	now := time.Now()
	h.inFlight++
	if !h.served || strings.HasPrefix(r.URL.Path, "/private") || h.closed && strings.HasPrefix(r.URL.Path, "/late") ||
		now.Sub(h.last) < h.gap || now.Before(h.heldUntil) || h.inFlight > 2 {
		t.Errorf("%s at %v: %v after the last, %d in flight, held for %v", r.URL, age, now.Sub(h.last), h.inFlight, h.heldUntil.Sub(now))
	}
	h.last, h.requests = now, h.requests+1
	if h.first.IsZero() {
		h.first = now
	}
	h.mu.Unlock()

	if age < h.stall {
		<-r.Context().Done()
	} else {
		time.Sleep(simLatency)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.inFlight--
	switch {
	case r.Context().Err() != nil:
	case kind == throttles && h.rng.IntN(5) == 0:
		seconds := h.rng.IntN(900)
		h.heldUntil = time.Now().Add(time.Duration(seconds) * time.Second)
		answer(429, "", "Retry-After", fmt.Sprint(seconds))(w, r)
	case kind == redirects && !strings.HasSuffix(r.URL.Path, "/"):
		http.Redirect(w, r, r.URL.Path+"/", http.StatusFound)
	default:
		h.fetched[strings.TrimSuffix(r.URL.Path, "/")] = true
	}
}

func TestSimulatedDay(t *testing.T) {
	simHosts, stall := 200, 20*time.Hour
	if !*fixture.Full {
		simHosts, stall = 50, time.Hour
	}
	synctest.Test(t, func(t *testing.T) { // it fails if a goroutine is left
		start, hosts := time.Now(), map[string]*simHost{}
		for i := range simHosts {
			rng := rand.New(rand.NewPCG(uint64(i), 11))
			h := &simHost{number: i, pages: 18, delay: time.Duration(5+rng.IntN(900)) * time.Second, rng: rng, fetched: map[string]bool{}}
			if i == 0 {
				h.stall, h.delay, h.pages = stall, time.Second, 2*simWorkers // enough to take every worker
			}
			hosts[fmt.Sprintf("host-%d.test", i)] = h
		}
		client := &http.Client{Timeout: 10 * time.Minute, Transport: &polite.Transport{
			UserAgent: agent, MaxWait: -1, MaxPerHost: 2,
			Base: fixture.Fake(func(w http.ResponseWriter, r *http.Request) { hosts[r.URL.Host].serve(t, time.Since(start), w, r) }),
		}}

		queue, pending := make(chan string, 20*simHosts), new(sync.WaitGroup)
		for i := range hosts["host-0.test"].pages {
			for number := range simHosts {
				name := fmt.Sprintf("host-%d.test", number)
				if i < hosts[name].pages {
					pending.Add(1)
					queue <- fmt.Sprintf("http://%s/%s%d", name, []string{"page", "page", "page", "page", "late", "private"}[i%6], i)
				}
			}
		}
		for range simWorkers {
			go func() {
				for url := range queue {
					resp, err := client.Get(url)
					err = finish(resp, err)
					var unsent *polite.Error
					switch {
					case errors.Is(err, polite.ErrDisallowed), err == nil && resp.StatusCode == 200, time.Since(start) > day:
						pending.Done()
					case errors.As(err, &unsent):
						time.AfterFunc(time.Until(unsent.RetryAt), func() { queue <- unsent.URL })
					default:
						time.AfterFunc(time.Minute, func() { queue <- url })
					}
				}
			}()
		}
		pending.Wait()
		close(queue)

		slowest := 1.0
		for name, h := range hosts {
			for i := range h.pages {
				if i%6 < 4 && !h.fetched[fmt.Sprint("/page", i)] || i%6 == 4 && !h.closed && !h.fetched[fmt.Sprint("/late", i)] {
					t.Errorf("%s: page %d was not fetched", name, i)
				}
			}
			if kind := h.number % 10; h.number != 0 && (kind == 0 || kind > changesRules) {
				slowest = min(slowest, float64(h.delay)*float64(h.requests-1)/float64(h.last.Sub(h.first)))
			}
		}
		t.Logf("after %v, the slowest healthy host had %.3f of its rate", time.Since(start), slowest)
		if slowest < 0.9 {
			t.Fail()
		}
	})
}
