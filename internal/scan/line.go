package scan

// This file splits one line into its key and value.

import (
	"bytes"
	"unicode"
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
)

var keys = [...]string{
	UserAgent: "user-agent", Allow: "allow", Disallow: "disallow", Sitemap: "sitemap", CrawlDelay: "crawl-delay",
}

// Key returns the correct spelling of a known key, in lower case, or "".
func (k Kind) Key() string { return keys[k] }

// IsRule reports whether k is Allow or Disallow.
func (k Kind) IsRule() bool { return k == Allow || k == Disallow }

// KindOf returns the kind of record that key, in any letter case, stands for.
func KindOf(key []byte) Kind {
	var word [len("user-agents")]byte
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

// A Line is one line of a file. Key, Value and Separator are set for records only.
type Line struct {
	Number     int    // from 1
	Text       []byte // the whole line, less its end
	Key, Value []byte // as written, trimmed
	Kind       Kind
	Separator  Separator
}

// split reads text, a line less its comment.
func (l *Line) split(text []byte) {
	if text = bytes.TrimSpace(text); len(text) == 0 {
		l.Kind = Blank
		return
	}
	l.Kind = Unreadable
	n := keyEnd(text, 0)
	if n == 0 || n == len(text) {
		return
	}
	kind := KindOf(text[:n])
	if kind == Other && text[n] == ' ' { // "user agent", "crawl delay"
		m := keyEnd(text, n+1)
		if k := KindOf(text[:m]); k != Other {
			kind, n = k, m
		}
	}
	rest := text[n:]
	if !bytes.HasPrefix(rest, []byte(":")) {
		rest = bytes.TrimSpace(rest)
	}
	switch {
	case bytes.HasPrefix(rest, []byte(":")):
		l.Separator, rest = Colon, rest[1:]
	case bytes.HasPrefix(rest, []byte("：")):
		l.Separator, rest = WideColon, rest[len("："):]
	case kind != Other && len(rest) < len(text)-n && !bytes.ContainsFunc(rest, unicode.IsSpace):
		l.Separator = NoColon
	default:
		return
	}
	l.Kind, l.Key, l.Value = kind, text[:n], bytes.TrimSpace(rest)
}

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
