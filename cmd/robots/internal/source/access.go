package source

// This file tells how open a whole site is to a crawler.

import (
	"cmp"

	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/witness"
)

// Access returns a word for each of crawlers: "open", "partly closed", "closed" or "unreachable".
// It is "unknown" once the search has run out of its budget.
func (s *Site) Access(crawlers []Crawler) (words []string) {
	type rules struct {
		reading *Reading
		key     string
	}
	// Thousands of names may share their rules, so the work is done once for each set of rules.
	budget, known := witness.Budget(witness.MaxSteps), map[rules]string{}
	for _, c := range crawlers {
		if c.Ignores != "" {
			words = append(words, "open")
			continue
		}
		r := s.For(c)
		name := r.groupName(c)
		k := rules{r, r.Rules().Key(name)}
		if known[k] == "" {
			known[k] = r.access(name, &budget)
		}
		words = append(words, known[k])
	}
	return words
}

// groupName returns a name under which Rules finds the rules for c. In our reading, Rules knows no fallback but "*".
func (r *Reading) groupName(c Crawler) string {
	if r.Google == nil && len(c.groups) > 1 {
		return cmp.Or(r.Explain(c, "/").Agent, c.Name)
	}
	return c.Name
}

func (r *Reading) access(name string, budget *witness.Budget) string {
	if r.Policy.Err() != nil {
		return "unreachable"
	}
	// A rule that is written as a URL binds only its own host. A local file could be on any of those, or on none.
	own, _, _ := normal.SplitURL(r.Name)
	sites := []string{own}
	if r.Policy.Status() == 0 {
		sites = append(r.Rules().Sites(name), "")
	}
	verdicts := map[bool]bool{}
	for _, site := range sites {
		isOpen, isUniform := r.Rules().IsUniform(name, site, "/", budget)
		verdicts[isOpen] = true
		if !isUniform || len(verdicts) > 1 {
			return "partly closed"
		}
		if budget.IsSpent() {
			return "unknown"
		}
	}
	if verdicts[true] {
		return "open"
	}
	return "closed"
}
