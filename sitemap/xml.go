package sitemap

// This file finds the entries of the XML formats:
//
//	root                entry     its URL
//	urlset              url       loc
//	sitemapindex        sitemap   loc
//	rss, or RDF         item      link, or else guid
//	feed                entry     the href of link
//
// An element is the format's own if it is in the root's namespace, in the format's
// proper one or in none, since many files get that wrong. Any other belongs to
// another vocabulary. What is within an entry is for entry.go, and what to make of
// a broken file for repair.go.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/robots/robots/internal/input"
)

type xmlReader struct {
	*reader
	tokenizer
	entities
	stack
	entryState

	root    string    // the name of the last root, or "" before the first
	space   namespace // that of its elements
	notRoot error     // what the first element was, if not a root

	// A URL outside any entry may be a feed's own, or belong to an entry whose start tag is lost.
	strayURL      bool
	skippedBefore int // how many entries had been skipped before that URL

	lookedAhead, readAgain int // bytes that faults have cost
	resolved               int // bytes of xml:base that relative URLs have cost
}

func (x *xmlReader) readAll() error {
	x.spaces = map[string]namespace{}
	for !x.stopped {
		err := x.readToken()
		if x.extensionBytes > maxValue {
			err = errExtensions
		}
		if err == nil && x.root == "" && x.read > maxToken && x.notRoot != nil {
			return x.notRoot
		}
		if err != nil {
			return x.conclude(err)
		}
	}
	return nil
}

func (x *xmlReader) readToken() (err error) {
	t := x.peek(0)
	if n := x.nestedCommentLength(t); n > 0 {
		x.advance(token{raw: x.buf[x.pos:][:n]})
		return nil
	}
	end := x.lostEnd(t)
	if t.kind == doctype && t.unclosed { // it has lost a quote or a bracket
		end = bytes.IndexByte(t.raw, '>') + 1
	}
	switch {
	case end > 0:
		x.readAgain += len(t.raw) - end
		if !x.isAffordable(x.readAgain) {
			return errDamage
		}
		t.raw = t.raw[:end]
		x.skipUnclosed(t.raw)
	case len(t.raw) == 0:
		return x.err
	case len(t.raw) == maxToken || t.kind == text && len(t.raw) > maxValue:
		return errValue
	case !t.unclosed:
		err = x.take(t)
	}
	if err == nil {
		x.advance(t)
	}
	return err
}

func (x *xmlReader) take(t token) error {
	if len(x.open) > 0 && !x.inEntry && !x.strayURL && bytes.Contains(t.raw, []byte("://")) {
		x.strayURL, x.skippedBefore = true, x.skipped
	}
	switch t.kind {
	case text, cdata:
		return x.addText(t)
	case brokenTag:
		if x.fieldLevel > 0 { // as in "a <b"
			return x.addText(t)
		}
		return x.begin(t)
	case startTag, emptyTag:
		return x.begin(t)
	case endTag:
		x.end(tagName(t.raw))
	case doctype:
		x.declare(t.raw)
	case declaration:
		return x.decode(t, string(x.attribute(t.raw, "encoding")))
	}
	return nil
}

// conclude turns what ended the reading into its result.
func (x *xmlReader) conclude(err error) error {
	if len(x.open) > 0 && err == io.EOF {
		err = fmt.Errorf("the file is cut short: %w", io.ErrUnexpectedEOF)
	}
	x.abandon(0)
	switch {
	case x.root == "" && (err == io.EOF || err == errValue && x.notRoot != nil):
		return cmp.Or(x.notRoot, errors.New("not a sitemap: the XML has no element"))
	case err == io.EOF:
		return nil
	}
	return fmt.Errorf("line %d: %w", x.line, err)
}

// formats has the format of each root.
var formats = map[string]string{"urlset": "urlset", "sitemapindex": "urlset", "rss": "rss", "rdf": "rss", "feed": "feed"}

func isRoot(name string) bool { return formats[name] != "" }

func (x *xmlReader) isFeed() bool { return x.space.format != "urlset" }

func (x *xmlReader) isEntry(name string) bool {
	if x.isFeed() {
		return x.root != "" && (name == "item" || name == "entry")
	}
	return name == "url" || name == "sitemap"
}

func (x *xmlReader) isOwn(space namespace) bool {
	return space.uri == "" || space.uri == x.space.uri || space.format == x.space.format
}

