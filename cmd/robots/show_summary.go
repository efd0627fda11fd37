package main

// This file gathers what "show" prints.

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/cmd/robots/internal/source"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/prefs"
)

// A summary is the output of "show -json".
type summary struct {
	File        string   `json:"file"`
	Status      int      `json:"status,omitempty"`
	Error       string   `json:"error,omitempty"`
	Agents      []access `json:"agents,omitempty"`
	Group       string   `json:"group,omitempty"`
	Reason      string   `json:"reason,omitempty"` // why the file does not bind the crawler
	Rules       []record `json:"rules,omitempty"`
	Delay       float64  `json:"delay,omitempty"` // in seconds
	RequestRate string   `json:"request_rate,omitempty"`
	VisitTime   string   `json:"visit_time,omitempty"`
	Sitemaps    []string `json:"sitemaps,omitempty"`
	Preferences []record `json:"preferences,omitempty"`
	Licenses    []record `json:"licenses,omitempty"`
}

type access struct {
	Agent  string `json:"agent"`
	Access string `json:"access"`
}

type record struct {
	Line  int    `json:"line"`
	Key   string `json:"key"`
	Value string `json:"value"`
}

// summarize gathers all that site says to the one crawler or, with -agents, only how open it is to each.
func (v *viewer) summarize(site *source.Site) summary {
	crawler := v.crawlers[0]
	r := site.For(crawler)
	sum := summary{File: r.Name, Status: r.Policy.Status()}
	if v.who.agents == nil {
		sum.Reason = crawler.Ignores
	}
	if r.Policy.Err() != nil {
		sum.Error = errors.Unwrap(r.Policy.Err()).Error()
	}
	// A site can be unreachable in one reading alone, and the crawlers of the other still have an answer.
	isReachable := func(r *source.Reading) bool { return r.Policy.Err() == nil }
	ignoresFile := func(c source.Crawler) bool { return c.Ignores != "" }
	if v.who.agents != nil && (slices.ContainsFunc(site.Readings(), isReachable) || slices.ContainsFunc(v.crawlers, ignoresFile)) {
		sum.Agents = accessOf(site, v.crawlers)
	}
	if v.who.agents != nil || sum.Error != "" {
		return sum
	}

	sum.Agents, sum.Group = accessOf(site, v.namedIn(site)), r.Explain(crawler, "/").Agent
	sum.Sitemaps = r.Policy.Sitemaps()
	if r.Google != nil { // it uses no other record
		sum.Rules, sum.Preferences = googlesRules(r, crawler.Name), googlesRules(r, agent.Training)
		return sum
	}
	g := r.Group(crawler)
	sum.Preferences, sum.Licenses = inOrder(preferencesOf(g), rulesOf(r.Policy.Group(agent.Training))), inOrder(r.Policy.Records("license"))
	sum.Rules, sum.Delay = inOrder(rulesOf(g)), g.CrawlDelay().Seconds()
	if requests, per := g.RequestRate(); requests > 0 {
		sum.RequestRate = fmt.Sprintf("%d per %v", requests, per)
	}
	if from, to, ok := g.VisitTime(); ok {
		sum.VisitTime = fmt.Sprintf("%02d:%02d-%02d:%02d UTC", from/time.Hour, from/time.Minute%60, to/time.Hour, to/time.Minute%60)
	}
	return sum
}

// namedIn returns the crawlers that a site's file names.
func (v *viewer) namedIn(site *source.Site) (crawlers []source.Crawler) {
	seen := map[string]bool{}
	for _, r := range site.Readings() {
		for _, name := range r.Rules().Agents() {
			crawler, _ := source.NewCrawler(name, v.who.asGoogle) // Google's reading has no name that it would cut short
			// Our reading has every name as it was meant. Google's adds only those of its own
			// crawlers, such as the "googlebot" that it makes of "Googlebot2".
			if !seen[name] && !agent.IsTraining(name) && (r == site.Ours || crawler.AsGoogle) {
				seen[name], crawlers = true, append(crawlers, crawler)
			}
		}
	}
	return crawlers
}

func accessOf(site *source.Site, crawlers []source.Crawler) (all []access) {
	for i, word := range site.Access(crawlers) {
		all = append(all, access{crawlers[i].Name, word})
	}
	return all
}

func delayOf(g robots.Group) string {
	if g.CrawlDelay() == 0 {
		return ""
	}
	return g.CrawlDelay().String()
}

func preferencesOf(g robots.Group) []robots.Record {
	return slices.Concat(g.Records(prefs.UsageKey), g.Records(prefs.SignalKey))
}

func rulesOf(g robots.Group) []robots.Record {
	return slices.Concat(g.Records("allow"), g.Records("disallow"))
}

// googlesRules returns the rules for a name, in a reading that is Google's.
func googlesRules(r *source.Reading, name string) (rules []record) {
	for _, rule := range r.Google.Rules(name) {
		rules = append(rules, record(rule.Line))
	}
	return slices.Compact(rules) // one line can make two rules
}
