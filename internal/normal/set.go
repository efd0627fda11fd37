package normal

// This file sums up a string in 64 bits. One pass over a target then shows both
// that it needs no respelling and which wildcard rules it cannot match.

import "strings"

// A Set says which bytes occur in a string. Rarer bytes share a bit, so it may
// claim one that is absent, but never denies one that is present.
type Set uint64

// Two bits stand for more than a byte.
const (
	hasSpecial Set = 1 << 63 // a byte that is not plain
	hasDot     Set = 1 << 62 // "/.", as every dot segment has
	unusual        = hasSpecial | hasDot
)

// bit gives each of the commonest bytes in URLs a bit of its own, and lets other plain bytes share the rest.
var bit = func() (t [256]Set) {
	const own = "abcdefghijklmnopqrstuvwxyz0123456789/.-_?=&%"
	for c := range t {
		if IsPlain(byte(c)) {
			t[c] = 1 << (len(own) + c%(62-len(own)))
		}
	}
	for i, c := range own {
		t[c] = 1 << i
	}
	for c := range t {
		if !IsPlain(byte(c)) {
			t[c] |= hasSpecial
		}
	}
	return t
}()

// SetOf returns the set of the bytes of s.
func SetOf(s string) (set Set) {
	for i := range len(s) {
		set |= bit[s[i]]
	}
	if set&bit['.'] != 0 && strings.Contains(s, "/.") {
		set |= hasDot
	}
	return set
}

// IsPlain reports whether every byte of the set is plain, and no '.' followed a '/'.
// A target with such a set is in normal form and has no dot segment.
func (s Set) IsPlain() bool { return s&unusual == 0 }

// Has reports whether the set may hold c.
func (s Set) Has(c byte) bool { return s&bit[c] != 0 }

// Covers reports whether a target with the set s may hold all the literal
// bytes of a pattern with the set pattern.
func (s Set) Covers(pattern Set) bool { return pattern&^(s|unusual) == 0 }
