package index

// This file matches many tails in one pass over the target. Each tail has a
// cursor that waits at the place it has reached. When the pass gets there, it
// asks where the tail's next piece next starts, and moves the cursor to that
// piece's end. For "/*a*b" and "/*b*x" on "/xaybz":
//
//	place 1   both cursors start; one moves to 3, past "a", and one to 5, past "b"
//	place 3   the first moves to 5, past "b"
//	place 5   the first has no pieces left, and matches; no "x" lies ahead of the second
//
// Finding where a piece next starts takes no search of the target. The rest of the
// target from each place falls in one slot of the dictionary, and a piece is a range
// of slots. So the answer is the first place, not yet passed, whose slot is in that
// range. A tree of minimums gives it in logarithmic time.

import "strings"

// A cursor is a tail on its way through the target.
type cursor struct {
	tail  int32
	step  int32 // its next piece, in dictionary.steps
	at    int   // where the sweep finds it first
	limit int   // where its pieces must have ended
	next  int   // the next cursor that waits at the same place, counted from 1; 0 ends the list
}

// sweep adds to s those of its cursors' tails that match path.
func (x *Index) sweep(s *search, path string) {
	d, cursors := x.dictionary(), s.cursors
	waiting := make([]int, len(path)+1) // by place: the first cursor that waits there, counted from 1
	for i := range cursors {
		c := &cursors[i]
		if _, rest, ok := unanchor(x.tails[c.tail].text(x.trie), path[c.at:]); ok {
			c.step, c.limit = d.first[c.tail], c.at+len(rest)
			c.next, waiting[c.at] = waiting[c.at], i+1
		}
	}
	ahead := newPlaces(d, path)
	s.steps += 50*len(path) + len(d.bounds)
	for at := range waiting {
		for n := waiting[at]; n != 0; {
			this, c := n, &cursors[n-1]
			n = c.next
			s.steps += 10
			if c.step == d.first[c.tail+1] {
				s.add(x.tails[c.tail].rank)
				continue
			}
			p := &d.pieces[d.steps[c.step]]
			start := len(path)
			if len(p.text) <= maxPiece {
				start = ahead.least(int(p.lo), int(p.hi))
			} else if i := strings.Index(path[at:], p.text); i >= 0 {
				start = at + i
			}
			if end := start + len(p.text); end <= c.limit {
				c.step++
				c.next, waiting[end] = waiting[end], this
			}
		}
		if at < len(path) {
			ahead.pass(at)
		}
	}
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

// least returns the least place whose slot is in [lo, hi).
func (p *places) least(lo, hi int) int {
	least, slots := len(p.leaf), len(p.tree)/2
	for lo, hi = lo+slots, hi+slots; lo < hi; lo, hi = (lo+1)/2, hi/2 {
		least = min(least, p.tree[lo], p.tree[hi-1])
	}
	return least
}
