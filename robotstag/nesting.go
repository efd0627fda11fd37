package robotstag

// This file tells where tags are only text. In HTML, all that follows <title> or
// <script> is text up to the end tag, even after "<title/>". Within SVG and MathML
// those are ordinary elements, and in XHTML "/>" closes them. The tokenizer cannot
// know that alone, and would take the rest of this page for a title:
//
//	<svg><title/></svg><meta name="robots" content="noindex">
//
// The rules are those of the HTML Standard for "foreign content".

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// maxDepth bounds the elements that are followed within SVG. html.Parse has the same limit.
const maxDepth = 512

// A nesting is what the tags so far say about how to read the next.
type nesting struct {
	isXHTML    bool
	inNoscript bool
	open       []element // from the outermost svg or math on; empty in plain HTML
}

type element struct {
	name      string
	space     string // "svg", "math", or "" for HTML
	holdsHTML bool   // as SVG's foreignObject does
}

var (
	// htmlOnly are the elements that end any SVG or MathML around them.
	htmlOnly = strings.Fields(`b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img
		li listing menu meta nobr ol p pre ruby s small span strong strike sub sup table tt u ul var`)

	void = strings.Fields("area base br col embed hr img input link meta param source track wbr")

	holdsHTML = map[string][]string{"svg": {"foreignobject", "desc", "title"}, "math": {"mi", "mo", "mn", "ms", "mtext"}}
)

// notice takes in a declaration, or the html tag, by which a page may say that it is XHTML.
func (n *nesting) notice(raw []byte) {
	isComment := bytes.HasPrefix(raw, []byte("<!--"))
	if bytes.HasPrefix(raw, []byte("<?xml")) || !isComment && bytes.Contains(bytes.ToLower(raw), []byte("xhtml")) {
		n.isXHTML = true
	}
}

func (n *nesting) inForeign() bool { return len(n.open) > 0 && !n.open[len(n.open)-1].holdsHTML }

// start takes in a start tag. It reports whether that is left to HTML's rules for what is text.
func (n *nesting) start(z *html.Tokenizer, isClosed bool) (isHTML bool) {
	tag := z.Raw()
	if isTag(tag, "html") {
		n.notice(tag)
	}
	isHTML = true
	if len(n.open) > 0 || isTag(tag, "svg") || isTag(tag, "math") {
		isHTML = n.push(z, isClosed)
	}
	if !isHTML || isClosed && n.isXHTML || n.inNoscript && isTag(tag, "noscript") {
		z.NextIsNotRawText()
		return false
	}
	return true
}

func (n *nesting) push(z *html.Tokenizer, isClosed bool) (isHTML bool) {
	name, _ := z.TagName()
	e := element{name: string(name[:min(len(name), 32)])}
	endsForeign := slices.Contains(htmlOnly, e.name) || e.name == "font" && hasFontStyle(z)
	for endsForeign && n.inForeign() {
		n.open = n.open[:len(n.open)-1]
	}
	switch {
	case n.inForeign() && (e.name != "svg" || n.open[len(n.open)-1].name != "annotation-xml"):
		e.space = n.open[len(n.open)-1].space
	case e.name == "svg" || e.name == "math":
		e.space = e.name
	default:
		isClosed = len(n.open) == 0 || slices.Contains(void, e.name) || isClosed && n.isXHTML
	}
	e.holdsHTML = e.space == "" || slices.Contains(holdsHTML[e.space], e.name)
	if e.space == "math" && e.name == "annotation-xml" {
		encoding, _ := attributes(z, "encoding", "")
		e.holdsHTML = bytes.Contains(bytes.ToLower(encoding), []byte("html"))
	}
	if !isClosed && len(n.open) < maxDepth {
		n.open = append(n.open, e)
	}
	n.allowCDATA(z)
	return e.space == ""
}

func hasFontStyle(z *html.Tokenizer) bool {
	for more := true; more; {
		var key []byte
		key, _, more = z.TagAttr()
		if string(key) == "color" || string(key) == "face" || string(key) == "size" {
			return true
		}
	}
	return false
}

// end takes in an end tag. One that closes nothing here is ignored, although it
// may close HTML around the SVG. Reading on as SVG finds more tags, not fewer.
func (n *nesting) end(z *html.Tokenizer) {
	if len(n.open) == 0 {
		return
	}
	name, _ := z.TagName()
	for i, e := range slices.Backward(n.open) {
		if e.name == string(name[:min(len(name), 32)]) {
			n.open = n.open[:i]
			break
		}
	}
	n.allowCDATA(z)
}

func (n *nesting) allowCDATA(z *html.Tokenizer) {
	z.AllowCDATA(len(n.open) > 0 && n.open[len(n.open)-1].space != "")
}
