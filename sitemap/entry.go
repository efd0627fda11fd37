package sitemap

// This file reads what is within one entry of the XML formats.

import (
	"bytes"
	"errors"
	"slices"

	"github.com/robots/robots/internal/normal"
)

// maxLocs is how many locs of one entry can wait for the fields that follow them.
const maxLocs = 16

var (
	errNoURL    = errors.New("an entry has no URL")
	errUnclosed = errors.New("an entry's URL is not closed, or has markup in it")
)

// An entryState is what has been read of the current entry.
type entryState struct {
	inEntry   bool
	prefix    []byte
	entryLine int

	page           Page
	locs           []string
	fieldAfterLoc  bool
	guid           string
	fault          error  // why a URL was lost
	bare           []byte // the text directly within the entry
	extensionBytes int

	field int    // the depth of the element whose text is wanted, or 0
	value []byte // that text
}

func (x *xmlReader) beginEntry(name string, prefix []byte) {
	x.open, x.strayURL = x.open[:0], false
	x.entryState = entryState{
		inEntry: true, prefix: append(x.prefix[:0], prefix...), entryLine: x.line,
		page: Page{Entry: Entry{Priority: defaultPriority, IsSitemap: name == "sitemap"}},
		locs: x.locs[:0], bare: x.bare[:0], value: x.value,
	}
}

// isOwn reports whether an element in an entry has neither a prefix nor, in a
// sitemap, a namespace of its own.
func (x *xmlReader) isOwn(prefix, tag []byte) bool {
	if len(prefix) > 0 && !bytes.EqualFold(prefix, x.prefix) {
		return false
	}
	if x.isFeed || bytes.IndexByte(tag, '=') < 0 {
		return true
	}
	namespace := attribute(tag, "xmlns")
	return len(namespace) == 0 || bytes.Contains(namespace, []byte("/schemas/sitemap/"))
}

func (x *xmlReader) isField(e element) bool {
	switch e.name {
	case "loc", "lastmod", "changefreq", "priority":
		return e.own && !x.isFeed
	case "link", "guid", "pubdate", "updated":
		return e.own && x.isFeed
	}
	return e.name == "date" && x.isFeed
}

func (x *xmlReader) beginInEntry(e element, prefix, tag []byte) {
	depth := len(x.open)
	switch {
	case e.own && x.isEntry(e.name) && (depth == 0 || x.isFeed): // the one before is not closed
		x.endEntry()
		x.beginEntry(e.name, prefix)
		return
	case depth == 0 || !x.isField(e):
	case x.open[depth-1].own && x.isEntry(x.open[depth-1].name): // nor is this, which shows only now
		name := x.open[depth-1].name
		x.endEntry()
		x.beginEntry(name, prefix)
	case x.isField(x.open[0]): // a field is not closed
		x.pop(0)
	}
	depth = len(x.open)
	if x.field == 1 && isURLField(x.open[0].name) && e.name != "url" { // "<loc><url>" does no harm
		x.field, x.fault = 0, errUnclosed
	}
	if isNeverClosed(e.name) {
		return
	}
	x.open = append(x.open, e)
	switch {
	case x.field > 0:
	case depth == 0 && x.isField(e):
		x.field, x.value = 1, x.value[:0]
		if isURLField(e.name) && (x.fieldAfterLoc && !x.isFeed || len(x.locs) == maxLocs) {
			x.deliver()
		}
		if e.name == "link" && !isAlternate(tag) {
			x.field = 0
		} else if e.name == "link" && len(x.locs) == 0 { // later ones are other forms of the page
			x.addLoc(attribute(tag, "href")) // as in Atom; RSS has it as text
		}
	case x.extensions && !x.isFeed && x.startExtension(x.open[0].name, e.name, depth, tag):
		x.field, x.value = depth+1, x.value[:0]
	}
}

func isURLField(name string) bool { return name == "loc" || name == "link" }

func (x *xmlReader) addText(kind tokenKind, token []byte) error {
	into := &x.value
	switch {
	case x.field > 0:
	case len(x.open) > 0 || len(bytes.TrimSpace(token)) == 0:
		return nil
	case x.inEntry:
		into, token = &x.bare, bytes.TrimSpace(token)
	default:
		if x.roots > 0 && normal.IsHTTP(string(bytes.TrimSpace(token))) {
			x.skip(x.line, errors.New("a URL stands in no entry"))
		}
		return nil
	}
	if kind == cdata {
		*into = append(*into, token...)
	} else {
		*into = appendUnescaped(*into, token)
	}
	if len(*into) > maxValue {
		return errValue
	}
	return nil
}

// pop gives up the elements that are open below the given depth. Their end tags are lost.
func (x *xmlReader) pop(depth int) {
	if x.field > depth {
		if x.field == 1 && isURLField(x.open[0].name) {
			x.fault = errUnclosed
		}
		x.field = 0
	}
	x.open = x.open[:depth]
}

func (x *xmlReader) closeInnermost() {
	depth := len(x.open)
	outer, name := x.open[0].name, x.open[depth-1].name
	x.open = x.open[:depth-1]
	if depth != x.field {
		return
	}
	x.field = 0
	value := bytes.TrimSpace(x.value)
	switch {
	case depth > 1:
		x.setExtension(outer, name, value)
	case isURLField(name):
		x.addLoc(value)
	case name == "guid":
		if normal.IsHTTP(string(value)) {
			x.guid, _ = x.location(value)
		}
	default:
		x.page.set(name, value)
		x.fieldAfterLoc = len(x.locs) > 0
	}
}

func (x *xmlReader) addLoc(value []byte) {
	if len(value) == 0 || x.isFeed && slices.Contains(x.locs, string(value)) {
		return
	}
	loc, err := x.entryLocation(value, x.page.IsSitemap)
	if err != nil {
		x.fault = err
		return
	}
	x.locs = append(x.locs, loc)
}

// deliver yields a page for each loc so far, and starts the next afresh.
func (x *xmlReader) deliver() {
	for _, loc := range x.locs {
		x.page.Loc = loc
		x.emit(x.page)
	}
	x.page = Page{Entry: Entry{Priority: defaultPriority, IsSitemap: x.page.IsSitemap}}
	x.locs, x.fieldAfterLoc, x.extensionBytes = x.locs[:0], false, 0
}

// endEntry gives up the open elements, and ends the current entry if there is one.
func (x *xmlReader) endEntry() {
	x.pop(0)
	if !x.inEntry {
		return
	}
	switch {
	case len(x.bare) == 0 || x.isFeed || !normal.IsHTTP(string(x.bare)):
	case len(x.locs) == 0: // some indexes leave out <loc>
		x.addLoc(x.bare)
	case !slices.Contains(x.locs, string(x.bare)):
		x.fault = errors.New("a URL stands in an entry but in no loc")
	}
	if len(x.locs) == 0 && x.guid != "" {
		x.locs = append(x.locs, x.guid)
	}
	switch {
	case x.fault != nil && (len(x.locs) == 0 || !x.isFeed):
		x.skip(x.entryLine, x.fault)
	case len(x.locs) == 0:
		x.skip(x.entryLine, errNoURL)
	}
	x.deliver()
	x.inEntry = false
}
