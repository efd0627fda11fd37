// Package agent turns User-Agent text into product tokens (RFC 9309 section
// 2.2.1). A name in a file and a crawler's own header go through the same
// function, so that they cannot disagree:
//
//	FooBot/2.1 (+https://example.com)      FooBot
//	Mozilla/5.0 (compatible; FooBot/2.1)   FooBot
//	"MJ12bot"                              MJ12bot
package agent

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Any is the token of the group for every crawler without one of its own.
const Any = "*"

// Training is the token of the group in which a site says what may be used to train AI
// (draft-kelley-aipref-training-preference-signal-00). It names no crawler, so Any never stands for it.
const Training = "__usage_ai-training"

// IsTraining reports whether token is Training, in any letter case.
func IsTraining(token string) bool {
	return len(token) == len(Training) && Compare(token, Training) == 0
}

// quotes are the marks that people put around a name.
const quotes = `"'“”‘’`

// lower maps each byte of a token to its lower case, and other bytes to 0.
var lower = func() (t [256]byte) {
	for _, c := range "abcdefghijklmnopqrstuvwxyz0123456789-_." {
		t[c], t[unicode.ToUpper(c)] = byte(c), byte(c)
	}
	return t
}()

// Token returns the product token in text, in the letter case of text.
// It is "" if text names no one.
func Token(text string) string {
	if text == Any {
		return Any
	}
	n := tokenEnd(text)
	if n == 0 || n < len(text) && text[n] >= utf8.RuneSelf || startsAsBrowser(text) {
		return unusualToken(clean(text))
	}
	return strings.TrimRight(text[:n], ".")
}

func unusualToken(text string) string {
	if rest, ok := strings.CutPrefix(text, Any); ok {
		next, size := utf8.DecodeRuneInString(strings.TrimLeft(rest, quotes))
		if size == 0 || unicode.IsSpace(next) {
			return Any
		}
	}
	if startsAsBrowser(text) {
		text = afterCompatible(text)
	}
	return strings.TrimRight(text[:tokenEnd(text)], ".")
}

func tokenEnd(text string) int {
	for i := range len(text) {
		if lower[text[i]] == 0 {
			return i
		}
	}
	return len(text)
}

// clean undoes what word processors and pasting do to a name.
func clean(text string) string {
	text = strings.TrimFunc(text, func(r rune) bool {
		return unicode.In(r, unicode.White_Space, unicode.Cf) || strings.ContainsRune(quotes, r)
	})
	for _, hyphen := range [...]string{"\u2010", "\u2011", "\u2013"} {
		text = strings.ReplaceAll(text, hyphen, "-")
	}
	return text
}

func startsAsBrowser(text string) bool {
	const n = len("mozilla")
	return len(text) > n && text[n] == '/' && strings.EqualFold(text[:n], "mozilla")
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

// Compare orders tokens by length and then by their lower case.
func Compare(a, b string) int {
	if len(a) != len(b) {
		return len(a) - len(b)
	}
	for i := range len(a) {
		if lower[a[i]] != lower[b[i]] {
			return int(lower[a[i]]) - int(lower[b[i]])
		}
	}
	return 0
}

// Initial returns one bit that stands for the first character of text, in either
// letter case. Two texts whose bits differ usually have different tokens, which
// spares comparing them. "*" shares its bit with all that cannot start a token.
func Initial(text string) uint64 {
	if text == "" {
		return 0
	}
	return 1 << (lower[text[0]] % 64)
}

// UnsureInitials are those that say nothing of a text's token. The token of both
// `Mozilla/5.0 (compatible; FooBot)` and `"FooBot"` starts with F, so they are the
// bit of "m", and the bit of quotes and blanks.
const UnsureInitials uint64 = 1<<('m'%64) | 1

// Mentions reports whether the value of a user-agent line names token.
func Mentions(value, token string) bool {
	if Initial(value)&(Initial(token)|UnsureInitials) == 0 && strings.IndexByte(value, ',') < 0 {
		return false
	}
	for name := range Tokens(value) {
		if Compare(name, token) == 0 {
			return true
		}
	}
	return false
}

// Tokens yields the tokens that the value of a user-agent line names.
func Tokens(value string) iter.Seq[string] {
	return func(yield func(string) bool) {
		// The comma in "(KHTML, like Gecko)" does not make a list.
		more := value != Any && strings.Contains(value, ",") && !strings.Contains(value, "(")
		for name, rest := value, value; ; {
			if more {
				name, rest, more = strings.Cut(rest, ",")
			}
			token := Token(name)
			if token != "" && !yield(token) || !more {
				return
			}
		}
	}
}
