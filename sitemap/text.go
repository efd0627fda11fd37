package sitemap

// This file reads the names, attributes and text within tokens. The tokenizer's own
// functions will not do: they follow HTML, and turn "?a=1&copy=2" into "?a=1©=2".

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"
)

// tagName returns the prefix, if any, and the rest of the name in a start or end tag.
func tagName(tag []byte) (prefix, local []byte) {
	start := 1
	if tag[1] == '/' {
		start = 2
	}
	for i := start; i < len(tag); i++ {
		c := tag[i]
		switch {
		case c == ':' && prefix == nil:
			prefix, start = tag[start:i], i+1
		case c <= ' ' || c == '>' || c == '/':
			return prefix, tag[start:i]
		}
	}
	return prefix, tag[start:]
}

// attribute returns the trimmed and unescaped value of an attribute of tag, or nil.
func attribute(tag []byte, name string) []byte {
	const blanks = " \t\r\n"
	for {
		before, rest, ok := bytes.Cut(tag, []byte("="))
		rest = bytes.TrimLeft(rest, blanks)
		if !ok || len(rest) == 0 {
			return nil
		}
		var value []byte
		if rest[0] == '"' || rest[0] == '\'' {
			value, tag, ok = bytes.Cut(rest[1:], rest[:1])
		} else {
			end := max(bytes.IndexAny(rest, blanks+">"), 0)
			value, tag = rest[:end], rest[end:]
		}
		if !ok {
			return nil
		}
		before = bytes.TrimRight(before, blanks)
		if bytes.EqualFold(before[bytes.LastIndexAny(before, blanks)+1:], []byte(name)) {
			return bytes.TrimSpace(appendUnescaped(nil, value))
		}
	}
}

// maxReference is longer than any named character reference of HTML.
const maxReference = 40

// appendUnescaped replaces only the references that end in a semicolon.
func appendUnescaped(out, text []byte) []byte {
	for {
		i := bytes.IndexByte(text, '&')
		if i < 0 {
			return append(out, text...)
		}
		out, text = append(out, text[:i]...), text[i:]
		end := 1 + bytes.IndexAny(text[1:min(len(text), maxReference)], "&;")
		if text[end] != ';' {
			out, text = append(out, '&'), text[1:]
			continue
		}
		reference := string(text[:end+1])
		meaning := html.UnescapeString(reference)
		if meaning != ";" && strings.HasSuffix(meaning, ";") { // it took only the start, as of "&copy=2;"
			meaning = reference
		}
		out, text = append(out, meaning...), text[end+1:]
	}
}
