package scan

// This file splits one line into its key and value.

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// A Kind says what a line is.
type Kind uint8

// The kinds of line. Those from Other on are records.
const (
	Blank      Kind = iota // nothing, or only a comment
	Unreadable             // text that is no record
	Other                  // a record with any key but the following
	UserAgent
	Allow
	Disallow
	Sitemap
	CrawlDelay
	ContentUsage
	ContentSignal
)

var keys = [...]string{
	UserAgent: "user-agent", Allow: "allow", Disallow: "disallow", Sitemap: "sitemap", CrawlDelay: "crawl-delay",
	ContentUsage: "content-usage", ContentSignal: "content-signal",
}

// Key returns the correct spelling of a known key, in lower case, or "".
func (k Kind) Key() string { return keys[k] }

// IsRule reports whether k is Allow or Disallow.
func (k Kind) IsRule() bool { return k == Allow || k == Disallow }

// IsPreference reports whether k is one of the records that package aipref reads.
func (k Kind) IsPreference() bool { return k == ContentUsage || k == ContentSignal }

// KindOf returns the kind of record that key, in any letter case, stands for.
func KindOf(key []byte) Kind {
	var word [len("content-signal")]byte
	if len(key) < len("allow") || len(key) > len(word) {
		return Other
	}
	switch lower(key[0]) {
	case 'u', 'a', 'd', 's', 'c':
	default:
		return Other
	}
	for i, c := range key {
		word[i] = lower(c)
	}
	switch string(word[:len(key)]) {
	case "user-agent", "useragent", "user agent", "user_agent", "user-agents":
		return UserAgent
	case "allow", "allowed":
		return Allow
	case "disallow", "disallowed", "disalow", "dissallow", "dissalow", "diasllow", "disallaw":
		return Disallow
	case "sitemap", "site-map", "sitemaps":
		return Sitemap
	case "crawl-delay", "crawldelay", "crawl delay", "crawl_delay":
		return CrawlDelay
	case "content-usage":
		return ContentUsage
	case "content-signal":
		return ContentSignal
	}
	return Other
}

// A Separator is what stands between a record's key and its value.
type Separator uint8

// The separators.
const (
	Colon     Separator = iota
	WideColon           // U+FF1A
	NoColon             // blanks alone
)

// A Line is one line of a file, or one of the records of a line that has lost
// its line breaks. Key, Value and Separator are set for records only.
type Line struct {
	Number     int    // from 1
	Text       []byte // the whole line, less its end
	Body       []byte // this record's part of Text, less any comment
	Key, Value []byte // as written, trimmed
	Kind       Kind
	Separator  Separator
	Continues  bool // another record came before it on the line

	rest []byte // the records of the line that are still to come
}

// split sets l to the first record in text, which is a line less its comment, or
// what is left of one. Only a line that starts with a user-agent record can hold more.
func (l *Line) split(text []byte) {
	l.Continues = len(l.rest) > 0
	l.Body, l.rest = text, nil
	text = Trim(text)
	if len(text) == 0 {
		l.Kind = Blank
		return
	}
	kind, n := readKey(text)
	if kind == UserAgent || l.Continues {
		end := n + nextRecord(text[n:])
		if end < len(text) {
			l.rest = l.Body[len(l.Body)-len(trimLeft(l.Body))+end:]
			l.Body, text = l.Body[:len(l.Body)-len(l.rest)], Trim(text[:end])
		}
	}
	value, separator := cutColon(text[n:])
	blanks := text[n : len(text)-len(value)]
	// A known key may lack its colon if one word follows, as in "Disallow /cart".
	isOneWord := separator == NoColon && kind != Other &&
		bytes.ContainsFunc(blanks, unicode.IsSpace) && !bytes.ContainsFunc(value, unicode.IsSpace)
	if n == 0 || separator == NoColon && !isOneWord {
		l.Kind = Unreadable
		return
	}
	l.Kind, l.Key, l.Separator, l.Value = kind, text[:n], separator, trimLeft(value)
}

// readKey returns the kind and the length of the key that text starts with.
func readKey(text []byte) (Kind, int) {
	n := keyEnd(text, 0)
	kind := KindOf(text[:n])
	if kind == Other && n < len(text) && text[n] == ' ' { // "user agent", "crawl delay"
		m := keyEnd(text, n+1)
		if k := KindOf(text[:m]); k != Other {
			return k, m
		}
	}
	return kind, n
}

// cutColon returns what follows the blanks and any colon that text starts with.
func cutColon(text []byte) ([]byte, Separator) {
	text = trimLeft(text)
	if len(text) > 0 && text[0] == ':' {
		return text[1:], Colon
	}
	if rest, ok := bytes.CutPrefix(text, []byte("：")); ok {
		return rest, WideColon
	}
	return text, NoColon
}

// nextRecord returns where in text a known key stands between white space and
// a colon, as in "User-agent: GPTBot Disallow: /", or else the length of text.
func nextRecord(text []byte) int {
	for rest := text; ; {
		i := bytes.IndexFunc(rest, unicode.IsSpace)
		if i < 0 {
			return len(text)
		}
		rest = trimLeft(rest[i:])
		kind, n := readKey(rest)
		_, separator := cutColon(rest[n:])
		if kind != Other && separator != NoColon {
			return len(text) - len(rest)
		}
	}
}

// IsInvisible reports whether r is a format character, such as a zero-width
// space or a direction mark. They come along with pasted text.
func IsInvisible(r rune) bool { return r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r) }

func isPadding(r rune) bool { return unicode.IsSpace(r) || IsInvisible(r) }

func isVisible(c byte) bool { return '!' <= c && c < utf8.RuneSelf }

// Trim returns text less the white space and invisible characters around it.
func Trim(text []byte) []byte {
	text = trimLeft(text)
	for len(text) > 0 && text[len(text)-1] == ' ' {
		text = text[:len(text)-1]
	}
	if len(text) == 0 || isVisible(text[len(text)-1]) {
		return text
	}
	return bytes.TrimRightFunc(text, isPadding)
}

func trimLeft(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	if len(text) == 0 || isVisible(text[0]) {
		return text
	}
	return bytes.TrimLeftFunc(text, isPadding)
}

// isKey marks the bytes that a key can hold: letters, digits, "-" and "_".
var isKey = func() (t [256]bool) {
	for c := range t {
		t[c] = lower(byte(c))-'a' < 26 || byte(c)-'0' < 10 || c == '-' || c == '_'
	}
	return t
}()

func keyEnd(text []byte, i int) int {
	for i < len(text) && isKey[text[i]] {
		i++
	}
	return i
}

func lower(c byte) byte {
	if c-'A' < 26 {
		return c + 'a' - 'A'
	}
	return c
}
