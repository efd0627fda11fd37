package witness

// This file tells whether a site, or a folder, is open or closed as a whole.

import (
	"slices"
	"strings"

	"github.com/robots/robots/internal/normal"
)

// maxProbes is how many exceptions are tried with the parser before an index is built.
const maxProbes = 4

// IsUniform reports whether every path that starts with prefix has the same verdict
// for a crawler as prefix itself has, and what that is. The prefix has no wildcard.
// The site is the URL's start, or "". The answer counts only if b is not spent.
func (f *File) IsUniform(userAgent, site, prefix string, b *Budget) (allowed, isUniform bool) {
	allowed, _ = f.Explain(userAgent, site+fill(prefix, ""))

	// Usually there is no opposite rule, or the first is a real exception.
	var opposites []*Rule
	isCovered := allowed // no path is left to the default, unless that is the same
	for r := range f.rulesOf(userAgent) {
		b.Spend(1)
		if r.Allow == allowed {
			isCovered = isCovered || r.Site == "" && strings.HasPrefix(prefix, strings.TrimRight(r.Pattern, "*"))
			continue
		}
		if head := r.head(); !strings.HasPrefix(head, prefix) && !strings.HasPrefix(prefix, head) {
			continue
		}
		opposites = append(opposites, r)
		if len(opposites) > maxProbes {
			continue
		}
		path := fill(Globs(r.Pattern, false, b)[0].Witness(), "x")
		if verdict, by := f.Explain(userAgent, site+path); verdict != allowed && by.Line != 0 && strings.HasPrefix(path, prefix) {
			return allowed, false
		}
	}
	if isCovered && opposites == nil {
		return allowed, true
	}
	return allowed, !f.hasException(userAgent, normal.HostOf(site), prefix, allowed, opposites, b)
}

// hasException reports whether some path that starts with prefix lacks the given verdict.
// If one does, so does the witness of prefix, or of its overlap with an opposite rule.
func (f *File) hasException(userAgent string, host normal.Host, prefix string, allowed bool, opposites []*Rule, b *Budget) bool {
	rules := f.Rules(userAgent)
	judge, folder := NewJudge(rules, f.AsIs, b), Glob(prefix+"*")
	differs := func(w string) bool {
		verdict := judge.Decide(w, host, b).Allows()
		if t := normal.TargetOf(w); verdict && !f.AsIs && t.Resolve() {
			verdict = judge.Decide(t.Path, host, b).Allows()
		}
		return verdict != allowed && (f.AsIs || w != "/robots.txt") && !b.IsSpent()
	}
	if differs(folder.Witness()) {
		return true
	}
	bothSpellings := !f.AsIs && slices.ContainsFunc(rules, func(r *Rule) bool { return SeesSpelling(r.Pattern) })
	for _, r := range opposites {
		for _, g := range Globs(r.Pattern, bothSpellings, b) {
			for w := range Overlaps(g, folder, b) {
				if differs(w) {
					return true
				}
			}
		}
	}
	return false
}

// Sites returns the sites that a crawler's rules name, each once.
func (f *File) Sites(userAgent string) (sites []string) {
	for r := range f.rulesOf(userAgent) {
		if r.Site != "" {
			sites = append(sites, r.Site)
		}
	}
	slices.Sort(sites)
	return slices.Compact(sites)
}
