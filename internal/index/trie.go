package index

// This file lays the rules' heads out as a radix trie: a tree in which heads
// share the nodes for what they start with. For "/a", "/shop/" and "/show*.php":
//
//	"/" ─┬─ a ""                  the rule /a
//	     └─ s "ho" ─┬─ p "/"      the rule /shop/
//	                └─ w ""       the tail *.php
//
// The target "/shop/1" meets three nodes, however many rules there are.
//
// The whole tree is one string. A crawler holds many policies and visits each
// seldom, so a check costs mostly cache misses; this way it reads a few
// neighbouring cache lines and follows no pointer.
//
// A node is, in order, with numbers in little endian:
//
//	header    4 bytes: len(label)<<10 | number of children<<2 | flags
//	label     what all heads below share, after the byte that led here
//	rank      6 bytes, if hasRank: the best rule that is only this head
//	tails     4+4 bytes, if hasTails: a range of Index.tails
//	edges     a byte for each child
//	children  3 bytes for each child: where it starts
//	texts     of its tails

import (
	"encoding/binary"
	"strings"

	"github.com/robots/robots/internal/normal"
)

const (
	hasRank = 1 << iota
	hasTails

	countShift = 2
	labelShift = 10 // leaves 22 bits, and the normal form of a whole file is shorter
)

// A part is a rule cut into head and tail.
type part struct {
	head, tail string
	rank       Rank
	isTail     bool // the head alone does not settle it, even if tail is ""
}

type builder struct {
	trie  []byte
	tails []tail
}

// node appends the node for parts, whose heads agree on their first depth
// bytes. They are sorted by head and then by rank, best first.
func (b *builder) node(parts []part, depth int) {
	first := parts[0].head
	end := commonPrefix(first, parts[len(parts)-1].head, depth)
	start, header := len(b.trie), uint32(end-depth)<<labelShift
	b.trie = append(append(b.trie, 0, 0, 0, 0), first[depth:end]...)

	var rank Rank
	var texts []string
	firstTail := len(b.tails)
	for ; len(parts) > 0 && len(parts[0].head) == end; parts = parts[1:] {
		p := parts[0]
		if p.isTail {
			b.tails = append(b.tails, tail{needs: normal.SetOf(p.tail), rank: p.rank})
			texts = append(texts, p.tail)
		} else {
			rank = max(rank, p.rank)
		}
	}
	if rank != 0 {
		header |= hasRank
		b.trie = binary.LittleEndian.AppendUint64(b.trie, uint64(rank))[:len(b.trie)+6]
	}
	if firstTail < len(b.tails) {
		header |= hasTails
		b.trie = binary.LittleEndian.AppendUint64(b.trie, uint64(firstTail)|uint64(len(b.tails))<<32)
	}

	edges := len(b.trie)
	for i, p := range parts {
		if i == 0 || p.head[end] != parts[i-1].head[end] {
			b.trie = append(b.trie, p.head[end])
		}
	}
	count := len(b.trie) - edges
	binary.LittleEndian.PutUint32(b.trie[start:], header|uint32(count)<<countShift)
	b.trie = append(b.trie, make([]byte, 3*count)...)
	for i, text := range texts {
		t := &b.tails[firstTail+i]
		t.start, t.end = uint32(len(b.trie)), uint32(len(b.trie)+len(text))
		b.trie = append(b.trie, text...)
	}
	for child := range count {
		n := 1
		for n < len(parts) && parts[n].head[end] == parts[0].head[end] {
			n++
		}
		at := len(b.trie)
		copy(b.trie[edges+count+3*child:], []byte{byte(at), byte(at >> 8), byte(at >> 16)})
		b.node(parts[:n], end+1)
		parts = parts[n:]
	}
}

// commonPrefix returns how many bytes a and b start with alike, given that the first n are.
func commonPrefix(a, b string, n int) int {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func load32(s string) uint32 { return binary.LittleEndian.Uint32([]byte(s[:4])) }

// match walks down the heads that start path, which is one spelling of t.
func (x *Index) match(t *normal.Target, path string, spelling Rank, ties *[]Rank) Rank {
	s := search{has: t.Bytes, spelling: spelling, ties: ties}
	for node, at := x.trie, 0; node != ""; at++ {
		header := load32(node)
		node = node[4:]
		n := int(header >> labelShift)
		if n > 0 {
			if n > len(path)-at || path[at] != node[0] || n > 1 && path[at:at+n] != node[:n] {
				break
			}
			node, at = node[n:], at+n
		}
		if header&hasRank != 0 {
			rank := Rank(load32(node)) | Rank(load32(node[2:]))<<16
			if rank&spelling != 0 {
				s.best = max(s.best, rank)
			}
			node = node[6:]
		}
		if header&hasTails != 0 {
			x.matchTails(&s, &t.Host, int(load32(node)), int(load32(node[4:])), path, at)
			node = node[8:]
		}
		count := int(uint8(header >> countShift))
		if count == 0 || at == len(path) {
			break
		}
		child := strings.IndexByte(node[:count], path[at])
		if child < 0 {
			break
		}
		node = x.trie[load32(node[count+3*child:])&(1<<24-1):]
	}
	if s.cursors != nil {
		x.sweep(&s, path)
	}
	t.Steps += s.steps
	return s.best
}
