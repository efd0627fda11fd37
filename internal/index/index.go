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
	"slices"
	"strings"
	"sync/atomic"

	"github.com/robots/robots/internal/normal"
)

// An Index is a set of rules prepared for many checks.
// It is safe for concurrent use.
type Index struct {
	heads []head
	tails []tail
	hosts map[Rank]string            // of hosted rules
	dict  atomic.Pointer[dictionary] // built by the first sweep
}

type head struct {
	key    uint64 // of text, which the search then seldom needs to touch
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
			heads = append(heads, head{key: keyOf(p.head), text: p.head, parent: parent})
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
	return x
}

// Match returns the greatest rank among the rules that match t, or 0.
func (x *Index) Match(t *normal.Target) Rank {
	if len(t.Path) == len(t.Folded) {
		return x.match(t.Path, t, seesPath|seesFolded)
	}
	return max(x.match(t.Path, t, seesPath), x.match(t.Folded, t, seesFolded))
}

// Tails are tried one by one for a short target, and otherwise until they have
// searched directWork bytes. The rest are left to a sweep.
const (
	shortTarget = 128
	directWork  = 256 << 10
)

// match considers the rules that have one of the flags in sees.
func (x *Index) match(path string, target *normal.Target, sees Rank) Rank {
	var (
		best    Rank
		work    int
		runners []runner
		key     = keyOf(path)
	)
	for i := x.before(key, path); i >= 0; i = int(x.heads[i].parent) {
		h := &x.heads[i]
		if !h.starts(key, path) {
			continue
		}
		if h.plain&sees != 0 {
			best = max(best, h.plain)
		}
		first := int32(0)
		if i > 0 {
			first = x.heads[i-1].tails
		}
		tails := x.tails[first:h.tails]
		for j := range tails {
			t := &tails[j]
			if !target.Bytes.Covers(t.needs) {
				continue
			}
			if t.rank < best {
				break
			}
			if t.rank&sees == 0 || t.rank&hosted != 0 && !target.Host.Is(x.hosts[t.rank]) {
				continue
			}
			if work > directWork && len(path) > shortTarget {
				runners = append(runners, runner{tail: first + int32(j), at: len(h.text)})
			} else if work += len(path); matchTail(t.text, path[len(h.text):]) {
				best = t.rank
				break
			}
		}
	}
	if runners != nil {
		best = max(best, x.sweep(path, runners))
	}
	return best
}

// before returns the last head that does not sort after path, or -1.
func (x *Index) before(key uint64, path string) int {
	lo, hi := 0, len(x.heads)
	for lo < hi {
		mid := int(uint(lo+hi) >> 1)
		if h := &x.heads[mid]; h.key < key || h.key == key && h.text <= path {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo - 1
}

// starts reports whether h is a prefix of path, whose key is given.
func (h *head) starts(key uint64, path string) bool {
	if n := uint(len(h.text)); n <= 8 {
		return (h.key^key)>>(64-8*n) == 0 // no byte of a normal form is 0
	}
	return h.key == key && strings.HasPrefix(path, h.text)
}
