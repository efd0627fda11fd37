package lint

// This file advises removing a rule, in a way that changes nothing else. Only a
// rule ends a run of user-agent lines, so a group that loses its last one would
// take on the rules of the next:
//
//	User-agent: *
//	Disallow: /a          without this line, the site is closed to all
//	User-agent: BadBot
//	Disallow: /

// A removal is a finding whose advice depends on what else its group is to lose.
type removal struct {
	finding int // its place in found
	line    int
	lead    string // what comes before the advice
}

// adviseRemoval adds to the last finding, which is about the rule on the given line.
func (l *linter) adviseRemoval(line int, lead string) {
	l.removals = append(l.removals, removal{len(l.found) - 1, line, lead})
}

func (l *linter) finishRemovals() {
	goes := map[int]bool{}
	for _, r := range l.removals {
		goes[r.line] = true
	}
	// A group keeps its end if it keeps a rule, both here and for Google.
	groupOf, keepsEnd, keepsEndForGoogle := map[int]*group{}, map[*group]bool{}, map[int]bool{}
	for _, g := range l.groups {
		for _, line := range g.rules {
			groupOf[line], keepsEnd[g] = g, keepsEnd[g] || !goes[line]
		}
	}
	for line, r := range l.google.Records {
		keepsEndForGoogle[r.Group] = keepsEndForGoogle[r.Group] || r.Key != "user-agent" && !goes[line]
	}
	for _, r := range l.removals {
		theirs, isRead := l.google.Records[r.line]
		advice := "remove this line"
		switch g := groupOf[r.line]; {
		case l.joinedLines[r.line]:
			continue // it holds a name too, and must be split first
		case g != nil && !keepsEnd[g], isRead && !keepsEndForGoogle[theirs.Group]:
			advice = `replace this line with an empty "Disallow:", which keeps its group from running into the next`
		}
		l.found[r.finding].Message += r.lead + advice
	}
}
