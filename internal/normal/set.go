package normal

// This file sums up a string in 64 bits. One pass over a target then shows both
// that it needs no respelling and which wildcard rules it cannot match.

import "encoding/binary"

// A Set is the bytes of a string. Rarer bytes share a bit.
type Set uint64

// Two bits stand for more than a byte.
const (
	hasSpecial Set = 1 << 63 // a byte that is not plain
	hasDot     Set = 1 << 62 // "/.", as every dot segment has
	unusual        = hasSpecial | hasDot
)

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
	if len(s) < 8 {
		for i := range len(s) {
			set |= bit[s[i]]
			if i > 0 && s[i-1:i+1] == "/." {
				set |= hasDot
			}
		}
		return set
	}
	// Words of eight bytes overlap by one, so that each pair of bytes lies within
	// a word. The last may overlap more, which saves a loop for the remainder.
	const each = 0x0101010101010101
	var dots uint64
	b := []byte(s)
	for w := (*[8]byte)(b[len(b)-8:]); ; w, b = (*[8]byte)(b), b[7:] {
		set |= bit[w[0]] | bit[w[1]] | bit[w[2]] | bit[w[3]] | bit[w[4]] | bit[w[5]] | bit[w[6]] | bit[w[7]]
		word := binary.LittleEndian.Uint64(w[:])
		pairs := (word ^ '/'*each) | (word>>8 ^ '.'*each) // a byte is 0 where "/." starts
		dots |= (pairs - each) &^ pairs & (0x80 * each)
		if len(b) <= 8 {
			return set | Set(min(dots, 1))*hasDot
		}
	}
}

// IsPlain reports whether every byte of the set is plain, and no '.' followed a '/'.
// A target with such a set is in normal form and has no dot segment.
func (s Set) IsPlain() bool { return s&unusual == 0 }

// Has reports whether the set may hold c.
func (s Set) Has(c byte) bool { return s&bit[c] != 0 }

// Covers reports whether a target with the set s may hold all the literal
// bytes of a pattern with the set pattern.
func (s Set) Covers(pattern Set) bool { return pattern&^(s|unusual) == 0 }
