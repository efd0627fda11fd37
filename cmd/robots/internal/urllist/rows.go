package urllist

// This file cuts a list into rows and cells. Package csv does the cutting, but it is fed a line
// at a time. That shows which lines a row took, so that if a quote is never closed, they
// can be read again as rows of their own.

import (
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/robots/robots/internal/input"
)

// A lineReader gives the lines of a list, and can go back to any that it has not been told to forget.
type lineReader struct {
	next func() (input.Line, error, bool)
	err  error

	kept []input.Line
	at   int // in kept
}

func (r *lineReader) line() (line input.Line, ok bool) {
	if r.at == len(r.kept) && r.err == nil {
		line, r.err, ok = r.next()
		if line.Number == 1 && !input.IsText([]byte(line.Text)) {
			r.err = errNotText
		}
		if ok && r.err == nil {
			r.kept = append(r.kept, line)
		}
	}
	if r.at == len(r.kept) {
		return input.Line{}, false
	}
	r.at++
	return r.kept[r.at-1], true
}

// forget drops the lines that have been given, which keeps memory flat.
func (r *lineReader) forget() {
	if r.at == len(r.kept) {
		r.kept = r.kept[:0] // so that the next line needs no new array
	} else {
		r.kept = r.kept[r.at:]
	}
	r.at = 0
}

// peek returns the next line that is not blank, and leaves it to be given.
func (r *lineReader) peek() (line input.Line, ok bool) {
	for line, ok = r.line(); ok; line, ok = r.line() {
		if strings.TrimSpace(line.Text) != "" {
			r.at--
			return line, true
		}
		if r.at == len(r.kept) { // a new blank line between rows is never needed again, and there may be millions
			r.at--
			r.kept = r.kept[:r.at]
		}
	}
	return line, false
}

// A row is a line of a table, or several if a cell in quotes has line breaks.
type row struct {
	first, last int // the numbers of its lines
	cells       []string
	problem     error
}

func (w row) isEmpty() bool {
	return w.problem == nil && !slices.ContainsFunc(w.cells, func(cell string) bool { return cell != "" })
}

// A rowReader reads the rows of a table.
type rowReader struct {
	lines *lineReader
	csv   *csv.Reader

	unread string // of the line that csv is being fed
	asked  int    // for so many lines, for the row in hand
	bytes  int    // in those
}

func newRowReader(lines *lineReader, comma rune) *rowReader {
	r := &rowReader{lines: lines}
	r.csv = newCSV(r, comma)
	return r
}

func newCSV(from io.Reader, comma rune) *csv.Reader {
	c := csv.NewReader(from)
	c.Comma, c.FieldsPerRecord = comma, -1
	c.TrimLeadingSpace = comma != '\t' // which would trim empty cells away too
	return c
}

// Read feeds csv, and never goes past the end of a line. For a row that is too long, the list seems to end.
func (r *rowReader) Read(p []byte) (int, error) {
	if r.unread == "" {
		r.asked++
		line, ok := r.lines.line()
		r.bytes += len(line.Text) + 1
		if !ok || r.asked > 1 && r.bytes > input.MaxLine {
			return 0, io.EOF
		}
		r.unread = line.Text + "\n"
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// row returns the next row, which may be empty. Its cells are trimmed.
func (r *rowReader) row() (_ row, ok bool) {
	line, ok := r.lines.peek()
	if !ok {
		return row{}, false
	}
	w, start := row{first: line.Number, last: line.Number}, r.lines.at
	r.asked, r.bytes = 0, 0
	cells, err := r.csv.Read()
	switch {
	case err == nil:
		w.cells, w.last = cells, line.Number+r.asked-1
	case r.asked == 1:
		w.cells = splitStray(line.Text, r.csv.Comma)
	default:
		w.problem = fmt.Errorf("line %d has a quote that is not closed", line.Number)
		if r.bytes > input.MaxLine {
			w.problem = fmt.Errorf("%w within the limit of 1 MiB", w.problem)
		}
		r.lines.at = start + 1
	}
	for i, cell := range w.cells {
		w.cells[i] = strings.TrimSpace(cell)
	}
	return w, true
}

// splitStray cuts a line whose quotes break the rules of CSV, as in `12" shoe` or `"Best" shoe`.
// Such lines come from programs that quote nothing, so none of their cells goes on in the next line.
func splitStray(line string, comma rune) []string {
	lazy := newCSV(strings.NewReader(line+"\n"), comma)
	lazy.LazyQuotes = true
	cells, err := lazy.Read()
	if err == nil && !strings.HasSuffix(cells[len(cells)-1], "\n") { // or else it took a quote to be still open
		return cells
	}
	cells = strings.Split(line, string(comma))
	for i, cell := range cells {
		cells[i] = unquote(strings.TrimSpace(cell))
	}
	return cells
}

var quotedCell = regexp.MustCompile(`^"([^"]|"")*"$`)

// unquote returns text without its quotes, if they enclose all of it as CSV's do.
func unquote(text string) string {
	if !strings.HasPrefix(text, `"`) || !quotedCell.MatchString(text) {
		return text
	}
	return strings.TrimSpace(strings.ReplaceAll(text[1:len(text)-1], `""`, `"`))
}
