package index

// This file tells, with one binary search, which pieces start at some place in a
// target. In sorted order, all the strings that start with a piece lie together. The
// two ends of that range are the piece's bounds, and the gaps between bounds are slots.
// With "[a" and "a]" for the bounds of "a", the pieces "a", "ab" and "b" give:
//
//	slot   0  [a  1  [ab  2  ab]  3  a]  4  [b  5  b]  6
//
// "abc" falls in slot 2, inside "a" and "ab". An Aho-Corasick automaton would
// save the search, but needs a state for each byte: 9 for one Chinese character
// once escaped, which is too much memory. This needs a few words a piece.

import (
	"iter"
	"slices"
	"sort"
	"strings"
)

// maxPiece bounds the cost of a comparison. Longer pieces are few,
// and are sought one by one.
const maxPiece = 4096

// A dictionary holds the distinct pieces of an index's tails.
type dictionary struct {
	pieces []piece
	bounds []int32 // in sorted order: 2*piece opens, 2*piece+1 closes
	steps  []int32 // each tail's pieces, tail after tail
	first  []int32 // by tail, where its steps start; one more marks the end
}

// A piece is the text between two stars. The strings that start with it are in the slots [lo, hi).
type piece struct {
	text   string
	lo, hi int32
}

func piecesOf(tail string) iter.Seq[string] {
	return strings.FieldsFuncSeq(tail, func(r rune) bool { return r == '*' })
}

func newDictionary(trie string, tails []tail) *dictionary {
	d := &dictionary{first: make([]int32, 1, len(tails)+1)}
	ids := map[string]int32{}
	for _, t := range tails {
		rest, _, _ := unanchor(t.text(trie), "")
		for text := range piecesOf(rest) {
			id, ok := ids[text]
			if !ok {
				id = int32(len(d.pieces))
				ids[text] = id
				d.pieces = append(d.pieces, piece{text: text})
			}
			d.steps = append(d.steps, id)
		}
		d.first = append(d.first, int32(len(d.steps)))
	}
	d.pieces, d.steps = slices.Clone(d.pieces), slices.Clone(d.steps)
	d.setBounds()
	return d
}

// setBounds sorts the bounds of the pieces. They nest like brackets, since a piece
// that starts with another lies wholly within it.
func (d *dictionary) setBounds() {
	var sorted []int32
	for id, p := range d.pieces {
		if len(p.text) <= maxPiece {
			sorted = append(sorted, int32(id))
		}
	}
	slices.SortFunc(sorted, func(a, b int32) int { return strings.Compare(d.pieces[a].text, d.pieces[b].text) })
	d.bounds = make([]int32, 0, 2*len(sorted))
	var open []int32
	closeBefore := func(text string) {
		for len(open) > 0 && !strings.HasPrefix(text, d.pieces[open[len(open)-1]].text) {
			id := open[len(open)-1]
			open = open[:len(open)-1]
			d.bounds = append(d.bounds, 2*id+1)
			d.pieces[id].hi = int32(len(d.bounds))
		}
	}
	for _, id := range sorted {
		closeBefore(d.pieces[id].text)
		open = append(open, id)
		d.bounds = append(d.bounds, 2*id)
		d.pieces[id].lo = int32(len(d.bounds))
	}
	closeBefore("")
}

// slot returns the number of bounds that s lies after.
func (d *dictionary) slot(s string) int {
	return sort.Search(len(d.bounds), func(i int) bool {
		text := d.pieces[d.bounds[i]/2].text
		if d.bounds[i]%2 == 0 {
			return s < text
		}
		return s[:min(len(s), len(text))] <= text
	})
}
