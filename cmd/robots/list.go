package main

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
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/robots/robots/internal/input"
	"github.com/robots/robots/internal/normal"
)

// maxHead is how many lines, blank ones aside, may come before the first URL of a table.
const maxHead = 20

var urlHeader = regexp.MustCompile(`(?i)^((page|full|top|häufigste)[ _-]?)?(urls?|uri|address|adresse|loc|pages?|seiten?|links?|path|target)$`)

// A lineReader gives the lines of a list, first those that were read ahead.
type lineReader struct {
	ahead []input.Line
	next  func() (input.Line, error, bool)
	err   error

	unread   string // what Read has left of a line
	rowBytes int    // that Read has given since the last row
	rowStart int    // the first line in them that is not empty
}

func (r *lineReader) line() (line input.Line, ok bool) {
	if len(r.ahead) > 0 {
		line, r.ahead = r.ahead[0], r.ahead[1:]
		return line, true
	}
	if r.err == nil {
		line, r.err, ok = r.next()
	}
	return line, ok && r.err == nil
}

// Read gives one line at a time, so that each row is answered before the next is waited for.
func (r *lineReader) Read(p []byte) (int, error) {
	if r.rowBytes > input.MaxLine {
		return 0, errors.New("a row is longer than the limit of 1 MiB; a quote may be unclosed")
	}
	if r.unread == "" {
		line, ok := r.line()
		if !ok {
			return 0, io.EOF
		}
		r.unread = line.Text + "\n"
		if r.rowStart == 0 && line.Text != "" {
			r.rowStart = line.Number
		}
	}
	n := copy(p, r.unread)
	r.unread, r.rowBytes = r.unread[n:], r.rowBytes+n
	return n, nil
}

// readList calls take for each target in file.
func readList(file io.Reader, take func(target)) error {
	next, stop := iter.Pull2(input.Lines(input.Decode(file)))
	defer stop()
	r := &lineReader{next: next}
	var head []input.Line
	for line, ok := r.line(); ok; line, ok = r.line() {
		if strings.Trim(line.Text, " \t,;\"") != "" {
			head = append(head, line)
		}
		if _, isItem := line.Item(); isItem && startsTarget.MatchString(line.Text) || len(head) > maxHead {
			break
		}
	}
	var t table
	t, r.ahead = findTable(head)
	if len(t.header) > 1 {
		return cmp.Or(t.read(r, take), r.err)
	}
	for line, ok := r.line(); ok; line, ok = r.line() {
		if line, isItem := line.Item(); isItem && strings.Trim(line.Text, "\t,;\"") != "" {
			take(wholeLine(line))
		}
	}
	return r.err
}

// startsTarget matches a line in which some cell is a URL or a path.
var startsTarget = regexp.MustCompile(`(?i)(^|[\t,;])[\s\pZ"]*(https?://|/)`)

func wholeLine(line input.Line) target {
	t := target{Text: line.Text, line: line.Number}
	if strings.Contains(t.Text, "\t") {
		t.problem = fmt.Errorf(`line %d, %.200q, has several columns with tabs between them; add a header that names them, one "URL"`, t.line, t.Text)
	} else if t.Text[0] == '"' {
		if cells := split(t.Text, ','); len(cells) == 1 {
			t.Text, t.line = cells[0], 0
		}
	}
	return t
}

// A table is what a header says of the rows below it.
type table struct {
	comma  rune
	header []string
	column int // of the URLs
}

// findTable looks for a header in the lines up to the first URL, and returns those after it.
func findTable(head []input.Line) (t table, rows []input.Line) {
	for i, line := range slices.Backward(head) {
		for _, comma := range "\t;," {
			t := table{comma: comma, header: split(line.Text, comma)}
			if startsTarget.MatchString(line.Text) || len(t.header) == 0 || strings.HasPrefix(line.Text, "#") && t.header[0] != "#" {
				continue
			}
			first := split(head[len(head)-1].Text, comma)
			t.column = t.findColumn(first, i == len(head)-2)
			if t.column >= 0 {
				return t, head[i+1:]
			}
		}
	}
	return table{}, head
}

// findColumn returns the column that is named as one of URLs, and has one in the first row.
// Failing that, it is the first that has one, if that row comes next, or else any so named, or -1.
func (t table) findColumn(first []string, comesNext bool) int {
	for _, isTarget := range []func(string) bool{normal.IsHTTP, func(s string) bool { return strings.HasPrefix(s, "/") }} {
		for i, cell := range first[:min(len(first), len(t.header))] {
			if isTarget(cell) && urlHeader.MatchString(t.header[i]) {
				return i
			}
		}
		if i := slices.IndexFunc(first, isTarget); i >= 0 && i < len(t.header) && comesNext && len(first) > 1 && len(t.header) > 1 {
			return i
		}
	}
	return slices.IndexFunc(t.header, urlHeader.MatchString)
}

func newCSV(r io.Reader, comma rune) *csv.Reader {
	c := csv.NewReader(r)
	c.Comma, c.FieldsPerRecord, c.TrimLeadingSpace = comma, -1, comma != '\t'
	return c
}

// split returns the cells of a line, trimmed, up to any that is malformed.
func split(line string, comma rune) []string {
	cells, _ := newCSV(strings.NewReader(line), comma).Read()
	return trimAll(cells)
}

func trimAll(cells []string) []string {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}

// read calls take for the URL in each row.
func (t table) read(r *lineReader, take func(target)) error {
	rows := newCSV(r, t.comma)
	for {
		cells, err := rows.Read()
		cells = trimAll(cells)
		var malformed *csv.ParseError
		switch {
		case err == io.EOF:
			return nil
		case err != nil && !errors.As(err, &malformed):
			return err
		case err != nil && (malformed.Err != csv.ErrBareQuote || len(cells) <= t.column): // a stray quote in a later cell does no harm
			take(target{problem: fmt.Errorf("line %d: %w", r.rowStart, malformed.Err)})
		case strings.Join(cells, "") == "" || strings.HasPrefix(cells[0], "#") || slices.Equal(cells, t.header):
		case len(cells) <= t.column || cells[t.column] == "":
			take(target{problem: fmt.Errorf("line %d has no URL in the column %.200q", r.rowStart, t.header[t.column])})
		case strings.Join(cells[min(len(cells), len(t.header)):], "") != "":
			take(target{Text: cells[t.column], problem: fmt.Errorf("line %d has more columns than the header; put quotes around a URL that holds %q", r.rowStart, t.comma)})
		default:
			take(target{Text: cells[t.column]})
		}
		r.rowBytes, r.rowStart = 0, 0
	}
}
