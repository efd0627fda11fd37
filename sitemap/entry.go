package sitemap

// This file reads what is within one entry of the XML formats.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/robots/robots/internal/normal"
)

// maxLocs is how many locs of one entry can wait for the fields that follow them.
const maxLocs = 16

var (
	errNoURL    = errors.New("an entry has no URL")
	errUnclosed = errors.New("an entry's URL is not closed, or has markup in it")
	errEntity   = errors.New("an entity of the DOCTYPE is used, and those are never expanded")
)

// An entryState is what has been read of the current entry.
type entryState struct {
	inEntry    bool
	entryLevel int // its place among the open elements
	entryLine  int
	isBroken   bool // it has an end tag that closes nothing

	page           Page
	locs           []string
	fieldAfterLoc  bool   // a field has followed the locs, so another loc starts another page
	dateRank       int    // of the field that gave the page's date
	fault          error  // why a URL was lost
	bare           []byte // the text directly within the entry
	extensionBytes int

	// A feed's entry that has no link as text uses its best href, or else its guid, or else an Atom link.
	href, atomHref rankedLink
	guid           string

	fieldLevel int    // the place of the element whose text is wanted, or 0
	value      []byte // that text
}

type rankedLink struct {
	loc  string
	rank int
}

func (x *xmlReader) beginEntry(e element, tag []byte) error {
	x.strayURL = false
	x.entryState = entryState{
		inEntry: true, entryLevel: len(x.open), entryLine: x.line,
		page: Page{Entry: Entry{Priority: defaultPriority, IsSitemap: e.name == "sitemap"}},
		locs: x.locs[:0], bare: x.bare[:0], value: x.value,
	}
	return x.push(e, tag)
}

// depthInEntry returns how many elements are open within the entry, or -1 outside one.
func (x *xmlReader) depthInEntry() int {
	if !x.inEntry {
		return -1
	}
	return len(x.open) - 1 - x.entryLevel
}

func (x *xmlReader) isField(e element) bool {
	switch e.name {
	case "loc", "lastmod", "changefreq", "priority":
		return e.own && !x.isFeed()
	case "link", "guid", "pubdate", "updated", "modified", "published", "issued":
		return e.own && x.isFeed()
	case "date": // of Dublin Core, in RSS 1.0
		return x.isFeed() && (e.own || e.space.uri == "dc" || e.space.format == "date")
	}
	return false
}

func isURLField(name string) bool { return name == "loc" || name == "link" }

func (x *xmlReader) inURLField() bool {
	return x.inEntry && x.fieldLevel == x.entryLevel+1 && isURLField(x.open[x.fieldLevel].name)
}

func (x *xmlReader) beginInEntry(e element, tag []byte) error {
	depth, parent := x.depthInEntry(), x.top()
	e.hidden = parent.hidden || x.fieldLevel > 0 && !e.own && e.space != parent.space
	if x.extensions && !x.isFeed() && x.fieldLevel == 0 && !e.own && e.space.isDeclared {
		outer := e
		if depth > 0 {
			outer = x.open[x.entryLevel+1]
		}
		e.hidden = e.hidden || outer.name == "" || e.space.format != outer.name
	}
	if x.inURLField() && !e.hidden && e.name != "url" { // "<loc><url>" does no harm
		x.fault, x.fieldLevel = errUnclosed, 0
	}
	if err := x.push(e, tag); err != nil {
		return err
	}
	var wantsText bool
	switch {
	case x.fieldLevel > 0 || e.hidden:
	case depth == 0 && x.isField(e):
		wantsText = x.beginField(e.name, tag)
	case depth == 0 && e.name == "link" && (e.space.format == "feed" || e.space.uri == "atom") && x.isFeed():
		x.addHref(&x.atomHref, tag)
	case x.extensions && !x.isFeed():
		wantsText = x.startExtension(x.open[x.entryLevel+1].name, e.name, depth, tag)
	}
	if wantsText {
		x.fieldLevel, x.value = len(x.open)-1, x.value[:0]
	}
	return nil
}

// beginField takes in the start tag of a field, and reports whether its text is wanted.
func (x *xmlReader) beginField(name string, tag []byte) (wantsText bool) {
	if isURLField(name) && (x.fieldAfterLoc && !x.isFeed() || len(x.locs) == maxLocs) {
		x.deliver()
	}
	switch name {
	case "guid":
		return !bytes.EqualFold(x.attribute(tag, "isPermaLink"), []byte("false"))
	case "link":
		x.addHref(&x.href, tag) // as in Atom; RSS has it as text
		return x.isAlternate(tag)
	}
	return true
}

func (x *xmlReader) isAlternate(link []byte) bool {
	rel := strings.ToLower(string(x.attribute(link, "rel")))
	return rel == "" || rel == "alternate" || rel == "http://www.iana.org/assignments/relation/alternate" // RFC 4287 section 4.2.7.2
}

