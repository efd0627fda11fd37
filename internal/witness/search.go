package witness

// This file finds the paths on which two sets of rules disagree.
//
// Take any such path, say "/shop/a.php", and the rule that decides it in each file,
// say "Disallow: /shop/" and "Allow: /*.php$". Put the unknown character for all of the
// path that neither spells out: "/shop/¤.php". Both rules still match that witness,
// and no further rule does, so they still decide it. It is therefore enough to try
// the witnesses of pairs of rules. One of the pair must be in one file only, or both
// files would choose the same of the two.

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
	budget *Budget

	// Overlaps are the costly part. A quick search spends only its allowance on
	// them, and notes if that was too little, so that it can be run again in full.
	isQuick   bool
	allowance Budget
	isCut     bool

	bothSpellings bool     // some rule tells "/" from "%2F" in a query
	site          string   // what examples start with: "", or a site that some rule names
	views         [2]*view // the old rules and the new, on that site

	examples []example
	found    map[[2]Line]bool // the pairs of lines that disagree; false if no real path shows it yet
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
	s.found, s.allowance = map[[2]Line]bool{}, quickSteps+start-*s.budget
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
			// Each '/' in a query doubles the spellings, so they are tried only if they could matter.
			if s.tryGlobs(c, i, Globs(c.Pattern, false, s.budget)) {
				s.tryGlobs(c, i, s.globsOf(c))
			}
		}
	}
}

// tryGlobs tries the witnesses of globs, which are those of c in file i. It reports
// whether one was decided by another rule that may not match its other spellings.
// The rule "/*a/b" is such: it matches "/?a/b", but not "/?a%2Fb".
func (s *search) tryGlobs(c *candidate, i int, globs []Glob) (spellingMatters bool) {
	for _, g := range globs {
		deciders := s.try(g.Witness())
		if deciders[i] == c.Rule {
			c.neverDecides = false
		}
		for _, r := range deciders {
			if s.bothSpellings && r != nil && r != c.Rule && SeesSpelling(r.Pattern) {
				spellingMatters = true
			}
		}
	}
	return spellingMatters
}

func (s *search) tryOverlapsWithinAllowance() {
	if !s.isQuick {
		s.tryAllOverlaps()
		return
	}
	whole, before := s.budget, s.allowance
	s.budget = &s.allowance
	s.tryAllOverlaps()
	s.budget, s.isCut = whole, s.allowance.IsSpent()
	whole.Spend(int(before - s.allowance))
}

// tryAllOverlaps pairs each rule that only one file has with the opposite rules of the other.
func (s *search) tryAllOverlaps() {
	for i, own := range s.views {
		for _, c := range own.byHead {
			if s.views[1-i].has[c.meaning()] || c.neverDecides {
				continue
			}
			for other := range s.views[1-i].near(c.head) {
				if !s.budget.Spend(4) {
					return
				}
				// If only its file has the other rule, this loop comes to the same pair from both
				// files, and once is enough. If both files have it, then c can only make a
				// difference by beating it, as "Allow: /a/b" beats "Disallow: /a".
				isWorthTrying := i == 0
				if own.has[other.meaning()] {
					isWorthTrying = c.beats(other.Rule)
				}
				if other.Allow != c.Allow && !other.neverDecides && isWorthTrying {
					s.tryOverlaps(c, other, i)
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

// tryOverlaps looks for a path that c decides in file i, and other decides in the other file.
func (s *search) tryOverlaps(c, other *candidate, i int) {
	var lines [2]Line
	lines[i], lines[1-i] = c.Line, other.Line
	if s.found[lines] {
		return // before the globs are made, since there may be very many
	}
	for _, g := range s.globsOf(c) {
		for _, h := range s.globsOf(other) {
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

// isSame compares lines. A closed policy is given a rule without a number, which counts as no line.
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
