package urllist

// This file finds the header of an export, and its column of URLs.
//
// The header lies somewhere above the first row that has a URL. Whatever is above the header is
// skipped in silence, while a row below it that is no URL gets an error. So where it is
// unclear which row is the header, the earlier one is the safer choice:
//
//	Pages, last 28 days         a title
//	URL,Clicks                  the header
//	www.a.test/cart,9           a row, though it has no URL
//	https://a.test/,1           the first row that has one

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/robots/robots/internal/normal"
)

// maxHead is how many rows may come before the first URL of a table.
const maxHead = 20

const urlWord = `(urls?|uri|address|adresse|loc|pages?|seiten?|links?|path|target)`

var (
	// startsTarget matches text in which some cell is a URL or a path, whatever the separator.
	startsTarget = regexp.MustCompile(`(?i)(^|[\t,;\n])[\s\pZ"]*(https?://|/)`)

	// urlHeader matches the usual names of a column of URLs. Where there is only
	// one column, any words around such a name will do, as in "Landing page".
	urlHeader  = regexp.MustCompile(`(?i)^((page|full|top|häufigste)[ _-]?)?` + urlWord + `$`)
	onlyHeader = regexp.MustCompile(`(?i)^([^\t,;/]*[ _])?` + urlWord + `([ _][^\t,;/]*)?$`)

	// failedURL matches what stands where a URL should: nothing, "#N/A", "(not set)" or "a.test/cart".
	// A name such as "request.url" looks like the last, but is a header.
	failedURL  = regexp.MustCompile(`^($|#.|\(|[\pL\d_-]+(\.[\pL\d_-]+)+(:\d+)?(/|$))`)
	dottedName = regexp.MustCompile(`(?i)^[^/]*[._]` + urlWord + `$`)
)

func isFailedURL(cell string) bool {
	return failedURL.MatchString(cell) && !dottedName.MatchString(cell)
}

func isPath(cell string) bool { return strings.HasPrefix(cell, "/") }

// These say how sure a choice of header is.
const (
	noHeader = iota
	lastResort
	byPosition
	byName
)

// findTable tries each separator, and leaves lines after the likeliest header. With
// a name that is not "", the header must have that column. It reads no further than the first URL.
func findTable(lines *lineReader, name string) (best table) {
	for _, comma := range "\t;," {
		lines.at = 0
		h := readHead(newRowReader(lines, comma), name != "")
		t := h.guess()
		if name != "" {
			t = h.find(name)
		}
		t.comma = comma
		if len(t.header) > 1 && len(t.header) == len(h.first) {
			t.width = len(t.header)
		}
		// Of two that are as sure, the one whose header fits its first row in more columns is the better.
		if cmp.Or(t.certainty-best.certainty, t.width-best.width, t.end-best.end) > 0 {
			best = t
		}
	}
	lines.at = best.end
	return best
}

// A head is the top of a list, as one separator cuts it.
type head struct {
	above []candidate // the rows that could be a header
	first []string    // the cells of the first row that has a URL, if one was found
}

type candidate struct {
	row
	end int // its place in the lines that were read ahead
}

// cell returns the cell in a column, or "" if the row is too short.
func (c candidate) cell(column int) string {
	if column < len(c.cells) {
		return c.cells[column]
	}
	return ""
}

