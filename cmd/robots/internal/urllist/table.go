package urllist

// This file reads the column of URLs below a header.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/robots/robots/internal/normal"
)

// A table is what a header says of the rows below it. The zero table has no header.
type table struct {
	comma     rune
	header    []string
	column    int // of the URLs
	end       int // of the header, in the lines that were read ahead
	certainty int
	width     int // of the header, if the first row with a URL has as many columns; otherwise 0
}

// read calls take for each row that is not empty. If the column is a guess, it names any others that hold URLs.
func (t table) read(lines *lineReader, isGuess bool, take func(line int, t Target)) {
	rows, named := newRowReader(lines, t.comma), map[int]bool{t.column: true}
	for w, ok := rows.row(); ok; w, ok = rows.row() {
		lines.forget()
		if w.isEmpty() || slices.Equal(w.cells, t.header) { // two exports may have been joined
			continue
		}
		target := t.targetOf(w)
		target.addNote(t.noteSwallowed(w))
		if isGuess {
			target.addNote(t.noteOthers(w.cells, named))
		}
		take(w.first, target)
	}
}

func (t table) targetOf(w row) Target {
	switch {
	case w.problem != nil:
		return Target{Problem: w.problem}
	case len(w.cells) <= t.column || w.cells[t.column] == "":
		return Target{Problem: fmt.Errorf("line %d has no URL in the column %s", w.first, quote(t.header[t.column]))}
	case w.first != w.last && swallowsURLs(w.cells[t.column], t.mayBeRows(w.cells[t.column])):
		return Target{Problem: fmt.Errorf("line %d has a line break in the column %s", w.first, quote(t.header[t.column]))}
	case len(w.cells) > len(t.header) && strings.Join(w.cells[len(t.header):], "") != "":
		// The cell may be only the start of a URL, or belong to another column.
		problem := fmt.Errorf("line %d has more columns than the header; put quotes around a URL that holds %q", w.first, string(t.comma))
		return Target{Text: w.cells[t.column], Problem: problem}
	}
	target := Target{Text: w.cells[t.column]}
	target.dropBreaks(w.first)
	return target
}

// holdsURL matches a cell with a URL or a path that stands as it would in a row of its own.
var holdsURL = regexp.MustCompile(`(?i)https?://|[\t,;\n]/`)

// unbroken returns a URL without its line breaks, as a browser takes it. Search Console exports such URLs.
func unbroken(cell string) string { return strings.ReplaceAll(cell, "\n", "") }

// dropBreaks joins a URL that starts on the given line. It says so, since what follows a break may be meant as a path of its own.
func (t *Target) dropBreaks(line int) {
	if joined := unbroken(t.Text); joined != t.Text {
		t.Text = joined
		t.addNote(fmt.Sprintf("line %d has a line break in its URL, which is dropped as by a browser, so %s is checked", line, quote(joined)))
	}
}

// startsURL matches a line, other than the first, that starts with a URL.
var startsURL = regexp.MustCompile(`(?i)\n\s*https?://`)

// swallowsURLs reports whether a cell that should be one URL runs over lines which hold others.
// If it cannot be several rows, it is a URL that may well be broken just before a slash.
func swallowsURLs(cell string, mayBeRows bool) bool {
	_, later, isBroken := strings.Cut(cell, "\n")
	if !mayBeRows && normal.IsHTTP(unbroken(cell)) {
		return startsURL.MatchString(cell)
	}
	return isBroken && holdsURL.MatchString("\n"+later)
}

// mayBeRows reports whether cell has as many separators as the end of one row and the start of the next.
func (t table) mayBeRows(cell string) bool {
	return strings.Count(cell, string(t.comma)) >= len(t.header)-1
}

// noteSwallowed names a cell that runs over lines which may be rows. Two stray quotes, however far
// apart, make one cell of all that lies between them, and CSV cannot tell that from one that is meant.
func (t table) noteSwallowed(w row) string {
	if w.first == w.last {
		return ""
	}
	for i, cell := range w.cells {
		isSuspect := strings.Contains(cell, "\n")
		if isSuspect && i == t.column {
			isSuspect = t.mayBeRows(cell) || swallowsURLs(cell, false)
		} else if isSuspect {
			isSuspect = holdsURL.MatchString(cell)
		}
		if isSuspect {
			return fmt.Sprintf("lines %d to %d are one row, since a cell in quotes runs over them, so the URLs in that cell are not checked; "+
				"if they should be, remove the stray quote on line %[1]d", w.first, w.last)
		}
	}
	return ""
}

// noteOthers names the columns that have a URL among cells, unless they were named before.
func (t table) noteOthers(cells []string, named map[int]bool) string {
	var others []string
	for i, cell := range cells[:min(len(cells), len(t.header))] {
		isURL := normal.IsHTTP(cell) || isPath(cell) && !strings.Contains(cell, " ") // unlike "/ a month"
		if isURL && !named[i] {
			named[i], others = true, append(others, quote(t.header[i]))
		}
	}
	if others == nil {
		return ""
	}
	return fmt.Sprintf("several columns hold URLs: the column %s is checked, and not %.1000s; choose with -column NAME",
		quote(t.header[t.column]), strings.Join(others, " or "))
}
