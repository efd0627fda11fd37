package markup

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

// maxDepth bounds the elements that are kept open. html.Parse has the same limit.
const maxDepth = 512

// A nesting is what the tags so far say about how to read the next.
type nesting struct {
	isXHTML    bool
	inNoscript bool
	open       []element // the outermost first
}

type element struct {
	name      string
	space     string // "svg", "math", or "" for HTML
	holdsHTML bool   // as SVG's foreignObject does
}

func set(names string) map[string]bool {
	m := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		m[name] = true
	}
	return m
}

var (
	// htmlOnly are the elements that end any SVG or MathML around them.
	htmlOnly = set(`b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img
		li listing menu meta nobr ol p pre ruby s small span strong strike sub sup table tt u ul var`)

	// neverOpen are the elements that have no content, or whose end tag closes nothing within them.
	neverOpen = set("area base body br col embed form head hr html img input link meta param source track wbr")

	// The end tag of one of these closes what is open within it. That of another, such as span, stops at a block.
	blocks = set(`address article aside blockquote button center dd details dir div dl dt fieldset figcaption figure footer
		h1 h2 h3 h4 h5 h6 header hgroup li listing main menu nav object ol p pre section summary template ul`)
	formatting = set("a b big code em font i nobr s small strike strong tt u")
	tableParts = set("caption table tbody td tfoot th thead tr")

	holdsHTML = map[string]map[string]bool{"svg": set("foreignobject desc title"), "math": set("mi mo mn ms mtext")}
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
func (n *nesting) start(z *html.Tokenizer, name string, isClosed bool) (isHTML bool) {
	if name == "html" {
		n.notice(z.Raw())
	}
	if !n.push(z, name, isClosed) || isClosed && n.isXHTML || n.inNoscript && name == "noscript" {
		z.NextIsNotRawText()
		return false
	}
	return true
}

func (n *nesting) push(z *html.Tokenizer, name string, isClosed bool) (isHTML bool) {
	if n.inForeign() && (htmlOnly[name] || name == "font" && strings.Join(attributes(z, "color", "face", "size"), "") != "") {
		for n.inForeign() {
			n.open = n.open[:len(n.open)-1]
		}
	}
	e := element{name: name}
	switch {
	case n.inForeign() && (name != "svg" || n.open[len(n.open)-1].name != "annotation-xml"):
		e.space = n.open[len(n.open)-1].space
	case name == "svg" || name == "math":
		e.space = name
	default:
		isClosed = neverOpen[name] || isClosed && n.isXHTML
	}
	e.holdsHTML = e.space == "" || holdsHTML[e.space][name]
	if e.space == "math" && name == "annotation-xml" {
		e.holdsHTML = strings.Contains(strings.ToLower(attributes(z, "encoding")[0]), "html")
	}
	if len(n.open) == maxDepth { // HTML lets p, li and td go unclosed
		n.open = slices.Delete(n.open, 0, maxDepth/2)
	}
	if !isClosed {
		n.open = append(n.open, e)
	}
	n.allowCDATA(z)
	return e.space == ""
}

// end takes in an end tag, which may close HTML and with it the SVG within.
func (n *nesting) end(z *html.Tokenizer, name string) {
	// It closes SVG only if no HTML lies between, and HTML only if nothing bars the way.
	metHTML, isBarred := false, false
	for i, e := range slices.Backward(n.open) {
		isHTML := e.space == ""
		if e.name == name && (isHTML && !isBarred || !isHTML && !metHTML) {
			n.open = n.open[:i]
			break
		}
		metHTML = metHTML || isHTML
		if isHTML && tableParts[e.name] || !isHTML && e.holdsHTML {
			isBarred = isBarred || !tableParts[name]
		} else if isHTML && blocks[e.name] {
			isBarred = isBarred || !blocks[name] && !formatting[name] && !tableParts[name]
		}
		if metHTML && isBarred {
			break
		}
	}
	n.allowCDATA(z)
}

func (n *nesting) allowCDATA(z *html.Tokenizer) {
	z.AllowCDATA(len(n.open) > 0 && n.open[len(n.open)-1].space != "")
}
