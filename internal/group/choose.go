// Package group finds the records of a file that apply to a crawler (RFC 9309
// section 2.2.1). A group is a run of user-agent lines and what follows:
//
//	0  User-agent: a      a has records 1 to 3, and 5
//	1  Crawl-delay: 5
//	2  User-agent: b      b has record 3
//	3  Disallow: /x       only a rule ends the run
//	4  User-agent: a
//	5  Disallow: /y
//
// Many files are asked one question and dropped, and others are asked millions.
// So the first question is answered by reading through the records, which
// allocates nothing (this file). Later ones use a sorted table of the names
// (table.go), and indexes of the rules of those asked about (indexes.go).
package group

import (
	"strings"
	"sync/atomic"

	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/index"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/scan"
)

// A File is the records of a robots.txt, and what has been built to search them.
// It is safe for concurrent use.
type File struct {
	// Most files do not name the caller, and its first letter usually shows it.
	// These two let such a check reach its rules without reading the table.
	absent   atomic.Uint64 // the initials that no name has; 0 until there is a table
	wildcard atomic.Pointer[chain]

	table  atomic.Pointer[table]
	passes atomic.Int32 // over the records, so far
	scan.Records
}

const (
	// maxPasses is enough for one question: a pass for each of a header's two
	// names, one for "*" and one for the rules.
	maxPasses = 4

	// maxPassWork bounds records times target bytes for a check without an index.
	maxPassWork = 1 << 20
)

// mayReadThrough reports whether another pass is cheaper than building the table.
func (f *File) mayReadThrough() bool {
	return f.table.Load() == nil && f.passes.Add(1) <= maxPasses
}

// A Choice is the name whose groups apply to a crawler. The zero Choice is none.
type Choice struct {
	name    string
	indexes *chain // if they were at hand
}

// IsNone reports whether no group applies.
func (c Choice) IsNone() bool { return c.name == "" }

// Choose returns the first name that one of userAgents stands for and that the
// file has, or else "*" if the file has that.
func (f *File) Choose(userAgents []string) Choice {
	absent := f.absent.Load()
	for _, userAgent := range userAgents {
		if absent&agent.Initial(userAgent)&^agent.Misleading != 0 {
			continue
		}
		var buf [1]string
		for _, token := range agent.Names(&buf, userAgent) {
			if absent&agent.Initial(token) != 0 {
				continue
			}
			if c := f.find(token); !c.IsNone() {
				return c
			}
		}
	}
	if indexes := f.wildcard.Load(); indexes != nil {
		return Choice{agent.Any, indexes}
	}
	if absent&agent.Initial(agent.Any) != 0 {
		return Choice{}
	}
	return f.find(agent.Any)
}

func (f *File) find(token string) Choice {
	if f.mayReadThrough() {
		for i, e := range f.Entries {
			if e.Kind() == scan.UserAgent && agent.Mentions(f.Value(i), token) {
				return Choice{name: token}
			}
		}
		return Choice{}
	}
	t := f.names()
	place := t.search(token)
	if place < 0 {
		return Choice{}
	}
	return Choice{t.mentions[place].name, t.chains[place].Load()}
}

// Name returns the chosen name in lower case.
func (f *File) Name(c Choice) string {
	if c.indexes != nil || f.table.Load() == nil {
		return strings.ToLower(c.name)
	}
	return f.find(c.name).name // which needs no allocation
}

// Match returns the rank of the rule that decides t for c, which must not be none, or 0.
func (f *File) Match(c Choice, t *normal.Target) index.Rank {
	if c.indexes == nil {
		if len(t.Path)*len(f.Entries) <= maxPassWork && f.mayReadThrough() {
			return f.tryEachRule(c.name, t)
		}
		c.indexes = f.names().indexesOf(c.name)
		if c.name == agent.Any && f.wildcard.Load() == nil {
			f.wildcard.Store(c.indexes)
		}
	}
	return c.indexes.match(t, nil)
}

func (f *File) tryEachRule(name string, t *normal.Target) (best index.Rank) {
	applies, inRun := false, false
	for i, e := range f.Entries {
		switch e.Kind() {
		case scan.UserAgent:
			applies = applies && inRun || agent.Mentions(f.Value(i), name)
			inRun = true
		case scan.Allow, scan.Disallow:
			inRun = false
			if applies {
				best = max(best, index.Rule{Value: f.Value(i), ID: i, Allow: e.Kind() == scan.Allow}.Try(t))
			}
		}
	}
	return best
}