func (x *xmlReader) newElement(tag []byte) element {
	prefix, local := splitName(tagName(tag))
	space := x.spaceOf(prefix, tag)
	return element{name: knownName(local), space: space, own: x.isOwn(space)}
}

func (x *xmlReader) begin(t token) error {
	name := tagName(t.raw)
	if len(name) > maxName {
		if t.kind == brokenTag || x.root == "" {
			return nil
		}
		return fmt.Errorf("an element's name is longer than the limit of %d bytes", maxName)
	}
	e, depth := x.newElement(t.raw), len(x.open)
	if x.isEntry(e.name) && t.kind == emptyTag { // it stands for nothing
		return nil
	}
	x.closeBefore(e, bytes.Contains(name, []byte(":")))
	if len(x.open) < depth {
		e = x.newElement(t.raw)
	}
	var err error
	switch {
	case isNeverClosed(e.name) && len(x.open) > maxNesting/2:
		return nil
	case x.inEntry:
		err = x.beginInEntry(e, t.raw)
	case len(x.open) == 0 && isRoot(e.name):
		err = x.beginRoot(e, t.raw)
	case len(x.open) == 0 && (!e.own || !x.isEntry(e.name)): // servers put all sorts of things before and after
		if x.root == "" && x.notRoot == nil {
			x.notRoot = fmt.Errorf("line %d: %w", x.line, notASitemap(string(name)))
		}
		return nil
	default:
		err = x.beginInRoot(e, t.raw)
	}
	if t.kind == emptyTag {
		x.close()
	}
	return err
}

func (x *xmlReader) beginRoot(e element, tag []byte) error {
	x.root, x.space = e.name, e.space
	if e.name == "rdf" { // the root of RSS 1.0 is not in the namespace of its items
		x.space = x.spaceOf(nil, tag)
	}
	x.space.format = formats[e.name]
	return x.push(e, tag)
}

// beginInRoot opens an element that is within no entry.
func (x *xmlReader) beginInRoot(e element, tag []byte) error {
	e.hidden = !e.own || len(x.open) > 0 && x.top().hidden
	switch {
	case e.hidden:
	case x.isEntry(e.name):
		x.dropNotices()
		return x.beginEntry(e, tag)
	case e.name == "loc" && !x.isFeed() && isRoot(x.top().name): // its entry's start tag is lost
		name := map[string]string{"urlset": "url", "sitemapindex": "sitemap"}[x.root]
		return errors.Join(x.beginEntry(element{name: name, own: true}, []byte("<"+name+">")), x.beginInEntry(e, tag))
	case e.name == "loc" && !x.isFeed():
		x.skip(x.line, errors.New("a loc stands in no url or sitemap element"))
	}
	return x.push(e, tag)
}

func notASitemap(element string) error {
	switch strings.ToLower(element) {
	case "html", "head", "body", "meta", "title", "script", "div", "p", "br", "h1":
		return input.ErrHTML
	}
	return fmt.Errorf("not a sitemap: the root element is %q, not urlset, sitemapindex or that of a feed", element)
}

// end closes the innermost element of that name, and gives up those within it.
func (x *xmlReader) end(name []byte) {
	for level := len(x.open) - 1; level >= 0; level-- {
		if x.isNamed(level, name) {
			x.abandon(level + 1)
			x.close()
			return
		}
	}
	prefix, local := splitName(name)
	switch {
	case !x.isEntry(knownName(local)) || !x.isOwn(x.spaceOf(prefix, nil)):
		x.isBroken = true
	case x.inEntry:
		x.abandon(x.entryLevel)
	case x.strayURL:
		if x.skipped == x.skippedBefore { // or else it is counted already
			x.skip(x.line, errors.New("an entry has no start tag"))
		}
		x.strayURL = false
	}
}

// close takes in the innermost element, which is whole.
func (x *xmlReader) close() {
	switch level := len(x.open) - 1; {
	case !x.inEntry:
	case level == x.entryLevel:
		x.endEntry()
	case level == x.fieldLevel:
		x.endField()
	}
	x.pop()
}

// abandon closes the elements from level up, whose end tags are lost.
func (x *xmlReader) abandon(level int) {
	for len(x.open) > level {
		if x.inURLField() && x.top().name != "url" {
			x.fault, x.fieldLevel = errUnclosed, 0
		}
		if len(x.open)-1 == x.fieldLevel {
			x.fieldLevel = 0
		}
		x.close()
	}
}
