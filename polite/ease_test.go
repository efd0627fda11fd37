package polite_test

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

// crawlLimited fetches two minutes' worth of pages, or 500, with 16 workers.
func crawlLimited(t *testing.T, limit *fixture.RateLimit, maxWait time.Duration) (timesIdeal, refused float64) {
	pages, start := int64(max(120*limit.Rate, 500)), time.Now()
	client := &http.Client{Transport: &polite.Transport{UserAgent: agent, MaxWait: maxWait, Base: fixture.Fake(limit.Around(answer(200, "")))}}
	var taken atomic.Int64
	var wg sync.WaitGroup
	for range 16 {
		wg.Go(func() {
			for done := true; !done || taken.Add(1) <= pages; {
				resp, err := client.Get(home)
				var deferred *polite.Error
				if errors.As(finish(resp, err), &deferred) {
					time.Sleep(time.Until(deferred.RetryAt))
				}
				done = err == nil && resp.StatusCode == http.StatusOK
			}
		})
	}
	wg.Wait()
	if limit.Served != int(pages) {
		t.Errorf("%d of %d pages", limit.Served, pages)
	}
	return time.Since(start).Seconds() / (float64(pages) / limit.Rate), limit.RefusedShare()
}

func TestEasingBackFindsALimit(t *testing.T) {
	for _, rate := range []float64{1, 5, 50} {
		for _, retryAfter := range []string{"", "1"} {
			inBubble(t, fmt.Sprintf("%v a second, Retry-After %q", rate, retryAfter), func(t *testing.T) {
				var slowest, mostRefused float64
				for _, burst := range []float64{1, rate, 12} {
					for _, latency := range []time.Duration{0, 20 * time.Millisecond, 200 * time.Millisecond} {
						for _, maxWait := range []time.Duration{0, -1} {
							if testing.Short() && (latency != 20*time.Millisecond || burst != rate) {
								continue
							}
							took, refused := crawlLimited(t, &fixture.RateLimit{Rate: rate, Burst: burst, Latency: latency, RetryAfter: retryAfter}, maxWait)
							if took > 1.6 || refused > 0.05 {
								t.Errorf("burst %v, latency %v, MaxWait %v: %.2f times the ideal, %.1f%% refused", burst, latency, maxWait, took, 100*refused)
							}
							slowest, mostRefused = max(slowest, took), max(mostRefused, refused)
						}
					}
				}
				t.Logf("at most %.2f times the ideal, and %.1f%% refused", slowest, 100*mostRefused)
			})
		}
	}
}

func TestEasingBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		client := s.client(&polite.Transport{MaxWait: time.Hour})
		// gap sends two pages that succeed, and returns the time between them.
		gap := func() time.Duration {
			s.page = nil
			wantSent(t, errors.Join(get(client, home), get(client, home)))
			return s.starts[len(s.starts)-1] - s.starts[len(s.starts)-2]
		}
		refuse := func(times int) {
			s.page = answer(429, "", "Retry-After", "1")
			for range times {
				wantSent(t, get(client, home))
			}
		}
		refuse(1)
		equal(t, gap(), 0)
		time.Sleep(time.Minute)
		refuse(1)
		equal(t, gap(), 0) // that was not soon after

		refuse(1)
		first, shrunk := gap(), gap()
		refuse(1)
		if grown := gap(); first != 900*time.Millisecond || shrunk >= first || grown <= shrunk {
			t.Errorf("the delay was %v, then %v, then %v", first, shrunk, grown)
		}
		refuse(30)
		gap()
		equal(t, s.starts[len(s.starts)-2]-s.starts[len(s.starts)-3], time.Minute)
		time.Sleep(time.Hour)
		equal(t, gap(), 0)
	})
}