// filled returns how many cells are not empty. A spreadsheet pads a title with empty ones.
func (c candidate) filled() (n int) {
	for _, cell := range c.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

func (c candidate) isTitle() bool { return c.filled() == 1 && c.cells[0] != "" }

func (c candidate) table(column, certainty int) table {
	return table{header: c.cells, column: column, end: c.end, certainty: certainty}
}

func readHead(r *rowReader, hasName bool) (h head) {
	for rows := 0; rows <= maxHead && r.lines.at < maxHeadLines; {
		line, ok := r.lines.peek()
		isComment := strings.HasPrefix(line.Text, "#")
		// This is before the line is cut, so that a quote in a plain list makes no one wait for its end.
		if !ok || h.above == nil && !isComment && startsTarget.MatchString(line.Text) {
			break
		}
		w, _ := r.row()
		if w.isEmpty() {
			continue
		}
		rows++
		// A row such as "#1001,https://a.test/" is no comment if it fits the row above.
		fits := h.above != nil && len(w.cells) == len(h.above[len(h.above)-1].cells)
		hasTarget := slices.ContainsFunc(w.cells, startsTarget.MatchString)
		switch {
		case hasTarget && (!isComment || fits):
			h.first = w.cells
			return h
		case hasTarget || w.problem != nil:
		case !isComment || w.cells[0] == "#" || hasName:
			h.above = append(h.above, candidate{w, r.lines.at})
		}
	}
	return h
}

// maxHeadLines ends the search in a file that starts with nothing but empty rows.
const maxHeadLines = 10_000

// find returns the table whose header has a column with the given name.
func (h head) find(name string) table {
	for _, c := range slices.Backward(h.above) {
		column := slices.IndexFunc(c.cells, func(cell string) bool { return strings.EqualFold(cell, strings.TrimSpace(name)) })
		switch {
		case column < 0:
		case c.isTitle() || h.urlColumn() < 0:
			return c.table(column, lastResort)
		default:
			return c.table(column, byName)
		}
	}
	return table{}
}

// urlColumn returns the column of the first URL. It is -1 if there is none, or if that is
// not a cell by itself, which means that the separator is wrong.
func (h head) urlColumn() int {
	if column := slices.IndexFunc(h.first, normal.IsHTTP); column >= 0 {
		return column
	}
	return slices.IndexFunc(h.first, isPath)
}

// guess returns the table that the names in a row suggest, or else the place of the first URL.
func (h head) guess() table {
	if h.urlColumn() >= 0 {
		for _, c := range slices.Backward(h.above) { // a title such as "Pages, last week" may seem to have a name too
			if column := h.namedColumn(c); column >= 0 && !c.isTitle() {
				return c.table(column, byName)
			}
		}
		if t := h.guessByPosition(); t.certainty != noHeader {
			return t
		}
	}
	// A name is all that there is to go by if the list has one column, or no row has a URL.
	for _, c := range slices.Backward(h.above) {
		if column := slices.IndexFunc(c.cells, urlHeader.MatchString); column >= 0 {
			return c.table(column, lastResort)
		}
	}
	for _, c := range slices.Backward(h.above) {
		if len(c.cells) == 1 && onlyHeader.MatchString(c.cells[0]) {
			return c.table(0, lastResort)
		}
	}
	return table{}
}

// namedColumn returns the column that c names as one of URLs, or -1. The first row
// must bear that out, since a column named "Page" may well hold titles.
func (h head) namedColumn(c candidate) int {
	for _, fits := range []func(string) bool{normal.IsHTTP, isPath, isFailedURL} {
		for i, cell := range h.first[:min(len(h.first), len(c.cells))] {
			if fits(cell) && urlHeader.MatchString(c.cells[i]) {
				return i
			}
		}
	}
	return -1
}

// guessByPosition takes the column of the first URL. Its header is the top of the rows that lead down to that URL.
func (h head) guessByPosition() table {
	column, top := h.urlColumn(), len(h.above)-1
	if top < 0 || len(h.first) < 2 {
		return table{}
	}
	for ; top > 0 && !h.above[top-1].isTitle(); top-- {
		upper, lower := h.above[top-1], h.above[top]
		isJoined := upper.last+1 == lower.first && upper.cell(column) != "" && upper.filled() >= lower.filled()
		if !isJoined && !isFailedURL(lower.cell(column)) {
			break
		}
	}
	c := h.above[top]
	isRow := c.cell(column) != "" && isFailedURL(c.cell(column)) // so there is no header at all
	if isRow || len(c.cells) < 2 || len(c.cells) <= column {
		return table{}
	}
	return c.table(column, byPosition)
}
