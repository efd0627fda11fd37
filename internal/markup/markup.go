// Package markup finds the tags in which a page speaks of itself: meta, link and base.
// It finds those that html.Parse does, in constant memory.
package markup

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"

	"github.com/robots/robots/internal/input"
)

// MaxPage is how many bytes of a page are read.
const MaxPage = 2 << 20

// prescan is how far into a page its charset may be declared, as HTML has it.
const prescan = 1024

// A Tag is a start tag, with the first value of each attribute that matters.
type Tag struct {
	Element                             string // "meta", "link" or "base"
	Name, Content, HTTPEquiv, Rel, Href string
	Line                                int  // from 1
	InNoscript                          bool // only a crawler that runs no scripts sees it
}

// Read calls take for each tag of page. One whose contentType is neither HTML nor XML has none.
func Read(page io.Reader, contentType string, take func(Tag)) error {
	mediaType, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	mediaType = strings.TrimSpace(mediaType)
	isXML := strings.HasSuffix(mediaType, "/xml") || strings.HasSuffix(mediaType, "+xml")
	if strings.Contains(mediaType, "/") && !isXML && !strings.Contains(mediaType, "html") && mediaType != "*/*" {
		return nil // a tag in Markdown or JSON is only quoted
	}
	// The Limited reader keeps an error that Peek would drop.
	buffered := bufio.NewReader(&input.Limited{R: io.LimitReader(page, MaxPage), Left: MaxPage})
	head, _ := buffered.Peek(prescan)
	if bytes.HasPrefix(head, []byte(input.GzipMark)) { // it would read as a page without directives
		return errors.New("the page is gzip data, not text")
	}
	switch encoding, name, declared := charset.DetermineEncoding(head, contentType); {
	case name == "utf-8", name == "replacement", name == "windows-1252" && !declared:
		// Decoding as "replacement" would blank the page, and an undeclared windows-1252 is only a guess.
		return readTags(buffered, nesting{isXHTML: isXML}, 1, take)
	default:
		return readTags(encoding.NewDecoder().Reader(buffered), nesting{isXHTML: isXML}, 1, take)
	}
}

func readTags(page io.Reader, n nesting, line int, take func(Tag)) error {
	z := html.NewTokenizer(page)
	for startsNoscript := false; ; {
		kind, first, isNoscript := z.Next(), line, startsNoscript
		line, startsNoscript = line+countLineEnds(z.Raw()), false
		switch kind {
		case html.ErrorToken:
			if z.Err() == io.EOF {
				return nil
			}
			return z.Err()
		case html.TextToken:
			if isNoscript { // a crawler that runs no scripts reads it as markup
				_ = readTags(bytes.NewReader(z.Raw()), nesting{isXHTML: n.isXHTML, inNoscript: true}, first, take) // the reader cannot fail
			}
		case html.CommentToken, html.DoctypeToken:
			n.notice(z.Raw())
		case html.EndTagToken:
			n.end(z, tagName(z.Raw()[1:]))
		case html.StartTagToken, html.SelfClosingTagToken:
			name := tagName(z.Raw())
			startsNoscript = n.start(z, name, kind == html.SelfClosingTagToken) && name == "noscript"
			if name == "meta" || (name == "link" || name == "base") && !n.inForeign() {
				a := attributes(z, "name", "content", "http-equiv", "rel", "href")
				take(Tag{name, a[0], a[1], a[2], a[3], a[4], first, n.inNoscript})
			}
		}
	}
}

// countLineEnds counts LF, CR and CRLF.
func countLineEnds(text []byte) int {
	n := bytes.Count(text, []byte("\n"))
	if bytes.IndexByte(text, '\r') >= 0 {
		n += bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
	}
	return n
}

// tagName returns the start of the name that follows the first byte of tag, in lower
// case. Unlike the tokenizer's TagName, it allocates nothing for a name that HTML has.
func tagName(tag []byte) string {
	name := make([]byte, 0, 32)
	for _, c := range tag[1:min(len(tag), cap(name))] {
		if c == '/' || c == '>' || c == ' ' || '\t' <= c && c <= '\r' && c != '\v' {
			break
		}
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		name = append(name, c)
	}
	return atom.String(name)
}

// attributes returns the first value of each of some attributes of the current tag.
func attributes(z *html.Tokenizer, keys ...string) []string {
	values, seen := make([]string, len(keys)), make([]bool, len(keys))
	for more := true; more; {
		var key, value []byte
		key, value, more = z.TagAttr()
		if i := slices.Index(keys, string(key)); i >= 0 && !seen[i] {
			values[i], seen[i] = string(value), true
		}
	}
	return values
}
