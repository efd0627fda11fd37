package index

// This file finds the rules whose head starts the target. Heads are sorted, and
// each points to its parent: the longest other head that starts it.
//
//	/  <-  /a  <-  /a/b        /  <-  /c
//
// Every head that starts "/a/x" also starts the last head that sorts before it,
// "/a/b". So one binary search and a walk up the parents meet them all.

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/robots/robots/internal/normal"
)

// An Index is a set of rules prepared for many checks.
// It is safe for concurrent use.
type Index struct {
	keys  []uint64 // of the heads, whose text the search then seldom needs to touch
	heads []head
	tails []tail
	hosts map[Rank]string            // of hosted rules
	dict  atomic.Pointer[dictionary] // built by the first sweep
}

type head struct {
	text   string
	plain  Rank  // the best rule that is only this head
	parent int32 // or -1
	tails  int32 // where its tails end, and the next head's start
}

// A tail is the rest of a rule that its head does not decide.
// The tails of one head are in order of rank, best first.
type tail struct {
	needs normal.Set // of text
	rank  Rank
	text  string
}

// keyOf returns the first 8 bytes of s as a number that sorts as s does.
func keyOf(s string) uint64 {
	if len(s) >= 8 {
		return binary.BigEndian.Uint64([]byte(s[:8]))
	}
	var key uint64
	for i := range len(s) {
		key |= uint64(s[i]) << (56 - 8*i)
	}
	return key
}

// New returns the index of rules.
func New(rules []Rule) *Index {
	type part struct {
		head, tail string
		rank       Rank
	}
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
	slices.SortFunc(parts, func(a, b part) int {
		if c := strings.Compare(a.head, b.head); c != 0 {
			return c
		}
		return cmp.Compare(b.rank, a.rank)
	})

	heads := make([]head, 0, len(parts))
	var tails []tail
	for i, p := range parts {
		if i == 0 || p.head != parts[i-1].head {
			parent := int32(len(heads) - 1)
			for parent >= 0 && !strings.HasPrefix(p.head, heads[parent].text) {
				parent = heads[parent].parent
			}
			heads = append(heads, head{text: p.head, parent: parent})
		}
		h := &heads[len(heads)-1]
		if p.tail == "" && p.rank&hosted == 0 {
			h.plain = max(h.plain, p.rank)
		} else {
			tails = append(tails, tail{normal.SetOf(p.tail), p.rank, p.tail})
		}
		h.tails = int32(len(tails))
	}
	x.heads, x.tails = slices.Clone(heads), slices.Clone(tails) // without the spare capacity
	x.keys = make([]uint64, len(heads))
	for i, h := range heads {
		x.keys[i] = keyOf(h.text)
	}
	return x
}

// Match returns the greatest rank among the rules that match t, or 0.
func (x *Index) Match(t *normal.Target) Rank {
	s := search{target: t, sees: seesPath | seesFolded}
	if len(t.Path) != len(t.Folded) {
		s.sees = seesFolded
		x.match(&s, t.Folded)
		s.sees = seesPath
	}
	x.match(&s, t.Path)
	return s.best
}

// A search is the state of one check.
type search struct {
	target *normal.Target
	sees   Rank // only rules with one of these flags take part
	best   Rank
	work   int // bytes that tails have searched
}

func (x *Index) match(s *search, path string) {
	var runners []runner
	key := keyOf(path)
	for i := x.before(key, path); i >= 0; i = int(x.heads[i].parent) {
		h := &x.heads[i]
		// No byte of a normal form is 0, so a short path's key cannot pass for a head.
		n := len(h.text)
		if bits.LeadingZeros64(x.keys[i]^key) < min(8*n, 64) || n > 8 && !strings.HasPrefix(path, h.text) {
			continue
		}
		if h.plain&s.sees != 0 {
			s.best = max(s.best, h.plain)
		}
		first := int32(0)
		if i > 0 {
			first = x.heads[i-1].tails
		}
		if first < h.tails {
			runners = x.matchTails(s, int(first), int(h.tails), path, n, runners)
		}
	}
	if runners != nil {
		s.best = max(s.best, x.sweep(path, runners))
	}
}

// before returns the last head that does not sort after path, or -1.
func (x *Index) before(key uint64, path string) int {
	keys, lo := x.keys, 0
	for hi := len(keys); lo < hi; {
		mid := int(uint(lo+hi) >> 1)
		if k := keys[mid]; k < key || k == key && x.heads[mid].text <= path {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo - 1
}

// Tails are tried one by one for a short target, and otherwise until they have
// searched directWork bytes. The rest are left to a sweep.
const (
	shortTarget = 128
	directWork  = 256 << 10
)

// matchTails tries the tails from first up to end on path[at:].
// It adds those that it leaves for a sweep to runners.
func (x *Index) matchTails(s *search, first, end int, path string, at int, runners []runner) []runner {
	tails, has := x.tails[:end], s.target.Bytes
	for i := first; i < end; i++ {
		switch t := &tails[i]; {
		case !has.Covers(t.needs):
		case t.rank <= s.best:
			return runners
		case t.rank&s.sees == 0 || t.rank&hosted != 0 && !s.target.Host.Is(x.hosts[t.rank]):
		case s.work > directWork && len(path) > shortTarget:
			runners = append(runners, runner{tail: int32(i), at: at})
		case matchTail(t.text, path[at:]):
			s.best = t.rank
			return runners
		default:
			s.work += len(path)
		}
	}
	return runners
}
