package sitemap

// This file holds the guesses for XML that is not well formed. The same tags can
// be sound or broken, and only what follows tells which:
//
//	<item><parts><item>bolt</item></parts><link>…     an item that has parts
//	<item><title>A<item><title>B</title><link>…       an item that was cut short
//
// So before any guess the reader looks ahead. If the element in doubt is closed
// where XML says that it must be, nothing is guessed.

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"unicode/utf8"
)

var (
	errDamage = errors.New("the file is too damaged to read on")
	entryTag  = regexp.MustCompile(`(?i)</?(\w+:)?(url|sitemap|item|entry)[\s>]`)
)

// isAffordable reports whether the bytes that were gone over more than once are
// still few enough, next to the file so far, to keep the time linear.
func (x *xmlReader) isAffordable(bytes int) bool { return bytes <= 16*(x.read+maxToken) }

// closes reports whether the open elements from level up get their end tags in
// order, within the next 1 MiB. Those that open meanwhile may lack theirs, as
// <br> does, unless they are entries.
func (x *xmlReader) closes(level int) bool {
	var opened [][]byte
	next, offset := len(x.open)-1, 0
	defer func() { x.lookedAhead += offset }()
	for offset < maxValue && x.isAffordable(x.lookedAhead) {
		t := x.peek(offset)
		offset += len(t.raw)
		switch {
		case t.unclosed:
			return false
		case t.kind == startTag:
			opened = append(opened, tagName(t.raw))
		case t.kind == endTag:
			name := tagName(t.raw)
			for len(opened) > 0 && !bytes.EqualFold(opened[len(opened)-1], name) {
				if _, local := splitName(opened[len(opened)-1]); x.isEntry(knownName(local)) {
					return false
				}
				opened = opened[:len(opened)-1]
			}
			switch {
			case len(opened) > 0:
				opened = opened[:len(opened)-1]
			case !x.isNamed(next, name):
				return false
			case next == level:
				return true
			default:
				next--
			}
		}
	}
	return false
}

// innermostCloses reports whether the innermost element gets its end tag. It remembers
// a yes, so that the children of a sound element do not each look ahead again.
func (x *xmlReader) innermostCloses() bool {
	x.top().closes = x.top().closes || x.closes(len(x.open)-1)
	return x.top().closes
}

// closeBefore gives up the elements whose end tags were lost before e starts.
func (x *xmlReader) closeBefore(e element, hasPrefix bool) {
	startsEntry := x.isEntry(e.name) || isRoot(e.name)
	switch {
	case startsEntry && (e.own || !hasPrefix): // an unclosed element may be what gave e its namespace
		for x.inEntry || len(x.open) > 0 && x.top().hidden {
			// In a sitemap, a url directly within another can only be the next.
			if isNext := e.own && !x.isFeed() && x.depthInEntry() == 0; !isNext && x.innermostCloses() {
				return
			}
			x.abandon(len(x.open) - 1)
		}
	case e.own && x.isField(e):
		for x.depthInEntry() > 0 && !x.innermostCloses() {
			x.abandon(len(x.open) - 1)
		}
	}
}

// dropNotices gives up the elements that a script's warning left open between
// entries, as in "<br><b>Notice". If they do get end tags, those close nothing.
func (x *xmlReader) dropNotices() {
	for len(x.open) > 0 && !isRoot(x.top().name) && x.top().name != "channel" && x.top().declared == x.declared {
		x.pop()
	}
}

// isNeverClosed reports whether name is one of those that HTML may leave open.
// Those of a long description would pass for deep nesting.
func isNeverClosed(name string) bool {
	return name == "br" || name == "hr" || name == "img" || name == "p" || name == "li"
}

// nestedCommentLength returns the length of a comment that starts as t and has others
// within it, which XML does not allow. It returns 0 unless the comment has an end of its own.
func (x *xmlReader) nestedCommentLength(t token) int {
	depth, length, last := 0, 0, text
	for ; len(t.raw) > 0 && length < maxValue && x.isAffordable(x.lookedAhead); t = x.peek(length) {
		if t.kind == comment && !t.unclosed {
			depth += bytes.Count(t.content(), []byte("<!--"))
		}
		if depth == 0 {
			return 0
		}
		length, x.lookedAhead = length+len(t.raw), x.lookedAhead+len(t.raw)
		if t.kind == text && last != startTag { // or else it is an arrow in a field
			depth -= bytes.Count(t.raw, []byte("-->"))
		}
		if depth <= 0 {
			return length
		}
		last = t.kind
	}
	return 0
}

// lostEnd returns where t should have ended if it is a comment, CDATA section or
// instruction that has lost its end, which is before the next entry's tag. Else it is 0.
func (x *xmlReader) lostEnd(t token) int {
	if t.kind != cdata && t.kind != comment && t.kind != instruction {
		return 0
	}
	// One that was not closed runs to the end of the file, or of a later one.
	if !t.unclosed && !bytes.Contains(t.content(), []byte(sections[t.kind][0])) {
		return 0
	}
	if at := entryTag.FindIndex(t.raw); at != nil && x.hasLostEnd(t) {
		return at[0]
	}
	return 0
}

// hasLostEnd reports whether the entry's tag within the section t is a real one, and not quoted.
func (x *xmlReader) hasLostEnd(t token) bool {
	switch {
	case t.unclosed:
		// A comment too long to see the end of may be entries that were taken out on purpose.
		mayGoOn := len(t.raw) == maxToken && t.kind == comment && !x.inEntry && !bytes.Contains(t.content(), []byte("--"))
		return !mayGoOn
	case len(x.open) == 0 && x.root != "":
		return false // it comes after the root, so no entry is missing
	case t.kind == comment:
		return true // a comment may not hold "--"
	case x.inEntry && x.isBroken, !utf8.Valid(t.raw), slices.ContainsFunc(t.raw, isControl):
		return true // the file is not well formed anyway
	case t.kind == cdata && x.inURLField() && !x.top().hidden:
		return true // no URL holds both an entry's tag and "<![CDATA["
	case x.inEntry:
		return !x.closes(x.entryLevel)
	}
	return len(x.open) > 0 && !x.endsInPlace(t)
}

// endsInPlace reports whether the section t, between entries, is followed by
// anything but the end tag of an element that is not open.
func (x *xmlReader) endsInPlace(t token) bool {
	for offset := len(t.raw); offset < maxValue && x.isAffordable(x.lookedAhead); {
		next := x.peek(offset)
		if next.kind == endTag && !next.unclosed {
			return x.isNamed(len(x.open)-1, tagName(next.raw))
		}
		if next.kind != text || next.unclosed {
			break
		}
		offset += len(next.raw)
		x.lookedAhead += len(next.raw)
	}
	return true
}

// skipUnclosed takes in what is left of a section that has lost its end.
func (x *xmlReader) skipUnclosed(section []byte) {
	if x.inEntry {
		x.abandon(x.entryLevel + 1)
	} else if len(x.open) > 0 && bytes.Contains(section, []byte("://")) {
		x.skip(x.line, errors.New("a comment or CDATA section is not closed"))
	}
}
