package index

// This file lays the rules' heads out as a radix trie in one string. A crawler
// holds many policies and visits each seldom, so a check costs mostly cache
// misses; here it reads a few neighbouring lines and follows no pointer.
//
// A node is, in order, with numbers in little endian:
//
//	header    4 bytes: len(label)<<10 | number of children<<2 | flags
//	label     what all heads below share, after the byte that led here
//	rank      8 bytes, if hasRank: the best rule that is only this head
//	tails     4+4 bytes, if hasTails: a range of Index.tails
//	edges     a byte for each child
//	children  4 bytes for each child: where it starts

import (
	"encoding/binary"
	"math/bits"
	"runtime"
	"slices"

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
}

type builder struct {
	trie  []byte
	tails []tail
}

// node appends the node for parts, whose heads agree on their first depth
// bytes. They are sorted by head and then by rank, best first.
func (b *builder) node(parts []part, depth int) {
	first, last, end := parts[0].head, parts[len(parts)-1].head, depth
	for end < len(first) && first[end] == last[end] {
		end++
	}
	start, header := len(b.trie), uint32(end-depth)<<labelShift
	b.trie = append(append(b.trie, 0, 0, 0, 0), first[depth:end]...)

	var rank Rank
	firstTail := len(b.tails)
	for ; len(parts) > 0 && len(parts[0].head) == end; parts = parts[1:] {
		if p := parts[0]; p.tail == "" && p.rank&hosted == 0 {
			rank = max(rank, p.rank)
		} else {
			b.tails = append(b.tails, tail{normal.SetOf(p.tail), p.rank, p.tail})
		}
	}
	if rank != 0 {
		header |= hasRank
		b.trie = binary.LittleEndian.AppendUint64(b.trie, uint64(rank))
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
	b.trie = append(b.trie, make([]byte, 4*count)...)
	for child := range count {
		n := 1
		for n < len(parts) && parts[n].head[end] == parts[0].head[end] {
			n++
		}
		binary.LittleEndian.PutUint32(b.trie[edges+count+4*child:], uint32(len(b.trie)))
		b.node(parts[:n], end+1)
		parts = parts[n:]
	}
}

func load32(s string) int    { return int(binary.LittleEndian.Uint32([]byte(s[:4]))) }
func load64(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }

// findEdge returns the place of c in edges[:count], or else count or more. It
// reads eight at a time; a child always follows, so there is enough to read.
func findEdge(edges string, count int, c byte) int {
	const each = 0x0101010101010101
	for i := 0; i < count; i += 8 {
		w := load64(edges[i:]) ^ uint64(c)*each
		if zeros := (w - each) &^ w & (0x80 * each); zeros != 0 {
			return i + bits.TrailingZeros64(zeros)>>3
		}
	}
	return count
}

// prefetch reads the first cache lines of trie. Their misses then overlap,
// where the walk would wait for each in turn.
func prefetch(trie string) {
	const line, lines = 64, 16
	var sum byte
	for i := line; i < min(len(trie), line*lines); i += line {
		sum |= trie[i]
	}
	runtime.KeepAlive(sum)
}

// match walks down the heads that start path, which is one spelling of t.
func (x *Index) match(t *normal.Target, path string, sees Rank) Rank {
	prefetch(x.trie)
	s := search{has: t.Bytes, sees: sees}
	for node, at := x.trie, 0; ; at++ {
		header := uint32(load32(node))
		node = node[4:]
		if n := int(header >> labelShift); n > 0 {
			if n > len(path)-at || path[at] != node[0] || n > 1 && path[at:at+n] != node[:n] {
				break
			}
			node, at = node[n:], at+n
		}
		if header&hasRank != 0 {
			if rank := Rank(load64(node)); rank&s.sees != 0 {
				s.best = max(s.best, rank)
			}
			node = node[8:]
		}
		if header&hasTails != 0 {
			x.matchTails(&s, &t.Host, load32(node), load32(node[4:]), path, at)
			node = node[8:]
		}
		count := int(uint8(header >> countShift))
		if count == 0 || at == len(path) {
			break
		}
		child := findEdge(node, count, path[at])
		if child >= count {
			break
		}
		node = x.trie[load32(node[count+4*child:]):]
	}
	if s.runners != nil {
		return slices.Max(append(x.sweep(path, s.runners), s.best))
	}
	return s.best
}
