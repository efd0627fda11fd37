package main

// This file reports on many pages. It fetches ahead of the output, and prints in the order of the input.

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
)

// pagesForAJob bounds the reports that wait for an earlier one.
const pagesForAJob = 16

// A pendingPage is a target whose report is on its way.
type pendingPage struct {
	target
	report chan pageReport
}

func (a *app) pageList(names []string) error {
	var list io.Reader
	if a.list != "" {
		file, err := a.open(a.list)
		if err != nil {
			return err
		}
		defer file.Close()
		list = file
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	in := a.newInspector(true)
	pending := make(chan pendingPage, min(a.jobs, 1024)*pagesForAJob)
	var readErr error
	go func() {
		defer close(pending)
		readErr = in.startAll(ctx, names, list, pending)
	}()

	totals, count := map[string]int{}, 0
	for p := range pending {
		a.note(p.note)
		report := a.awaitReport(p, in.notes)
		a.printPageLine(report)
		totals[report.kind]++
		count++
		a.progress(fmt.Sprint("pages: ", count))
		if !a.flush() { // the next page may be slow
			return nil // run reports the cause
		}
	}
	if count == len(names) && list != nil && readErr == nil {
		a.note("the list has no URLs")
	}
	for _, kind := range slices.SortedFunc(maps.Keys(totals), func(a, b string) int { return cmp.Or(totals[b]-totals[a], cmp.Compare(a, b)) }) {
		a.note(fmt.Sprint(cmp.Or(kind, "indexable"), ": ", totals[kind]))
	}
	return readErr
}

// startAll starts on each of names and then each URL of list, which may be nil, up to -jobs at once.
func (in *inspector) startAll(ctx context.Context, names []string, list io.Reader, pending chan<- pendingPage) error {
	jobs := make(chan struct{}, in.app.jobs)
	start := func(t target) {
		p := pendingPage{t, make(chan pageReport, 1)}
		select {
		case pending <- p:
		case <-ctx.Done():
			return
		}
		jobs <- struct{}{}
		go func() {
			defer func() { <-jobs }()
			report, err := pageReport{Asked: redact(t.Text)}, t.problem
			if err == nil {
				report, err = in.inspect(ctx, t.Text)
			}
			if err != nil {
				report = pageReport{Page: report.Asked, Asked: report.Asked, Redirects: report.Redirects, Error: redact(err.Error()), kind: "no answer"}
			}
			p.report <- report
		}()
	}
	for _, name := range names {
		start(target{Text: name})
	}
	if list == nil {
		return nil
	}
	return in.app.readTargets([]string{"-"}, list, func(t target) {
		_, t.problem = t.origin("") // a list names no files
		if in.app.logins.remember(t.Text) {
			in.polite.Cache.Forget(t.Text)
		}
		start(t)
	}, func() bool { return ctx.Err() == nil })
}

// awaitReport explains any long wait.
func (a *app) awaitReport(p pendingPage, notes <-chan string) pageReport {
	for {
		select {
		case report := <-p.report:
			return report
		case text := <-notes:
			a.note(text)
		}
	}
}

func (a *app) printPageLine(r pageReport) {
	a.takeReport(r)
	verdict, reason := "not indexable", r.Reason
	switch {
	case r.Error != "":
		a.raise(exitError)
		verdict, reason = "no answer", r.Error
	case r.Index:
		verdict, reason = "indexable", cmp.Or(r.Reason, "nothing excludes it")
	case r.kind == disallowedKind:
		reason = "robots.txt: " + r.Robots.String()
	}
	if r.Redirects != nil && !a.asGoogle {
		reason = "after a redirect to " + r.Redirects[len(r.Redirects)-1].URL + ": " + reason
	}
	if r.Canonical != "" && !a.asGoogle {
		reason += "; it names " + r.Canonical + " as canonical"
	}
	if a.json {
		printJSON(a.console, r)
	} else {
		a.line(verdict, forSpreadsheet(r.Asked), reason)
	}
}
