package diff

// This file finds the paths on which two sets of rules disagree.
//
// Take any such path, and the two rules that decide it. Keep of the path only what
// those two spell out, and the result is a witness of their overlap, on which they
// still decide (see internal/witness). So it is enough to try those witnesses. And
// one of the two must be in its own file only, or both files would rank them alike.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/witness"
)

// otherSite is one that no rule names (RFC 2606).
const otherSite = "http://other.invalid"

// A search compares one agent's rules in the two files.
type search struct {
	*comparer
	bothSpellings bool   // of '/' in a query matter
	site          string // that examples start with
	views         [2]*view

	examples []example
	found    map[[2]robots.Record]bool // by deciding lines; false if there is only a witness
}

type example struct {
	path  string
	lines [2]int
}

// compare returns example paths, in the order of the lines that decide them.
func (c *comparer) compare(before, after robots.Group) (paths []string) {
	oldRecords, newRecords := recordsOf(before), recordsOf(after)
	c.budget.Spend(30 * (len(oldRecords) + len(newRecords)))
	if slices.EqualFunc(oldRecords, newRecords, func(a, b robots.Record) bool {
		return a.Key == b.Key && a.Value == b.Value && !normal.IsHTTP(a.Value)
	}) {
		return nil
	}
	oldSide, newSide := prepare(before, oldRecords, &c.budget), prepare(after, newRecords, &c.budget)
	s := search{comparer: c, found: map[[2]robots.Record]bool{}}
	var sites []string
	for _, r := range slices.Concat(oldSide.rules, newSide.rules) {
		s.bothSpellings = s.bothSpellings || witness.SeesSpelling(r.pattern)
		if r.site != "" {
			sites = append(sites, r.site)
		}
	}
	slices.Sort(sites)
	if sites != nil {
		sites = append(slices.Compact(sites), otherSite)
	}

	s.run("", oldSide.on(oldSide.ownSite(&c.budget), &c.budget), newSide.on(newSide.ownSite(&c.budget), &c.budget))
	for _, site := range sites {
		if !c.budget.IsSpent() {
			s.run(site, oldSide.on(site, &c.budget), newSide.on(site, &c.budget))
		}
	}
	s.noteDoubt()
	slices.SortStableFunc(s.examples, func(a, b example) int { return cmp.Or(a.lines[1]-b.lines[1], a.lines[0]-b.lines[0]) })
	for _, e := range s.examples {
		paths = append(paths, e.path)
	}
	return paths
}

func (s *search) run(site string, before, after *view) {
	s.site, s.views = site, [2]*view{before, after}
	for i, own := range s.views {
		other := s.views[1-i]
		for _, r := range own.byHead {
			if other.has[r.meaning] || !s.tryAlone(r, own) {
				continue
			}
			for rival := range other.near(r.head) {
				if !s.budget.Spend(4) {
					return
				}
				// A rival that both files have is met once, and must lose to r. Any other is met from both sides.
				if rival.allow != r.allow && (own.has[rival.meaning] && r.beats(rival.meaning) || !own.has[rival.meaning] && i == 0) {
					s.tryOverlaps(r, rival, i)
				}
			}
		}
	}
}

func (s *search) globsOf(r *rule) []witness.Glob {
	if r.globs == nil {
		r.globs = witness.Globs(r.pattern, s.bothSpellings, &s.budget)
	}
	return r.globs
}

// tryAlone tries the witnesses of r, and reports whether it ever decides in its own view.
func (s *search) tryAlone(r *rule, own *view) (decides bool) {
	for _, g := range s.globsOf(r) {
		if s.budget.IsSpent() {
			return false
		}
		deciders := s.try(g.Witness())
		decides = decides || deciders[slices.Index(s.views[:], own)] == r
	}
	return decides
}

// tryOverlaps looks for a path that r, from view i, and its rival from the other decide.
func (s *search) tryOverlaps(r, rival *rule, i int) {
	var lines [2]robots.Record
	lines[i], lines[1-i] = r.Record, rival.Record
	for _, g := range s.globsOf(r) {
		for _, h := range s.globsOf(rival) {
			if s.found[lines] || s.budget.IsSpent() {
				return
			}
			for w := range witness.Overlaps(g, h, &s.budget) {
				s.try(w)
				if s.found[lines] {
					return
				}
			}
		}
	}
}

// try returns the rules that decide a witness, and keeps an example if they disagree.
func (s *search) try(w string) (deciders [2]*rule) {
	var lines [2]robots.Record
	for i, v := range s.views {
		deciders[i] = v.decide(w, v.host, &s.budget)
		if deciders[i] != nil {
			lines[i] = deciders[i].Record
		}
	}
	if allows(deciders[0]) != allows(deciders[1]) && !s.found[lines] && !s.budget.IsSpent() {
		s.found[lines] = s.makeExample(w, lines)
	}
	return deciders
}

// fillers are what may stand for the unknown character, the most readable first.
var fillers = append(strings.Split("xyzqjkwvuabcdefghilmnoprst0123456789XYZQJKWVUABCDEFGHILMNOPRST_-~!'(),:@&+;=", ""), "", "%FF", "%01")

// makeExample turns a witness into a real path that the same lines decide, and
// reports whether it could. The policies themselves have the last word.
func (s *search) makeExample(w string, lines [2]robots.Record) bool {
	for _, filler := range fillers {
		path, before := s.site+strings.ReplaceAll(w, witness.Unknown, filler), s.budget
		var decisions [2]robots.Decision
		for i, v := range s.views {
			if !v.judge.Charge(path, &s.budget) {
				return false
			}
			decisions[i] = v.group.Explain(path)
		}
		if decisions[0].Allowed != decisions[1].Allowed && isBy(decisions[0], lines[0]) && isBy(decisions[1], lines[1]) {
			s.examples = append(s.examples, example{path, [2]int{lines[0].Line, lines[1].Line}})
			s.costs[path] = int(before - s.budget)
			return true
		}
		if !strings.Contains(w, witness.Unknown) {
			break
		}
	}
	return false
}

// isBy reports whether line made d. That of a closed policy has no number.
func isBy(d robots.Decision, line robots.Record) bool {
	return d.Rule == line || d.Rule.Line == 0 && line.Line == 0
}

// noteDoubt records the first pair of lines that has a witness but no example.
func (s *search) noteDoubt() {
	var doubts [][2]int
	for lines, hasExample := range s.found {
		if !hasExample {
			doubts = append(doubts, [2]int{lines[0].Line, lines[1].Line})
		}
	}
	if doubts != nil && s.doubt == nil {
		first := slices.MinFunc(doubts, func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
		s.doubt = fmt.Errorf("diff: cannot tell whether a path is decided differently by old line %d and new line %d (0 is none)", first[0], first[1])
	}
}
