package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/prefs"
	"github.com/robots/robots/internal/status"
)

var showCommand = command{
	name:     "show",
	synopsis: "[-agent NAME] FILE|URL",
	summary:  "Print whom a robots.txt names, and all that it says to one crawler.",
	details: `A URL stands for its site's robots.txt.

Examples:
  robots show https://example.com
  robots show -agent Googlebot public/robots.txt`,
	flags: []string{"agent"},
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
	switch {
	case policy.Err() != nil:
		a.raise(exitFound)
		a.section("status", "unreachable, so everything is disallowed: "+errors.Unwrap(policy.Err()).Error())
		return nil
	case status.NoFile(s.status):
		a.section("status", status.Text(s.status)+", so everything is allowed")
		return nil
	case s.status != 0:
		a.section("status", status.Text(s.status))
	default:
		a.section("status", "local file")
	}
	group := policy.Group(a.agent)
	a.section("agents", strings.Join(agentsOf(policy), ", "))
	a.section("group", group.Explain("/").Agent)
	a.section("rules", inOrder(group.Records("allow"), group.Records("disallow"))...)
	delay := ""
	if d := group.CrawlDelay(); d > 0 {
		delay = d.String()
	}
	a.section("delay", delay)
	a.section("sitemaps", policy.Sitemaps()...)
	a.section("AI use", inOrder(group.Records(prefs.UsageKey), group.Records(prefs.SignalKey))...)
	a.section("licenses", inOrder(policy.Records("license"))...)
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

func agentsOf(p *robots.Policy) (names []string) {
	seen := map[string]bool{}
	for _, r := range p.Records("user-agent") {
		for token := range agent.Tokens(r.Value) {
			if lower := strings.ToLower(token); !seen[lower] {
				seen[lower], names = true, append(names, token)
			}
		}
	}
	return names
}

func inOrder(lists ...[]robots.Record) (texts []string) {
	records := slices.Concat(lists...)
	slices.SortFunc(records, func(a, b robots.Record) int { return a.Line - b.Line })
	for _, r := range records {
		texts = append(texts, strings.TrimSpace(fmt.Sprintf("line %d: %s: %s", r.Line, r.Key, r.Value)))
	}
	return texts
}
