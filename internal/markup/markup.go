// Package markup finds the tags in which a page speaks of itself: meta, link and base.
// On a real page it finds those that html.Parse does, in constant memory.
package markup

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"

	"github.com/robots/robots/internal/input"
	"github.com/robots/robots/internal/request"
)

// MaxPage is how many bytes of a page are read.
const MaxPage = 2 << 20

// prescan is how far into a page its charset may be declared, as HTML has it.
const prescan = 1024

// A Tag is a start tag.
type Tag struct {
	Element    string // "meta", "link" or "base"
	Attributes []html.Attribute
	Line       int    // from 1
	InBody     bool   // it comes after the head, as Google sees that
	Within     string // "noscript" or "template", whose content a browser does not act on; or ""
}

// Get returns the first value of an attribute, and whether t has it.
func (t Tag) Get(key string) (value string, ok bool) {
	for _, a := range t.Attributes {
		if a.Key == key {
			return a.Val, true
		}
	}
	return "", false
}

// Value returns the first value of an attribute, or "".
func (t Tag) Value(key string) string {
	value, _ := t.Get(key)
	return value
}

// MayHaveTags reports whether a body may be HTML or XML, going by its header. A tag in Markdown or JSON is only quoted.
func MayHaveTags(header http.Header) bool {
	mediaType := MediaType(header)
	return !strings.Contains(mediaType, "/") || isXML(mediaType) || strings.Contains(mediaType, "html") || mediaType == "*/*"
}

// MediaType returns the Content-Type in header, in lower case and without its parameters.
func MediaType(header http.Header) string {
	mediaType, _, _ := strings.Cut(strings.ToLower(header.Get("Content-Type")), ";")
	return strings.TrimSpace(mediaType)
}

func isXML(mediaType string) bool {
	return strings.HasSuffix(mediaType, "/xml") || strings.HasSuffix(mediaType, "+xml")
}

// Read calls take for each tag of page, unless its header says that it has none.
// Tags have their Line only if countsLines is set, since that costs a sixth of the time.
func Read(page io.Reader, header http.Header, countsLines bool, take func(Tag)) error {
	if !MayHaveTags(header) {
		return nil
	}
	contentType := header.Get("Content-Type")
	// The Limited reader keeps an error that Peek would drop.
	buffered := bufio.NewReader(&input.Limited{R: io.LimitReader(page, MaxPage), Left: MaxPage})
	head, _ := buffered.Peek(prescan)
	encoding, name, declared := charset.DetermineEncoding(head, contentType)
	isText := strings.HasPrefix(name, "utf-16") || strings.HasPrefix(http.DetectContentType(head), "text/")
	page = buffered
	switch coding := request.Coding(header); {
	case bytes.HasPrefix(head, []byte(input.GzipMark)): // it would read as a page without directives
		return errors.New("the page is gzip data, not text")
	case coding != "" && !isText: // a caller that has decoded the page may have left the header
		return fmt.Errorf("the page is still in its Content-Encoding, %q", coding)
	case name != "utf-8" && name != "replacement" && (name != "windows-1252" || declared):
		// Decoding as "replacement" would blank the page, and an undeclared windows-1252 is only a guess.
		page = encoding.NewDecoder().Reader(buffered)
	}
	return readTags(page, place{isXHTML: isXML(MediaType(header)), countsLines: countsLines}, 1, take)
}

func readTags(page io.Reader, p place, line int, take func(Tag)) error {
	z := html.NewTokenizer(page)
	for opened := atom.Atom(0); ; {
		z.AllowCDATA(p.foreign > 0)
		kind, first, inside := z.Next(), line, opened // the element whose start tag came just before, if any
		raw := z.Raw()
		opened = 0
		if p.countsLines {
			line += countLineEnds(raw)
		}
		switch kind {
		case html.ErrorToken:
			if z.Err() == io.EOF {
				return nil
			}
			return z.Err()
		case html.TextToken:
			if !p.inBody {
				p.text(raw, inside)
			}
			if inside == atom.Noscript { // a crawler that runs no scripts reads it as markup
				inner := p
				inner.inNoscript = true
				_ = readTags(bytes.NewReader(raw), inner, first, take) // the reader cannot fail
			}
		case html.CommentToken, html.DoctypeToken:
			p.notice(raw)
		case html.EndTagToken:
			if p.foreign > 0 || p.templates > 0 {
				p.count(tagName(raw[1:]), -1)
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			name := tagName(raw)
			if p.start(name, kind == html.SelfClosingTagToken) {
				z.NextIsNotRawText()
			} else {
				opened = name
			}
			switch name {
			case atom.Html:
				p.notice(raw)
			case atom.Meta, atom.Link, atom.Base:
				take(Tag{name.String(), z.Token().Attr, first, p.inBody, p.within()})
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

// tagName returns the name that follows the first byte of tag, or 0 if HTML has no such
// name. Unlike the tokenizer's TagName, it allocates nothing and leaves the name to be read again.
func tagName(tag []byte) atom.Atom {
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
	return atom.Lookup(name)
}
