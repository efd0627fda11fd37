package robots

// This file gives out what a file says besides its verdicts.

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/index"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/scan"
)

// Records returns the file's lines that have the given key, in order, whatever
// their group. The key may be in any letter case, and may be any key: "host",
// "clean-param", "user-agent", "disallow".
func (p *Policy) Records(key string) []Record {
	if p == nil {
		return nil
	}
	var records []Record
	kind := scan.KindOf([]byte(key))
	for i := range p.file.Entries {
		records = p.appendRecord(records, i, kind, key)
	}
	return records
}

// appendRecord adds record i if it has key, which is of the given kind.
func (p *Policy) appendRecord(records []Record, i int, kind scan.Kind, key string) []Record {
	if p.file.Entries[i].Kind() == kind && (kind != scan.Other || strings.EqualFold(p.record(i).Key, key)) {
		return append(records, p.record(i))
	}
	return records
}

func (p *Policy) record(i int) Record {
	e := p.file.Entries[i]
	r := Record{Line: e.Line(), Key: e.Kind().Key(), Value: p.file.Value(i)}
	if e.Kind() == scan.Other {
		r.Key, r.Value, _ = strings.Cut(r.Value, ":")
	}
	return r
}

// Agents returns the tokens that the file names, "*" included, in lower case.
// Each stands once, in the order in which they first appear.
func (p *Policy) Agents() []string {
	var names []string
	seen := map[string]bool{}
	for _, r := range p.Records("user-agent") {
		for token := range agent.Tokens(r.Value) {
			name := strings.ToLower(token)
			if !seen[name] {
				seen[name] = true
				names = append(names, name)
			}
		}
	}
	return names
}

// Sitemaps returns the URLs of the file's Sitemap lines, in order and without
// duplicates. If the file's own URL is known, "/map.xml" becomes a full URL. So
// does "example.com/map.xml", if that is the file's host with or without "www.".
func (p *Policy) Sitemaps() []string {
	var urls []string
	seen := map[string]bool{"": true}
	for _, r := range p.Records("sitemap") {
		if u := p.resolve(r.Value); !seen[u] {
			seen[u] = true
			urls = append(urls, u)
		}
	}
	return urls
}

func (p *Policy) resolve(ref string) string {
	if _, _, absolute := normal.SplitURL(ref); absolute || ref == "" || p.url == "" {
		return ref
	}
	base, err := url.Parse(p.url)
	if err != nil {
		return ref
	}
	if whole, ok := normal.AddScheme(base, ref); ok {
		return whole
	}
	u, err := base.Parse(ref)
	if err != nil {
		return ref
	}
	return u.String()
}

// Records is like [Policy.Records], for the lines that follow the agent's
// user-agent line within a group. For Content-Usage and Content-Signal, the
// agent's records end at the first user-agent line that follows one of them.
func (g Group) Records(key string) []Record {
	if g.name == "" {
		return nil
	}
	var records []Record
	kind := scan.KindOf([]byte(key))
	t := cmp.Or(g.policy.names().preferences[kind], g.policy.names())
	for i := range g.policy.recordsAfter(t.mentionsOf(g.name)) {
		records = g.policy.appendRecord(records, i, kind, key)
	}
	if g.policy.hasInnerGroups { // an inner group came before the one around it
		slices.SortStableFunc(records, func(a, b Record) int { return a.Line - b.Line })
	}
	return records
}

// Preferences returns the agent's AI preferences for path, which package aipref reads.
// The key is "content-usage" or "content-signal". The result is the records with the
// longest pattern that matches path, in order. A repeated record may be left out.
//
// The key may also be "__usage_ai-training". The result is then the allow or disallow
// rule that decides path in the file's group of that name, which is the same for every agent.
//
// It returns nil for any other key, and for a path that is disallowed.
func (g Group) Preferences(key, path string) []Record {
	switch {
	case !g.Allowed(path):
		return nil
	case agent.IsTraining(key):
		return g.policy.trainingRule(path)
	case g.name == "":
		return nil
	}
	table := g.policy.names().preferences[scan.KindOf([]byte(key))]
	if table == nil {
		return nil
	}
	t, _, _ := normal.ParseTarget(nil, path) // an allowed path is well formed
	t.Resolve()
	var ties []index.Rank
	best := g.policy.indexesOf(table, g.name).match(&t, &ties)
	slices.SortFunc(ties, func(a, b index.Rank) int { return a.ID() - b.ID() })
	var records []Record
	for _, rank := range ties {
		if rank.Length() == best.Length() {
			records = append(records, g.policy.record(rank.ID()))
		}
	}
	return records
}

// trainingRule returns the rule that decides a well-formed path in the group for AI training, if any does.
func (p *Policy) trainingRule(path string) []Record {
	g := p.groupNamed(agent.Training)
	allowed, rule, _ := g.decide(path)
	if t, site, _ := normal.ParseTarget(nil, path); allowed && t.Resolve() { // "Allow: /a/" says nothing of "/a/../b"
		_, rule, _ = g.findRule(&t, site)
	}
	if rule == 0 {
		return nil
	}
	return []Record{p.record(rule.ID())}
}

// CrawlDelay returns the agent's first valid Crawl-delay, or 0.
// The site chooses it, so it can be as long as a Duration allows.
func (g Group) CrawlDelay() time.Duration {
	if g.name == "" {
		return 0
	}
	t := g.policy.names()
	i := t.mentions[t.search(g.name)].delay
	if i == 0 {
		return 0
	}
	delay, _ := scan.Delay(g.policy.file.Value(int(i)))
	return delay
}

// RequestRate returns the agent's first valid Request-rate, or 0, 0. For example,
// "10/1m" is 10 requests per minute. A rate that holds only for a time of day
// is skipped. The record is not in RFC 9309. Package polite keeps it as it does a Crawl-delay.
func (g Group) RequestRate() (requests int, per time.Duration) {
	if g.name == "" {
		return 0, 0
	}
	t := g.policy.names()
	i := t.mentions[t.search(g.name)].rate
	if i == 0 {
		return 0, 0
	}
	return g.policy.rateAt(int(i))
}

// rateAt returns the rate in record i, whose kind is Other, or 0, 0 if it is no valid Request-rate.
func (p *Policy) rateAt(i int) (requests int, per time.Duration) {
	if value, ok := strings.CutPrefix(p.file.Value(i), "request-rate:"); ok {
		requests, per, _ = scan.Rate(value)
	}
	return requests, per
}

// VisitTime returns the agent's first valid Visit-time, as times since midnight UTC.
// If to is less than from, the window spans midnight. The record is not in
// RFC 9309, and package polite ignores it.
func (g Group) VisitTime() (from, to time.Duration, ok bool) {
	for _, r := range g.Records("visit-time") {
		if from, to, ok := scan.TimeRange(r.Value); ok {
			return from, to, true
		}
	}
	return 0, 0, false
}
