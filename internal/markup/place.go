package markup

// This file keeps what little must be known of a tag's place in its page.
//
// In HTML, all that follows <title> or <script> is text up to the end tag, even after
// "<title/>". Within SVG and MathML, and in XHTML, "/>" closes them. The tokenizer
// cannot know that alone, and would take the rest of this page for a title:
//
//	<svg><title/></svg><meta name="robots" content="noindex">

import (
	"bytes"

	"golang.org/x/net/html/atom"

	"github.com/robots/robots/internal/input"
)

// A place is what the tags so far say about the next.
type place struct {
	countsLines bool
	isXHTML     bool
	inNoscript  bool
	inBody      bool // the head has ended
	foreign     int  // the svg and math elements that are open
	templates   int  // the template elements that are open
}

// notice takes in a declaration, or the html tag, by which a page may say that it is XHTML.
func (p *place) notice(raw []byte) {
	isComment := bytes.HasPrefix(raw, []byte("<!--"))
	if bytes.HasPrefix(raw, []byte("<?xml")) || !isComment && bytes.Contains(bytes.ToLower(raw), []byte("xhtml")) {
		p.isXHTML = true
	}
}

// start takes in a start tag. It reports whether tags follow it, whatever HTML says of its element.
func (p *place) start(name atom.Atom, isClosed bool) (tagsFollow bool) {
	switch name {
	case atom.Html, atom.Head, atom.Title, atom.Meta, atom.Link, atom.Script, atom.Style, atom.Base, atom.Noscript, atom.Template:
	default: // Google allows no other element in the head
		p.inBody = p.inBody || p.templates == 0
	}
	if !isClosed {
		p.count(name, 1)
	}
	if p.foreign > 0 && (isClosed || name == atom.Title) {
		return true
	}
	return isClosed && p.isXHTML || p.inNoscript && name == atom.Noscript
}

// text takes in text that comes before the head has ended, right after the start tag of inside or else 0.
// Any that is not blank or the content of such an element ends the head, as a PHP notice does.
func (p *place) text(raw []byte, inside atom.Atom) {
	switch inside {
	case atom.Title, atom.Script, atom.Style, atom.Noscript:
	default:
		raw = bytes.TrimPrefix(raw, []byte(input.UTF8Mark))
		p.inBody = p.templates == 0 && len(bytes.Trim(raw, " \t\r\n\f")) > 0
	}
}

// count takes in an element that opens, with a change of 1, or closes, with -1.
func (p *place) count(name atom.Atom, change int) {
	switch name {
	case atom.Svg, atom.Math:
		p.foreign = max(p.foreign+change, 0)
	case atom.Template:
		p.templates = max(p.templates+change, 0)
	}
}

// within returns a Tag's Within.
func (p *place) within() string {
	if p.inNoscript {
		return "noscript"
	}
	if p.templates > 0 {
		return "template"
	}
	return ""
}
