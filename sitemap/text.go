package sitemap

// This file reads the names, attributes and text within tokens.

import (
	"bytes"
	"html"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

const blanks = " \t\r\n"

// tagName returns the name in a start or end tag, with any prefix.
func tagName(tag []byte) []byte {
	name := bytes.TrimPrefix(tag[1:], []byte("/"))
	for i, c := range name {
		if c <= ' ' || c == '>' || c == '/' {
			return name[:i]
		}
	}
	return name
}

// splitName cuts "image:loc" into "image" and "loc".
func splitName(name []byte) (prefix, local []byte) {
	if prefix, local, ok := bytes.Cut(name, []byte(":")); ok {
		return prefix, local
	}
	return nil, name
}

// attributes yields the name of each attribute of tag, and its value as written.
func attributes(tag []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for {
			before, rest, ok := bytes.Cut(tag, []byte("="))
			rest = bytes.TrimLeft(rest, blanks)
			if !ok || len(rest) == 0 {
				return
			}
			var value []byte
			if rest[0] == '"' || rest[0] == '\'' {
				value, tag, ok = bytes.Cut(rest[1:], rest[:1])
			} else {
				end := max(bytes.IndexAny(rest, blanks+">"), 0)
				value, tag = rest[:end], rest[end:]
			}
			before = bytes.TrimRight(before, blanks)
			if !ok || !yield(before[bytes.LastIndexAny(before, blanks)+1:], value) {
				return
			}
		}
	}
}

// entities is what a DOCTYPE says of references such as "&site;". They are never
// expanded, since a few lines of them can stand for gigabytes.
type entities struct {
	mayExist  bool            // so a name that neither XML nor HTML has is one
	overrides map[string]bool // those that it declares and that HTML has too
}

// entityMark stands in text for an entity of the DOCTYPE. It is not UTF-8, so no
// field takes a value that holds it.
const entityMark = "\xFF&\xFF"

var entityDeclaration = regexp.MustCompile(`<!ENTITY\s+([^\s%]+)`)

// declare takes in a DOCTYPE. One that has no quoted text neither declares an entity nor names a file that could.
func (e *entities) declare(doctype []byte) {
	e.mayExist, e.overrides = bytes.ContainsAny(doctype, `"'`), map[string]bool{}
	for _, m := range entityDeclaration.FindAllSubmatch(doctype, -1) {
		if _, ok := htmlEntity(string(m[1])); ok {
			e.overrides[string(m[1])] = true
		}
	}
}

// attribute returns the trimmed and unescaped value of an attribute of tag, or nil.
func (e *entities) attribute(tag []byte, wanted string) []byte {
	for name, value := range attributes(tag) {
		if bytes.EqualFold(name, []byte(wanted)) {
			return bytes.TrimSpace(e.appendUnescaped(nil, value))
		}
	}
	return nil
}

// appendUnescaped replaces only references that end in a semicolon, so "?a=1&copy=2" stays as it is.
func (e *entities) appendUnescaped(out, text []byte) []byte {
	for {
		before, rest, found := bytes.Cut(text, []byte("&"))
		out = append(out, before...)
		if !found {
			return out
		}
		n := 0
		for n < len(rest) && (startsName(rest[n]) || strings.IndexByte("0123456789#-.", rest[n]) >= 0) {
			n++
		}
		if n > 0 && n < len(rest) && rest[n] == ';' {
			out, text = append(out, e.meaning(string(rest[:n]))...), rest[n+1:]
		} else {
			out, text = append(out, '&'), rest
		}
	}
}

var predefined = map[string]string{"amp": "&", "lt": "<", "gt": ">", "quot": `"`, "apos": "'"}

// meaning returns the text for a reference, given what is between its '&' and its ';'.
func (e *entities) meaning(name string) string {
	if text, ok := predefined[name]; ok {
		return text
	}
	if digits, ok := strings.CutPrefix(strings.ToLower(name), "#"); ok {
		base := 10
		if hex, ok := strings.CutPrefix(digits, "x"); ok {
			digits, base = hex, 16
		}
		if n, err := strconv.ParseUint(digits, base, 64); err == nil {
			return string(rune(min(n, utf8.MaxRune+1))) // to HTML, 128 would be the euro sign
		}
	} else if text, ok := htmlEntity(name); ok && !e.overrides[name] {
		return text
	} else if e.mayExist {
		return entityMark
	}
	return "&" + name + ";"
}

func htmlEntity(name string) (text string, ok bool) {
	text = html.UnescapeString("&" + name + ";")
	return text, text == ";" || !strings.HasSuffix(text, ";") // or else it read only a start, as of "&copying;"
}

// withLineFeeds gives text the same line ends however the file was saved (XML 1.0 section 2.11).
func withLineFeeds(text []byte) []byte {
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

// isControl reports whether XML forbids c.
func isControl(c byte) bool { return c < ' ' && c != '\t' && c != '\n' && c != '\r' }
