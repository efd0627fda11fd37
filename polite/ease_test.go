package polite_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

// A script is a crawl in which the test says how the site answers each page.
type script struct {
	*site
	t      *testing.T
	client *http.Client
	eased  []time.Duration // the delays that Observe was told of
}

func newScript(t *testing.T, file string, transport *polite.Transport) *script {
	s := &script{site: newSite(answer(200, rules+file)), t: t}
	transport.MaxWait = day
	transport.Observe = func(e polite.Event) {
		if e.Kind == polite.KindEased {
			s.eased = append(s.eased, e.Duration)
		}
	}
	s.client = s.site.client(transport)
	return s
}

// play asks for a page for each character of answers, so many times over. A "." is
// a page that is served, an "x" one that is refused, and a "b" the one that is broken.
func (s *script) play(answers string, times int) {
	for range times {
		for _, c := range answers {
			url := fmt.Sprint(home, len(s.pages))
			if c == 'b' {
				url = home + "broken"
			}
			if s.page = nil; c != '.' {
				s.page = answer(503, "")
			}
			wantSent(s.t, get(s.client, url))
		}
	}
}

// gap serves two pages, and returns the time between them.
func (s *script) gap() time.Duration {
	s.play(".", 2)
	return s.starts[len(s.starts)-1] - s.starts[len(s.starts)-2]
}

func TestFaultsTeachNothing(t *testing.T) {
	for name, answers := range map[string]string{
		"lone refusals": "x" + strings.Repeat(".", 12) + "x" + strings.Repeat(".", 100),
		"a broken page": "b.",
	} {
		inBubble(t, name, func(t *testing.T) {
			s := newScript(t, "", new(polite.Transport))
			s.play(answers, 20)
			equal(t, s.gap(), 0)
			equal(t, s.eased, nil)
		})
	}
}

func TestOutageCostsItsHoldsAndLittleMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "", new(polite.Transport))
		s.play("x", 20)
		s.play(".", 1)
		over := time.Now()
		s.play(".", 150)
		if len(s.eased) > 1 || time.Since(over) > 10*time.Second || s.gap() > 0 {
			t.Errorf("the delays were %v, and 150 pages took %v", s.eased, time.Since(over))
		}
	})
}

// crawlFailingSite returns the time of a crawl in which percent of requests fail at random, and of its holds.
func crawlFailingSite(t *testing.T, percent int, seed uint64) (took, holds time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		s, rng := newScript(t, "", new(polite.Transport)), rand.New(rand.NewPCG(seed, 22))
		var hold time.Duration
		for range 2000 {
			if rng.IntN(100) < percent {
				s.play("x", 1)
				hold = max(2*hold, 2*time.Second)
				holds += hold
			} else {
				s.play(".", 1)
				hold = 0
			}
		}
		took = time.Since(s.start)
	})
	return took, holds
}

func TestRandomFailuresCostTheirHoldsAndLittleMore(t *testing.T) {
	for percent, most := range map[int]float64{1: 1.1, 3: 1.45, 10: 1.7, 20: 2.1} {
		var allTook, allHolds time.Duration
		for seed := range uint64(8) { // one crawl alone may be unlucky
			took, holds := crawlFailingSite(t, percent, seed)
			allTook, allHolds = allTook+took, allHolds+holds
		}
		ratio := allTook.Seconds() / allHolds.Seconds()
		t.Logf("where %d%% fail, crawls take %.2f times their holds", percent, ratio)
		if ratio > most {
			t.Fail()
		}
	}
}

func TestRefusalsFarApartShowALimitDuringATrial(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "", new(polite.Transport))
		s.play(".x", 4)
		s.play(strings.Repeat(".", 90)+"x"+strings.Repeat(".", 40)+"x", 1)
		if len(s.eased) != 2 || s.gap() < 2*time.Millisecond {
			t.Errorf("the delays were %v", s.eased)
		}
	})
}

func TestLearntDelayIsToldShrinksAndLapses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "", new(polite.Transport))
		s.play(".x", 4)
		if len(s.eased) != 1 || s.eased[0] < time.Second || s.eased[0] > 3*time.Second {
			t.Fatalf("after a page every 2 s, the delays are %v", s.eased)
		}
		first := s.gap()
		never := polite.WithMaxWait(t.Context(), -1)
		wantReason(t, do(s.client, newRequest(t, http.MethodGet, home, nil).WithContext(never)), polite.ReasonLearntDelay)
		s.play(".", 8)
		if later := s.gap(); first > s.eased[0] || later >= first || later == 0 {
			t.Errorf("the delay was %v, and then %v", first, later)
		}
		time.Sleep(time.Hour)
		equal(t, s.gap(), 0)
		s.play("x", 1) // a new hold does not bring it back
		equal(t, s.gap(), 0)
	})
}

