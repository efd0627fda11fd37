package robots

// This file turns the lines of a robots.txt into groups (RFC 9309 section 2.1),
// and is the one place that knows where a group ends. Package scan splits each
// line into a key and a value. Parse then gives each record its group's number:
//
//	Sitemap: /map.xml     0   it comes before any group
//	User-agent: a         1
//	Crawl-delay: 5        1
//	User-agent: b         1   only a rule ends a run of user-agent lines
//	Disallow: /x          1
//	User-agent: a         2   a has the rules of groups 1 and 2
//	Disallow: /y          2
//
// Nothing else is prepared, since most of a file is about other agents and other
// paths than those that will be asked about.

import (
	"errors"
	"io"

	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/scan"
)

// Parse reads a robots.txt. It never returns nil.
//
// Content never fails a parse: a line that cannot be read is skipped (RFC 9309
// section 2.3.1.5). The text is UTF-8, or UTF-16 with a byte order mark, and the
// first [MaxSize] bytes count. If r fails, [Policy.Err] reports it and the policy
// disallows everything, since the lost part could hold any rule. Gzip data is such
// a failure too, because as text it would have no rules.
func Parse(r io.Reader) *Policy {
	if r == nil {
		return Unreachable("", 0, errors.New("nil reader"))
	}
	p := &Policy{state: parsed}
	if err := p.file.Read(r); err != nil {
		return Unreachable("", 0, err)
	}
	p.numberGroups()
	return p
}

func (p *Policy) numberGroups() {
	if p.file.HasJoinedLines {
		p.groupJoinedLines()
	} else {
		new(grouper).add(p.file.Entries)
	}
}

// A grouper numbers groups as it is given the records of a file.
type grouper struct {
	count   int  // of the groups so far
	current int  // the group that the next record joins
	inRun   bool // no rule has followed the last user-agent line
}

// add puts each of entries in its group.
func (g *grouper) add(entries []scan.Entry) {
	for i, e := range entries {
		if e.Kind().IsRule() {
			g.inRun = false
		} else if e.Kind() == scan.UserAgent && !g.inRun {
			g.count++
			g.current, g.inRun = g.count, true
		}
		entries[i] = e.InGroup(g.current)
	}
}

// groupJoinedLines numbers the groups of a file that has lost some line breaks.
// A line with a name and a rule is a group by itself if it stands in a run that
// names "*", or else this file would close the site to everyone:
//
//	User-agent: *                     1
//	User-agent: GPTBot Disallow: /    2
//	Disallow: /admin                  1   the run goes on
func (p *Policy) groupJoinedLines() {
	var g grouper
	entries, groupForAny := p.file.Entries, -1
	for from, to := 0, 0; from < len(entries); from = to {
		hasRule, lastAny := false, -1
		for ; to < len(entries) && entries[to].Line() == entries[from].Line(); to++ {
			hasRule = hasRule || entries[to].Kind().IsRule()
			if entries[to].Kind() == scan.UserAgent && agent.Mentions(p.file.Value(to), agent.Any) {
				lastAny = to
			}
		}
		isOwnGroup := entries[from].Kind() == scan.UserAgent && hasRule && lastAny < 0
		if isOwnGroup && g.inRun && g.current == groupForAny {
			inner := grouper{count: g.count}
			inner.add(entries[from:to])
			g.count, p.hasInnerGroups = inner.count, true
			continue
		}
		g.add(entries[from:to])
		if lastAny >= 0 {
			groupForAny = entries[lastAny].Group()
		}
	}
}

// Groups returns the groups of the file as they are written, in order and not
// merged. Each starts with a user-agent record, and has all the records up to its
// end. It is for tools that describe a file; a crawler wants [Policy.Group].
func (p *Policy) Groups() [][]Record {
	if p == nil {
		return nil
	}
	var groups [][]Record
	for i, e := range p.file.Entries {
		if e.Group() > len(groups) {
			groups = append(groups, nil)
		}
		if e.Group() > 0 {
			groups[e.Group()-1] = append(groups[e.Group()-1], p.record(i))
		}
	}
	return groups
}
