package robotstag

// This file finds a page's meta tags.

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/net/html"

	"github.com/robots/robots/internal/input"
)

func (r *reader) readPage(page io.Reader) error {
	// The input.Limited keeps an error that Peek would drop.
	buffered := bufio.NewReader(&input.Limited{R: io.LimitReader(page, maxPage), Left: maxPage})
	page = buffered
	head, _ := buffered.Peek(len(input.GzipMark))
	if string(head) == input.GzipMark { // it would read as a page without directives
		return errors.New("the page is gzip data, not text")
	}
	if input.IsUTF16(head) {
		page = input.Decode(page)
	}
	z := html.NewTokenizer(page)
	for {
		switch z.Next() {
		case html.ErrorToken:
			if z.Err() == io.EOF {
				return nil
			}
			return z.Err()
		case html.StartTagToken, html.SelfClosingTagToken:
			if isTag(z.Raw(), "meta") {
				r.readMeta(z)
			} else if isTag(z.Raw(), "noscript") { // a crawler that runs no scripts reads it
				z.NextIsNotRawText()
			}
		}
	}
}

// isTag spares the allocation that TagName makes.
func isTag(tag []byte, name string) bool {
	end := 1 + len(name)
	return len(tag) > end && tag[1]|0x20 == name[0] && bytes.EqualFold(tag[1:end], []byte(name)) &&
		(tag[end] <= ' ' || tag[end] == '/' || tag[end] == '>')
}

func (r *reader) readMeta(z *html.Tokenizer) {
	var name, content []byte
	for more := true; more; {
		var key, value []byte
		key, value, more = z.TagAttr()
		if string(key) == "name" && name == nil {
			name = value
		} else if string(key) == "content" && content == nil {
			content = value
		}
	}
	if r.isFor(string(name)) {
		r.readList(string(content), false)
	}
}
