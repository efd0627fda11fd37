package urllist

// This file cuts a list into rows and cells. Package csv will not do: it either rejects
// a stray quote, as in `12" shoe`, or lets one that is never closed swallow other rows.

import (
	"fmt"
	"strings"

	"github.com/robots/robots/internal/input"
)

// A lineReader gives the lines of a list. While it looks ahead, it keeps them to give again.
type lineReader struct {
	next func() (input.Line, error, bool)
	err  error

	looksAhead bool
	kept       []input.Line
	at         int // in kept
}

func (r *lineReader) line() (line input.Line, ok bool) {
	if r.at < len(r.kept) {
		r.at++
		return r.kept[r.at-1], true
	}
	if r.err == nil {
		line, r.err, ok = r.next()
	}
	ok = ok && r.err == nil
	if ok && r.looksAhead {
		r.kept, r.at = append(r.kept, line), r.at+1
	}
	return line, ok
}

// A row is a line of a table, or several if a cell in quotes has line breaks.
type row struct {
	input.Line // its first
	cells      []string
	problem    error
	size       int // in bytes
}

// row returns the next row that is not empty.
func (r *lineReader) row(comma string) (_ row, ok bool) {
	line, ok := r.line()
	for ok && strings.Trim(line.Text, " \t,;\"") == "" {
		line, ok = r.line()
	}
	w := row{Line: line}
	for text, more := line.Text, ok; more; {
		var quoted, bare string
		if rest, isQuoted := strings.CutPrefix(strings.TrimLeft(text, " "), `"`); isQuoted {
			quoted, text = r.cutQuoted(&w, rest)
		}
		bare, text, more = strings.Cut(text, comma)
		if strings.Contains(quoted, "\n") && strings.TrimSpace(bare) != "" {
			w.problem = fmt.Errorf("line %d has a quote that is not closed", w.Number)
		}
		w.cells = append(w.cells, strings.TrimSpace(quoted+bare))
	}
	return w, ok
}

// cutQuoted returns the cell that text starts, and what follows its closing quote.
func (r *lineReader) cutQuoted(w *row, text string) (cell, rest string) {
	var b strings.Builder
	for {
		before, after, found := strings.Cut(text, `"`)
		b.WriteString(before)
		if found && !strings.HasPrefix(after, `"`) {
			return b.String(), after
		} else if found { // two quotes stand for one
			b.WriteByte('"')
			text = after[1:]
			continue
		}
		line, ok := r.line()
		if w.size += len(line.Text) + 1; !ok || w.size > input.MaxLine {
			w.problem = fmt.Errorf("line %d has a quote that is not closed", w.Number)
			if ok {
				r.err = fmt.Errorf("%w within the limit of 1 MiB", w.problem)
			}
			return b.String(), ""
		}
		b.WriteByte('\n')
		text = line.Text
	}
}
