package robots

// This file lists the names of a file in sorted order, so that a check finds its
// agent without reading the file. A name only points to its records and never has
// a copy of them: 15,000 names can share a group of 15,000 rules.

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/scan"
)

// lookups are what a Policy builds to make checks faster, each when it is first needed.
// Many files are asked one question and dropped, so that one builds nothing.
type lookups struct {
	passes         atomic.Int32          // how often the records have been read through
	unusedInitials atomic.Uint64         // the first letters that no name has; 0 until there is a table
	wildcard       atomic.Pointer[chain] // the indexes for "*", where most checks end
	table          atomic.Pointer[nameTable]
	building       sync.Mutex // held to build a table or an index, and never to use one
}

// maxPasses over the records are enough for one question: one for each of a
// header's two names, one for "*" and one for the rules.
const maxPasses = 4

// mayReadThrough reports whether another pass over the records is cheaper than building the table.
func (l *lookups) mayReadThrough() bool {
	return l.table.Load() == nil && l.passes.Add(1) <= maxPasses
}

// surelyLacks is a quick way to tell that the file does not name a crawler, as most do
// not. If no name in it starts with "f", then "FooBot/1.0" need not be read.
func (p *Policy) surelyLacks(userAgent string) bool {
	return p.built.unusedInitials.Load()&agent.Initial(userAgent)&^agent.UnsureInitials != 0
}

// groupNamed returns the Group for token. It has no name if the file lacks token.
func (p *Policy) groupNamed(token string) Group {
	switch {
	case p.built.unusedInitials.Load()&agent.Initial(token) != 0:
	case !p.built.mayReadThrough():
		t := p.names()
		if place := t.search(token); place >= 0 {
			return Group{p, t.mentions[place].name, t.chains[place].Load()}
		}
	case p.hasName(token):
		return Group{policy: p, name: token}
	}
	return Group{policy: p}
}

// groupForAny is groupNamed for "*".
func (p *Policy) groupForAny() Group {
	if indexes := p.built.wildcard.Load(); indexes != nil {
		return Group{p, agent.Any, indexes}
	}
	return p.groupNamed(agent.Any)
}

// lowerName returns the group's name in lower case. Any table has it so, which spares an allocation.
func (g Group) lowerName() string {
	if g.indexes == nil && g.policy.built.table.Load() != nil {
		g = g.policy.groupNamed(g.name)
	}
	return strings.ToLower(g.name)
}

// A mention is a name on a user-agent line, with the records that follow it in its
// group. Its records are Entries[from:to], except those of an inner group. The
// user-agent line itself is Entries[from-1].
type mention struct {
	name     string // in lower case
	from, to uint32
	delay    uint32 // the first valid Crawl-delay among them, or 0
	rate     uint32 // the same for Request-rate
	nameSet  uint32 // the same for groups that have the same names; see indexes.go
}

// mentions returns every name of the file, for records of the given kind.
//
// The kind matters because the draft for AI preferences makes them rules. Once an
// agent has one, the next user-agent line ends its preferences, though not its group.
func (p *Policy) mentions(kind scan.Kind) (found []mention) {
	// Going backwards, each user-agent line is met after all that follows it.
	type rest struct {
		to, delay, rate uint32
		hasAgent        bool // a user-agent line lies between here and to
	}
	rests := map[int]rest{}
	for i := len(p.file.Entries) - 1; i >= 0; i-- {
		e := p.file.Entries[i]
		r := rests[e.Group()]
		if r.to == 0 || r.hasAgent && e.Kind().IsPreference() && kind.IsPreference() {
			r = rest{to: uint32(i + 1)}
		}
		switch e.Kind() {
		case scan.CrawlDelay:
			if _, valid := scan.Delay(p.file.Value(i)); valid {
				r.delay = uint32(i)
			}
		case scan.Other:
			if requests, _ := p.rateAt(i); requests > 0 {
				r.rate = uint32(i)
			}
		case scan.UserAgent:
			r.hasAgent = true
			for token := range agent.Tokens(p.file.Value(i)) {
				found = append(found, mention{name: strings.ToLower(token), from: uint32(i + 1), to: r.to, delay: r.delay, rate: r.rate})
			}
		}
		rests[e.Group()] = r
	}
	return found
}

