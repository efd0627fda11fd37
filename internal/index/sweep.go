package index

// This file matches many tails in one pass over the target. Each tail is a
// runner that waits at the place it has reached. When the pass gets there, the
// runner asks where its next piece next starts, and moves to that piece's end.
//
// The answer does not search the target. Every place has a slot in the
// dictionary and a piece is a range of slots, so it is the least place still
// ahead within that range, which a tree of minimums gives in logarithmic time.

import "strings"

// A runner is a tail on its way through the target.
type runner struct {
	tail  int32
	step  int32 // its next piece, in dictionary.steps
	at    int   // where the sweep finds it first
	limit int   // where its pieces must have ended
	next  int   // another runner waiting at the same place, plus 1
}

// sweep returns the ranks of the runners that match path.
func (x *Index) sweep(path string, runners []runner) (ranks []Rank) {
	d := x.dict.Load()
	if d == nil {
		d = newDictionary(x.tails)
		x.dict.Store(d)
	}
	waiting := make([]int, len(path)+1) // by place: a runner, plus 1
	for i := range runners {
		r := &runners[i]
		if _, rest, ok := unanchor(x.tails[r.tail].text, path[r.at:]); ok {
			r.step, r.limit = d.first[r.tail], r.at+len(rest)
			r.next, waiting[r.at] = waiting[r.at], i+1
		}
	}
	ahead := newPlaces(d, path)
	for at := range waiting {
		for n := waiting[at]; n != 0; {
			this, r := n, &runners[n-1]
			n = r.next
			if r.step == d.first[r.tail+1] {
				ranks = append(ranks, x.tails[r.tail].rank)
				continue
			}
			p := &d.pieces[d.steps[r.step]]
			start := len(path)
			if len(p.text) <= maxPiece {
				start = ahead.least(int(p.lo), int(p.hi))
			} else if i := strings.Index(path[at:], p.text); i >= 0 {
				start = at + i
			}
			if end := start + len(p.text); end <= r.limit {
				r.step++
				r.next, waiting[end] = waiting[end], this
			}
		}
		if at < len(path) {
			ahead.pass(at)
		}
	}
	return ranks
}

// places holds the places of a target that the sweep has not passed.
// The target's length stands for none.
type places struct {
	leaf []int // by place: its slot's node in tree
	same []int // by place: the next place with that slot
	tree []int // node i is the least of nodes 2i and 2i+1; the second half is slots
}

func newPlaces(d *dictionary, path string) places {
	slots := len(d.bounds) + 1
	p := places{make([]int, len(path)), make([]int, len(path)), make([]int, 2*slots)}
	for i := range p.tree {
		p.tree[i] = len(path)
	}
	for at := len(path) - 1; at >= 0; at-- {
		leaf := slots + d.slot(path[at:])
		p.leaf[at], p.same[at], p.tree[leaf] = leaf, p.tree[leaf], at
	}
	for i := slots - 1; i > 0; i-- {
		p.tree[i] = min(p.tree[2*i], p.tree[2*i+1])
	}
	return p
}

// pass removes at, the least place.
func (p *places) pass(at int) {
	i := p.leaf[at]
	p.tree[i] = p.same[at]
	for ; i > 1; i /= 2 {
		p.tree[i/2] = min(p.tree[i], p.tree[i^1])
	}
}

// least returns the least place with a slot from lo up to hi.
func (p *places) least(lo, hi int) int {
	least, slots := len(p.leaf), len(p.tree)/2
	for lo, hi = lo+slots, hi+slots; lo < hi; lo, hi = (lo+1)/2, hi/2 {
		least = min(least, p.tree[lo], p.tree[hi-1])
	}
	return least
}
