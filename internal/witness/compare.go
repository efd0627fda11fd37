package witness

// This file compares two files for every agent, within a budget.

import (
	"errors"
	"slices"

	"github.com/robots/robots/internal/agent"
)

// Finding a change is as hard as telling whether wildcard patterns cover one
// another, which takes exponential time at worst. So there is a budget.
const (
	MaxSteps   = 600_000_000
	maxChanges = 200_000

	// quickSteps is what a pair of rule sets may spend on overlaps, besides as much
	// as it has cost so far, before the pairs after it have had their turn.
	quickSteps = 200_000
)

var errBudget = errors.New("diff: the files are past the budget of 600 million steps or 200,000 changes, so there may be more changes")

// A Change is an agent, and a path whose verdict differs for it.
type Change struct{ Agent, Path string }

// A pair stands for all the agents that have the same rules as one another in both files.
type pair struct {
	agent    string // the first of them
	examples []example
	isDone   bool
}

// Compare returns the changes for "*" and then for each agent that either file names.
// It is diff.Compare, for any parser's reading.
func Compare(before, after *File) ([]Change, error) {
	var names []string
	var pairs []*pair
	byKeys, byName := map[[2]string]*pair{}, map[string]*pair{}
	keys := [2]map[string]string{{}, {}} // by chosen name, since thousands may fall back to one with many groups
	for _, name := range slices.Concat([]string{agent.Any}, before.Agents(), after.Agents()) {
		if byName[name] != nil {
			continue
		}
		var both [2]string
		for i, f := range []*File{before, after} {
			chosen := f.Choose(name)
			if keys[i][chosen] == "" {
				keys[i][chosen] = f.Key(name)
			}
			both[i] = keys[i][chosen]
		}
		if byKeys[both] == nil {
			byKeys[both] = &pair{agent: name}
			pairs = append(pairs, byKeys[both])
		}
		names, byName[name] = append(names, name), byKeys[both]
	}

	// The cheap changes of every pair come first. Those that need more start again.
	budget := Budget(MaxSteps)
	var doubt error
	for _, isQuick := range []bool{true, false} {
		for _, p := range pairs {
			if p.isDone || budget.IsSpent() {
				continue
			}
			s := search{budget: &budget, isQuick: isQuick}
			s.compare(before, after, p.agent)
			if len(s.examples) >= len(p.examples) {
				p.examples = s.examples
			}
			p.isDone = !s.isCut && !budget.IsSpent()
			if p.isDone && doubt == nil {
				doubt = s.doubt()
			}
		}
	}
	changes, isWhole := changesFor(names, byName)
	if !isWhole || budget.IsSpent() {
		return changes, errBudget
	}
	return changes, doubt
}

// changesFor gives each name the examples of its pair. The caller will check each of
// them again, so that has a budget too.
func changesFor(names []string, byName map[string]*pair) (changes []Change, isWhole bool) {
	budget := Budget(MaxSteps)
	for _, name := range names {
		for _, e := range byName[name].examples {
			if len(changes) == maxChanges || !budget.Spend(e.cost) {
				return changes, false
			}
			changes = append(changes, Change{name, e.path})
		}
	}
	return changes, true
}
