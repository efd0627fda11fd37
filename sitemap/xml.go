package sitemap

// This file finds the entries of the XML formats:
//
//	root                entry     its URL
//	urlset              url       loc
//	sitemapindex        sitemap   loc
//	rss, or RDF         item      link, or else guid
//	feed                entry     the href of link
//
// Names say what an element is, and not depth, so that a tag which is missing or
// extra spoils one entry at most. Namespaces are too often wrong to go by, and
// only prefixes are compared. What is within an entry is for entry.go.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// maxName keeps the open elements small. No name that matters is near it.
const maxName = 256

type xmlReader struct {
	*reader
	tokenizer

	isFeed  bool
	hasRoot bool
	roots   int   // that are open
	notRoot error // what the first element was, if not a root

	// A URL outside any entry may be a feed's own, or belong to an entry whose start tag is lost.
	strayURL      bool
	skippedBefore int // that URL

	open []element // within the entry, or else within the root
	entryState
}

// An element is one that is open.
type element struct {
	name string // without its prefix, in lower case
	own  bool   // it belongs to the format, and not to an extension
}

func (x *xmlReader) readAll() error {
	x.restart(nil)
	for !x.stopped {
		kind, token, err := x.next()
		if x.roots > 0 && !x.inEntry && !x.strayURL && bytes.Contains(token, []byte("://")) {
			x.strayURL, x.skippedBefore = true, x.skipped
		}
		switch {
		case err != nil:
		case kind == brokenTag && x.field > 0:
			err = x.addText(text, token)
		case kind == text || kind == cdata:
			err = x.addText(kind, token)
		case kind == brokenSection && x.inEntry:
			x.pop(0)
		case kind == brokenSection:
			if x.roots > 0 && bytes.Contains(token, []byte("://")) {
				x.skip(x.line, errors.New("a comment or CDATA section is not closed"))
			}
		case kind == endTag:
			x.end(token)
		case kind != ignored:
			err = x.begin(token, kind)
		}
		if x.extensionBytes > maxValue {
			err = errExtensions
		}
		if err == nil && !x.hasRoot && x.read > maxToken && x.notRoot != nil {
			return x.notRoot
		}
		if err != nil {
			return x.conclude(err)
		}
	}
	return nil
}

// conclude turns what ended the reading into its result.
func (x *xmlReader) conclude(err error) error {
	if x.inEntry {
		err = cutShort(err)
		x.endEntry()
	}
	if x.roots > 0 {
		err = cutShort(err)
	}
	switch {
	case !x.hasRoot && (err == io.EOF || err == errValue && x.notRoot != nil):
		return cmp.Or(x.notRoot, errors.New("not a sitemap: the XML has no element"))
	case err == io.EOF:
		return nil
	}
	return fmt.Errorf("line %d: %w", x.line, err)
}

func cutShort(err error) error {
	if err == io.EOF {
		return fmt.Errorf("the file is cut short: %w", io.ErrUnexpectedEOF)
	}
	return err
}

// names holds those that matter, so that a known name costs no allocation.
var names = func() map[string]string {
	m := map[string]string{}
	for name := range strings.FieldsSeq(`urlset sitemapindex rss rdf feed url sitemap item entry loc lastmod changefreq priority
		link guid pubdate updated date image video news title description thumbnail_loc content_loc player_loc duration
		publication publication_date name language caption`) {
		m[name] = name
	}
	return m
}()

func lowerName(local []byte) string {
	if name, ok := names[string(local)]; ok {
		return name
	}
	return strings.ToLower(string(local))
}

func isRoot(name string) bool {
	return name == "urlset" || name == "sitemapindex" || name == "rss" || name == "rdf" || name == "feed"
}

func (x *xmlReader) isEntry(name string) bool {
	if x.isFeed {
		return name == "item" || name == "entry"
	}
	return x.hasRoot && (name == "url" || name == "sitemap")
}

// isNeverClosed reports whether name is one of those that HTML may leave open.
// Kept open, those of a long description would pass for deep nesting.
func isNeverClosed(name string) bool {
	return name == "br" || name == "hr" || name == "img" || name == "p" || name == "li"
}

func (x *xmlReader) begin(tag []byte, kind tokenKind) error {
	prefix, local := tagName(tag)
	if len(prefix)+len(local) > maxName {
		if kind == brokenTag || !x.hasRoot {
			return nil
		}
		return fmt.Errorf("an element's name is longer than the limit of %d bytes", maxName)
	}
	name := lowerName(local)
	switch {
	case isRoot(name) && !x.inEntry, !x.isFeed && (name == "urlset" || name == "sitemapindex"):
		x.endEntry()
		if x.roots == 0 {
			x.hasRoot, x.isFeed = true, name != "urlset" && name != "sitemapindex"
		}
		x.roots++
	case !x.hasRoot: // a PHP notice may come before the root
		if x.notRoot == nil {
			x.notRoot = fmt.Errorf("line %d: %w", x.line, notASitemap(string(local)))
		}
	case x.isEntry(name) && kind == emptyTag: // it stands for nothing
		return nil
	case x.inEntry:
		x.beginInEntry(element{name, x.isOwn(prefix, tag)}, prefix, tag)
	case x.isEntry(name):
		x.beginEntry(name, prefix)
	case x.roots == 0: // servers append all sorts of things
	case name == "loc" && !x.isFeed && len(x.open) == 0 && len(prefix) == 0: // its entry's start tag is lost
		x.beginEntry("url", nil)
		x.beginInEntry(element{name, true}, prefix, tag)
	case name == "loc" && !x.isFeed && len(prefix) == 0:
		x.skip(x.line, errors.New("a loc stands in no url or sitemap element"))
		x.open = append(x.open, element{name: name})
	case !isNeverClosed(name):
		x.open = append(x.open, element{name: name})
	}
	if x.depth() > maxNesting {
		return errNesting
	}
	if kind == emptyTag {
		x.end(tag)
	}
	return nil
}

func (x *xmlReader) depth() int {
	if x.inEntry {
		return x.roots + 1 + len(x.open)
	}
	return x.roots + len(x.open)
}

func notASitemap(element string) error {
	switch strings.ToLower(element) {
	case "html", "head", "body", "meta", "title", "script", "div", "p", "br", "h1":
		return errors.New("this is an HTML page, not a sitemap")
	}
	return fmt.Errorf("not a sitemap: the root element is %q, not urlset, sitemapindex or that of a feed", element)
}

// end closes the innermost element with the name of tag. One that closes nothing is ignored.
func (x *xmlReader) end(tag []byte) {
	prefix, local := tagName(tag)
	name := lowerName(local)
	own := x.inEntry && x.isOwn(prefix, nil)
	for i, e := range slices.Backward(x.open) {
		if e.name == name && (own || !e.own) {
			x.pop(i + 1)
			x.closeInnermost()
			return
		}
	}
	switch {
	case own && x.isEntry(name):
		x.endEntry()
	case x.strayURL && x.isEntry(name) && !x.inEntry:
		if x.skipped == x.skippedBefore { // or else it is counted already
			x.skip(x.line, errors.New("an entry has no start tag"))
		}
		x.strayURL = false
	case isRoot(name) && x.roots > 0:
		x.endEntry()
		x.roots--
	}
}
