package main

// This file gathers what "show" prints.

import (
	"errors"
	"fmt"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/diff"
	"github.com/robots/robots/internal/prefs"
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

func summarize(p *robots.Policy, agent string, s source) summary {
	sum := summary{File: s.name, Status: s.status}
	if p.Err() != nil {
		sum.Error = errors.Unwrap(p.Err()).Error()
		return sum
	}
	g := p.Group(agent)
	sum.Agents, sum.Group, sum.Sitemaps = accessOf(p, s.status != 0), g.Explain("/").Agent, p.Sitemaps()
	sum.Rules, sum.Delay = inOrder(g.Records("allow"), g.Records("disallow")), g.CrawlDelay().Seconds()
	sum.Preferences, sum.Licenses = preferencesOf(g), inOrder(p.Records("license"))
	if requests, per := g.RequestRate(); requests > 0 {
		sum.RequestRate = fmt.Sprintf("%d per %v", requests, per)
	}
	if from, to, ok := g.VisitTime(); ok {
		sum.VisitTime = fmt.Sprintf("%02d:%02d-%02d:%02d UTC", from/time.Hour, from/time.Minute%60, to/time.Hour, to/time.Minute%60)
	}
	return sum
}

// accessOf tells for each agent whether it differs from one for which the site is
// open, and from one for which it is closed. Rules for other hosts count only if
// the file's own is unknown.
func accessOf(p *robots.Policy, hostIsKnown bool) (all []access) {
	differs := func(other *robots.Policy) (agents map[string]bool, complete bool) {
		changes, err := diff.Compare(other, p)
		agents = map[string]bool{}
		for _, c := range changes {
			agents[c.Agent] = agents[c.Agent] || !hostIsKnown || !isURL(c.Path)
		}
		return agents, err == nil
	}
	notOpen, sureOfOpen := differs(robots.AllowAll())
	notClosed, sureOfClosed := differs(robots.DisallowAll())
	for _, name := range p.Agents() {
		homeIsOpen := p.Allowed(name, "/")
		word := "unknown"
		switch {
		case (notOpen[name] || !homeIsOpen) && (notClosed[name] || homeIsOpen):
			word = "partly closed"
		case !notOpen[name] && sureOfOpen:
			word = "open"
		case !notClosed[name] && sureOfClosed:
			word = "closed"
		}
		all = append(all, access{name, word})
	}
	return all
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
