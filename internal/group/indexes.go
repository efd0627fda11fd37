package group

// This file indexes a name's rules so that no rule is indexed for each name.
//
// The names of a group are its audience. Groups with the same audience always
// apply together, so they share one index, and a name has a chain of those:
//
//	User-agent: a, b      20,000 rules, in index 1      a has 1 and 2
//	User-agent: a         one rule, in index 2          b has 1 and 3
//	User-agent: b         one rule, in index 3
//
// A file can put a name in thousands of audiences. Such a name gets one merged
// index instead, for as long as those take no more room than one of all rules.

import (
	"slices"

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

func (c *chain) match(t *normal.Target, ties *[]index.Rank) (best index.Rank) {
	for ; c != nil; c = c.next {
		best = max(best, c.index.Match(t, ties))
	}
	return best
}

// setAudiences numbers the audiences. All groups start alike, and each name in
// turn parts the groups that have it from those that do not.
func (t *table) setAudiences() {
	type step struct {
		audience uint32
		name     string
	}
	numbers := map[step]uint32{}
	audiences := map[uint32]uint32{} // by the group's end
	for i := range t.mentions {
		m := &t.mentions[i]
		s := step{audiences[m.to], m.name}
		if numbers[s] == 0 {
			numbers[s] = uint32(i + 1)
		}
		audiences[m.to] = numbers[s]
	}
	for i := range t.mentions {
		t.mentions[i].audience = audiences[t.mentions[i].to] - 1
	}
}

func byAudience(mentions []mention) map[uint32][]mention {
	audiences := map[uint32][]mention{}
	for _, m := range mentions {
		audiences[m.audience] = append(audiences[m.audience], m)
	}
	return audiences
}

// indexesOf returns the indexes for a name that the table has.
func (t *table) indexesOf(name string) *chain {
	place := t.search(name)
	if c := t.chains[place].Load(); c != nil {
		return c
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.chains[place].Load() == nil {
		t.chains[place].Store(t.newChain(t.mentionsOf(place)))
	}
	return t.chains[place].Load()
}

func (t *table) newChain(mentions []mention) (c *chain) {
	audiences := byAudience(mentions)
	if len(audiences) > maxChain && t.room.Load() >= 0 {
		rules := t.rulesOf(mentions)
		var sizer index.Sizer
		for _, r := range rules {
			sizer.Add(r)
		}
		if t.room.Add(-int64(sizer.Bytes())) >= 0 {
			return &chain{index: index.New(rules)}
		}
	}
	for audience, groups := range audiences {
		if t.shared[audience] == nil {
			t.shared[audience] = &chain{index: index.New(t.rulesOf(groups))}
		}
		if c == nil {
			c = t.shared[audience]
		} else {
			c = &chain{t.shared[audience].index, c}
		}
	}
	return c
}

// rulesOf returns the rules, or the preferences' patterns, that follow mentions.
func (t *table) rulesOf(mentions []mention) (rules []index.Rule) {
	seen := map[string]bool{} // a preference that is repeated would tie with itself
	for _, m := range mentions {
		for i := int(m.from); i < int(m.to); i++ {
			kind, value := t.records.Entries[i].Kind(), t.records.Value(i)
			if kind.IsRule() && t.kind.IsRule() {
				rules = append(rules, index.Rule{Value: value, ID: i, Allow: kind == scan.Allow})
			} else if kind == t.kind && !seen[value] {
				seen[value] = true
				pattern, _ := scan.CutPattern(value)
				rules = append(rules, index.Rule{Value: pattern, ID: i, MayTie: true})
			}
		}
	}
	return rules
}

// Preferences returns, in order, the numbers of those records of c that have the
// given kind and the longest pattern that matches target. c must not be none.
func (f *File) Preferences(c Choice, kind scan.Kind, target *normal.Target) (numbers []int) {
	t := f.names().preferences[kind]
	if t == nil {
		return nil
	}
	var ties []index.Rank
	best := t.indexesOf(c.name).match(target, &ties)
	for _, rank := range ties {
		if rank.Length() == best.Length() {
			numbers = append(numbers, rank.ID())
		}
	}
	slices.Sort(numbers)
	return numbers
}
