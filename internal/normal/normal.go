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
	unreserved = 1 << iota // never escaped
	special                // not always copied as it is
)

var class = func() (t [256]uint8) {
	for c := range t {
		switch {
		case c < '!' || c > '~' || strings.ContainsRune("\"<>\\^`{|}[]%*$#", rune(c)):
			t[c] = special
		case !strings.ContainsRune("!&'()+,/:;=?@", rune(c)):
			t[c] = unreserved
		}
	}
	return t
}()

// IsPlain reports whether c stands for itself in patterns and targets alike.
func IsPlain(c byte) bool { return class[c]&special == 0 }

// A Target is what a crawler asks about, in normal form.
type Target struct {
	Path   string // with its query
	Folded string // Path as a pattern that holds a '?' sees it
	Bytes  Set    // has every byte of both
	Host   Host   // left to the caller, since few files have a use for it
}

// ErrTarget is the reason for refusing a target.
var ErrTarget = errors.New(`robots: the target is neither a path that starts with "/" nor an absolute URL`)

// ParseTarget reads a path or an absolute URL. For a URL, site is the part
// before the path. The Target may share the spare capacity of buf, which the
// caller must then leave alone.
func ParseTarget(buf []byte, s string) (t Target, site string, err error) {
	s, _, _ = strings.Cut(s, "#")
	if s != "" && s[0] != '/' && s[0] != '?' {
		var ok bool
		if site, s, ok = SplitURL(s); !ok {
			return t, "", ErrTarget
		}
	}
	if set := SetOf(s); set.IsPlain() && strings.HasPrefix(s, "/") {
		return Target{Path: s, Folded: s, Bytes: set}, site, nil
	}
	buf = appendPath(buf[:0], s, false)
	t.Path = view(buf)
	t.Folded, t.Bytes = fold(buf[len(buf):], t.Path), SetOf(t.Path)
	if len(t.Folded) != len(t.Path) {
		t.Bytes |= SetOf("/:")
	}
	return t, site, nil
}

// Pattern returns the normal form of a rule's value, or "" if the value
// matches nothing. If the value is a URL, site is the part before the path.
// The pattern may share the spare capacity of buf, as in ParseTarget.
func Pattern(buf []byte, value string) (pattern, site string) {
	if value == "" || value[0] != '/' && value[0] != '*' {
		var ok bool
		if site, value, ok = SplitURL(value); !ok || defaultPort(site) == "" {
			return "", ""
		}
	}
	if isPlainPattern(value) {
		return value, site
	}
	value, anchored := strings.CutSuffix(value, "$")
	buf = appendPath(buf[:0], value, true)
	if anchored {
		buf = append(buf, '$')
	}
	return fold(buf[len(buf):], view(buf)), site
}

func isPlainPattern(s string) bool {
	for i := range len(s) {
		if c := s[i]; !IsPlain(c) && c != '*' && (c != '$' || i < len(s)-1) {
			return false
		}
	}
	return s != "" && s[0] != '?'
}

// view reads b as a string without a copy, so that b can stay on the stack.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

const hexDigits = "0123456789ABCDEF"

func appendPath(dst []byte, s string, keepStars bool) []byte {
	if s == "" || s[0] == '?' {
		dst = append(dst, '/')
	}
	for i := 0; i < len(s); i++ {
		c := s[i]
		keep := IsPlain(c) || c == '*' && keepStars
		if c == '%' {
			keep = true
			if i+2 < len(s) {
				if hi, lo := unhex(s[i+1]), unhex(s[i+2]); hi|lo < 16 {
					c, i = hi<<4|lo, i+2
					keep = class[c] == unreserved
				}
			}
		}
		if keep {
			dst = append(dst, c)
		} else {
			dst = append(dst, '%', hexDigits[c>>4], hexDigits[c&15])
		}
	}
	return dst
}

func unhex(c byte) byte {
	switch {
	case c-'0' < 10:
		return c - '0'
	case (c|0x20)-'a' < 6:
		return (c | 0x20) - 'a' + 10
	}
	return 0xFF
}

// fold unescapes '/' and ':' in the query of s, for the row
// "?baz=https://foo.bar" of RFC 9309 section 2.2.2.
func fold(buf []byte, s string) string {
	q := strings.IndexByte(s, '?')
	if q < 0 || !strings.Contains(s[q:], "%") {
		return s
	}
	buf = append(buf, s[:q]...)
	for i := q; i < len(s); i++ {
		c := s[i]
		if c == '%' && i+2 < len(s) {
			switch s[i+1 : i+3] {
			case "2F":
				c, i = '/', i+2
			case "3A":
				c, i = ':', i+2
			}
		}
		buf = append(buf, c)
	}
	return view(buf)
}
