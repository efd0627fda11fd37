package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/robots/robots/cmd/robots/internal/audit"
	"github.com/robots/robots/cmd/robots/internal/urllist"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/request"
)

// This file is the command "page". Package audit makes the reports that it prints.

var pageCommand = command{
	name:     "page",
	synopsis: "[-agent NAME] [-as google] [-json] [-list FILE] [-column NAME] [-timeout TIME] [URL|FILE...]",
	summary:  "Print whether a page may be fetched and indexed, and what says so.",
	details: `It gives robots.txt's verdict, any redirects, the page's own directives and where each
came from, and what the site says of AI. The page is fetched only if robots.txt allows it.
A FILE is one page of HTML, and has only its tags; give a list with -list.
Several pages get a line each, and then the totals.
Without -agent, the rules and tags are those for Googlebot, and the line on AI is that for "*".

Examples:
  robots page https://example.com/shoes
  robots page -json public/index.html
  robots sitemap -agent Googlebot https://example.com | robots page -agent Googlebot -list -`,
	start: func(c *console, web http.RoundTripper, flags *flag.FlagSet) func([]string) error {
		p := &inspector{console: c, web: web}
		p.who.declareAgent(flags)
		p.who.declareAs(flags)
		flags.StringVar(&p.list, "list", "", "take the URLs in `FILE`: one a line, or a column of a CSV export")
		flags.StringVar(&p.column, "column", "", columnHelp)
		jobsFlag(flags, &p.jobs, "pages")
		flags.Func("timeout", "give a fetch up after `TIME`, such as 10s (default 2m for a page, and 30s for robots.txt)", seconds(&p.timeout))
		flags.BoolVar(&p.json, "json", false, jsonHelp)
		return p.run
	},
}

// An inspector is one run of "page".
type inspector struct {
	*console
	web http.RoundTripper

	who          crawlerFlags
	list, column string
	jobs         int
	timeout      time.Duration
	json         bool
}

func (p *inspector) run(names []string) error {
	switch {
	case len(names) == 0 && p.list == "":
		return wrongCall(`name a file, a URL or "-", or give -list`)
	case p.list == "-" && slices.Contains(names, "-"):
		return wrongCall("standard input cannot hold both a page and the list")
	}
	crawlers, err := p.who.crawlers(p.console, googlebot)
	if err != nil {
		return err
	}
	if agent.IsTraining(crawlers[0].Token()) { // no rule for "*" would keep it from fetching
		return wrongCall(agent.Training + ` names a use and no crawler; without -agent, the line "AI use" has its answer`)
	}
	loader := newLoader(p.console, p.web, p.who.agent, names...)
	loader.Timeout = p.timeout
	auditor := audit.New(loader, crawlers[0])
	if len(names) == 1 && p.list == "" {
		return p.inspectOne(auditor, names[0])
	}
	var list io.ReadCloser
	if p.list != "" {
		if list, err = loader.Open(p.list); err != nil {
			return err
		}
		defer list.Close()
	}
	return p.inspectAll(auditor, names, list)
}

// inspectOne prints the full report on one page.
func (p *inspector) inspectOne(auditor *audit.Auditor, name string) error {
	// It is a list of one, so that a long wait is explained here too.
	for r := range auditor.All(slices.Values([]urllist.Target{{Text: name}}), 1, p.note) {
		p.takeReport(r)
		switch {
		case r.Error != "":
			return errors.New(r.Error)
		case p.json:
			printJSON(p.console, r)
		default:
			p.printReport(r)
		}
	}
	return nil
}

// inspectAll prints a line for each of names and for each URL of list, which may be nil, and then the totals.
func (p *inspector) inspectAll(auditor *audit.Auditor, names []string, list io.Reader) error {
	var readErr error
	targets := func(yield func(urllist.Target) bool) {
		isWanted := true
		for _, name := range names {
			isWanted = isWanted && yield(urllist.Target{Text: name})
		}
		if list == nil {
			return
		}
		readErr = readList(list, p.column, func(t urllist.Target) {
			_, t.Problem = t.Origin("") // a list may come from a site, so it cannot name a file
			isWanted = isWanted && yield(t)
		}, func() bool { return isWanted })
	}

	totals, count := map[string]int{}, 0
	for r := range auditor.All(targets, p.jobs, p.note) {
		p.takeReport(r)
		p.printLine(r)
		totals[cmp.Or(r.Kind, "indexable")]++
		count++
		p.progress(fmt.Sprint("pages: ", count))
		if !p.flush() { // the next page may be slow
			return nil
		}
	}
	commonestFirst := func(a, b string) int { return cmp.Or(totals[b]-totals[a], cmp.Compare(a, b)) }
	for _, kind := range slices.SortedFunc(maps.Keys(totals), commonestFirst) {
		p.note(fmt.Sprint(kind, ": ", totals[kind]))
	}
	return readErr
}

// takeReport prints the notes of r, and sets the exit status.
func (p *inspector) takeReport(r audit.Report) {
	p.noteOnce(r.Notes...)
	if r.Error != "" {
		p.raise(exitError)
	} else if !r.Index {
		p.raise(exitFound)
	}
}

func (p *inspector) printLine(r audit.Report) {
	if p.json {
		printJSON(p.console, r)
		return
	}
	verdict, reason := "not indexable", r.Reason
	switch {
	case r.Error != "":
		verdict, reason = "no answer", r.Error
	case r.Index:
		verdict, reason = "indexable", cmp.Or(r.Reason, "nothing excludes it")
	case r.Kind == audit.KindDisallowed: // on one line, the rule is of more use than what follows from it
		reason = "robots.txt: " + r.Robots.String()
	}
	p.line(verdict, forSpreadsheet(r.Asked), reason)
}

func (p *inspector) printReport(r audit.Report) {
	if r.Redirects != nil {
		p.section("asked", r.Asked)
	}
	for _, hop := range r.Redirects {
		p.section("redirect", request.StatusText(hop.Status)+", to "+hop.URL)
	}
	p.section("page", r.Page)
	if r.Robots != nil {
		p.section("robots", r.Robots.String())
	}
	if r.Status != 0 {
		p.section("status", request.StatusText(r.Status))
	}
	if r.Robots == nil || r.Robots.Allowed {
		var lines []string
		for _, d := range r.Directives {
			lines = append(lines, strings.TrimSuffix(d.Name+": "+d.Value, ": ")+", from "+d.Source)
		}
		p.section("says", lines...)
	}
	if r.Canonical != "" {
		p.section("canonical", r.Canonical)
	}
	if r.Index {
		p.section("index", strings.TrimSuffix("yes: "+r.Reason, ": "))
	} else {
		p.section("index", "no: "+r.Reason)
	}
	if r.AI != nil {
		p.section("AI use", fmt.Sprintf("train: %s, search: %s, input: %s (for %s)", r.AI.Train, r.AI.Search, r.AI.Input, r.AI.Agent))
	}
}
