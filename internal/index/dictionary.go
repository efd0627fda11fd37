package index

// This file tells, with one binary search, every piece that starts at some
// place in a target. In sorted order the strings that start with a piece lie
// together, between the piece's two bounds:
//
//	slot   0  [a  1  [ab  2  ab]  3  a]  4  [b  5  b]  6
//
// "abc" falls in slot 2, inside "a" and "ab". An Aho-Corasick automaton would
// save the search, but needs a state for each byte: 9 for one Chinese character
// once escaped, which is too much memory. This needs a few words a piece.

import (
	"encoding/binary"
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

// A piece starts exactly the strings in slots lo up to hi.
type piece struct {
	text   string
	lo, hi int32
}

func newDictionary(tails []tail) *dictionary {
	d := &dictionary{first: make([]int32, 1, len(tails)+1)}
	most := 0
	for _, t := range tails {
		most += min(strings.Count(t.text, "*"), len(t.text)/4+1)
	}
	ids := make(map[string]int32, most)
	d.pieces, d.steps = make([]piece, 0, most), make([]int32, 0, most)
	for _, t := range tails {
		for rest, _, _ := unanchor(t.text, ""); rest != ""; {
			var text string
			if text, rest = nextPiece(rest); text == "" {
				continue
			}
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

func (d *dictionary) setBounds() {
	type keyed struct {
		key uint64
		id  int32
	}
	sorted := make([]keyed, 0, len(d.pieces))
	for id, p := range d.pieces {
		if len(p.text) <= maxPiece {
			sorted = append(sorted, keyed{keyOf(p.text), int32(id)})
		}
	}
	slices.SortFunc(sorted, func(a, b keyed) int {
		switch {
		case a.key < b.key:
			return -1
		case a.key > b.key:
			return 1
		}
		return strings.Compare(d.pieces[a.id].text, d.pieces[b.id].text)
	})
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
	for _, k := range sorted {
		closeBefore(d.pieces[k.id].text)
		open = append(open, k.id)
		d.bounds = append(d.bounds, 2*k.id)
		d.pieces[k.id].lo = int32(len(d.bounds))
	}
	closeBefore("")
}

// keyOf returns the first 8 bytes of s as a number that sorts as s does.
func keyOf(s string) uint64 {
	var b [8]byte
	copy(b[:], s)
	return binary.BigEndian.Uint64(b[:])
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
