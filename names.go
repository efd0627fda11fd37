package robots

// This file lists the names of a file in sorted order, so that a check finds its
// agent without reading the file. A name only points to its records and never has
// a copy of them: 15,000 names can share a group of 15,000 rules.

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/scan"
)

// A nameTable is the mentions of a file, sorted by name. Its size depends on the
// file alone, and not on the names that callers ask about.
type nameTable struct {
	mentions []mention
	chains   []atomic.Pointer[chain] // a name's indexes, at the place that search gives for it

	// The main table is for rules, and its kind is Disallow. It has a further
	// table for each kind of AI preference in the file, since those end elsewhere.
	kind        scan.Kind
	preferences map[scan.Kind]*nameTable

	// These are guarded by Policy.building.
	shared []*chain // the index of each set of names
	room   int      // in the main table, the bytes left for merged indexes
}

// names returns the main table, which it builds if no one has yet.
func (p *Policy) names() *nameTable {
	if t := p.table.Load(); t != nil {
		return t
	}
	p.building.Lock()
	defer p.building.Unlock()
	if t := p.table.Load(); t != nil {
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
	unused := ^uint64(0)
	for _, m := range t.mentions {
		unused &^= agent.Initial(m.name)
	}
	p.table.Store(t)
	p.unusedInitials.Store(unused)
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

	// Each mention of a name gets the first delay of them all.
	delays := map[string]uint32{}
	for _, m := range t.mentions {
		if m.delay != 0 {
			delays[m.name] = min(m.delay, cmp.Or(delays[m.name], m.delay))
		}
	}
	for i, m := range t.mentions {
		t.mentions[i].delay = delays[m.name]
	}
	return t
}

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
