package index

// This file narrows the rules down. A walk of the trie meets only those whose
// head starts the target. Of their tails, it skips any that needs a byte which
// the target lacks, or that could not beat the best rule so far.

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/robots/robots/internal/normal"
)

// An Index is a set of rules prepared for many checks.
// It is safe for concurrent use.
type Index struct {
	trie  string
	tails []tail
	hosts map[Rank]string            // of hosted rules
	dict  atomic.Pointer[dictionary] // built by the first sweep
}

// A tail is the rest of a rule that its head does not decide.
// The tails of one head are in order of rank, best first.
type tail struct {
	needs normal.Set // of text
	rank  Rank
	text  string
}

// New returns the index of rules.
func New(rules []Rule) *Index {
	x := new(Index)
	parts := make([]part, 0, len(rules))
	for _, r := range rules {
		pattern, site := normal.Pattern(nil, r.Value)
		if pattern == "" {
			continue
		}
		p := part{rank: r.rank(pattern, site)}
		p.head, p.tail = split(pattern)
		parts = append(parts, p)
		if site != "" {
			if x.hosts == nil {
				x.hosts = map[Rank]string{}
			}
			x.hosts[p.rank] = normal.HostPort(site)
		}
	}
	if len(parts) == 0 {
		return x
	}
	slices.SortFunc(parts, func(a, b part) int {
		if c := strings.Compare(a.head, b.head); c != 0 {
			return c
		}
		return cmp.Compare(b.rank, a.rank)
	})
	b := builder{trie: make([]byte, 0, 32*len(parts))}
	b.node(parts, 0)
	x.trie, x.tails = string(b.trie), slices.Clone(b.tails) // without the spare capacity
	return x
}

// A search is the state of one walk.
type search struct {
	has     normal.Set // of the target
	sees    Rank       // only rules with one of these flags take part
	best    Rank
	work    int      // bytes that tails have searched
	runners []runner // tails left for a sweep
}

// Match returns the greatest rank among the rules that match t, or 0.
func (x *Index) Match(t *normal.Target) Rank {
	switch {
	case x.trie == "":
		return 0
	case len(t.Path) == len(t.Folded):
		return x.match(t, t.Path, seesPath|seesFolded)
	}
	return max(x.match(t, t.Path, seesPath), x.match(t, t.Folded, seesFolded))
}

// Tails are tried one by one for a short target, and otherwise until they have
// searched directWork bytes. The rest are left to a sweep.
const (
	shortTarget = 128
	directWork  = 256 << 10
)

// matchTails tries the tails from first up to end on path[at:].
func (x *Index) matchTails(s *search, host *normal.Host, first, end int, path string, at int) {
	tails, has := x.tails[:end], s.has
	for i := first; i < end; i++ {
		switch t := &tails[i]; {
		case !has.Covers(t.needs):
		case t.rank < s.best:
			return
		case t.rank&s.sees == 0 || t.rank&hosted != 0 && !host.Is(x.hosts[t.rank]):
		case s.work > directWork && len(path) > shortTarget:
			s.runners = append(s.runners, runner{tail: int32(i), at: at})
		case matchTail(t.text, path[at:]):
			s.best = t.rank
			return
		default:
			s.work += len(path)
		}
	}
}
