package main

// This file prints "check -table": a row for each target, and a column for each crawler.

import (
	"slices"

	"github.com/robots/robots"
)

// A cell is one crawler's answer for one target.
type cell uint8

const (
	noAnswer cell = iota
	allowed
	disallowed
	unreachable // which counts as disallowed, though the site has not said so
)

var cellTexts = [...]string{noAnswer: "\tno answer", allowed: "\tallowed", disallowed: "\tdisallowed", unreachable: "\tunreachable"}

func (a *app) printHeader() { a.row(slices.Concat([]string{"url"}, a.crawlers)...) }

// fillRow sets the cells for t from r, unless err says why there is no r.
func (a *app) fillRow(cells []cell, t target, r *reading, err error) {
	var common robots.Decision // for the crawlers that the file does not name, which are usually most
	if err == nil {
		common = r.explain("*", t.Text)
		err = t.check(common, r)
	}
	if err != nil {
		a.fail(exitError, err)
		clear(cells)
		return
	}
	everyone := r.policy.Group()
	for i, name := range a.crawlers {
		isAllowed := common.Allowed
		if r.google != nil {
			isAllowed = r.explain(name, t.Text).Allowed
		} else if g := r.policy.Group(name); g != everyone {
			isAllowed = g.Allowed(t.Text)
		}
		switch {
		case isAllowed:
			cells[i] = allowed
			continue
		case common.Err != nil:
			cells[i] = unreachable
		default:
			cells[i] = disallowed
		}
		a.raise(exitFound)
	}
}

func (a *app) printRow(t target, cells []cell) {
	line := append(a.out.AvailableBuffer(), forSpreadsheet(t.Text)...)
	for _, c := range cells {
		line = append(line, cellTexts[c]...)
	}
	_, _ = a.out.Write(append(line, '\n')) // an error shows at the next flush
}
