package urllist

// This file reads a list of URLs as people save it: one a line, or as a column of
// an export from a spreadsheet, Search Console or a crawler.
//
//	Pages, last 28 days           any title is skipped
//	Clicks;URL                    a header makes it a table
//	12;"https://a.test/a;b"
//
// With no header each whole line is a target, since a URL may hold a comma.

import (
	"cmp"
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
)

// Read calls take for each target in file. In an export, they come from the column with the given name, unless that is "".
func Read(file io.Reader, name string, take func(Target)) error {
	next, stop := iter.Pull2(input.Lines(input.Decode(file)))
	defer stop()
	r := &lineReader{next: next}
	hasAccents := false
	takeText := func(line int, t Target) {
		if !utf8.ValidString(t.Text) {
			t.Problem = fmt.Errorf("line %d, %.200q, is not UTF-8; save it as CSV UTF-8", line, t.Text)
		} else if !hasAccents && !norm.NFC.IsNormalString(t.Text) {
			hasAccents = true
			note := fmt.Sprintf("line %d, %+.200q, has an accent as a character of its own, so it is another URL than %+.200q", line, t.Text, norm.NFC.String(t.Text))
			t.Note = strings.TrimPrefix(t.Note+"; "+note, "; ")
		}
		take(t)
	}
	switch t := findTable(r, name); {
	case t.header == nil && name != "":
		return cmp.Or(r.err, fmt.Errorf("no column is named %q; the first line is %.200q", name, firstLine(r)))
	case len(t.header) > 1:
		t.read(r, name == "", takeText)
	default:
		readLines(r, t.header != nil, takeText)
	}
	return r.err
}

func firstLine(r *lineReader) string {
	line, _ := r.line()
	return line.Text
}

// numberedRow matches a row that looks like a comment, as "#1001,https://a.test/" does.
var numberedRow = regexp.MustCompile(`(?i)^#[^\s/]*[\t,;]"?https?://`)

// readLines reads a list with one column. If one of its first lines seems to have several, it says so.
func readLines(r *lineReader, hasHeader bool, take func(line int, t Target)) {
	toDoubt := 3
	for line, ok := r.line(); ok; line, ok = r.line() {
		line, isItem := line.Item()
		if strings.Trim(line.Text, "\t,;\"") == "" || !isItem && !hasHeader && !numberedRow.MatchString(line.Text) {
			continue
		}
		t := Target{Text: line.Text}
		switch {
		case strings.Contains(t.Text, "\t"):
			t.Problem = fmt.Errorf(`line %d, %.200q, has several columns with tabs between them; add a header that names them, one "URL"`, line.Number, t.Text)
		case t.Text[0] == '"' && quotedCell.FindString(t.Text) == t.Text:
			t.Text = strings.TrimSpace(strings.ReplaceAll(t.Text[1:len(t.Text)-1], `""`, `"`))
		case toDoubt > 0 && looksLikeRow(t.Text):
			t.Note = fmt.Sprintf(`line %d, %.200q, looks like CSV, but each whole line is judged as one URL; add a header that names the columns, one of them "URL"`, line.Number, t.Text)
			toDoubt = 0
		}
		toDoubt--
		take(line.Number, t)
	}
}

var (
	quotedCell = regexp.MustCompile(`^"([^"]|"")*"`)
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
