// Package index finds the rule that decides a target: the longest pattern that
// matches (RFC 9309 section 2.2.2).
//
// A pattern is a literal head and, from its first wildcard on, a tail. What lies
// between the stars of a tail are its pieces:
//
//	pattern              head      tail           pieces
//	/shop/               /shop/
//	/shop/*/list*.php$   /shop/    */list*.php$   /list and .php
//
// It matches a target that starts with the head and holds the pieces in order.
//
// There are three ways to the same answer, each the cheapest somewhere:
//
//   - [Rule.Try] needs no preparation, for a policy's first check (rule.go).
//   - An [Index] visits only rules whose literal start fits (index.go, trie.go).
//   - If that leaves many wildcard rules and the target is long, one sweep
//     over the target serves them all (sweep.go, dictionary.go).
package index

// This file matches one rule. Its pieces are found from left to right. The first
// place is always the best, since it leaves the most for the rest: for "/*a*b"
// in "/xaybza", no later "a" could have a "b" after it if the first had none.
// So nothing is ever tried twice.

import (
	"strings"

	"github.com/robots/robots/internal/normal"
)

// A Rule is an allow or disallow line.
type Rule struct {
	Value string // as written
	ID    int    // below 1<<18, as the records of a file are; of two equal rules the lower wins
	Allow bool

	// MayTie marks a preference. Equally long ones all count, and an empty
	// value matches everything. Only an Index heeds it.
	MayTie bool

	// AsIs marks a value that is to be compared without being put in normal form. Only an Index heeds it.
	AsIs bool
}

// A Rank is a rule's precedence: the greatest among those that match decides.
// From the top it packs the pattern's length, Allow, the inverted ID and some
// flags, in 48 bits at most. Zero is no rule.
type Rank uint64

const (
	forPath   Rank = 1 << iota // the pattern is compared with Target.Path
	forFolded                  // the pattern is compared with Target.Folded
	oneHost                    // the rule holds on one host only

	idShift        = 3
	maxID          = 1<<18 - 1
	allowBit  Rank = 1 << 21
	sizeShift      = 22
)

// Allows reports whether r is an allow rule or no rule.
func (r Rank) Allows() bool { return r == 0 || r&allowBit != 0 }

// Length returns the length of the rule's pattern in normal form.
func (r Rank) Length() int { return int(r >> sizeShift) }

// ID returns the ID of the rule.
func (r Rank) ID() int { return maxID - int(r>>idShift&maxID) }

func (r Rule) rank(pattern, site string) Rank {
	rank := Rank(len(pattern))<<sizeShift | Rank(maxID-r.ID)<<idShift | forPath
	if r.Allow {
		rank |= allowBit
	}
	if strings.Contains(pattern, "?") {
		rank = rank&^forPath | forFolded
	}
	if site != "" {
		rank |= oneHost
	}
	return rank
}

// Try returns the rank of r if it matches t, or else 0.
func (r Rule) Try(t *normal.Target) Rank {
	// Most rules can be ruled out before they are put in normal form. For the target
	// "/shop", the first loop stops "/cart" at its "c", and the second stops "/*.pdf" at its ".".
	v, path, i := r.Value, t.Path, 0
	for ; i < len(v) && normal.IsPlain(v[i]) && v[i] != '?' && v[0] == '/'; i++ {
		if i == len(path) || v[i] != path[i] {
			return 0
		}
	}
	for ; i < len(v) && (v[i] == '*' || i > 0 && normal.IsPlain(v[i])); i++ {
		if v[i] != '*' && !t.Bytes.Has(v[i]) {
			return 0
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
	if rank&forFolded != 0 {
		path = t.Folded
	}
	head, tail := split(pattern)
	if !strings.HasPrefix(path, head) {
		return 0
	}
	if ok, _ := matchTail(tail, path[len(head):]); !ok || site != "" && !t.Host.Is(normal.HostPort(site)) {
		return 0
	}
	return rank
}

// split cuts a pattern before its first '*' or its '$'. The tail is "" if the
// head decides alone.
func split(pattern string) (head, tail string) {
	if strings.HasSuffix(pattern, "*") || strings.HasSuffix(pattern, "*$") { // final stars add nothing
		pattern = strings.TrimRight(pattern, "*$")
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

// matchTail reports whether tail matches s, the target less the head, and how many pieces it looked for.
func matchTail(tail, s string) (ok bool, searches int) {
	pieces, s, ok := unanchor(tail, s)
	for ; ok && pieces != ""; searches++ {
		var piece string
		piece, pieces, _ = strings.Cut(strings.TrimLeft(pieces, "*"), "*")
		_, s, ok = strings.Cut(s, piece)
	}
	return ok, searches
}
