package main

// This file is the command "page", and prints its report on one page. The report is
// made in page_fetch.go, and page_list.go prints those on many pages.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/robots/robots/internal/request"
)

var pageCommand = command{
	name:     "page",
	synopsis: "[-agent NAME] [-as google] [-json] [-list FILE] [-column NAME] [-timeout TIME] [URL|FILE...]",
	summary:  "Print whether a page may be fetched and indexed, and what says so.",
	details: `It gives robots.txt's verdict, any redirects, the page's own directives and where each
came from, and what the site says of AI. The page is fetched only if robots.txt allows it.
For a FILE there are only its tags. Several pages get a line each, and then the totals.
With -as google and no -agent, the rules and tags are those for Googlebot.

Examples:
  robots page -as google https://example.com/shoes
  robots page -json public/index.html
  robots sitemap -agent Googlebot https://example.com | robots page -as google -agent Googlebot -list -`,
	flags: []string{"agent", "as", "list", "column", "jobs", "timeout", "json"},
	run:   (*app).page,
}

const neverSeen = "robots.txt keeps the page from being fetched, so a noindex in it would never be seen, and its URL may still be listed"

// A pageReport is a line of "page -json".
type pageReport struct {
	Page       string      `json:"page"` // after redirects
	Robots     *ruling     `json:"robots,omitempty"`
	Status     int         `json:"status,omitempty"`
	Index      bool        `json:"index"`
	Follow     bool        `json:"follow"`
	Reason     string      `json:"reason,omitempty"` // why Index is false, or else which canonical Google ignores
	Directives []directive `json:"directives,omitempty"`
	AI         *aiAnswers  `json:"ai,omitempty"`
	Asked      string      `json:"asked,omitempty"`
	Redirects  []redirect  `json:"redirects,omitempty"`
	Canonical  string      `json:"canonical,omitempty"` // if it is another URL
	Error      string      `json:"error,omitempty"`     // why one of several pages has no answer

	kind       string // the Reason less its particulars, for the totals
	canonicals []canonical
	refresh    string              // where an instant refresh leads
	isList     bool                // the page seems to be a list of URLs
	readings   map[string]*reading // by the URL of each robots.txt that it rests on
}

// A redirect is a status, and the URL that it leads to.
type redirect struct {
	URL    string `json:"url"`
	Status int    `json:"status"`
}

type aiAnswers struct {
	Train  string `json:"train"`
	Search string `json:"search"`
	Input  string `json:"input"`
}

// exclude notes why the page is not indexed, in place of any lesser reason.
func (r *pageReport) exclude(kind, reason string) { r.Index, r.kind, r.Reason = false, kind, reason }

func (a *app) page(names []string) error {
	switch {
	case len(names) == 0 && a.list == "":
		return wrongCall(`name a file, a URL or "-", or give -list`)
	case a.jobs < 1:
		return wrongCall("-jobs must be at least 1")
	case a.list == "-" && slices.Contains(names, "-"):
		return wrongCall("standard input cannot hold both a page and the list")
	case len(names) > 1 || a.list != "":
		return a.pageList(names)
	}
	report, err := a.newInspector(a.asGoogle).inspect(context.Background(), names[0])
	if err != nil {
		return err
	}
	if report.Redirects == nil && !a.asGoogle {
		report.Asked = "" // it is the page
	}
	a.takeReport(report)
	if a.json {
		printJSON(a.console, report)
	} else {
		a.printPageReport(report)
	}
	return nil
}

// takeReport sets the exit status, and prints any notes.
func (a *app) takeReport(r pageReport) {
	for name, reading := range r.readings {
		a.noteSurprises(name, reading)
	}
	if r.isList {
		a.note(r.Page + " looks like a list of URLs, and is read as one page; to check each of them, use -list")
	}
	if !r.Index {
		a.raise(exitFound)
	}
}

func (a *app) printPageReport(r pageReport) {
	if r.Redirects != nil {
		a.section("asked", r.Asked)
	}
	for _, hop := range r.Redirects {
		a.section("redirect", request.StatusText(hop.Status)+", to "+hop.URL)
	}
	a.section("page", r.Page)
	if r.Robots != nil {
		a.section("robots", r.Robots.String())
	}
	if r.Status != 0 {
		a.section("status", request.StatusText(r.Status))
	}
	if r.Robots == nil || r.Robots.Allowed {
		var lines []string
		for _, d := range r.Directives {
			lines = append(lines, strings.TrimSuffix(d.Name+": "+d.Value, ": ")+", from "+d.Source)
		}
		a.section("says", lines...)
	}
	if r.Canonical != "" {
		a.section("canonical", r.Canonical)
	}
	if r.Index {
		a.section("index", strings.TrimSuffix("yes: "+r.Reason, ": "))
	} else {
		a.section("index", "no: "+r.Reason)
	}
	if r.AI != nil {
		a.section("AI use", fmt.Sprintf("train: %s, search: %s, input: %s", r.AI.Train, r.AI.Search, r.AI.Input))
	}
}
