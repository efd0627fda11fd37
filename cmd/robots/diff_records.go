package main

// This file lists what an edit changes besides verdicts.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/prefs"
	"github.com/robots/robots/internal/scan"
)

// A recordChange is a line of "diff -json" for anything but a verdict.
type recordChange struct {
	Kind    string   `json:"kind"` // "crawl-delay", "ai-preference" or "sitemap"
	Agents  []string `json:"agents,omitempty"`
	Removed []string `json:"removed,omitempty"`
	Added   []string `json:"added,omitempty"`
}

// maxPreferences bounds the work for a file in which thousands of agents share thousands.
const maxPreferences = 2_000_000

// printRecordChanges is told whether a change of training has been printed among the verdicts.
func (d *differ) printRecordChanges(before, after *robots.Policy, isTrainingSaid bool) {
	var all []*recordChange
	known := map[string]*recordChange{}
	compare := func(kind, name string, old, now []string) {
		c := &recordChange{Kind: kind, Removed: without(old, now), Added: without(now, old)}
		if c.Removed == nil && c.Added == nil {
			return
		}
		key := fmt.Sprintf("%s %q %q", kind, c.Removed, c.Added)
		if known[key] == nil {
			known[key], all = c, append(all, c)
		}
		if name != "" {
			known[key].Agents = append(known[key].Agents, name)
		}
	}
	work := 0
	hasPreferences := slices.ContainsFunc([]*robots.Policy{before, after}, func(p *robots.Policy) bool {
		return p.Records(prefs.UsageKey) != nil || p.Records(prefs.SignalKey) != nil
	})
	for _, name := range without(slices.Concat([]string{"*"}, before.Agents(), after.Agents()), []string{agent.Training}) {
		old, now := before.Group(name), after.Group(name)
		compare("crawl-delay", name, strings.Fields(delayOf(old)), strings.Fields(delayOf(now)))
		if hasPreferences && work <= maxPreferences {
			stated := [2][]string{statements(old), statements(now)}
			compare("ai-preference", name, stated[0], stated[1])
			work += len(stated[0]) + len(stated[1])
		}
	}
	if !isTrainingSaid { // an allow rule may change no verdict, and still turn "unsaid" into "yes"
		compare("ai-preference", agent.Training, openForTraining(before), openForTraining(after))
	}
	compare("sitemap", "", before.Sitemaps(), after.Sitemaps())
	for _, c := range all {
		d.printRecordChange(c)
	}
	if work > maxPreferences {
		d.note("there are too many AI preferences to compare for every agent")
	}
}

// statements returns each label that g's preferences set, with its pattern, in one spelling.
func statements(g robots.Group) (all []string) {
	for _, r := range inOrder(preferencesOf(g)) {
		pattern, text := scan.CutPattern(r.Value)
		pattern, _ = normal.Pattern(nil, pattern)
		start := strings.TrimSpace(r.Key + ": " + readable(pattern))
		labels := labelsOf(r.Key, text)
		for _, label := range slices.Sorted(maps.Keys(labels)) {
			all = append(all, start+" "+label+"="+labels[label])
		}
		if len(labels) == 0 { // it still overrides shorter ones
			all = append(all, start+" (nothing)")
		}
	}
	return all
}

// openForTraining returns the allow rules of the group for training, in one spelling.
func openForTraining(p *robots.Policy) (all []string) {
	for _, r := range p.Group(agent.Training).Records("allow") {
		if pattern, site := normal.Pattern(nil, r.Value); pattern != "" {
			all = append(all, "allow: "+site+readable(pattern))
		}
	}
	return all
}

// labelsOf reads the text of either kind of preference.
func labelsOf(key, text string) map[string]string {
	if key == prefs.SignalKey {
		labels, _ := prefs.Signals(text)
		return labels
	}
	usage, _ := prefs.Usage(text)
	labels := map[string]string{}
	for label, yes := range usage {
		labels[label] = "n"
		if yes {
			labels[label] = "y"
		}
	}
	return labels
}

// without returns those of values that others lacks, once each.
func without(values, others []string) (rest []string) {
	seen := map[string]bool{}
	for _, v := range others {
		seen[v] = true
	}
	for _, v := range values {
		if !seen[v] {
			seen[v], rest = true, append(rest, v)
		}
	}
	return rest
}

func (d *differ) printRecordChange(c *recordChange) {
	if d.json {
		printJSON(d.console, *c)
		return
	}
	title := map[string]string{"crawl-delay": "Crawl-delay", "ai-preference": "AI preferences", "sitemap": "sitemaps"}[c.Kind]
	if c.Agents != nil {
		title += " for " + whom(c.Agents)
	}
	d.line(title + ":")
	for _, v := range c.Removed {
		d.line("  - " + v)
	}
	for _, v := range c.Added {
		d.line("  + " + v)
	}
}
