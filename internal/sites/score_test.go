package sites

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
)

var (
	seed = flag.Uint64("seed", 1, "varies every rate and share by up to a third")
)

// What the crawls must reach. Par is the time that a site's limit, or else its
// latency, demands, plus a hold of 2 seconds for each fault.
const (
	worstTime    = 5.0 // times par
	usualTime    = 1.3 // their geometric mean
	worstRefused = 25  // percent of requests, faults aside
	usualRefused = 3.5 // their mean
)

var crawls = []crawl{
	{name: "one worker", machines: 1, workers: 1, latency: 20 * time.Millisecond},
	{name: "4, retrying", machines: 1, workers: 4, latency: 60 * time.Millisecond, maxWait: time.Second, retryAtOnce: true},
	{name: "16 workers", machines: 1, workers: 16, latency: 300 * time.Millisecond},
	{name: "3 machines", machines: 3, workers: 2, latency: 100 * time.Millisecond, maxWait: 5 * time.Second},
}

// A kind is a site, with the pages to fetch and what its limit costs at best.
type kind struct {
	name        string
	site        func(*rand.Rand) site
	pages       int
	least       time.Duration // for all the pages
	lost        time.Duration // during which it serves next to nothing
	connections int           // the most that it takes, if not 0
}

func kinds(vary func(float64) float64) (all []kind) {
	const tooMany, unavailable, minute = http.StatusTooManyRequests, http.StatusServiceUnavailable, time.Minute
	add := func(k kind, s func(*rand.Rand) site, format string, args ...any) {
		k.name, k.site = fmt.Sprintf(format, args...), s
		all = append(all, k)
	}
	for i, rate := range []float64{vary(0.5), vary(2), vary(10), vary(30)} {
		for j, burst := range []float64{0, 20} {
			refusal := []answer{{status: tooMany}, {status: unavailable}, {status: tooMany, retryAfter: time.Second}}[(i+j)%3]
			add(kind{pages: int(600*rate + burst), least: 10 * minute},
				func(*rand.Rand) site { return bucket(rate, burst, refusal) }, "%.1f a second, burst %v, %d", rate, burst, refusal.status)
		}
	}
	for _, rate := range []float64{vary(2), vary(6)} { // short crawls, in which a wrong first guess shows
		add(kind{pages: int(100 * rate), least: 100 * time.Second},
			func(*rand.Rand) site { return bucket(rate, 2, answer{status: tooMany}) }, "%.1f a second, burst 2, briefly", rate)
	}
	for _, tells := range []bool{true, false} {
		most := int(vary(100))
		add(kind{pages: 15 * most, least: 14 * minute},
			func(*rand.Rand) site { return window(most, minute, tells) }, "%d a minute, Retry-After %v", most, tells)
	}
	most := int(vary(40))
	add(kind{pages: 120 * most, least: 20 * minute},
		func(*rand.Rand) site { return ban(window(most, 10*time.Second, false), 20*time.Second) }, "%d in 10 s, or a ban", most)
	add(kind{pages: 10000, connections: 2}, func(*rand.Rand) site { return connections(2) }, "2 connections")
	for i, share := range []float64{vary(0.002), vary(0.01), vary(0.01), vary(0.03)} {
		status := []int{unavailable, unavailable, tooMany, unavailable}[i]
		add(kind{pages: 5000}, func(rng *rand.Rand) site { return flaky(share, status, rng) }, "%.1f%% fail at random, %d", 100*share, status)
	}
	for _, every := range []int{int(vary(1000)), int(vary(100))} {
		add(kind{pages: 3000}, func(*rand.Rand) site { return broken(every) }, "1 page in %d is broken", every)
	}
	add(kind{pages: 5000, lost: 25 * time.Second}, func(*rand.Rand) site { return during(10*time.Second, 35*time.Second, down) }, "down for 25 s")
	rate := vary(1)
	add(kind{pages: 10000, lost: 5 * minute},
		func(*rand.Rand) site { return during(0, 5*minute, bucket(rate, 5, answer{status: tooMany})) }, "%.1f a second for 5 minutes", rate)
	add(kind{pages: int(1800 * rate), least: 10 * minute}, func(rng *rand.Rand) site {
		return both(bucket(3*rate, 5, answer{status: tooMany}), flaky(0.01, unavailable, rng))
	}, "%.1f a second, and 1%% fail", 3*rate)
	return all
}

func (k kind) par(c crawl, faults int) time.Duration {
	atOnce := c.machines * c.workers
	if k.connections > 0 {
		atOnce = min(atOnce, k.connections)
	}
	unpaced := time.Duration(k.pages) * c.latency / time.Duration(atOnce)
	return max(k.least, unpaced) + k.lost + time.Duration(faults)*2*time.Second
}

func TestScore(t *testing.T) {
	if testing.Short() {
		t.Skip("it is too slow for the race detector")
	}
	rng := rand.New(rand.NewPCG(*seed, 0))
	var logTime, slowest, refused, rudest, count float64
	outliers := 0
	for i, k := range kinds(func(x float64) float64 { return x * (2 + 2*rng.Float64()) / 3 }) {
		for j, c := range crawls {
			if !*fixture.Full && j != i%len(crawls) {
				continue
			}
			var res result
			synctest.Test(t, func(*testing.T) { res = c.run(k.site(rng), k.pages, rng) })
			took, share := res.took.Seconds()/k.par(c, res.faults).Seconds(), 100*float64(res.refused)/float64(res.sent)
			t.Logf("%-36s %-12s %5.2f times par, %4.1f%% refused", k.name, c.name, took, share)
			logTime, refused, count = logTime+math.Log(took), refused+share, count+1
			slowest, rudest = max(slowest, took), max(rudest, share)
			if took > worstTime || share > worstRefused {
				outliers++
			}
		}
	}
	usually := math.Exp(logTime / count)
	t.Logf("time over par: %.2f usually, %.1f at worst; refused: %.1f%% usually, %.0f%% at worst", usually, slowest, refused/count, rudest)
	// Goroutines that wake at the same instant run in any order, so one crawl may be unlucky.
	if outliers > 1 || *fixture.Full && (usually > usualTime || refused/count > usualRefused) || usually > 1.2*usualTime {
		t.Fail()
	}
}
