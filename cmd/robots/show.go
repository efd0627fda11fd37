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
	synopsis: "[-agent NAME] [-json] FILE|URL",
	summary:  "Print how open a site is to each crawler that it names, and all that it says to one crawler.",
	details: `A URL stands for its site's robots.txt.

Examples:
  robots show https://example.com
  robots show -agent Googlebot public/robots.txt`,
	flags: []string{"agent", "json"},
	run:   (*app).show,
}

var errOneOperand = wrongCall(`name one file, URL or "-"`)

func (a *app) show(names []string) error {
	if len(names) != 1 {
		return errOneOperand
	}
	s, err := a.load(names[0])
	if err != nil {
		return err
	}
	policy := a.policy(s)
	if policy.Err() != nil {
		a.raise(exitFound)
	}
	sum := summarize(policy, a.agent, s)
	if a.json {
		printJSON(a.console, sum)
		return nil
	}
	switch {
	case policy.Err() != nil:
		a.section("status", "unreachable, so everything is disallowed: "+sum.Error)
		return nil
	case request.NoFile(s.status):
		a.section("status", request.StatusText(s.status)+", so everything is allowed")
		return nil
	case s.status != 0:
		a.section("status", request.StatusText(s.status))
	default:
		a.section("status", "local file")
	}
	group := policy.Group(a.agent)
	a.section("agents", strings.Join(agentsAsWritten(policy), ", "))
	a.section("group", sum.Group)
	a.section("rules", texts(sum.Rules)...)
	a.section("delay", delayOf(group))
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
	return nil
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