// addHref keeps the first link to HTML, or else the first of no stated type, or else the first.
func (x *xmlReader) addHref(best *rankedLink, link []byte) {
	href, mediaType := x.attribute(link, "href"), bytes.ToLower(x.attribute(link, "type"))
	rank := 1
	if bytes.Contains(mediaType, []byte("html")) {
		rank = 3
	} else if len(mediaType) == 0 {
		rank = 2
	}
	if len(href) == 0 || rank <= best.rank || !x.isAlternate(link) {
		return
	}
	loc, err := x.location(href)
	if err != nil {
		x.fault = err
		return
	}
	*best = rankedLink{loc, rank}
}

func (x *xmlReader) addText(t token) error {
	into := &x.value
	switch {
	case len(x.open) == 0 || x.top().hidden:
		return nil
	case x.fieldLevel > 0:
	case len(bytes.TrimSpace(t.raw)) == 0:
		return nil
	case x.depthInEntry() == 0:
		into, t.raw = &x.bare, bytes.TrimSpace(t.raw)
	case !x.inEntry && isRoot(x.top().name):
		x.checkStrayText(bytes.TrimSpace(x.appendText(nil, t)))
		return nil
	default:
		return nil
	}
	*into = x.appendText(*into, t)
	if len(*into) > maxValue {
		return errValue
	}
	return nil
}

func (x *xmlReader) appendText(out []byte, t token) []byte {
	if t.kind == cdata {
		return append(out, withLineFeeds(t.content())...)
	}
	return x.appendUnescaped(out, withLineFeeds(t.raw))
}

// checkStrayText reports text between entries that may stand for some.
func (x *xmlReader) checkStrayText(text []byte) {
	if bytes.Contains(text, []byte(entityMark)) {
		x.skip(x.line, errEntity)
	} else if normal.IsHTTP(string(text)) {
		x.skip(x.line, errors.New("a URL stands in no entry"))
	}
}

func (x *xmlReader) endField() {
	name, value := x.top().name, bytes.TrimSpace(x.value)
	x.fieldLevel = 0
	switch {
	case x.depthInEntry() > 1:
		x.setExtension(x.open[x.entryLevel+1].name, name, value)
	case isURLField(name):
		x.addLoc(value)
	case name == "guid":
		if normal.IsHTTP(string(value)) {
			x.guid, _ = x.location(value)
		}
	default:
		x.setField(name, value)
		x.fieldAfterLoc = len(x.locs) > 0
	}
}

func (x *xmlReader) addLoc(value []byte) {
	if len(value) == 0 {
		return
	}
	loc, err := x.entryLocation(value, x.page.IsSitemap)
	if err != nil {
		x.fault = err
	} else if !x.isFeed() || !slices.Contains(x.locs, loc) {
		x.locs = append(x.locs, loc)
	}
}

// deliver yields a page for each loc so far, and starts the next afresh.
func (x *xmlReader) deliver() {
	for _, loc := range x.locs {
		x.page.Loc = loc
		x.emit(x.page)
	}
	x.page = Page{Entry: Entry{Priority: defaultPriority, IsSitemap: x.page.IsSitemap}}
	x.locs, x.fieldAfterLoc, x.dateRank, x.extensionBytes = x.locs[:0], false, 0, 0
}

func (x *xmlReader) endEntry() {
	switch {
	case len(x.bare) == 0 || x.isFeed() || !normal.IsHTTP(string(x.bare)):
	case len(x.locs) == 0: // some indexes leave out <loc>
		x.addLoc(x.bare)
	case !slices.Contains(x.locs, string(x.bare)):
		x.fault = errors.New("a URL stands in an entry but in no loc")
	}
	if other := cmp.Or(x.href.loc, x.guid, x.atomHref.loc); len(x.locs) == 0 && other != "" {
		x.locs = append(x.locs, other)
	}
	switch {
	case x.fault != nil && (len(x.locs) == 0 || !x.isFeed()):
		x.skip(x.entryLine, x.fault)
	case len(x.locs) == 0:
		x.skip(x.entryLine, errNoURL)
	}
	x.deliver()
	x.inEntry = false
}

// location returns the URL that value stands for in the innermost element.
func (x *xmlReader) location(value []byte) (string, error) { return x.entryLocation(value, false) }

// entryLocation lets a sitemap's URL have any scheme, so that a walk can report it by name.
func (x *xmlReader) entryLocation(value []byte, isSitemap bool) (string, error) {
	switch {
	case len(value) == 0:
		return "", errNoURL
	case bytes.Contains(value, []byte(entityMark)):
		return "", errEntity
	case !utf8.Valid(value):
		return "", errors.New("the text is not UTF-8, and the file declares no other encoding")
	case slices.ContainsFunc(value, isControl):
		return "", errors.New("a URL holds a control character")
	}
	loc := string(value)
	if normal.IsHTTP(loc) {
		return loc, nil
	}
	if whole := x.addScheme(loc); whole != "" {
		return whole, nil
	}
	base, err := x.baseInForce()
	if err != nil {
		return "", err
	} else if base == nil {
		return loc, nil
	}
	resolved, err := resolve(base, loc)
	if err != nil || resolved.String() == "" || x.base != nil && !isSitemap && !normal.IsHTTP(resolved.String()) {
		return "", fmt.Errorf("%.40q is not an http(s) URL", loc)
	}
	return resolved.String(), nil
}
