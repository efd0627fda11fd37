package normal

// This file sums up a string in 64 bits. One pass over a target then shows both
// that it needs no respelling and which wildcard rules it cannot match.

// A Set is the bytes of a string. Rarer bytes share a bit.
type Set uint64

const hasSpecial Set = 1 << 63

var bit = func() (t [256]Set) {
	const own = "abcdefghijklmnopqrstuvwxyz0123456789/.-_?=&%"
	for c := range t {
		if IsPlain(byte(c)) {
			t[c] = 1 << (len(own) + c%(63-len(own)))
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
		}
		return set
	}
	// The last eight may overlap those before, which saves a loop for the remainder.
	b := []byte(s)
	for w := (*[8]byte)(b[len(b)-8:]); ; w, b = (*[8]byte)(b), b[8:] {
		set |= bit[w[0]] | bit[w[1]] | bit[w[2]] | bit[w[3]] | bit[w[4]] | bit[w[5]] | bit[w[6]] | bit[w[7]]
		if len(b) <= 8 {
			return set
		}
	}
}

// IsPlain reports whether every byte of the set is plain.
func (s Set) IsPlain() bool { return s&hasSpecial == 0 }

// Covers reports whether a target with the set s may hold all the literal
// bytes of a pattern with the set pattern.
func (s Set) Covers(pattern Set) bool { return pattern&^(s|hasSpecial) == 0 }
