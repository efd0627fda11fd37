package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/request"
)

var showCommand = command{
	name:     "show",
	synopsis: "[-agent NAME | -agents A,B] [-as google] [-json] FILE|URL...",
	summary:  "Print how open a site is to each crawler that it names, and all that it says to one crawler.",
	details: `A URL stands for its site's robots.txt. With -agents it prints only a table, with a row
for each file and a column for each crawler.

Examples:
  robots show https://example.com
  robots show -agent Googlebot public/robots.txt
  robots show -agents GPTBot,CCBot saved/*.txt`,
	flags: []string{"agent", "agents", "as", "json"},
	run:   (*app).show,
}

func (a *app) show(names []string) error {
	if len(names) == 0 {
		return wrongCall(`name a file, a URL or "-"`)
	}
	isTable := a.agents != nil && !a.json
	if isTable {
		a.row(slices.Concat([]string{"file"}, a.agents)...)
	}
	for i, name := range names {
		s, err := a.load(name)
		if err != nil {
			a.fail(exitError, err)
			if isTable {
				a.row(slices.Concat([]string{redact(name)}, slices.Repeat([]string{"no answer"}, len(a.agents)))...)
			}
			continue
		}
		r := a.readAndWarn(s)
		if r.policy.Err() != nil {
			a.raise(exitFound)
		}
		switch sum := a.summarize(r, s); {
		case a.json:
			printJSON(a.console, sum)
		case isTable:
			a.printAccessRow(sum)
		default:
			if i > 0 {
				a.line()
			}
			if len(names) > 1 {
				a.section("file", s.name)
			}
			a.printSummary(sum, r, s)
		}
		a.flush() // the next site may be slow
	}
	return nil
}

func (a *app) printAccessRow(sum summary) {
	cells := append([]string{sum.File}, slices.Repeat([]string{"unreachable"}, len(a.agents))...)
	for i, g := range sum.Agents {
		cells[1+i] = g.Access
	}
	a.row(cells...)
}

func (a *app) printSummary(sum summary, r *reading, s source) {
	switch {
	case r.policy.Err() != nil:
		a.section("status", "unreachable, so everything is disallowed: "+sum.Error)
		return
	case request.NoFile(s.status):
		a.section("status", request.StatusText(s.status)+", so everything is allowed")
		return
	case s.status != 0:
		a.section("status", request.StatusText(s.status))
	case r.isLoop:
		a.section("status", "a redirect loop, so everything is allowed")
		return
	default:
		a.section("status", "local file")
	}
	names, delay := agentsAsWritten(r.policy), delayOf(r.policy.Group(a.agent))
	if r.google != nil {
		names, delay = r.google.Agents(), ""
	}
	a.section("agents", strings.Join(names, ", "))
	a.section("group", sum.Group)
	a.section("rules", texts(sum.Rules)...)
	a.section("delay", delay)
	a.section("sitemaps", sum.Sitemaps...)
	a.section("AI use", texts(sum.Preferences)...)
	a.section("licenses", texts(sum.Licenses)...)
	a.section("rate", sum.RequestRate)
	a.section("hours", sum.VisitTime)
	var lines []string
	for _, g := range sum.Agents {
		lines = append(lines, g.Agent+": "+g.Access)
	}
	a.section("access", lines...)
}

func (a *app) section(label string, values ...string) {
	if len(values) == 0 || values[0] == "" {
		values = []string{"none"}
	}
	for _, v := range values {
		a.line(fmt.Sprintf("%-9s %s", label, v))
		label = ""
	}
}

// agentsAsWritten is Policy.Agents in the file's own letter case.
func agentsAsWritten(p *robots.Policy) (names []string) {
	lower := p.Agents()
	for _, r := range p.Records("user-agent") {
		for token := range agent.Tokens(r.Value) {
			if len(names) < len(lower) && strings.EqualFold(token, lower[len(names)]) {
				names = append(names, token)
			}
		}
	}
	return names
}

func inOrder(lists ...[]robots.Record) (records []record) {
	for _, r := range slices.Concat(lists...) {
		records = append(records, record(r))
	}
	slices.SortStableFunc(records, func(a, b record) int { return a.Line - b.Line })
	return records
}

func texts(records []record) (lines []string) {
	for _, r := range records {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("line %d: %s: %s", r.Line, r.Key, r.Value)))
	}
	return lines
}
