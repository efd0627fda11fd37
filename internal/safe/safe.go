// Package safe keeps a site's text from acting on a terminal or a log.
package safe

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Text returns s with Go escapes for control characters, invisible ones and
// bytes that are not UTF-8.
func Text(s string) string {
	var b strings.Builder
	done := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		if !strconv.IsPrint(r) || r == utf8.RuneError && size == 1 {
			quoted := strconv.Quote(s[i : i+size])
			b.WriteString(s[done:i])
			b.WriteString(quoted[1 : len(quoted)-1])
			done = i + size
		}
		i += size
	}
	if done == 0 {
		return s
	}
	return b.String() + s[done:]
}
