package lint

// This file judges the file as a whole: its format, encoding and size. Such a
// fault has one fix, so it gets one diagnostic however many lines it spoils.

import (
	"bytes"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/robots/robots/internal/scan"
)

// A format holds the first line, or 0, on which each sign was seen.
type format struct {
	group     int // a user-agent line
	page, tag int // the top of an HTML page; any markup
	rtf, nul  int
	invalid   int // bytes that are not UTF-8
	inRule    int // such bytes in a pattern
}

var (
	pageTag = regexp.MustCompile(`(?i)<(!doctype|\?xml|html|head|body)(\s|>|$)`)
	anyTag  = regexp.MustCompile(`<[!?/]?[A-Za-z-]`)
)

// observe takes in the current line.
func (f *format) observe(l *linter) {
	first := func(line *int, seen bool) {
		if *line == 0 && seen {
			*line = l.Number
		}
	}
	// A tag in a rule's value or in a comment does not make the file a page.
	isOtherText := l.Kind == scan.Unreadable || l.Kind == scan.Other
	if f.page == 0 && isOtherText && bytes.Contains(l.Text, []byte("<")) {
		text, _, _ := bytes.Cut(l.Text, []byte("#"))
		first(&f.page, pageTag.Match(text))
		first(&f.tag, l.Kind == scan.Unreadable && anyTag.Match(text))
	}
	first(&f.group, l.Kind == scan.UserAgent)
	first(&f.rtf, l.Number == 1 && bytes.HasPrefix(l.Text, []byte(`{\rtf`)))
	first(&f.nul, bytes.IndexByte(l.Text, 0) >= 0)
	first(&f.invalid, !utf8.Valid(l.Text))
	first(&f.inRule, l.Kind.IsRule() && !utf8.Valid(l.Value))
}

// conclude reports the fault of the whole file, once all its lines have been checked.
func (f *format) conclude(l *linter) {
	// replace puts one diagnostic in the place of all from the given line on.
	replace := func(from, line int, code, message string) {
		l.found = slices.DeleteFunc(l.found, func(d Diagnostic) bool { return d.Line >= from })
		l.reportAt(line, Error, code, message)
	}
	// Without any group, even a fragment of markup is likelier an error page than a robots.txt.
	if f.page == 0 && f.group == 0 {
		f.page = f.tag
	}
	switch {
	case f.rtf != 0:
		replace(1, 1, "rich-text",
			"this is a rich text (RTF) document, whose markup spoils the rules; save it as plain text")
		return
	case f.nul != 0 && f.group == 0: // beside groups that can be read, a stray NUL does no harm
		replace(1, f.nul, "not-utf8",
			"the file has NUL bytes, as binary data or UTF-16 without a byte order mark does, "+
				"so crawlers find no rules; save it as UTF-8 text")
		return
	case f.page != 0 && (f.group == 0 || f.group > f.page):
		effect := "crawlers find no rules and may fetch everything"
		if f.group != 0 {
			effect = "crawlers obey only the lines that its markup leaves whole"
		}
		replace(1, f.page, "html-page",
			"this is an HTML or XML page, so "+effect+"; serve plain text, or status 404 if there are no rules")
		return
	case f.page != 0: // the rules above it are sound, and keep their findings
		replace(f.page, f.page, "html-page",
			"an HTML page starts here, and crawlers skip its markup; serve the rules alone")
	}
	switch {
	case l.UTF16:
		l.reportAt(1, Warning, "not-utf8", "the file is UTF-16, in which most crawlers find no rules; save it as UTF-8")
	case f.inRule != 0:
		l.reportAt(f.inRule, Error, "not-utf8",
			"the pattern is not UTF-8, so it misses URLs that are; save the file as UTF-8")
	case f.invalid != 0:
		l.reportAt(f.invalid, Warning, "not-utf8",
			"the text is not UTF-8, which makes some crawlers give up on the file; save it as UTF-8")
	}
	if l.Truncated() {
		l.reportAt(l.Number+1, Error, "too-large",
			"the file reaches 500 KiB here, so this line and all after it are ignored; shorten it with wildcards")
	}
}
