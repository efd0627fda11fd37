package main

// This file prints "check -table": a row for each target, and a column for each crawler.

import (
	"github.com/robots/robots"
	"github.com/robots/robots/cmd/robots/internal/source"
	"github.com/robots/robots/cmd/robots/internal/urllist"
	"github.com/robots/robots/internal/login"
	"github.com/robots/robots/internal/normal"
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

// printHeader does nothing without -table.
func (k *checker) printHeader() {
	if !k.table {
		return
	}
	header := []string{"url"}
	for _, crawler := range k.crawlers {
		header = append(header, crawler.Name)
	}
	k.row(header...)
}

// fillRow sets the cells for t from site, unless err says why it has no answer.
func (k *checker) fillRow(cells []cell, t urllist.Target, site *source.Site, err error) {
	if err != nil {
		k.fail(exitError, err)
		clear(cells)
		return
	}
	// A file usually names few of the crawlers, and one check serves for all the rest.
	var everyone robots.Group
	var isOpenToEveryone bool
	if site.Ours != nil {
		everyone = site.Ours.Policy.Group()
		isOpenToEveryone = everyone.Allowed(t.Text)
	}
	for i, crawler := range k.crawlers {
		r, isAllowed := site.For(crawler), isOpenToEveryone
		if crawler.AsGoogle {
			isAllowed = r.Explain(crawler, t.Text).Allowed
		} else if g := r.Group(crawler); g != everyone {
			isAllowed = g.Allowed(t.Text)
		}
		switch {
		case isAllowed:
			cells[i] = allowed
			continue
		case r.Policy.Err() != nil:
			cells[i] = unreachable
		default:
			cells[i] = disallowed
		}
		k.raise(exitFound)
	}
}

func (k *checker) printRow(t urllist.Target, cells []cell) {
	line := append(k.out.AvailableBuffer(), forSpreadsheet(login.Redact(t.Text))...)
	for _, c := range cells {
		line = append(line, cellTexts[c]...)
	}
	_, _ = k.out.Write(append(line, '\n')) // an error shows at the next flush
}

// maxBatchBytes bounds the targets of a batch. It is a variable so that a test can reach it.
var maxBatchBytes = 64 << 20

// A batch is rows for -dir that are answered site by site, and then printed in their order. Once
// there are more sites than memory holds, a shuffled list would otherwise have a file parsed for nearly every row.
type batch struct {
	*checker
	folder  *source.Folder
	targets []urllist.Target
	bytes   int
}

func (b *batch) add(t urllist.Target) {
	b.note(t.Note)
	b.targets = append(b.targets, t)
	b.bytes += 64 + len(t.Text) + len(b.crawlers) // 64 is for the Target itself
	if b.bytes > maxBatchBytes {
		b.print()
	}
}

// print answers the rows so far, and empties the batch.
func (b *batch) print() {
	width := len(b.crawlers)
	cells := make([]cell, width*len(b.targets))
	for _, places := range placesBySite(b.targets) {
		var site *source.Site
		for _, i := range places {
			t := b.targets[i]
			err := t.Problem
			if site == nil { // it is the first, or each needs an error of its own
				site, err = b.saved(b.folder, t, false)
			}
			b.fillRow(cells[int(i)*width:][:width], t, site, err)
		}
	}
	for i, t := range b.targets {
		b.printRow(t, cells[i*width:][:width])
	}
	b.targets, b.bytes = b.targets[:0], 0
}

// placesBySite returns, for each site, the places of its URLs among targets.
func placesBySite(targets []urllist.Target) (sites [][]int32) {
	numbers := map[string]int{}
	for i, t := range targets {
		site, _, _ := normal.SplitURL(t.Text)
		number, ok := numbers[site]
		if !ok {
			number = len(sites)
			numbers[site], sites = number, append(sites, nil)
		}
		sites[number] = append(sites[number], int32(i))
	}
	return sites
}
