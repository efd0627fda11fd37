package witness

// This file prepares one agent's rules in one file.

import (
	"iter"
	"slices"
	"strings"

	"github.com/robots/robots/internal/index"
	"github.com/robots/robots/internal/normal"
)

// A Judge finds the rule that decides a witness.
type Judge struct {
	rules    []*Rule
	index    index.Index
	asIs     bool
	lastCost int // the steps that the last call to Decide took
}

// NewJudge returns the Judge for rules, of which the first wins among equals. See [File.AsIs].
func NewJudge(rules []*Rule, asIs bool, b *Budget) *Judge {
	indexed := make([]index.Rule, len(rules))
	for i, r := range rules {
		b.Spend(100 + len(r.Value))
		indexed[i] = index.Rule{Value: r.Value, ID: i, Allow: r.Allow}
		if asIs {
			indexed[i].Value, indexed[i].AsIs = r.Pattern, true
		}
	}
	return &Judge{rules: rules, index: index.New(indexed), asIs: asIs}
}

// Decide returns the rule that decides a witness on host, or nil. The witness is
// spelt as the patterns are.
func (j *Judge) Decide(witness string, host normal.Host, b *Budget) *Rule {
	if witness == "/robots.txt" && !j.asIs || b.IsSpent() {
		return nil
	}
	t := normal.TargetOf(witness)
	if j.asIs {
		t.Folded = t.Path
	}
	t.Host = host
	rank := j.index.Match(&t, nil)
	j.lastCost = 30 + len(witness)/2 + t.Steps
	if !b.Spend(j.lastCost) || rank == 0 {
		return nil
	}
	return j.rules[rank.ID()]
}

// Allows reports whether r is an allow rule, or nil.
func (r *Rule) Allows() bool { return r == nil || r.Allow }

// head returns what every path that r matches starts with.
func (r *Rule) head() string {
	if i := strings.IndexAny(r.Pattern, "*?$"); i >= 0 {
		return r.Pattern[:i]
	}
	return r.Pattern
}

// A meaning is a rule less its line and its spelling, for telling whether two rules are alike.
type meaning struct {
	allow   bool
	pattern string
}

func (r *Rule) meaning() meaning { return meaning{r.Allow, r.Pattern} }

func (r *Rule) beats(other *Rule) bool {
	return len(r.Pattern) > len(other.Pattern) || len(r.Pattern) == len(other.Pattern) && r.Allow
}

// A side is the rules of one agent in one of two files that are compared.
type side struct {
	*Judge
	explain func(target string) (allowed bool, by Line)
}

// ownSite returns the site of the rules, among those written as URLs, that apply to a
// bare path. A Policy does not say where it came from, but its verdicts show it.
func (s *side) ownSite(b *Budget) string {
	for _, r := range s.rules {
		if r.Site == "" {
			continue
		}
		for _, g := range Globs(r.Pattern, false, b) {
			s.Decide(g.Witness(), normal.Host{}, b) // to learn what a check costs
			for _, filler := range []string{"x", "~", "%FF"} {
				if !b.Spend(s.lastCost) {
					return ""
				}
				if _, by := s.explain(fill(g.Witness(), filler)); by == r.Line {
					return r.Site
				}
			}
		}
	}
	return ""
}

// A view is the rules of a side that hold on one host.
type view struct {
	*side
	host    normal.Host
	byHead  []*candidate
	lengths []int // of the heads, each once
	has     map[meaning]bool
}

// A candidate is a rule of a view, with what the search has learnt of it.
type candidate struct {
	*Rule
	head         string
	globs        []Glob
	neverDecides bool // another rule of its file wins wherever it matches
}

// on returns the rules of s that hold on site. Of rules that say the same, it keeps the first.
func (s *side) on(site string, b *Budget) *view {
	v := &view{side: s, host: normal.HostOf(site), has: map[meaning]bool{}}
	for _, r := range s.rules {
		b.Spend(60 + len(r.Pattern) + 2*len(r.Site))
		if !v.has[r.meaning()] && (r.Site == "" || v.host.Is(normal.HostPort(r.Site))) {
			v.has[r.meaning()] = true
			c := &candidate{Rule: r, head: r.head()}
			v.byHead, v.lengths = append(v.byHead, c), append(v.lengths, len(c.head))
		}
	}
	slices.SortStableFunc(v.byHead, func(a, b *candidate) int { return strings.Compare(a.head, b.head) })
	slices.Sort(v.lengths)
	v.lengths = slices.Compact(v.lengths)
	return v
}

// near yields the rules that could match a path which starts with head. For "/shop/"
// those have a head such as "/" or "/sh", or else one such as "/shop/cart".
func (v *view) near(head string) iter.Seq[*candidate] {
	return func(yield func(*candidate) bool) {
		from := func(start string, fits func(head, start string) bool) bool {
			i, _ := slices.BinarySearchFunc(v.byHead, start, func(c *candidate, s string) int { return strings.Compare(c.head, s) })
			for ; i < len(v.byHead) && fits(v.byHead[i].head, start); i++ {
				if !yield(v.byHead[i]) {
					return false
				}
			}
			return true
		}
		for _, n := range v.lengths {
			if n < len(head) && !from(head[:n], func(head, start string) bool { return head == start }) {
				return
			}
		}
		from(head, strings.HasPrefix)
	}
}
