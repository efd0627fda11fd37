package index

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/robots/robots/internal/normal"
)

func target(path string) *normal.Target {
	t, _, _ := normal.ParseTarget(nil, path)
	return &t
}

// countSweeps makes x count its sweeps, which cannot be seen in its answers.
func countSweeps(x *Index) *int {
	sweeps, build := new(int), x.dictionary
	if build != nil {
		x.dictionary = func() *dictionary { *sweeps++; return build() }
	}
	return sweeps
}

// The root package holds Try to a reference matcher. This holds the trie and the
// sweep to Try on every rule, not just the winner, and with pieces past maxPiece.
func TestIndexAgreesWithTry(t *testing.T) {
	long, swept := strings.Repeat("c", maxPiece), 0
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 0))
		join := func(n int, from ...string) (s string) {
			for range n {
				s += from[rng.IntN(len(from))]
			}
			return s
		}
		path := "/" + join(10, "a", "b", "?", "%2F")
		if seed%4 != 0 {
			path += long + join(20, "a", "b", "c", "%2F", long)
		}
		rules, target := make([]Rule, 300), target(path)
		var want []Rank
		for i := range rules {
			value := join(1, "/*", "*", "/a", "/") + join(rng.IntN(6), "a", "b", "c", "*", "*", "?", "%2F", long) + join(1, "", "", "$")
			rules[i] = Rule{Value: value, ID: i, Allow: rng.IntN(2) == 0, MayTie: seed%2 == 0}
			if rank := rules[i].Try(target); rank != 0 {
				want = append(want, rank)
			}
		}
		slices.Sort(want)
		x, best := New(rules), slices.Max(want)
		if got := x.Match(target, nil); got != best {
			t.Fatalf("seed %d: Match chose rule %d, Try %d", seed, got.ID(), best.ID())
		}
		var ties []Rank
		x.Match(target, &ties)
		for _, rank := range want {
			if seed%2 == 0 && rank.Length() == best.Length() && !slices.Contains(ties, rank) {
				t.Fatalf("seed %d: rule %d is not among the ties", seed, rank.ID())
			}
		}
		if x.dictionary == nil {
			continue
		}
		sweepAgrees(t, &x, target.Path)
		swept++
	}
	if swept < 30 {
		t.Errorf("only %d sweeps", swept)
	}
}

// sweepAgrees holds one sweep to matchTail, for every tail of x. It starts each
// at the start of path, as if there were no heads.
func sweepAgrees(t *testing.T, x *Index, path string) {
	t.Helper()
	s, want := search{ties: new([]Rank)}, []Rank(nil)
	for i, tail := range x.tails {
		if tail.start == tail.end {
			continue
		}
		s.cursors = append(s.cursors, cursor{tail: int32(i)})
		if ok, _ := matchTail(tail.text(x.trie), path); ok {
			want = append(want, tail.rank)
		}
	}
	x.sweep(&s, path)
	slices.Sort(want)
	if got := slices.Sorted(slices.Values(*s.ties)); !slices.Equal(got, want) {
		t.Fatalf("the sweep of %.100q found the ranks %x, not %x", path, got, want)
	}
}

// FuzzSweep sweeps a few rules, though an Index would do so only for many.
func FuzzSweep(f *testing.F) {
	f.Add("/*a*b /*b*x /*ab*b$ *a*a*a /*é*%2F$", "/xaybzab")
	f.Fuzz(func(t *testing.T, patterns, path string) {
		if len(patterns)+len(path) > 300 {
			t.Skip("too long")
		}
		var rules []Rule
		for i, value := range strings.Fields(patterns) {
			rules = append(rules, Rule{Value: value, ID: i})
		}
		x := New(rules)
		x.dictionary = func() *dictionary { return newDictionary(x.trie, x.tails) }
		sweepAgrees(t, &x, target("/"+path).Path)
	})
}

