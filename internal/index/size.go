package index

// This file bounds the memory of indexes without building them.

import (
	"strings"

	"github.com/robots/robots/internal/normal"
)

// These are the bytes of heap that each thing takes, besides its text.
const (
	ruleBytes       = 22              // a trie node with its rank and edge, and the node that it may split off
	tailBytes       = 32              // with its node's range
	hostBytes       = 320             // with its share of a map, or all of a small one
	dictionaryBytes = 256 / manyTails // a tail's share
	stepBytes       = 4
	pieceBytes      = 32 // with its bounds
)

// A Sizer adds up the most bytes that indexes of some rules can come to point to.
// What rules have in common is counted once, where that is cheap to notice.
type Sizer struct {
	bytes, dictionary, tails int

	head   string    // of the rule before
	pieces [8]string // some that were seen lately
}

// Break says that the rules before and after may be in different indexes.
func (s *Sizer) Break() { s.head, s.pieces = "", [8]string{} }

// Add counts r.
func (s *Sizer) Add(r Rule) {
	head, tail, site := r.Value, "", ""
	if !normal.SetOf(head).IsPlain() || !strings.HasPrefix(head, "/") {
		head, site = normal.Pattern(nil, r.Value)
		head, tail = split(head)
	}
	s.bytes += ruleBytes + len(head) - commonPrefix(head, s.head, 0)
	s.head = head
	if site != "" {
		s.bytes += hostBytes + len(site)
	}
	if tail != "" || site != "" || r.MayTie {
		s.bytes += tailBytes + len(tail)
		s.dictionary += dictionaryBytes + stepBytes
		s.tails++
	}
	for piece := range piecesOf(tail) {
		s.dictionary += stepBytes
		seen := &s.pieces[(len(piece)+int(piece[0]))%len(s.pieces)]
		if *seen != piece {
			*seen = piece
			s.dictionary += pieceBytes
		}
	}
}

// Bytes returns the sum.
func (s *Sizer) Bytes() int {
	if s.tails < manyTails {
		return s.bytes
	}
	return s.bytes + s.dictionary
}
