// Package diff tells whose access an edit of a robots.txt changes. It compares
// meaning and not text: reordering, respelling and a needless rule change nothing,
// while "/admin" in place of "/admin/" closes "/adminx".
package diff

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/witness"
)

// A Change is an example of a verdict that differs.
type Change struct {
	Agent    string // a token in lower case, or "*" for every agent that neither file names
	Path     string // a target for Explain; a whole URL where a rule holds on one host only
	Old, New robots.Decision
}

// The budget. Finding a change is as hard as telling whether wildcard patterns
// cover one another, which takes exponential time at worst.
const (
	maxSteps   = 600_000_000
	maxChanges = 200_000
)

var errBudget = errors.New("diff: the files are past the budget of 600 million steps or 200,000 changes, so there may be more changes")

// Compare returns the changes for "*" and then for each agent that either policy
// names: one example for each pair of rules that decide some path differently.
// A policy that has an Err, or is nil, disallows everything.
//
// No changes and no error prove that every verdict is the same. An error means
// that there may be more changes than those returned. Either the budget of 600
// million steps (a few seconds) or 200,000 changes ran out, or two rules differ
// only on odd paths, such as those with dot segments, and no example was found.
func Compare(before, after *robots.Policy) ([]Change, error) {
	c := comparer{budget: maxSteps, costs: map[string]int{}}
	oldGroups, newGroups := groupsByAgent(before), groupsByAgent(after)
	examples := map[[2]string][]string{} // for agents that have the same groups
	seen := map[string]bool{}
	var changes []Change
	for _, name := range slices.Concat([]string{agent.Any}, before.Agents(), after.Agents()) {
		if seen[name] {
			continue
		}
		seen[name] = true
		groups := [2]string{cmp.Or(oldGroups[name], oldGroups[agent.Any]), cmp.Or(newGroups[name], newGroups[agent.Any])}
		oldGroup, newGroup := before.Group(name), after.Group(name)
		found, known := examples[groups]
		if !known {
			found = c.compare(oldGroup, newGroup)
			examples[groups] = found
		}
		for _, path := range found {
			if len(changes) == maxChanges || known && !c.budget.Spend(c.costs[path]) {
				return changes, errBudget
			}
			changes = append(changes, Change{name, path, oldGroup.Explain(path), newGroup.Explain(path)})
		}
		if c.budget.IsSpent() {
			return changes, errBudget
		}
	}
	return changes, c.doubt
}

type comparer struct {
	budget witness.Budget
	costs  map[string]int // of checking each example again
	doubt  error
}

// groupsByAgent returns a text for each name that is the same only for names with
// the same rules. Thousands of names can then be compared as one.
func groupsByAgent(p *robots.Policy) map[string]string {
	groups := map[string][]byte{}
	for number, records := range p.Groups() {
		for _, r := range records {
			if r.Key != "user-agent" {
				continue
			}
			for token := range agent.Tokens(r.Value) {
				name := strings.ToLower(token)
				groups[name] = binary.AppendVarint(groups[name], int64(number))
			}
		}
	}
	texts := make(map[string]string, len(groups))
	for name, numbers := range groups {
		texts[name] = string(numbers)
	}
	return texts
}
