package main

// This file is the command "show". show_summary.go gathers what it prints.

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/robots/robots"
	"github.com/robots/robots/cmd/robots/internal/source"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/login"
	"github.com/robots/robots/internal/request"
)

var showCommand = command{
	name:     "show",
	synopsis: "[-agent NAME | -agents A,B] [-as google] [-json] FILE|URL...",
	summary:  "Print how open a site is to each crawler that it names, and all that it says to one crawler.",
	details: `A URL stands for its site's robots.txt. With -agents it prints only a table, with a row
for each file and a column for each crawler. For Google's own crawlers, a file is read as Google reads it.

Examples:
  robots show https://example.com
  robots show -agent Googlebot public/robots.txt
  robots show -agents GPTBot,CCBot saved/*.txt`,
	start: func(c *console, web http.RoundTripper, flags *flag.FlagSet) func([]string) error {
		v := &viewer{console: c, web: web}
		v.who.declareAgent(flags)
		v.who.declareAgents(flags)
		v.who.declareAs(flags)
		flags.BoolVar(&v.json, "json", false, jsonHelp)
		return v.run
	},
}

// A viewer is one run of "show".
type viewer struct {
	*console
	web http.RoundTripper

	who  crawlerFlags
	json bool

	crawlers []source.Crawler
}

func (v *viewer) run(names []string) (err error) {
	if len(names) == 0 {
		return wrongCall(`name a file, a URL or "-"`)
	}
	v.crawlers, err = v.who.crawlers(v.console, agent.Any)
	if err != nil {
		return err
	}
	loader, ways := newLoader(v.console, v.web, v.who.agent, names...), source.WaysOf(v.crawlers...)
	if v.who.agents == nil && !v.who.asGoogle { // the file may name crawlers of either kind
		ways = source.Ways{Ours: true, Google: true}
	}
	isTable := v.who.agents != nil && !v.json
	if isTable {
		v.row(slices.Concat([]string{"file"}, v.who.agents)...)
	}
	for i, name := range names {
		site, err := loader.Site(context.Background(), name, ways)
		if err != nil {
			v.fail(exitError, err)
			if isTable { // every file has its row, so that none is missed
				v.row(slices.Concat([]string{login.Redact(name)}, slices.Repeat([]string{"no answer"}, len(v.crawlers)))...)
			}
			continue
		}
		v.takeNotes(site)
		r := site.For(v.crawlers[0])
		switch {
		case v.json:
			printJSON(v.console, v.summarize(site))
		case isTable:
			v.row(slices.Concat([]string{r.Name}, site.Access(v.crawlers))...)
		default:
			if i > 0 {
				v.line()
			}
			if len(names) > 1 {
				v.section("file", r.Name)
			}
			v.printSummary(v.summarize(site), r)
		}
		if !v.flush() { // the next site may be slow
			break
		}
	}
	return nil
}

// takeNotes prints the notes on the readings that the crawlers get, and sets the exit status.
func (v *viewer) takeNotes(site *source.Site) {
	for _, crawler := range v.crawlers {
		r := site.For(crawler)
		v.noteOnce(r.Notes()...)
		if r.Policy.Err() != nil {
			v.raise(exitFound)
		}
	}
}

func (v *viewer) printSummary(sum summary, r *source.Reading) {
	switch {
	case r.Policy.Err() != nil && sum.Reason != "":
		v.section("status", "unreachable, but "+sum.Reason+": "+sum.Error)
		return
	case r.Policy.Err() != nil:
		v.section("status", "unreachable, so everything is disallowed: "+sum.Error)
		return
	case request.NoFile(sum.Status):
		v.section("status", request.StatusText(sum.Status)+", so everything is allowed")
		return
	case sum.Status != 0:
		v.section("status", request.StatusText(sum.Status))
	case r.IsLoop:
		v.section("status", "a redirect loop or more than five redirects, so everything is allowed")
		return
	default:
		v.section("status", "local file")
	}
	if sum.Reason != "" {
		sum.Group = "none, since " + sum.Reason
	}
	v.section("group", sum.Group)
	v.section("rules", texts(sum.Rules)...)
	if r.Google != nil { // "none" would be untrue of the records that Google does not use
		v.section("sitemaps", sum.Sitemaps...)
		if sum.Preferences != nil {
			v.section("AI use", uses(sum.Preferences)...)
		}
	} else {
		v.section("delay", delayOf(r.Group(v.crawlers[0])))
		v.section("sitemaps", sum.Sitemaps...)
		v.section("AI use", uses(sum.Preferences)...)
		v.section("licenses", texts(sum.Licenses)...)
		v.section("rate", sum.RequestRate)
		v.section("hours", sum.VisitTime)
	}
	var lines []string
	for _, g := range sum.Agents {
		lines = append(lines, g.Agent+": "+g.Access)
	}
	v.section("access", lines...)
}

func inOrder(lists ...[]robots.Record) (records []record) {
	for _, r := range slices.Concat(lists...) {
		records = append(records, record(r))
	}
	slices.SortStableFunc(records, func(a, b record) int { return a.Line - b.Line })
	return records
}

// uses is texts for AI preferences, among which a rule is one of the group for training.
func uses(records []record) []string {
	lines := texts(records)
	for i, r := range records {
		if r.Key == "allow" || r.Key == "disallow" {
			lines[i] += " (for training)"
		}
	}
	return lines
}

func texts(records []record) (lines []string) {
	for _, r := range records {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("line %d: %s: %s", r.Line, r.Key, r.Value)))
	}
	return lines
}
