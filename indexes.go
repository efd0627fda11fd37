package robots

// This file builds the indexes of an agent's rules, and shares them between agents.
//
// Groups that have the same set of names always apply together, so each such set
// gets one index. A name then has a chain of indexes, one for each set it is in:
//
//	User-agent: a, b      20,000 rules, in index 1      a has 1 and 2
//	User-agent: a         one rule, in index 2          b has 1 and 3
//	User-agent: b         one rule, in index 3
//
// A file can put a name in thousands of sets, which would make its checks slow.
// Such a name gets one merged index instead, for as long as the merged indexes
// together take no more room than one index of all the rules.

import (
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/index"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/scan"
)

// maxChain is how many indexes a check goes through before merging them pays.
const maxChain = 8

// A chain is a list of indexes. They are held by value, to spare a cache miss.
type chain struct {
	index index.Index
	next  *chain
}

// match is [index.Index.Match] for all the indexes of c.
func (c *chain) match(t *normal.Target, ties *[]index.Rank) (best index.Rank) {
	for ; c != nil; c = c.next {
		best = max(best, c.index.Match(t, ties))
	}
	return best
}

// indexesFor returns the indexes of the group's rules, or nil if trying each rule on t is cheaper.
func (g Group) indexesFor(t *normal.Target) *chain {
	if g.indexes != nil {
		return g.indexes
	}
	return g.policy.buildIndexes(g.name, t)
}

func (p *Policy) buildIndexes(name string, t *normal.Target) *chain {
	const maxPassWork = 1 << 20 // records times the target's bytes
	if int64(len(t.Path))*int64(len(p.file.Entries)) <= maxPassWork && !p.hasInnerGroups && p.built.mayReadThrough() {
		return nil
	}
	indexes := p.indexesOf(p.names(), name)
	if name == agent.Any && p.built.wildcard.Load() == nil {
		p.built.wildcard.Store(indexes)
	}
	return indexes
}

// numberNameSets gives the same number to groups that have the same names.
//
// Comparing whole sets would be slow, so each group is given its names one at a time,
// in sorted order. Adding the same name to the same set always gives the same number,
// and so two groups end with the same number only if they gained the same names.
func (t *nameTable) numberNameSets() {
	type addition struct {
		set  uint32
		name string
	}
	results := map[addition]uint32{}
	sets := map[uint32]uint32{} // a group is known by where it ends
	for i, m := range t.mentions {
		a := addition{sets[m.to], m.name}
		if results[a] == 0 {
			results[a] = uint32(i + 1)
		}
		sets[m.to] = results[a]
	}
	for i, m := range t.mentions {
		t.mentions[i].nameSet = sets[m.to] - 1
	}
}

// indexesOf returns the indexes for a name that t has, which it builds if no one has yet.
func (p *Policy) indexesOf(t *nameTable, name string) *chain {
	kept := &t.chains[t.search(name)]
	if kept.Load() == nil {
		p.built.building.Lock()
		defer p.built.building.Unlock()
		if kept.Load() == nil {
			kept.Store(p.newChain(t, t.mentionsOf(name)))
		}
	}
	return kept.Load()
}

func (p *Policy) newChain(t *nameTable, mentions []mention) (c *chain) {
	sets := map[uint32][]mention{}
	for _, m := range mentions {
		sets[m.nameSet] = append(sets[m.nameSet], m)
	}
	if room := &p.built.table.Load().room; len(sets) > maxChain && *room >= 0 {
		rules := p.rulesOf(t.kind, mentions)
		var sizer index.Sizer
		for _, r := range rules {
			sizer.Add(r)
		}
		*room -= sizer.Bytes()
		if *room >= 0 {
			return &chain{index: index.New(rules)}
		}
	}
	for set, groups := range sets {
		if t.shared[set] == nil {
			t.shared[set] = &chain{index: index.New(p.rulesOf(t.kind, groups))}
		}
		if c == nil {
			c = t.shared[set]
		} else {
			c = &chain{t.shared[set].index, c}
		}
	}
	return c
}

// rulesOf returns the rules that follow mentions or, if wanted is a kind of AI
// preference, the patterns of those.
func (p *Policy) rulesOf(wanted scan.Kind, mentions []mention) (rules []index.Rule) {
	seen := map[string]bool{} // a preference that is repeated would tie with itself
	for i := range p.recordsAfter(mentions) {
		kind, value := p.file.Entries[i].Kind(), p.file.Value(i)
		if kind.IsRule() && wanted.IsRule() {
			rules = append(rules, index.Rule{Value: value, ID: i, Allow: kind == scan.Allow})
		} else if kind == wanted && !seen[value] {
			seen[value] = true
			pattern, _ := scan.CutPattern(value)
			rules = append(rules, index.Rule{Value: pattern, ID: i, MayTie: true})
		}
	}
	return rules
}
