// Package index finds the rule that decides a target (RFC 9309 section 2.2.2).
//
// There are three ways to the same answer, each the cheapest somewhere:
//
//   - [Rule.Try] needs no preparation, for a policy's first check (rule.go).
//   - An [Index] visits only rules whose literal start fits (index.go, trie.go).
//   - If that leaves many wildcard rules and the target is long, one sweep
//     over the target serves them all (sweep.go, dictionary.go).
package index

// This file matches one rule. A pattern is a literal head and a tail:
// "/shop/*/list*.php$" is "/shop/" and "*/list*.php$". The pieces between stars
// are found from left to right. The first place is always the best, since it
// leaves the most for the rest, so nothing is ever tried twice.

import (
	"strings"

	"github.com/robots/robots/internal/normal"
)

// A Rule is an allow or disallow line.
type Rule struct {
	Value string // as written
	ID    uint32 // below 1<<24; of two equal rules the lower wins
	Allow bool
}

// A Rank is a rule's precedence: the greatest among those that match decides.
// From the top it packs the pattern's length, Allow, the inverted ID and some
// flags. Zero is no rule.
type Rank uint64

const (
	seesPath   Rank = 1 << iota // the pattern meets Target.Path
	seesFolded                  // the pattern meets Target.Folded
	hosted                      // the rule holds on one host only

	idShift        = 3
	maxID          = 1<<24 - 1
	allowBit  Rank = 1 << 31
	sizeShift      = 32
)

// Allows reports whether r is an allow rule or no rule.
func (r Rank) Allows() bool { return r == 0 || r&allowBit != 0 }

// Length returns the length of the rule's pattern in normal form.
func (r Rank) Length() int { return int(r >> sizeShift) }

// ID returns the ID of the rule.
func (r Rank) ID() uint32 { return maxID - uint32(r>>idShift)&maxID }

func (r Rule) rank(pattern, site string) Rank {
	rank := Rank(len(pattern))<<sizeShift | Rank(maxID-r.ID)<<idShift | seesPath
	if r.Allow {
		rank |= allowBit
	}
	if strings.Contains(pattern, "?") {
		rank ^= seesPath | seesFolded
	}
	if site != "" {
		rank |= hosted
	}
	return rank
}

// Try returns the rank of r if it matches t, or else 0.
func (r Rule) Try(t *normal.Target) Rank {
	// Most rules part from the target within a few plain bytes.
	if v, path := r.Value, t.Path; v != "" && v[0] == '/' {
		for i := 1; i < len(v) && normal.IsPlain(v[i]) && v[i] != '?'; i++ {
			if i == len(path) || v[i] != path[i] {
				return 0
			}
		}
	}
	return r.try(t)
}

func (r Rule) try(t *normal.Target) Rank {
	var buf [128]byte
	pattern, site := normal.Pattern(buf[:0], r.Value)
	if pattern == "" {
		return 0
	}
	rank, path := r.rank(pattern, site), t.Path
	if rank&seesFolded != 0 {
		path = t.Folded
	}
	head, tail := split(pattern)
	if !strings.HasPrefix(path, head) || !matchTail(tail, path[len(head):]) ||
		site != "" && !t.Host.Is(normal.HostPort(site)) {
		return 0
	}
	return rank
}

// split cuts a pattern before its first '*' or its '$'. The tail is "" if the
// head decides alone.
func split(pattern string) (head, tail string) {
	if rest, ok := strings.CutSuffix(pattern, "*$"); ok || strings.HasSuffix(pattern, "*") {
		pattern = strings.TrimRight(rest, "*")
	}
	i := strings.IndexByte(pattern, '*')
	if i < 0 {
		i = len(strings.TrimSuffix(pattern, "$"))
	}
	return pattern[:i], pattern[i:]
}

// unanchor matches the end of tail, if it has a '$', with the end of s. It
// returns what is left of both: pieces, each after a star, to be found in s.
func unanchor(tail, s string) (pieces, rest string, ok bool) {
	if !strings.HasSuffix(tail, "$") {
		return tail, s, true
	}
	star := strings.LastIndexByte(tail, '*')
	if star < 0 {
		return "", "", s == ""
	}
	rest, ok = strings.CutSuffix(s, tail[star+1:len(tail)-1])
	return tail[:star], rest, ok
}

// nextPiece takes the first piece from pieces, which starts with a star.
func nextPiece(pieces string) (piece, rest string) {
	for pieces != "" && pieces[0] == '*' {
		pieces = pieces[1:]
	}
	if i := strings.IndexByte(pieces, '*'); i >= 0 {
		return pieces[:i], pieces[i:]
	}
	return pieces, ""
}

// matchTail reports whether tail matches s, the target less the head.
func matchTail(tail, s string) bool {
	pieces, s, ok := unanchor(tail, s)
	for ok && pieces != "" {
		var piece string
		piece, pieces = nextPiece(pieces)
		_, s, ok = strings.Cut(s, piece)
	}
	return ok
}
