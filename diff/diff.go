// Package diff tells whose access an edit of a robots.txt changes. It compares
// meaning and not text: reordering, respelling and a needless rule change nothing,
// while "/admin" in place of "/admin/" closes "/adminx".
package diff

import (
	"github.com/robots/robots"
	"github.com/robots/robots/internal/witness"
)

// A Change is an example of a verdict that differs.
type Change struct {
	Agent    string // a token in lower case, or "*" for every agent that neither file names
	Path     string // a target for Explain; a whole URL where a rule holds on one host only
	Old, New robots.Decision
}

// Compare returns the changes for "*" and then for each agent that either policy
// names: one example for each pair of rules that decide some path differently.
// A policy that has an Err, or is nil, disallows everything.
//
// No changes and no error prove that every verdict is the same. An error means
// that there may be more changes than those returned. Either the budget of 600
// million steps (some seconds) or 200,000 changes ran out, or two rules differ
// only on odd paths, such as those with dot segments, and no example was found.
// The changes that are cheap to find are found first.
func Compare(before, after *robots.Policy) ([]Change, error) {
	found, err := witness.Compare(rulesOf(before), rulesOf(after))
	var changes []Change
	for _, c := range found {
		changes = append(changes, Change{c.Agent, c.Path, before.Explain(c.Agent, c.Path), after.Explain(c.Agent, c.Path)})
	}
	return changes, err
}

func rulesOf(p *robots.Policy) *witness.File {
	return witness.FromGroups(p.Groups(), func(agent, target string) (bool, witness.Line) {
		d := p.Explain(agent, target)
		return d.Allowed, witness.Line(d.Rule)
	})
}
