package robotstag

// This file finds a page's meta tags.

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/robots/robots/internal/input"
)

// prescan is how far into a page its charset may be declared, as HTML has it.
const prescan = 1024

func (r *reader) readPage(page io.Reader, contentType string) error {
	mediaType, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	mediaType = strings.TrimSpace(mediaType)
	isXML := strings.HasSuffix(mediaType, "/xml") || strings.HasSuffix(mediaType, "+xml")
	if strings.Contains(mediaType, "/") && !isXML && !strings.Contains(mediaType, "html") && mediaType != "*/*" {
		return nil // a tag in Markdown or JSON is only quoted
	}
	// The Limited reader keeps an error that Peek would drop.
	buffered := bufio.NewReader(&input.Limited{R: io.LimitReader(page, maxPage), Left: maxPage})
	head, _ := buffered.Peek(prescan)
	if bytes.HasPrefix(head, []byte(input.GzipMark)) { // it would read as a page without directives
		return errors.New("the page is gzip data, not text")
	}
	switch encoding, name, declared := charset.DetermineEncoding(head, contentType); {
	case name == "utf-8", name == "replacement", name == "windows-1252" && !declared:
		// Decoding as "replacement" would blank the page, and an undeclared windows-1252 is only a guess.
		return r.readTags(buffered, nesting{isXHTML: isXML})
	default:
		return r.readTags(encoding.NewDecoder().Reader(buffered), nesting{isXHTML: isXML})
	}
}

func (r *reader) readTags(page io.Reader, n nesting) error {
	z := html.NewTokenizer(page)
	for isNoscript := false; ; {
		kind := z.Next()
		switch kind {
		case html.ErrorToken:
			if z.Err() == io.EOF {
				return nil
			}
			return z.Err()
		case html.TextToken:
			if isNoscript { // a crawler that runs no scripts reads it as markup
				_ = r.readTags(bytes.NewReader(z.Raw()), nesting{isXHTML: n.isXHTML, inNoscript: true}) // the reader cannot fail
			}
		case html.CommentToken, html.DoctypeToken:
			n.notice(z.Raw())
		case html.EndTagToken:
			n.end(z)
		case html.StartTagToken, html.SelfClosingTagToken:
			isMeta := isTag(z.Raw(), "meta")
			isNoscript = n.start(z, kind == html.SelfClosingTagToken) && isTag(z.Raw(), "noscript")
			if isMeta {
				r.readMeta(z)
			}
			continue
		}
		isNoscript = false
	}
}

// isTag spares the allocation that TagName makes.
func isTag(tag []byte, name string) bool {
	end := 1 + len(name)
	return len(tag) > end && tag[1]|0x20 == name[0] && bytes.EqualFold(tag[1:end], []byte(name)) &&
		(tag[end] <= ' ' || tag[end] == '/' || tag[end] == '>')
}

func (r *reader) readMeta(z *html.Tokenizer) {
	if name, content := attributes(z, "name", "content"); r.isFor(string(name)) {
		r.readList(string(content), false)
	}
}

// attributes returns the first value of each of two attributes of the current tag.
func attributes(z *html.Tokenizer, firstKey, secondKey string) (first, second []byte) {
	for more := true; more; {
		var key, value []byte
		key, value, more = z.TagAttr()
		if string(key) == firstKey && first == nil {
			first = value
		} else if string(key) == secondKey && second == nil {
			second = value
		}
	}
	return first, second
}
