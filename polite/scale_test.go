package polite_test

// This file crawls more hosts than the Cache can remember.

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

// A slowHost is one that must be left alone for some time after its first page.
type slowHost struct {
	number       int
	wait         time.Duration
	due, retryAt time.Time
}

// Of each hundred hosts, six are held for up to a day and one has a long Crawl-delay.
func TestManyHosts(t *testing.T) {
	hosts, maxBytes := 62_500, int64(2<<20) // a 32nd of the full size
	if *million {
		hosts, maxBytes = 2_000_000, 64<<20
	} else if !*fixture.Full {
		hosts, maxBytes = 31_200, maxBytes/2
	}
	synctest.Test(t, func(t *testing.T) {
		rng, slow := rand.New(rand.NewPCG(1, 17)), make([]slowHost, hosts/100*7)
		for i := range slow {
			least := 1 + i%7/6*599
			slow[i] = slowHost{number: i/7*100 + i%7, wait: time.Duration(least+rng.IntN(86400-least)) * time.Second}
		}
		byRetry := make([]*slowHost, 0, len(slow))
		before, peak := fixture.Heap(), int64(0)
		transport := &polite.Transport{UserAgent: agent, MaxWait: -1, Cache: &polite.Cache{MaxBytes: maxBytes}}
		transport.Base = fixture.RoundTripper(func(req *http.Request) (*http.Response, error) {
			number, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(req.URL.Host, "host-"), ".test"))
			text := rules
			if number%100 == 6 {
				text += fmt.Sprint("Crawl-delay: ", slow[number/100*7+6].wait.Seconds())
			}
			return &http.Response{StatusCode: 200, Body: io.NopCloser(strings.NewReader(text))}, nil
		})
		calls := 0
		visit := func(number int, resp *http.Response) (retryAt time.Time) {
			if calls++; calls%(hosts/10) == 0 {
				peak = max(peak, fixture.Heap()-before)
			}
			done, err := transport.Admit(t.Context(), origin(number))
			if errors.Is(err, polite.ErrDeferred) {
				return rejection(t, err, polite.ErrDeferred).RetryAt
			} else if err != nil {
				t.Fatal(err)
			}
			done(resp, nil)
			return time.Time{}
		}
		ok, healthy, deferred := &http.Response{StatusCode: 200}, 0, 0
		visitHealthy := func(number int) {
			if healthy++; !visit(number, ok).IsZero() {
				deferred++
			}
		}

		for number := range hosts {
			if number%100 == 0 {
				time.Sleep(time.Hour / time.Duration(hosts/100))
			}
			if number%100 >= 7 {
				visitHealthy(number)
				continue
			}
			h, resp := &slow[number/100*7+number%100], ok
			if number%100 < 6 {
				resp = &http.Response{StatusCode: 429, Header: http.Header{"Retry-After": {fmt.Sprint(h.wait.Seconds())}}}
			}
			if h.retryAt = visit(number, resp); h.retryAt.IsZero() {
				h.due = time.Now().Add(h.wait)
			}
		}
		for i := range slow {
			h := &slow[i]
			if h.retryAt.IsZero() {
				h.retryAt = visit(h.number, ok)
			}
			if !h.retryAt.IsZero() {
				byRetry = append(byRetry, h)
			} else if time.Now().Before(h.due) {
				t.Fatalf("host %d was asked %v early", h.number, time.Until(h.due))
			}
		}
		slices.SortFunc(byRetry, func(a, b *slowHost) int { return a.retryAt.Compare(b.retryAt) })
		for _, h := range byRetry {
			time.Sleep(time.Until(h.retryAt))
			if again := visit(h.number, ok); !again.IsZero() || time.Now().Before(h.due) {
				t.Fatalf("host %d came back at its RetryAt, %v after it was due, and got %v", h.number, time.Since(h.due), again)
			}
			visitHealthy(rng.IntN(hosts/100)*100 + 7 + rng.IntN(93))
		}
		t.Logf("%d of %d healthy hosts were deferred, %d slow ones were served at their RetryAt, and the heap reached %.2f of MaxBytes",
			deferred, healthy, len(byRetry), float64(peak)/float64(maxBytes))
		if deferred*100 >= healthy || peak > maxBytes || len(byRetry) < len(slow)*9/10 {
			t.Fail()
		}
		runtime.KeepAlive(transport)
	})
}

func TestSlowHostsAreServedWhenTheTableIsFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := newSite(answer(200, rules+"Crawl-delay: 600")).client(&polite.Transport{MaxWait: -1, Cache: &polite.Cache{MaxBytes: 64 << 10}})
		for round := range 3 {
			for i := range 1000 {
				if err := get(client, origin(i)); err != nil {
					t.Fatalf("round %d: %v", round, err)
				}
			}
			for i := range 1000 {
				wantDeferred(t, get(client, origin(i)), 10*time.Minute)
			}
			time.Sleep(10 * time.Minute)
		}
	})
}

func TestFarTooManyHoldsBreakNoneAndStopNotAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		transport := &polite.Transport{Cache: &polite.Cache{MaxBytes: 1}}
		client := newSite(answer(200, rules)).client(transport)
		const held = 5000
		for i := range held {
			wantSent(t, transport.Hold(t.Context(), origin(i), time.Hour))
		}
		for i := 0; i < held; i += 5 {
			wantDeferred(t, get(client, origin(i)), time.Hour)
		}
		others := 0
		for i := range 1000 {
			if err := get(client, origin(held+i)); err != nil {
				others++
				wantReason(t, err, polite.ReasonMemory)
			}
		}
		if others > 250 {
			t.Errorf("%d of 1000 other hosts were deferred", others)
		}
	})
}

func TestHealthyHostsDoNotPushOutWhatWasLearnt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		client := s.client(&polite.Transport{MaxWait: -1, Cache: &polite.Cache{MaxBytes: 64 << 10}})
		for _, hold := range []time.Duration{2 * time.Second, 4 * time.Second} {
			s.page = answer(429, "")
			wantSent(t, get(client, home))
			s.page = nil
			for i := range 100 {
				wantSent(t, get(client, origin(i)))
			}
			wantDeferred(t, get(client, home), hold)
			time.Sleep(hold)
		}
	})
}
