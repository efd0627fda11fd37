package urllist

// This file finds the header of an export and its column of URLs, and reads that column.

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/robots/robots/internal/normal"
)

// maxHead is how many rows may come before the first URL of a table.
const maxHead = 20

var (
	// startsTarget matches a line in which some cell is a URL or a path.
	startsTarget = regexp.MustCompile(`(?i)(^|[\t,;])[\s\pZ"]*(https?://|/)`)

	// urlHeader matches the usual names of a column of URLs. Where there is only
	// one column, any words around such a name will do, as in "Landing page".
	urlHeader  = regexp.MustCompile(`(?i)^((page|full|top|häufigste)[ _-]?)?` + urlWord + `$`)
	onlyHeader = regexp.MustCompile(`(?i)^([^\t,;/]*[ _])?` + urlWord + `([ _][^\t,;/]*)?$`)
)

const urlWord = `(urls?|uri|address|adresse|loc|pages?|seiten?|links?|path|target)`

// A table is what a header says of the rows below it. The zero table has no header.
type table struct {
	comma  string
	header []string
	column int // of the URLs
	end    int // of the header, in the lines that were read ahead
}

// findTable tries each separator, and leaves r after the header that is nearest to the first URL.
func findTable(r *lineReader, name string) (best table) {
	r.looksAhead = true
	for _, comma := range []string{"\t", ";", ","} {
		r.at = 0
		if t := findHeader(r, comma, name); t.end > best.end {
			best = t
		}
	}
	r.looksAhead, r.at = false, best.end
	return best
}

func findHeader(r *lineReader, comma, name string) table {
	var candidates []table
	var first []string // the cells of the first row with a URL
	comesNext := false // that row follows the last candidate
	for range maxHead + 1 {
		w, ok := r.row(comma)
		isComment := strings.HasPrefix(w.Text, "#")
		hasTarget := slices.ContainsFunc(w.cells, startsTarget.MatchString)
		if !ok || hasTarget && (!isComment || comesNext) {
			first = w.cells
			break
		}
		comesNext = !hasTarget && w.problem == nil && (!isComment || w.cells[0] == "#" || name != "")
		if comesNext {
			candidates = append(candidates, table{comma: comma, header: w.cells, end: r.at})
		}
	}
	for _, t := range slices.Backward(candidates) {
		if name != "" {
			t.column = slices.IndexFunc(t.header, func(cell string) bool { return strings.EqualFold(cell, strings.TrimSpace(name)) })
		} else {
			t.column = t.guessColumn(first, comesNext)
		}
		if t.column >= 0 {
			return t
		}
		comesNext = false
	}
	return table{}
}

func isPath(cell string) bool { return strings.HasPrefix(cell, "/") }

// guessColumn returns the column that is named as one of URLs, and has one in the first row.
// Failing that, it is the first that has one, if that row comes next, or else any so named, or -1.
func (t table) guessColumn(first []string, comesNext bool) int {
	if len(t.header) == 1 && comesNext && onlyHeader.MatchString(t.header[0]) {
		return 0
	}
	for _, isTarget := range []func(string) bool{normal.IsHTTP, isPath} {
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

// read calls take for the URL in each row. If the column is a guess, it names any others that hold URLs.
func (t table) read(r *lineReader, isGuess bool, take func(line int, t Target)) {
	named := map[int]bool{t.column: true}
	for w, ok := r.row(t.comma); ok && r.err == nil; w, ok = r.row(t.comma) {
		var found Target
		switch {
		case w.problem != nil:
			found.Problem = w.problem
		case slices.Equal(w.cells, t.header):
			continue
		case len(w.cells) <= t.column || w.cells[t.column] == "":
			found.Problem = fmt.Errorf("line %d has no URL in the column %.200q", w.Number, t.header[t.column])
		case len(w.cells) > len(t.header) && strings.Join(w.cells[len(t.header):], "") != "":
			found = Target{Text: w.cells[t.column], Problem: fmt.Errorf("line %d has more columns than the header; put quotes around a URL that holds %q", w.Number, t.comma)}
		default:
			found.Text = w.cells[t.column]
		}
		if isGuess {
			found.Note = t.noteOthers(w.cells, named)
		}
		take(w.Number, found)
	}
}

// noteOthers names the columns that have a URL among cells, unless they were named before.
func (t table) noteOthers(cells []string, named map[int]bool) string {
	var others []string
	for i, cell := range cells[:min(len(cells), len(t.header))] {
		if (normal.IsHTTP(cell) || isPath(cell) && !strings.Contains(cell, " ")) && !named[i] {
			named[i], others = true, append(others, strconv.Quote(t.header[i]))
		}
	}
	if others == nil {
		return ""
	}
	return fmt.Sprintf("several columns hold URLs: the column %.200q is checked, and not %.1000s; choose with -column NAME", t.header[t.column], strings.Join(others, " or "))
}
