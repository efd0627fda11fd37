package lint

// This file finds the rules that lose to an opposite one on every path.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/robots/robots/internal/index"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/witness"
)

// maxSteps keeps a file of thousands of wildcards to a fraction of a second.
// Past it, the rest of the rules go unchecked.
const maxSteps = 30_000_000

func (l *linter) checkDeadRules() {
	budget := witness.Budget(maxSteps)
	for _, rules := range l.patterns {
		// To cover a different pattern and be no shorter, a rule needs a wildcard.
		hasWildcard, bothSpellings := map[bool]bool{}, false
		for _, r := range rules {
			if strings.Contains(r.Value, "*") {
				pattern, _ := normal.Pattern(nil, r.Value)
				hasWildcard[r.Allow], bothSpellings = true, bothSpellings || witness.SeesSpelling(pattern)
			}
		}
		var judge *witness.Judge
		for _, r := range rules {
			if !hasWildcard[!r.Allow] || budget.IsSpent() {
				continue
			}
			if judge == nil {
				judge = witness.NewJudge(rules, &budget)
			}
			l.checkDeadRule(r, rules, judge, bothSpellings, &budget)
		}
	}
}

func (l *linter) checkDeadRule(r index.Rule, rules []index.Rule, judge *witness.Judge, bothSpellings bool, budget *witness.Budget) {
	pattern, _ := normal.Pattern(nil, r.Value)
	var winner index.Rank
	for _, g := range witness.Globs(pattern, bothSpellings, budget) {
		rank := judge.Decide(g.Witness(), normal.Host{}, budget)
		if rank == 0 || rank.Allows() == r.Allow {
			return
		}
		winner = cmp.Or(winner, rank)
	}
	i, _ := slices.BinarySearchFunc(rules, winner.ID(), func(r index.Rule, id int) int { return r.ID - id })
	if same, _ := normal.Pattern(nil, rules[i].Value); same == pattern || budget.IsSpent() { // the first is a cancelled-disallow
		return
	}
	why, effect := "is longer", "blocks"
	if winner.Length() == len(pattern) {
		why = "wins a tie"
	}
	if r.Allow {
		effect = "allows"
	}
	l.reportAt(l.ruleLines[r.ID], Error, "dead-rule", fmt.Sprintf(`%s on line %d matches all that %s does and %s, so this line %s nothing; make this pattern the longer one, or remove a line`,
		quote(rules[i].Value), l.ruleLines[winner.ID()], quote(r.Value), why, effect))
}
