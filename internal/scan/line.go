package scan

// This file splits one line into its key and value.

import (
	"bytes"
	"encoding/binary"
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
	var lower [len("user-agents")]byte
	if len(key) > len(lower) {
		return Other
	}
	for i, c := range key {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		lower[i] = c
	}
	switch string(lower[:len(key)]) {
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
	// Nine records in ten start with one of three keys and a colon.
	if len(text) >= 8 {
		const lower = 0x2020202020202020 // sets the lower-case bit of eight letters
		word := binary.LittleEndian.Uint64(text)
		kind, n := Other, 0
		switch {
		case word|lower == binary.LittleEndian.Uint64([]byte("disallow")):
			kind, n = Disallow, len("disallow")
		case (word|lower)<<24 == binary.LittleEndian.Uint64([]byte("\x00\x00\x00allow")):
			kind, n = Allow, len("allow")
		case word|0x20 == binary.LittleEndian.Uint64([]byte("user-age")) && bytes.HasPrefix(text[8:], []byte("nt")):
			kind, n = UserAgent, len("user-agent")
		}
		if n > 0 && n < len(text) && text[n] == ':' {
			l.Kind, l.Key, l.Separator, l.Value = kind, text[:n], Colon, trim(text[n+1:])
			return
		}
	}
	l.splitAny(trim(text))
}

func (l *Line) splitAny(text []byte) {
	if len(text) == 0 {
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
	rest := trim(text[n:])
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
	l.Kind, l.Key, l.Value = kind, text[:n], trim(rest)
}

func keyEnd(text []byte, i int) int {
	for ; i < len(text); i++ {
		if c := text[i]; (c|0x20)-'a' >= 26 && c-'0' >= 10 && c != '-' && c != '_' {
			break
		}
	}
	return i
}

// trim is bytes.TrimSpace, quicker for one blank before ASCII text.
func trim(b []byte) []byte {
	if len(b) > 0 && b[0] == ' ' {
		b = b[1:]
	}
	if len(b) > 0 && b[0]-'!' < utf8.RuneSelf-'!' && b[len(b)-1]-'!' < utf8.RuneSelf-'!' {
		return b
	}
	return bytes.TrimSpace(b)
}
