package integration

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
)

// yardstick returns the work of one strings.Index per rule of the case "substrings".
func yardstick(b *testing.B, cases []fixture.Worst) func() {
	w := cases[slices.IndexFunc(cases, func(w fixture.Worst) bool { return w.Name == "substrings" })]
	rules := robots.Parse(strings.NewReader(w.Text)).Records("disallow")
	return func() {
		for _, r := range rules {
			if strings.Contains(w.Path, r.Value[len("/*"):]) {
				b.Fatal("a rule matches")
			}
		}
	}
}

// BenchmarkWorst reports, for each costly file, the milliseconds of a parse with
// the first check, of the slowest of the next two (one of which builds the index)
// and of a steady check. It also reports how much the first two figures together grow
// from a file a tenth the size, and the heap kept per byte of file.
func BenchmarkWorst(b *testing.B) {
	full, tenth := fixture.WorstCases(robots.MaxSize), fixture.WorstCases(robots.MaxSize/10)
	b.Run("yardstick", func(b *testing.B) {
		var times []float64
		for f := yardstick(b, full); b.Loop(); {
			times = append(times, timed(f))
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(median(times)/1e6, "ms")
	})
	for i, w := range full {
		b.Run(w.Name, func(b *testing.B) {
			var first, second, again [2][]float64
			var kept int64
			for b.Loop() {
				for size, w := range []fixture.Worst{tenth[i], w} {
					var p *robots.Policy
					check := func() {
						if p.Allowed(fixture.WorstAgent, w.Path) != w.Allowed {
							b.Fatal("wrong verdict")
						}
					}
					before := fixture.Heap()
					first[size] = append(first[size], timed(func() { p = robots.Parse(strings.NewReader(w.Text)); check() }))
					second[size] = append(second[size], max(timed(check), timed(check)))
					again[size] = append(again[size], timed(check))
					kept = fixture.Heap() - before
					runtime.KeepAlive(p)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(first[1])/1e6, "first-ms")
			b.ReportMetric(median(second[1])/1e6, "second-ms")
			b.ReportMetric(median(again[1])/1e6, "steady-ms")
			b.ReportMetric((median(first[1])+median(second[1]))/(median(first[0])+median(second[0])), "growth")
			b.ReportMetric(float64(kept)/float64(len(w.Text)), "B/B")
		})
	}
}
