package witness

// This file finds the paths on which two sets of rules disagree.
//
// Take any such path, and the two rules that decide it. Keep of the path only what
// those two spell out, and the result is a witness of their overlap, on which they
// still decide. So it is enough to try those witnesses. And one of the two must be
// in its own file only, or both files would rank them alike.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// otherSite is one that no rule names (RFC 2606).
const otherSite = "http://other.invalid"

// A search compares one agent's rules in the two files.
type search struct {
	budget  *Budget
	isQuick bool   // overlaps may take only the allowance
	allowed Budget // what is left of that
	isCut   bool   // and they needed more

	bothSpellings bool   // of '/' in a query matter
	site          string // that examples start with
	views         [2]*view

	examples []example
	found    map[[2]Line]bool // by deciding lines; false if there is only a witness
}

type example struct {
	path  string
	lines [2]int
	cost  int // of checking it in both files
}

// compare sets s.examples, in the order of the lines that decide them.
func (s *search) compare(before, after *File, agent string) {
	start := *s.budget
	rules := [2][]*Rule{before.Rules(agent), after.Rules(agent)}
	s.budget.Spend(10 * (len(rules[0]) + len(rules[1])))
	if slices.EqualFunc(rules[0], rules[1], func(a, b *Rule) bool { return a.meaning() == b.meaning() && a.Site+b.Site == "" }) {
		return
	}
	var sides [2]*side
	var sites []string
	for i, f := range []*File{before, after} {
		sides[i] = &side{NewJudge(rules[i], f.AsIs, s.budget), func(target string) (bool, Line) { return f.Explain(agent, target) }}
		for _, r := range rules[i] {
			s.bothSpellings = s.bothSpellings || !f.AsIs && SeesSpelling(r.Pattern)
			if r.Site != "" {
				sites = append(sites, r.Site)
			}
		}
	}
	slices.Sort(sites)
	if sites != nil {
		sites = append(slices.Compact(sites), otherSite)
	}
	s.found, s.allowed = map[[2]Line]bool{}, quickSteps+start-*s.budget
	for _, s.site = range slices.Concat([]string{""}, sites) {
		if s.budget.IsSpent() {
			break
		}
		for i, side := range sides {
			site := s.site
			if site == "" {
				site = side.ownSite(s.budget)
			}
			s.views[i] = side.on(site, s.budget)
		}
		s.tryEachAlone()
		s.tryOverlapsWithinAllowance()
	}
	slices.SortStableFunc(s.examples, func(a, b example) int { return cmp.Or(a.lines[1]-b.lines[1], a.lines[0]-b.lines[0]) })
}

// tryEachAlone tries the witnesses of each rule that only one file has. That is
// cheap, and finds most changes.
func (s *search) tryEachAlone() {
	s.try("/" + Unknown) // a site that opens or closes matters most
	for i, own := range s.views {
		for _, c := range own.byHead {
			if s.views[1-i].has[c.meaning()] || s.budget.IsSpent() {
				continue
			}
			c.neverDecides = true
			for _, g := range s.globsOf(c) {
				if s.try(g.Witness())[i] == c.Rule {
					c.neverDecides = false
				}
			}
		}
	}
}

func (s *search) tryOverlapsWithinAllowance() {
	if !s.isQuick {
		s.tryAllOverlaps()
		return
	}
	whole, before := s.budget, s.allowed
	s.budget = &s.allowed
	s.tryAllOverlaps()
	s.budget, s.isCut = whole, s.allowed.IsSpent()
	whole.Spend(int(before - s.allowed))
}

// tryAllOverlaps pairs each rule that only one file has with the opposite rules of the other.
func (s *search) tryAllOverlaps() {
	for i, own := range s.views {
		for _, c := range own.byHead {
			if s.views[1-i].has[c.meaning()] || c.neverDecides {
				continue
			}
			for rival := range s.views[1-i].near(c.head) {
				if !s.budget.Spend(4) {
					return
				}
				// A rival that both files have would also win in c's own file, unless c beats it.
				// Any other rival has its own turn in this loop, so the pair is tried from the old file only.
				isWorthTrying := i == 0
				if own.has[rival.meaning()] {
					isWorthTrying = c.beats(rival.Rule)
				}
				if rival.Allow != c.Allow && !rival.neverDecides && isWorthTrying {
					s.tryOverlaps(c, rival, i)
				}
			}
		}
	}
}

func (s *search) globsOf(c *candidate) []Glob {
	if c.globs == nil {
		c.globs = Globs(c.Pattern, s.bothSpellings, s.budget)
	}
	return c.globs
}

// tryOverlaps looks for a path that c, from view i, and its rival from the other decide.
func (s *search) tryOverlaps(c, rival *candidate, i int) {
	var lines [2]Line
	lines[i], lines[1-i] = c.Line, rival.Line
	for _, g := range s.globsOf(c) {
		for _, h := range s.globsOf(rival) {
			if !s.budget.Spend(10) || s.found[lines] {
				return
			}
			for w := range Overlaps(g, h, s.budget) {
				s.try(w)
				if s.found[lines] {
					return
				}
			}
		}
	}
}

// try returns the rules that decide a witness, and keeps an example if they disagree.
func (s *search) try(w string) (deciders [2]*Rule) {
	var lines [2]Line
	for i, v := range s.views {
		deciders[i] = v.Decide(w, v.host, s.budget)
		if deciders[i] != nil {
			lines[i] = deciders[i].Line
		}
	}
	if deciders[0].Allows() != deciders[1].Allows() && !s.found[lines] && !s.budget.IsSpent() {
		s.found[lines] = s.makeExample(w, lines)
	}
	return deciders
}

// fillers are what may stand for the unknown character, the most readable first.
var fillers = append(strings.Split("xyzqjkwvuabcdefghilmnoprst0123456789XYZQJKWVUABCDEFGHILMNOPRST_-~!'(),:@&+;=", ""), "", "%FF", "%01")

// fill turns a witness into a real path.
func fill(w, filler string) string {
	return strings.ReplaceAll(strings.ReplaceAll(w, Unknown, filler), Dollar, "$")
}

// makeExample turns a witness into a real path that the same lines decide, and
// reports whether it could. The parser itself has the last word.
func (s *search) makeExample(w string, lines [2]Line) bool {
	cost := s.views[0].lastCost + s.views[1].lastCost
	for _, filler := range fillers {
		if !s.budget.Spend(cost) {
			return false
		}
		path := s.site + fill(w, filler)
		wasAllowed, oldLine := s.views[0].explain(path)
		isAllowed, newLine := s.views[1].explain(path)
		if wasAllowed != isAllowed && isSame(oldLine, lines[0]) && isSame(newLine, lines[1]) {
			s.examples = append(s.examples, example{path, [2]int{lines[0].Line, lines[1].Line}, cost})
			return true
		}
		if !strings.Contains(w, Unknown) {
			break
		}
	}
	return false
}

// isSame lets the rule that stands for a closed policy, which has no number, be no line.
func isSame(a, b Line) bool { return a == b || a.Line == 0 && b.Line == 0 }

// doubt returns an error for the first pair of lines that has a witness but no example.
func (s *search) doubt() error {
	var doubts [][2]int
	for lines, hasExample := range s.found {
		if !hasExample {
			doubts = append(doubts, [2]int{lines[0].Line, lines[1].Line})
		}
	}
	if doubts == nil {
		return nil
	}
	first := slices.MinFunc(doubts, func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
	return fmt.Errorf("diff: cannot tell whether a path is decided differently by old line %d and new line %d (0 is none)", first[0], first[1])
}
