// Package normal gives patterns and targets one spelling (RFC 3986 section
// 6.2.2), so that matching them is a comparison of bytes: "/caf%c3%a9" and
// "/café" are both "/caf%C3%A9".
package normal

import (
	"errors"
	"strings"
	"unsafe"
)

// The classes of byte.
const (
	decoded = 1 << iota // the same as its escape, which is undone: "%61" becomes "a"
	special             // may need respelling, as a blank, "%" and "*" do
)

var class = func() (t [256]uint8) {
	for c := range t {
		switch {
		case c < '!' || c > '~' || strings.ContainsRune("\"<>\\^`{|}[]%*$#", rune(c)):
			t[c] = special
		case !strings.ContainsRune("&+/;=?", rune(c)): // these divide a URL, and their escapes do not
			t[c] = decoded
		}
	}
	return t
}()

// IsPlain reports whether c stands for itself in patterns and targets alike.
func IsPlain(c byte) bool { return class[c]&special == 0 }

// A Target is what a crawler asks about, in normal form.
type Target struct {
	Path   string // with its query
	Folded string // Path with "%2F" in its query as "/", for patterns that hold a '?'
	Bytes  Set    // has every byte of both
	Host   Host   // left to the caller, since few files have a use for it
	Steps  int    // what matching it has cost, at a few nanoseconds each, for callers with a budget
}

// ErrTarget is the reason for rejecting a target.
var ErrTarget = errors.New(`robots: the target is neither a path that starts with "/" nor an absolute URL`)

// ParseTarget reads a path or an absolute URL. For a URL, site is the part
// before the path. The Target may share the spare capacity of buf, which the
// caller must then leave alone.
func ParseTarget(buf []byte, s string) (t Target, site string, err error) {
	s, _, _ = strings.Cut(s, "#")
	if s != "" && s[0] != '/' && s[0] != '?' {
		site, s, _ = SplitURL(s)
		if site == "" {
			return t, "", ErrTarget
		}
	}
	t.Path = respell(buf[:0], s, false)
	// Folding brings in only '/', which every path has.
	t.Folded, t.Bytes = fold(after(buf, t.Path), t.Path), SetOf(t.Path)
	return t, site, nil
}

// TargetOf returns the Target for a path that is in normal form already.
func TargetOf(path string) Target {
	return Target{Path: path, Folded: fold(nil, path), Bytes: SetOf(path)}
}

// Pattern returns the normal form of a rule's value, or "" if the value
// matches nothing. If the value is a URL, site is the part before the path.
// The pattern may share the spare capacity of buf, as in ParseTarget.
func Pattern(buf []byte, value string) (pattern, site string) {
	if value == "" || value[0] != '/' && value[0] != '*' {
		site, value, _ = SplitURL(value)
		if defaultPort(site) == "" {
			return "", ""
		}
	}
	pattern = respell(buf[:0], value, true)
	return fold(after(buf, pattern), pattern), site
}

// after returns an empty slice of buf that starts past the first len(s) bytes. The
// string s may lie in those, and what is appended must not overwrite it.
func after(buf []byte, s string) []byte {
	n := min(len(s), cap(buf))
	return buf[n:n]
}

// view reads b as a string without a copy, so that b can stay on the stack.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

const hexDigits = "0123456789ABCDEF"

// respell returns the normal form of s. That is s itself if nothing has to change, and
// is otherwise built in buf. In a pattern, "*" and a final "$" stay; in a target they are escaped.
func respell(buf []byte, s string, isPattern bool) string {
	if s == "" || s[0] == '?' {
		buf = append(buf, '/')
	}
	done := 0 // s[:done] is in buf
	for i := 0; i < len(s); i++ {
		c := s[i]
		if IsPlain(c) || isPattern && (c == '*' || c == '$' && i == len(s)-1) {
			continue
		}
		start := i
		if c == '%' {
			// This is IsEscape, which is too long to be inlined. A call slows a path that is not Latin by about a quarter.
			if i+2 >= len(s) || unhex(s[i+1])|unhex(s[i+2]) >= 16 {
				continue // a stray "%" stands for itself
			}
			c, i = unhex(s[i+1])<<4|unhex(s[i+2]), i+2
			if class[c] != decoded && s[i-1] < 'a' && s[i] < 'a' {
				continue // an escape that is needed, and is in upper case already
			}
		}
		buf, done = append(buf, s[done:start]...), i+1
		if class[c] == decoded {
			buf = append(buf, c)
		} else {
			buf = append(buf, '%', hexDigits[c>>4], hexDigits[c&15])
		}
	}
	if len(buf) == 0 {
		return s
	}
	return view(append(buf, s[done:]...))
}

// IsEscape reports whether s starts with "%" and two hex digits.
func IsEscape(s string) bool { return len(s) > 2 && s[0] == '%' && unhex(s[1])|unhex(s[2]) < 16 }

// unhex returns the value of a hex digit, or 0xFF for any other byte.
func unhex(c byte) byte {
	switch {
	case c-'0' < 10:
		return c - '0'
	case (c|0x20)-'a' < 6:
		return (c | 0x20) - 'a' + 10
	}
	return 0xFF
}

// fold unescapes '/' in the query of s, for the row
// "?baz=https://foo.bar" of RFC 9309 section 2.2.2.
func fold(buf []byte, s string) string {
	i, done := strings.IndexByte(s, '?'), 0
	if i < 0 || strings.IndexByte(s[i:], '%') < 0 {
		return s
	}
	for ; i+2 < len(s); i++ {
		if s[i] == '%' && s[i+1:i+3] == "2F" {
			buf, done = append(append(buf, s[done:i]...), '/'), i+3
		}
	}
	if done == 0 {
		return s
	}
	return view(append(buf, s[done:]...))
}