// recordsAfter yields the number of each record that belongs to one of mentions.
func (p *Policy) recordsAfter(mentions []mention) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, m := range mentions {
			group := p.file.Entries[m.from-1].Group()
			for i := int(m.from); i < int(m.to); i++ {
				if p.file.Entries[i].Group() == group && !yield(i) {
					return
				}
			}
		}
	}
}

// A nameTable is the mentions of a file, sorted by name. Its size depends on the
// file alone, and not on the names that callers ask about.
type nameTable struct {
	mentions []mention
	chains   []atomic.Pointer[chain] // a name's indexes, at the place that search gives for it

	// The main table is for rules, and its kind is Disallow. It has a further
	// table for each kind of AI preference in the file, since those end elsewhere.
	kind        scan.Kind
	preferences map[scan.Kind]*nameTable

	// These are guarded by lookups.building.
	shared []*chain // the index of each set of names
	room   int      // in the main table, the bytes left for merged indexes
}

// names returns the main table, which it builds if no one has yet.
func (p *Policy) names() *nameTable {
	if t := p.built.table.Load(); t != nil {
		return t
	}
	p.built.building.Lock()
	defer p.built.building.Unlock()
	if t := p.built.table.Load(); t != nil {
		return t
	}
	t := p.newNameTable(scan.Disallow)
	_, t.room = p.measure()
	for _, e := range p.file.Entries {
		if kind := e.Kind(); kind.IsPreference() && t.preferences[kind] == nil {
			if t.preferences == nil {
				t.preferences = map[scan.Kind]*nameTable{}
			}
			t.preferences[kind] = p.newNameTable(kind)
		}
	}
	unused := ^agent.Initial(agent.Training) // Group must see that token even if the file lacks it
	for _, m := range t.mentions {
		unused &^= agent.Initial(m.name)
	}
	p.built.table.Store(t)
	p.built.unusedInitials.Store(unused)
	return t
}

func (p *Policy) newNameTable(kind scan.Kind) *nameTable {
	found := p.mentions(kind)
	slices.SortFunc(found, func(a, b mention) int {
		return cmp.Or(agent.Compare(a.name, b.name), int(a.to)-int(b.to), int(a.from)-int(b.from))
	})
	// Of a name that a group repeats, the first mention has all the records.
	found = slices.CompactFunc(found, func(a, b mention) bool { return a.to == b.to && a.name == b.name })
	t := &nameTable{kind: kind, mentions: slices.Clone(found)}
	t.chains, t.shared = make([]atomic.Pointer[chain], len(found)), make([]*chain, len(found))
	t.numberNameSets()

	// Each mention of a name gets the first delay and the first rate of them all.
	for rest := t.mentions; len(rest) > 0; {
		var delay, rate uint32
		n := 0
		for ; n < len(rest) && rest[n].name == rest[0].name; n++ {
			delay, rate = earlier(delay, rest[n].delay), earlier(rate, rest[n].rate)
		}
		for i := range n {
			rest[i].delay, rest[i].rate = delay, rate
		}
		rest = rest[n:]
	}
	return t
}

// earlier returns the lesser of two records' numbers, of which 0 means none.
func earlier(a, b uint32) uint32 { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// search returns the place of a mention of token, the same one each time, or -1.
func (t *nameTable) search(token string) int {
	for lo, hi := 0, len(t.mentions); lo < hi; {
		mid := (lo + hi) / 2
		order := agent.Compare(t.mentions[mid].name, token)
		switch {
		case order == 0:
			return mid
		case order < 0:
			lo = mid + 1
		default:
			hi = mid
		}
	}
	return -1
}

// mentionsOf returns all the mentions of a name that the table has.
func (t *nameTable) mentionsOf(name string) []mention {
	from := t.search(name)
	to, name := from, t.mentions[from].name
	for from > 0 && t.mentions[from-1].name == name {
		from--
	}
	for to < len(t.mentions) && t.mentions[to].name == name {
		to++
	}
	return t.mentions[from:to]
}
