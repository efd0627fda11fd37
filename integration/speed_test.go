package integration

// These benchmarks run this library and a baseline, such as temoto/robotstxt, in turn, and
// report the median of their ratios: a busy machine then slows both alike.

import (
	"bytes"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/temoto/robotstxt"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
)

type file struct {
	data    []byte
	queries []fixture.Query
}

// files returns the corpus, or the project's samples without it, less what
// temoto rejects and what exceeds the size limit.
func files(b *testing.B) (kept []file) {
	var all []fixture.File
	if os.Getenv(fixture.Env) != "" {
		all = fixture.Corpus(b)
	} else {
		for range 500 {
			for _, name := range []string{"shop.txt", "blog.txt"} {
				all = append(all, fixture.File{Text: fixture.Read(b, "../testdata/"+name)})
			}
		}
	}
	for _, f := range all {
		if _, err := robotstxt.FromString(f.Text); err != nil || len(f.Text) > robots.MaxSize {
			continue
		}
		if f.Queries == nil {
			for _, target := range []string{"/products/shoes?size=10&sort=price", "/", "/account/orders", "/tag/go/feed/"} {
				f.Queries = append(f.Queries, fixture.Query{Agent: "ExampleBot", Target: target})
			}
		}
		kept = append(kept, file{[]byte(f.Text), f.Queries})
	}
	return kept
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// timed returns the nanoseconds of f, which pays for no one else's garbage.
func timed(f func()) float64 {
	runtime.GC()
	start := time.Now()
	f()
	return float64(time.Since(start))
}

func versus(b *testing.B, n int, unit string, ours, theirs func()) {
	var ourTimes, theirTimes, ratios []float64
	for b.Loop() {
		t, o := timed(theirs), timed(ours)
		ourTimes, theirTimes, ratios = append(ourTimes, o), append(theirTimes, t), append(ratios, t/o)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ourTimes)/float64(n), "ns/"+unit)
	b.ReportMetric(median(theirTimes)/float64(n), "temoto-ns/"+unit)
	b.ReportMetric(median(ratios), "x")
}

// A library is one side of the comparison, with a policy of type P for each file.
type library[P any] struct {
	files    []file
	policies []P
	parse    func([]byte) P
	allowed  func(p P, agent, path string) bool
}

func newOurs(all []file) *library[*robots.Policy] {
	return &library[*robots.Policy]{all, make([]*robots.Policy, len(all)),
		func(data []byte) *robots.Policy { return robots.Parse(bytes.NewReader(data)) },
		(*robots.Policy).Allowed,
	}
}

func (l *library[P]) parseAll() {
	for i, f := range l.files {
		l.policies[i] = l.parse(f.data)
	}
}

func (l *library[P]) parseAndCheckOne() {
	for i, f := range l.files {
		l.policies[i] = l.parse(f.data)
		l.allowed(l.policies[i], f.queries[0].Agent, f.queries[0].Target)
	}
}

func (l *library[P]) checkAll() {
	for i, f := range l.files {
		for _, q := range f.queries {
			l.allowed(l.policies[i], q.Agent, q.Target)
		}
	}
}

func (l *library[P]) heap() float64 {
	clear(l.policies)
	before := fixture.Heap()
	l.parseAll()
	l.checkAll()
	return float64(fixture.Heap() - before)
}

// BenchmarkURL compares a check of a whole URL with a check of its path.
func BenchmarkURL(b *testing.B) {
	small := file{data: []byte("User-agent: *\nDisallow: /cart\n")}
	for range 30_000 {
		small.queries = append(small.queries, fixture.Query{Agent: "ExampleBot", Target: "/products/shoes?size=10"})
	}
	b.Run("real", func(b *testing.B) { urlsVersusPaths(b, files(b)) })
	b.Run("small", func(b *testing.B) { urlsVersusPaths(b, []file{small}) })
}

func urlsVersusPaths(b *testing.B, all []file) {
	paths := newOurs(all)
	paths.parseAll()
	paths.checkAll()
	urls := *paths // with the same policies
	urls.files = nil
	for _, f := range all {
		f.queries = slices.Clone(f.queries)
		for i, q := range f.queries {
			f.queries[i].Target = "https://www.example.com" + q.Target
		}
		urls.files = append(urls.files, f)
	}
	var ratios []float64
	for b.Loop() {
		ratios = append(ratios, timed(urls.checkAll)/timed(paths.checkAll))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ratios), "x")
}

func BenchmarkVersusTemoto(b *testing.B) {
	all, queries := files(b), 0
	for _, f := range all {
		queries += len(f.queries)
	}
	ours := newOurs(all)
	theirs := &library[*robotstxt.RobotsData]{all, make([]*robotstxt.RobotsData, len(all)),
		func(data []byte) *robotstxt.RobotsData { r, _ := robotstxt.FromBytes(data); return r },
		func(r *robotstxt.RobotsData, agent, path string) bool { return r.TestAgent(path, agent) },
	}
	b.Run("parse", func(b *testing.B) { versus(b, len(all), "file", ours.parseAll, theirs.parseAll) })
	b.Run("parse+check", func(b *testing.B) { versus(b, len(all), "file", ours.parseAndCheckOne, theirs.parseAndCheckOne) })
	b.Run("check", func(b *testing.B) {
		ours.parseAll()
		theirs.parseAll()
		ours.checkAll()
		theirs.checkAll()
		versus(b, queries, "query", ours.checkAll, theirs.checkAll)
		b.ReportMetric(float64(queries), "queries")
	})
	b.Run("heap", func(b *testing.B) {
		var o, t float64
		for b.Loop() {
			o, t = ours.heap(), theirs.heap()
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(o/float64(len(all)), "B/file")
		b.ReportMetric(t/float64(len(all)), "temoto-B/file")
		b.ReportMetric(t/o, "x")
		b.ReportMetric(float64(len(all)), "files")
	})
}
