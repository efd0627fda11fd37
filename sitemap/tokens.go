package sitemap

// This file cuts XML into tags and text. An XML decoder stops at the first fault,
// so the tokenizer is HTML's, which never does. But a fault can make it run on:
//
//	<xhtml:link href="https://example.com/de/></url><url><loc>…
//
// lacks a quote, so the tag would swallow entries up to the next one. A token that
// shows signs of this is cut short, and its rest is read again.

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

type tokenKind int

const (
	ignored tokenKind = iota // a comment, say
	text
	cdata
	startTag
	emptyTag
	endTag
	brokenTag     // a start tag that lacks its '>', or text after a bare '<'
	brokenSection // a comment or CDATA section that lacks its end
)

const (
	cdataStart = "<![CDATA["
	maxToken   = maxValue + 16<<10 // so that a value at the limit fits
)

var errDamage = errors.New("the file is too damaged to read on")

// A tokenizer yields tokens, each valid until the next.
type tokenizer struct {
	*html.Tokenizer
	input   io.Reader
	again   bytes.Reader // what comes before the rest of input
	decoded bool         // so a declared charset no longer counts

	line, lines  int // of the current token, and the line ends within it
	read, reread int // bytes
}

// restart goes on from the start of rest, which is the end of the current token.
func (z *tokenizer) restart(rest []byte) {
	if z.Tokenizer != nil {
		waiting, _ := io.ReadAll(&z.again) // it cannot fail
		rest = slices.Concat(rest, z.Buffered(), waiting)
	}
	z.again.Reset(rest)
	z.reread += len(rest)
	z.start(io.MultiReader(&z.again, z.input))
}

func (z *tokenizer) start(r io.Reader) {
	z.Tokenizer = html.NewTokenizer(r)
	z.AllowCDATA(true)
	z.SetMaxBuf(maxToken)
}

// next returns a token.
func (z *tokenizer) next() (tokenKind, []byte, error) {
	z.line, z.lines = z.line+z.lines, 0
	kind := z.Next()
	z.NextIsNotRawText() // a title is not HTML's
	raw, result := z.Raw(), ignored
	end := len(raw)
	switch {
	case len(raw) == 0 && kind == html.ErrorToken:
		return ignored, nil, z.failure()
	case raw[0] != '<' || kind == html.TextToken && !bytes.HasPrefix(raw, []byte(cdataStart)):
		result = text
	case kind == html.TextToken:
		result, end = cdata, sectionEnd(raw, cdataStart, "]]>")
	case bytes.HasPrefix(raw, []byte("<!--")):
		end = sectionEnd(raw, "<!--", "-->")
	default:
		result = tagKinds[kind]
		if i := bytes.IndexByte(raw[1:], '<'); i >= 0 && ranOn(raw, kind) {
			result, end = brokenTag, 1+i
			if raw[1] == '/' {
				result = endTag
			}
		}
	}
	z.read += end
	z.lines = bytes.Count(raw[:end], []byte("\n"))
	switch {
	case end < len(raw) && z.reread > 64*z.read+16*maxToken: // or the time would be quadratic
		return ignored, nil, errDamage
	case end < len(raw):
		z.restart(raw[end:])
	case z.Err() == html.ErrBufferExceeded || len(raw) >= maxToken || result == text && len(raw) > maxValue:
		return ignored, nil, errValue
	case kind == html.CommentToken && !z.decoded && bytes.HasPrefix(raw, []byte("<?xml ")):
		return ignored, nil, z.decode(string(attribute(raw, "encoding")))
	}
	if end < len(raw) && (result == cdata || result == ignored) {
		result = brokenSection
	}
	if result == cdata {
		return cdata, bytes.TrimSuffix(raw[len(cdataStart):end], []byte("]]>")), nil
	}
	return result, raw[:end], nil
}

var tagKinds = [html.DoctypeToken + 1]tokenKind{html.StartTagToken: startTag, html.SelfClosingTagToken: emptyTag, html.EndTagToken: endTag}

func (z *tokenizer) failure() error {
	if z.Err() == html.ErrBufferExceeded {
		return errValue
	}
	return z.Err()
}

// ranOn reports whether a tag that holds a '<' has run into the next. XML allows
// none there, but a lone one in a value, as in title="a < b", does no harm.
func ranOn(tag []byte, kind html.TokenType) bool {
	before, after, _ := bytes.Cut(tag[1:], []byte("<"))
	inValue := bytes.Count(before, []byte(`"`))%2 == 1
	return !inValue || kind == html.ErrorToken || bytes.Count(after, []byte(">")) > 1
}

var entryTag = regexp.MustCompile(`(?i)</?(\w+:)?(url|sitemap|item|entry)[\s>]`)

// sectionEnd returns where a comment or CDATA section ends. If it is never closed, or
// only by the end of a later one, that is where the next entry starts or ends.
func sectionEnd(token []byte, open, shut string) int {
	if bytes.HasSuffix(token, []byte(shut)) && !bytes.Contains(token[len(open):], []byte(open)) {
		return len(token)
	}
	if at := entryTag.FindIndex(token); at != nil {
		return at[0]
	}
	return len(token)
}

// decode reads the rest of the file in a declared charset.
func (z *tokenizer) decode(label string) error {
	encoding, name := charset.Lookup(label)
	switch {
	case label == "" || strings.HasPrefix(name, "utf-"): // text that could be read this far is not UTF-16
		return nil
	case encoding == nil:
		return fmt.Errorf("unsupported charset %.40q", label)
	}
	z.restart(nil)
	rest, _ := io.ReadAll(&z.again) // it cannot fail
	z.input, z.decoded = encoding.NewDecoder().Reader(io.MultiReader(bytes.NewReader(rest), z.input)), true
	z.start(z.input)
	return nil
}
