// Package agent turns User-Agent text into product tokens (RFC 9309 section
// 2.2.1) and finds the lines of a file that belong to each.
package agent

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Any is the token of the group for every crawler without one of its own.
const Any = "*"

// lower maps each byte of a token to its lower case, and other bytes to 0.
var lower = func() (t [256]byte) {
	for _, c := range "abcdefghijklmnopqrstuvwxyz0123456789-_." {
		t[c], t[unicode.ToUpper(c)] = byte(c), byte(c)
	}
	return t
}()

// Token returns the product token in text, which is a name from a file or a
// crawler's whole header. It is "" if text names no one.
func Token(text string) string {
	n := run(text)
	switch {
	case n == 0:
		text = strings.TrimSpace(text)
		if rest, ok := strings.CutPrefix(text, Any); ok {
			if r, _ := utf8.DecodeRuneInString(rest); rest == "" || unicode.IsSpace(r) {
				return Any
			}
		}
		if run(text) == 0 {
			return ""
		}
		return Token(text)
	case n == len("mozilla") && strings.HasPrefix(text[n:], "/") && strings.EqualFold(text[:n], "mozilla"):
		text = afterCompatible(text)
		n = run(text)
	}
	for n > 0 && text[n-1] == '.' {
		n--
	}
	return text[:n]
}

func run(text string) int {
	for i := range len(text) {
		if lower[text[i]] == 0 {
			return i
		}
	}
	return len(text)
}

// afterCompatible returns what follows "compatible;", or else all of text.
func afterCompatible(text string) string {
	const word = "compatible"
	for i := len(word); i < len(text); i++ {
		if text[i] == ';' && strings.EqualFold(text[i-len(word):i], word) {
			return strings.TrimSpace(text[i+1:])
		}
	}
	return text
}

// Tokens yields the tokens that the value of a user-agent line names.
func Tokens(value string) iter.Seq[string] {
	return func(yield func(string) bool) {
		// The comma in "(KHTML, like Gecko)" does not make a list.
		more := strings.Contains(value, ",") && !strings.Contains(value, "(")
		for name, rest := value, value; ; {
			if more {
				name, rest, more = strings.Cut(rest, ",")
			}
			if t := Token(name); t != "" && !yield(t) || !more {
				return
			}
		}
	}
}