func TestLearntDelayStartsAboveTheStatedOneAndIsAMinuteAtMost(t *testing.T) {
	for delay, want := range map[int][2]time.Duration{10: {11 * time.Second, 25 * time.Second}, 59: {time.Minute, time.Minute}} {
		synctest.Test(t, func(t *testing.T) {
			s := newScript(t, fmt.Sprint("Crawl-delay: ", delay), new(polite.Transport))
			s.play(".x", 4)
			if len(s.eased) != 1 || s.eased[0] < want[0] || s.eased[0] > want[1] {
				t.Errorf("with a Crawl-delay of %d, the delays are %v", delay, s.eased)
			}
		})
	}
}

func TestLearntDelaySpacesTheFleet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := new(fleetPacer)
		s := newScript(t, "", &polite.Transport{Pacer: shared})
		s.play(".x", 4)
		s.play(".", 1)
		equal(t, []time.Duration{shared.gap}, s.eased)
	})
}

func TestCrowdIsAskedBackSoon(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limit, start := &fixture.RateLimit{Rate: 10, Burst: 10, Latency: 50 * time.Millisecond}, time.Now()
		client := &http.Client{Transport: &polite.Transport{Base: fixture.Fake(limit.Around(answer(200, "")))}}
		var wg sync.WaitGroup
		for i := range 1000 {
			wg.Go(func() {
				for {
					resp, err := client.Get(fmt.Sprint(home, i))
					if e := new(polite.Error); errors.As(finish(resp, err), &e) {
						time.Sleep(time.Until(e.RetryAt))
					} else if resp.StatusCode == http.StatusOK {
						return
					}
				}
			})
		}
		wg.Wait()
		t.Logf("1,000 pages that need 100 s took %v and %d refusals", time.Since(start), limit.Refused)
		if time.Since(start) > 200*time.Second {
			t.Fail()
		}
	})
}

func TestLearntDelayPutsARetryAtAMinuteOffAtMost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "", new(polite.Transport))
		s.play(".x", 4)
		s.page = nil
		wait := together(200, func(int) { wantSent(t, get(s.client, home)) })
		never := polite.WithMaxWait(t.Context(), -1)
		wantDeferred(t, do(s.client, newRequest(t, http.MethodGet, home, nil).WithContext(never)), 2*time.Second+time.Minute)
		wait()
	})
}

func TestMachineWithALongerLearntDelayDoesNotStarve(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := new(fleetPacer)
		s := newScript(t, "", &polite.Transport{Pacer: shared})
		s.play(".x", 4)
		other, served := newSite(answer(200, rules)).client(&polite.Transport{Pacer: shared, MinDelay: time.Second}), make(chan bool)
		go func() { s.play(".", 3); close(served) }()
		for time.Since(s.start) < 10*time.Minute {
			wantSent(t, get(other, home))
		}
		<-served
		if last := s.starts[len(s.starts)-1]; last > 6*time.Minute {
			t.Errorf("its last page came after %v", last)
		}
	})
}

func TestLearntDelayOutlivesThePacer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hangs := pacer(func(ctx context.Context, _ string, _, _ time.Duration) (time.Duration, bool, error) {
			<-ctx.Done()
			return time.Hour, false, ctx.Err()
		})
		s := newScript(t, "", &polite.Transport{Pacer: hangs})
		s.play(".x", 4)
		equal(t, s.gap() > time.Second, true)
		s.play(".", 100)
		equal(t, time.Since(s.start) < 2*time.Minute, true)
	})
}

// A burst keeps a limit's refusals far apart, and hides a high limit until the delay has all but gone.
func TestLimitBehindABurstIsFound(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		workers     int
		latency     time.Duration
		rate, burst float64
	}{
		{32, ms, 20, 20}, {32, ms, 20, 50}, {32, ms, 50, 20}, {32, ms, 50, 50}, {32, ms, 300, 20},
		{1, 20 * ms, 20, 10}, {1, 20 * ms, 30, 5}, {1, 2 * ms, 50, 20}, {1, 2 * ms, 300, 10}, {1, 2 * ms, 300, 20},
		{8, 2 * ms, 300, 30}, {8, 20 * ms, 300, 15},
	} {
		inBubble(t, fmt.Sprintf("%+v", c), func(t *testing.T) {
			limit, start := &fixture.RateLimit{Rate: c.rate, Burst: c.burst, Latency: c.latency}, time.Now()
			client := &http.Client{Transport: &polite.Transport{Base: fixture.Fake(limit.Around(answer(200, "")))}}
			var sent atomic.Int32
			together(c.workers, func(int) {
				for time.Since(start) < time.Minute {
					_ = get(client, fmt.Sprint(home, sent.Add(1)))
				}
			})()
			share := float64(limit.Served) / 60 / c.rate
			t.Logf("%.2f of the limit was used", share)
			if share < 0.4 || limit.RefusedShare() > 0.1 {
				t.Errorf("%.2f of the limit was used, and %.1f%% refused", share, 100*limit.RefusedShare())
			}
		})
	}
}

