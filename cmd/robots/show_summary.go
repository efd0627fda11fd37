package main

// This file gathers what "show" prints.

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/prefs"
	"github.com/robots/robots/internal/witness"
)

// A summary is the output of "show -json".
type summary struct {
	File        string   `json:"file"`
	Status      int      `json:"status,omitempty"`
	Error       string   `json:"error,omitempty"`
	Agents      []access `json:"agents,omitempty"`
	Group       string   `json:"group,omitempty"`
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

func (a *app) summarize(r *reading, s source) summary {
	p, sum := r.policy, summary{File: s.name, Status: s.status}
	if p.Err() != nil {
		sum.Error = errors.Unwrap(p.Err()).Error()
		return sum
	}
	if a.agents != nil {
		sum.Agents = accessOf(r.rules(), a.agents, s)
		return sum
	}
	g := p.Group(a.agent)
	sum.Agents, sum.Group = accessOf(r.rules(), r.rules().Agents(), s), r.explain(a.agent, "/").Agent
	sum.Sitemaps, sum.Preferences, sum.Licenses = p.Sitemaps(), preferencesOf(g), inOrder(p.Records("license"))
	if r.google != nil { // it reads no delay, rate or hours
		for _, rule := range r.google.Rules(a.agent) {
			sum.Rules = append(sum.Rules, record(rule.Line))
		}
		sum.Rules = slices.Compact(sum.Rules) // one line can make two rules
		return sum
	}
	sum.Rules, sum.Delay = inOrder(g.Records("allow"), g.Records("disallow")), g.CrawlDelay().Seconds()
	if requests, per := g.RequestRate(); requests > 0 {
		sum.RequestRate = fmt.Sprintf("%d per %v", requests, per)
	}
	if from, to, ok := g.VisitTime(); ok {
		sum.VisitTime = fmt.Sprintf("%02d:%02d-%02d:%02d UTC", from/time.Hour, from/time.Minute%60, to/time.Hour, to/time.Minute%60)
	}
	return sum
}

// accessOf tells how open the site is to each of names. It works once for each set of rules.
func accessOf(f *witness.File, names []string, s source) (all []access) {
	budget, known := witness.Budget(witness.MaxSteps), map[string]string{}
	for _, name := range names {
		key := f.Key(name)
		if known[key] == "" {
			// Rules for other hosts count only if the file's own is unknown.
			site, _, _ := normal.SplitURL(s.name)
			sites := []string{site}
			if s.status == 0 {
				sites = append(f.Sites(name), "")
			}
			known[key] = accessOn(f, name, sites, &budget)
		}
		all = append(all, access{name, known[key]})
	}
	return all
}

func accessOn(f *witness.File, name string, sites []string, budget *witness.Budget) string {
	verdicts := map[bool]bool{}
	for _, site := range sites {
		isOpen, isUniform := f.IsUniform(name, site, "/", budget)
		verdicts[isOpen] = true
		if !isUniform || len(verdicts) > 1 {
			return "partly closed"
		} else if budget.IsSpent() {
			return "unknown"
		}
	}
	if verdicts[true] {
		return "open"
	}
	return "closed"
}

func delayOf(g robots.Group) string {
	if g.CrawlDelay() == 0 {
		return ""
	}
	return g.CrawlDelay().String()
}

func preferencesOf(g robots.Group) []record {
	return inOrder(g.Records(prefs.UsageKey), g.Records(prefs.SignalKey))
}
