package index

// This file narrows the rules down. A walk of the trie meets only those whose
// head starts the target. Of their tails, it skips any that needs a byte which
// the target lacks, or that could not beat the best rule so far. For "/shop/a.php":
//
//	/cart          never met
//	/*.pdf$        met, but the target has no "d"
//	/shop/*.php    tried, and matches
//	/shop/*a       met, but shorter than that match

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/robots/robots/internal/normal"
)

// An Index is a set of rules prepared for many checks.
// It is safe for concurrent use, and may be copied.
type Index struct {
	trie       string
	tails      []tail
	hosts      map[Rank]string    // of the rules that are written as URLs
	dictionary func() *dictionary // builds it at the first sweep; nil if there are few tails
}

// A tail is the rest of a rule that its head does not decide.
// The tails of one head are in order of rank, best first.
type tail struct {
	needs      normal.Set // the bytes that a target must have
	rank       Rank
	start, end uint32 // of its text in the trie, where it is near its node
}

func (t *tail) text(trie string) string { return trie[t.start:t.end] }

// New returns the index of rules.
func New(rules []Rule) (x Index) {
	parts := make([]part, 0, len(rules))
	for _, r := range rules {
		pattern, site := r.Value, ""
		if !r.AsIs {
			pattern, site = normal.Pattern(nil, r.Value)
		}
		if pattern == "" && !r.MayTie {
			continue
		}
		p := part{rank: r.rank(pattern, site)}
		p.head, p.tail = split(pattern)
		p.isTail = p.tail != "" || site != "" || r.MayTie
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
		return cmp.Or(strings.Compare(a.head, b.head), cmp.Compare(b.rank, a.rank))
	})
	b := builder{trie: make([]byte, 0, 32*len(parts))}
	b.node(parts, 0)
	trie, tails := string(b.trie), slices.Clone(b.tails) // without the spare capacity
	x.trie, x.tails = trie, tails
	if len(tails) >= manyTails {
		x.dictionary = sync.OnceValue(func() *dictionary { return newDictionary(trie, tails) })
	}
	return x
}

// A search is the state of one walk down the trie.
type search struct {
	has      normal.Set // the bytes of the target
	spelling Rank       // forPath, forFolded or both: the rules that take part
	best     Rank
	ties     *[]Rank
	work     int      // bytes that tails have searched
	steps    int      // see Target.Steps
	cursors  []cursor // tails left for a sweep
}

// Match returns the greatest rank among the rules that match t, or 0. If ties is
// not nil, it gains at least every rule that may tie and is as long as that one.
func (x *Index) Match(t *normal.Target, ties *[]Rank) Rank {
	if len(t.Path) == len(t.Folded) {
		return x.match(t, t.Path, forPath|forFolded, ties)
	}
	return max(x.match(t, t.Path, forPath, ties), x.match(t, t.Folded, forFolded, ties))
}

// Tails are tried one by one if they are few or the target is short, and otherwise
// until they have searched directWork bytes. The rest are left to a sweep.
const (
	manyTails   = 64
	shortTarget = 128
	directWork  = 256 << 10
)

// matchTails tries x.tails[first:end] on path[at:].
func (x *Index) matchTails(s *search, host *normal.Host, first, end int, path string, at int) {
	tails, has := x.tails[:end], s.has
	s.steps += (end - first) / 2
	for i := first; i < end; i++ {
		t := &tails[i]
		switch {
		case !has.Covers(t.needs): // it cannot match
		case t.rank < s.best && (s.ties == nil || t.rank.Length() < s.best.Length()):
			return // it cannot win, and those after it rank lower still
		case t.rank&s.spelling == 0 || t.rank&oneHost != 0 && !host.Is(x.hosts[t.rank]):
			s.steps += 10 // it is for the other spelling, or for another host
		case s.work > directWork && len(path) > shortTarget && x.dictionary != nil:
			s.cursors = append(s.cursors, cursor{tail: int32(i), at: at})
		default:
			s.work += len(path)
			matches, searches := matchTail(t.text(x.trie), path[at:])
			s.steps += 4 + 4*searches + len(path)/16 + int(t.end-t.start)/4
			if matches {
				s.add(t.rank)
			}
		}
	}
}

// add notes a tail that matches.
func (s *search) add(rank Rank) {
	s.best = max(s.best, rank)
	if s.ties != nil {
		*s.ties = append(*s.ties, rank)
	}
}
