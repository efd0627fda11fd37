package sites

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/robots/robots/internal/fixture"
)

var (
	seeds  = flag.Uint64("seeds", 6, "judges the crawls of so many seeds together, from 1 on")
	rounds = flag.Int("rounds", 4, "crawls for each seed, and each weight of a family")
	worst  = flag.Int("worst", 0, "lists so many of the slowest crawls, and of the most refused")
)

// What all the crawls together must reach. "Nearly all" is 95 in 100.
const (
	usualTime, nearlyAllTime, worstTime = 1.22, 2.1, 8.0 // times par; the first is the geometric mean
	usualRefused, nearlyAllRefused      = 2.4, 11.0      // percent of requests, faults aside
	usualLost                           = 0.1            // percent of pages, after maxTries each
)

type score struct {
	about               string
	time, refused, lost float64
}

// summarize prints one line for scores, and reports whether they reach the targets.
func summarize(name string, scores []score) bool {
	var times, refusals []float64
	var logTime, refused, lost float64
	n := float64(len(scores))
	for _, s := range scores {
		times, refusals = append(times, s.time), append(refusals, s.refused)
		logTime, refused, lost = logTime+math.Log(s.time)/n, refused+s.refused/n, lost+s.lost/n
	}
	slices.Sort(times)
	slices.Sort(refusals)
	most := len(scores) * 95 / 100
	fmt.Printf("%-24s time %.2f, nearly all %5.2f, worst %5.1f; refused %4.1f%%, nearly all %4.1f%%; lost %.2f%%\n",
		name, math.Exp(logTime), times[most], slices.Max(times), refused, refusals[most], lost)
	return math.Exp(logTime) <= usualTime && times[most] <= nearlyAllTime && slices.Max(times) <= worstTime &&
		refused <= usualRefused && refusals[most] <= nearlyAllRefused && lost <= usualLost
}

// scoreOne draws a crawl of the family with the given number, and runs it.
func scoreOne(t *testing.T, number int, seed uint64, round int) score {
	d, family := dice{rand.New(rand.NewPCG(seed, uint64(number)<<32+uint64(round)))}, families[number]
	tr := trial{crawl: drawCrawl(d)}
	family.draw(&tr, d)
	var res result
	synctest.Test(t, func(*testing.T) { res = tr.run(tr.site, tr.pages, d.Rand) })
	return score{
		about:   fmt.Sprintf("%s: %s; %d pages, %+v", family.name, tr.about, tr.pages, tr.crawl),
		time:    res.took.Seconds() / tr.par(res.faults).Seconds(),
		refused: 100 * float64(res.refused) / float64(res.sent),
		lost:    100 * float64(max(tr.pages-tr.broken-res.got, 0)) / float64(tr.pages),
	}
}

// The order in which goroutines run moves a score a little, so one seed alone could pass or fail by chance.
func TestScore(t *testing.T) {
	if !*fixture.Full {
		t.Skip("it takes over a minute: run it with -full")
	}
	var all []score
	for number, family := range families {
		first := len(all)
		for seed := range *seeds {
			for round := range *rounds * family.weight {
				all = append(all, scoreOne(t, number, seed+1, round))
			}
		}
		summarize(family.name, all[first:])
	}
	for _, by := range []func(score) float64{func(s score) float64 { return s.time }, func(s score) float64 { return s.refused }} {
		slices.SortFunc(all, func(a, b score) int { return cmp.Compare(by(b), by(a)) })
		for _, s := range all[:min(*worst, len(all))] {
			fmt.Printf("%6.2f %4.1f%%  %s\n", s.time, s.refused, s.about)
		}
	}
	if !summarize("all", all) {
		t.Errorf("the targets are: time %v, nearly all %v, worst %v; refused %v%%, nearly all %v%%; lost %v%%",
			usualTime, nearlyAllTime, worstTime, usualRefused, nearlyAllRefused, usualLost)
	}
}
