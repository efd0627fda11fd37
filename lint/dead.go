package lint

// This file finds the rules that lose to an opposite one on every path.

import (
	"cmp"
	"fmt"
	"strings"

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
			if strings.Contains(r.Pattern, "*") {
				hasWildcard[r.Allow], bothSpellings = true, bothSpellings || witness.SeesSpelling(r.Pattern)
			}
		}
		var judge *witness.Judge
		for _, r := range rules {
			if !hasWildcard[!r.Allow] || budget.IsSpent() {
				continue
			}
			if judge == nil {
				judge = witness.NewJudge(rules, false, &budget)
			}
			l.checkDeadRule(r, judge, bothSpellings, &budget)
		}
	}
}

func (l *linter) checkDeadRule(r *witness.Rule, judge *witness.Judge, bothSpellings bool, budget *witness.Budget) {
	var winner *witness.Rule
	isDeadForGoogle := true
	for _, g := range witness.Globs(r.Pattern, bothSpellings, budget) {
		decider := judge.Decide(g.Witness(), normal.Host{}, budget)
		if decider == nil || decider.Allow == r.Allow {
			return
		}
		winner, isDeadForGoogle = cmp.Or(winner, decider), isDeadForGoogle && l.googleRanksAlike(r, decider)
	}
	if winner.Pattern == r.Pattern || budget.IsSpent() { // an equal pattern is reported as cancelled-disallow
		return
	}
	why, effect := "is longer", "blocks"
	if len(winner.Pattern) == len(r.Pattern) {
		why = "wins a tie"
	}
	if r.Allow {
		effect = "allows"
	}
	l.reportAt(r.Line.Line, Error, "dead-rule", fmt.Sprintf(`%s on line %d matches all that %s does and %s, so this line %s nothing here; if it should, make this pattern the longer one`,
		quote(winner.Value), winner.Line.Line, quote(r.Value), why, effect))
	if isDeadForGoogle {
		l.adviseRemoval(r.Line.Line, "; if not, ")
	}
}
