// Package urllist reads a list of URLs as people save it: one a line, or as a column of
// an export from a spreadsheet, Search Console or a crawler.
//
//	Pages, last 28 days           any title is skipped
//	Clicks;URL                    a header makes it a table
//	12;"https://a.test/a;b"
//
// With no header each whole line is a target, since a URL may hold a comma.
// No row is dropped: one that is unusable gives a Target with a Problem.
package urllist

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/robots/robots/internal/input"
	"github.com/robots/robots/internal/login"
)

var errNotText = errors.New("it is not text; save it as CSV UTF-8")

// errEmpty is the error for a list with no target. It must not pass, since it is
// what a pipeline gives when its first step has failed.
var errEmpty = errors.New("it has no URLs")

// Read calls take for each target in file, as soon as it has been read. In an export,
// they come from the column with the given name, unless that is "".
func Read(file io.Reader, column string, take func(Target)) error {
	next, stop := iter.Pull2(input.Lines(input.Decode(file)))
	defer stop()
	lines := &lineReader{next: next}
	isEmpty, accentIsNoted := true, false
	takeText := func(line int, t Target) {
		isEmpty = false
		if !utf8.ValidString(t.Text) { // any encoding would be a guess, and give another URL
			t.Problem = fmt.Errorf("line %d, %s, is not UTF-8; save it as CSV UTF-8", line, quote(t.Text))
		} else if !accentIsNoted && !norm.NFC.IsNormalString(t.Text) { // as in names that were copied on a Mac
			accentIsNoted = true
			text := login.Redact(t.Text)
			t.addNote(fmt.Sprintf("line %d, %+.200q, has an accent as a character of its own, so it is another URL than %+.200q",
				line, text, norm.NFC.String(text)))
		}
		take(t)
	}

	switch t := findTable(lines, column); {
	case t.header == nil && column != "":
		if first, ok := lines.peek(); ok {
			return fmt.Errorf("no column is named %q; the first line is %s", column, quote(first.Text))
		}
	case len(t.header) > 1:
		t.read(lines, column == "", takeText)
	default:
		readLines(lines, t.header != nil, takeText)
	}
	if isEmpty {
		return cmp.Or(lines.err, errEmpty)
	}
	return lines.err
}

// numberedRow matches a row that looks like a comment, as "#1001,https://a.test/" does.
var numberedRow = regexp.MustCompile(`(?i)^#[^\s/]*[\t,;]"?https?://`)

// readLines reads a list with one column. Without a header, no quote joins two lines.
func readLines(lines *lineReader, hasHeader bool, take func(line int, t Target)) {
	toDoubt := 3 // of the first lines: if one of them seems to have several columns, that is noted
	for line, ok := lines.line(); ok; line, ok = lines.line() {
		lines.forget()
		line, isItem := line.Item()
		isBlank := strings.Trim(line.Text, "\t,;\"") == ""
		isComment := !isItem && !hasHeader && !numberedRow.MatchString(line.Text)
		if isBlank || isComment {
			continue
		}
		if hasHeader {
			line.Text = joinQuoted(line.Text, lines)
		}
		t := Target{Text: unquote(line.Text)} // a spreadsheet quotes a lone URL too, if it holds a comma
		t.dropBreaks(line.Number)
		switch {
		case strings.Contains(t.Text, "\t"):
			t.Problem = fmt.Errorf(`line %d, %s, has several columns with tabs between them; add a header that names them, one "URL"`,
				line.Number, quote(t.Text))
		case toDoubt > 0 && t.Text == line.Text && looksLikeRow(t.Text):
			t.Note = fmt.Sprintf(`line %d, %s, looks like CSV, but each whole line is judged as one URL; `+
				`add a header that names the columns, one of them "URL"`, line.Number, quote(t.Text))
			toDoubt = 0
		}
		toDoubt--
		take(line.Number, t)
	}
}

// maxBreaks is how many line breaks a URL may have in a list with one column. It keeps a stray quote from costing much.
const maxBreaks = 8

// joinQuoted returns first with the lines that follow it, if together they are one URL in quotes. Otherwise it takes no line.
func joinQuoted(first string, lines *lineReader) string {
	if !strings.HasPrefix(first, `"`) || quotedCell.MatchString(first) {
		return first
	}
	start, cell := lines.at, first
	for range maxBreaks {
		line, ok := lines.line()
		cell += "\n" + line.Text
		if !ok || swallowsURLs(cell[1:], false) {
			break
		}
		if quotedCell.MatchString(strings.TrimSpace(cell)) {
			return strings.TrimSpace(cell)
		}
	}
	lines.at = start
	return first
}

var (
	number     = regexp.MustCompile(`^"?[\d.]+%?"?$`)
	statusCode = regexp.MustCompile(`^"?[1-5]\d\d"?$`)
)

// looksLikeRow reports whether the commas or semicolons in a line are unlike those of a URL.
func looksLikeRow(line string) bool {
	cells := strings.Split(strings.ReplaceAll(line, ";", ","), ",")
	first, others := cells[0], cells[1:]
	switch {
	case len(others) == 0:
		return false
	case !strings.Contains(first, "/"), strings.HasPrefix(first, `"`), others[len(others)-1] == "":
		return true
	case number.MatchString(others[0]) && !strings.Contains(first, "@"): // maps have "/@52.5,13.4"
		return true
	}
	return slices.ContainsFunc(others, func(cell string) bool {
		return statusCode.MatchString(cell) || IsURL(cell) || strings.ContainsFunc(cell, unicode.IsSpace)
	})
}