func TestLearntDelaySpacesAMachineThatHasOnlyHeardOfTheHold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := new(fleetPacer)
		s := newScript(t, "", &polite.Transport{Pacer: shared})
		s.play(".x", 4)
		other := s.site.client(&polite.Transport{Pacer: shared, MaxWait: -1})
		wantReason(t, get(other, home), polite.ReasonHold)
		s.play(".", 1)
		wantDeferred(t, get(other, home), s.eased[0])
	})
}

// crawlSite gets so many pages from a site with as many workers, each page until it is served.
func crawlSite(site http.HandlerFunc, workers, pages int) {
	client := &http.Client{Transport: &polite.Transport{MaxWait: day, Base: fixture.Fake(site)}}
	together(workers, func(first int) {
		for page := first; page < pages; {
			resp, err := client.Get(fmt.Sprint(home, page))
			if finish(resp, err) == nil && resp.StatusCode == http.StatusOK {
				page += workers
			}
		}
	})()
}

func TestLowLimitWithABurstIsLearnt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limit := &fixture.RateLimit{Rate: 4, Burst: 8, Latency: 100 * time.Millisecond}
		crawlSite(limit.Around(answer(200, "")), 50, 6000)
		if limit.Refused > 300 {
			t.Errorf("%d requests were refused", limit.Refused)
		}
	})
}

func TestLimitWithALongBanIsLearnt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, inMinute, bans := time.Now(), map[time.Duration]int{}, 0
		crawlSite(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(100 * time.Millisecond)
			minute := time.Since(start) / time.Minute
			if inMinute[minute]++; inMinute[minute] > 100 {
				bans++
				answer(429, "", "Retry-After", "3600")(w, r)
			}
		}, 1, 30_000)
		if bans > 15 {
			t.Errorf("%d bans in %v", bans, time.Since(start))
		}
	})
}

func TestWhatALongHoldTaughtLasts24TimesAsLong(t *testing.T) {
	for idle, isKept := range map[time.Duration]bool{4*time.Hour - time.Minute: true, 4 * time.Hour: false} {
		synctest.Test(t, func(t *testing.T) {
			s := newScript(t, "", new(polite.Transport))
			s.play(".x", 4)
			s.page = answer(429, "", "Retry-After", "600")
			wantSent(t, get(s.client, home))
			time.Sleep(10*time.Minute + idle)
			equal(t, s.gap() > 0, isKept)
		})
	}
}

// So many pages pass between these refusals that their count alone would never start a trial.
func TestEvenlySpacedRefusalsStartATrial(t *testing.T) {
	for name, c := range map[string]struct {
		spacings []int
		trials   int
	}{
		"five":        {[]int{100, 100, 100, 100, 100}, 0},
		"six":         {[]int{100, 100, 100, 100, 100, 100}, 1},
		"nearly even": {[]int{100, 110, 100, 90, 100, 110}, 1},
		"uneven":      {[]int{100, 130, 100, 130, 100, 130, 100, 130}, 0},
	} {
		inBubble(t, name, func(t *testing.T) {
			s := newScript(t, "", new(polite.Transport))
			for _, pages := range c.spacings {
				s.play("x"+strings.Repeat(".", pages), 1)
			}
			equal(t, len(s.eased), c.trials)
		})
	}
}

// An average would hide what it costs when chance starts a trial.
func TestUnluckyCrawlCostsLittleMore(t *testing.T) {
	for percent, most := range map[int]float64{1: 1.5, 3: 1.8, 10: 2, 20: 2.5} {
		for seed := range fixture.Scaled[uint64](2, 8) {
			if took, holds := crawlFailingSite(t, percent, seed); took.Seconds() > most*holds.Seconds() {
				t.Errorf("%d%% fail, seed %d: %v, of which holds %v", percent, seed, took, holds)
			}
		}
	}
}

// These look like a limit with a burst, until slowing down makes no difference.
func TestEvenlySpacedFaultsGetOneTrial(t *testing.T) {
	for _, pages := range []int{30, 50, 100} {
		inBubble(t, fmt.Sprint(pages), func(t *testing.T) {
			s := newScript(t, "", new(polite.Transport))
			s.play("x"+strings.Repeat(".", pages), 20)
			inTrial := len(s.eased)
			s.play("x"+strings.Repeat(".", pages), 40)
			if inTrial == 0 || len(s.eased) != inTrial {
				t.Errorf("the delay rose %d times in the first 20 runs, and %d times in all", inTrial, len(s.eased))
			}
			if lost := time.Since(s.start) - 60*2*time.Second; lost > 12*time.Second || s.gap() > 0 {
				t.Errorf("the delays were %v, and cost %v", s.eased, lost)
			}
		})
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