func TestWhenToSweep(t *testing.T) {
	for _, c := range []struct{ rules, length, sweeps int }{
		{5000, shortTarget, 0}, {5000, shortTarget + 1, 1},
		{manyTails - 1, 1 << 16, 0}, {manyTails, 1 << 16, 1},
		{257, 1024, 0}, {258, 1024, 1},
	} {
		rules := make([]Rule, c.rules)
		for i := range rules {
			rules[i] = Rule{Value: "/*ba", ID: i}
		}
		rules[c.rules-1].Value = "/*ab" // the last to be tried
		x := New(rules)
		sweeps := countSweeps(&x)
		if got := x.Match(target("/"+strings.Repeat("a", c.length-2)+"b"), nil); got.ID() != c.rules-1 || *sweeps != c.sweeps {
			t.Errorf("%+v: rule %d after %d sweeps", c, got.ID(), *sweeps)
		}
	}
}

// A piece must end before the end that '$' has claimed.
func TestSweepKeepsPiecesBeforeTheAnchor(t *testing.T) {
	rules := slices.Repeat([]Rule{{Value: "/*zzzzzzzzzz"}}, 300)
	x := New(append(rules, Rule{Value: "/*ab*b$", ID: 1}))
	sweeps := countSweeps(&x)
	for end, want := range map[string]bool{"ab": false, "abb": true} {
		if got := x.Match(target("/z"+strings.Repeat("-", 2000)+end), nil); (got != 0) != want {
			t.Errorf("%s: rank %x", end, got)
		}
	}
	if *sweeps != 2 {
		t.Errorf("%d sweeps", *sweeps)
	}
}

func TestLargestRanksFitTheTrie(t *testing.T) {
	long := "/" + strings.Repeat("é", 250_000)
	x := New([]Rule{{Value: long, ID: maxID, Allow: true}, {Value: "/a", ID: 1}, {Value: "/b", ID: 2}})
	if got := x.Match(target(long), nil); got.ID() != maxID || got.Length() != 1_500_001 || !got.Allows() {
		t.Errorf("rule %d of length %d", got.ID(), got.Length())
	}
	if got := x.Match(target("/b"), nil); got.ID() != 2 || got.Allows() {
		t.Errorf("rule %d", got.ID())
	}
}

func TestSizeCoversTheIndex(t *testing.T) {
	for _, format := range []string{"/%d", "/é%d/x", "/*a%d*b", "/%d$", "http://a.test/%d"} {
		var rules []Rule
		for i := range 500 {
			rules = append(rules, Rule{Value: fmt.Sprintf(format, i*7919), ID: i})
		}
		x := New(rules)
		held := len(x.trie) + 24*len(x.tails) + 48*len(x.hosts)
		if x.dictionary != nil {
			d := x.dictionary()
			held += 24*len(d.pieces) + 4*(len(d.bounds)+len(d.steps)+len(d.first))
		}
		var sizer Sizer
		for _, r := range rules {
			sizer.Add(r)
		}
		if size := sizer.Bytes(); size < held || size > 2*held && x.hosts == nil {
			t.Errorf("%s: Size = %d for %d bytes", format, size, held)
		}
	}
}

// A caller's budget bounds its time only if the steps follow the work. Each piece
// is a search of its own, which costs several steps however short the piece is.
func TestEachPieceCountsAsSteps(t *testing.T) {
	steps := func(pattern string) int {
		x, path := New([]Rule{{Value: pattern}}), target("/"+strings.Repeat("a", 2000))
		if x.Match(path, nil) == 0 {
			t.Fatalf("%.20s... does not match", pattern)
		}
		return path.Steps
	}
	one, many := steps("/*"+strings.Repeat("a", 1999)), steps("/"+strings.Repeat("*a", 1000))
	if many < one+3000 {
		t.Errorf("1,000 pieces take %d steps, and one piece of the same length takes %d", many, one)
	}
}
