package lint

// This file checks user-agent lines and the groups that they form.

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/witness"
)

// A group is what the linter has seen of one of the parser's groups.
type group struct {
	names    []string // as written, in lower case
	parts    []part
	lastPart map[string]int // by token in lower case
	lines    map[string]int // where each token, in lower case, first stands
	first    int            // line
	rules    []int          // their lines
	outer    *group         // if this is a line that is a group by itself, the one that it stands in
	seen     lineCounts     // the linter's counts at its last user-agent line
	nameSet  int            // the same for groups with the same names; 0 until it has a rule
}

// lineCounts counts the lines that look as if they end a run of user-agent lines, but do not.
type lineCounts struct{ blank, text int }

// setGroups takes the parser's word for where each group ends.
func (l *linter) setGroups(p *robots.Policy) {
	l.groupsOn, l.ruleLines = map[int][]*group{}, map[int]bool{}
	for _, records := range p.Groups() {
		g := &group{lastPart: map[string]int{}, lines: map[string]int{}, first: records[0].Line}
		l.groups = append(l.groups, g)
		for _, r := range records {
			l.groupsOn[r.Line] = append(l.groupsOn[r.Line], g)
			if r.Key == "allow" || r.Key == "disallow" {
				g.rules, l.ruleLines[r.Line] = append(g.rules, r.Line), true
			}
		}
	}
}

// enterGroup sets l.group for the next record.
func (l *linter) enterGroup() {
	if groups := l.groupsOn[l.Number]; len(groups) > 0 {
		l.group, l.groupsOn[l.Number] = groups[0], groups[1:]
		// Only an inner group can start while another still waits for its first rule.
		if l.lastOuter != nil && l.lastOuter != l.group && l.lastOuter.nameSet == 0 {
			l.group.outer = l.lastOuter
		} else {
			l.lastOuter = l.group
		}
	}
}

// A part is some user-agent lines that look like a group of their own, as those before
// a blank line do, but share the rules of the user-agent lines that follow.
type part struct {
	line   int
	tokens []string
}

func (g *group) endsWithAny() bool {
	last, ok := g.lastPart[agent.Any]
	return ok && last == len(g.parts)-1
}

// knownKey finds a record that lacks a line of its own.
var knownKey = regexp.MustCompile(`(?i)((dis)?allow|user-agent|crawl-delay)\s*:|sitemap\s*:\s*http`)

func (l *linter) checkAgent(value string) {
	g := l.group
	// Lists of names often hold blank lines and comments, so those count only after "*".
	if len(g.parts) == 0 || l.seen.text != g.seen.text || l.seen.blank != g.seen.blank && g.endsWithAny() {
		g.parts = append(g.parts, part{line: l.Number})
	}
	g.seen = l.seen
	g.names = append(g.names, strings.ToLower(value))
	tokens, p := slices.Collect(agent.Tokens(value)), &g.parts[len(g.parts)-1]
	p.tokens = append(p.tokens, tokens...)
	for _, t := range tokens {
		name := strings.ToLower(t)
		g.lastPart[name], g.lines[name] = len(g.parts)-1, cmp.Or(g.lines[name], l.Number)
	}
	if at := knownKey.FindStringIndex(value); at != nil {
		advice := "to have it obeyed, give it a line of its own"
		if g.first != l.Number { // it would bind the names above too
			advice = fmt.Sprintf("to have it obeyed by this crawler alone, move this line above line %d, and there give it a line of its own", g.first)
		}
		l.report(Error, "rule-on-agent-line", quote(value[at[0]:])+" is on the user-agent line, so it is ignored; "+advice)
		return
	}
	l.checkName(value, tokens)
}

// endRun numbers the group's set of names, which any rule makes final. They
// count as written: "Web Copier" and "Web Sucker" are one here, but not to all.
func (l *linter) endRun() {
	g := l.group
	if g.nameSet != 0 {
		return
	}
	slices.Sort(g.names)
	names := strings.Join(slices.Compact(g.names), "\n")
	if l.nameSets[names] == 0 {
		l.nameSets[names] = len(l.nameSets) + 1
	}
	g.nameSet = l.nameSets[names]
	if g.nameSet > len(l.patterns) {
		l.patterns = append(l.patterns, nil)
	}
	for name := range g.lines {
		l.hasRules[name] = true
	}
}

// checkEmptyGroups reports the crawlers that a group without rules sets free. Popular
// platforms write such groups, so that is an error only on a site that is closed to the rest.
func (l *linter) checkEmptyGroups(policy *robots.Policy) {
	severity := sync.OnceValue(func() Severity {
		budget := witness.Budget(maxSteps)
		if isOpen, isUniform := rulesOf(policy).IsUniform(agent.Any, "", "/", &budget); isUniform && !isOpen {
			return Error
		}
		return Warning
	})
	for _, g := range l.groups {
		l.checkEmptyGroup(g, severity)
	}
}

func rulesOf(policy *robots.Policy) *witness.File {
	return witness.FromGroups(policy.Groups(), func(name, target string) (bool, witness.Line) {
		d := policy.Explain(name, target)
		return d.Allowed, witness.Line(d.Rule)
	})
}

func (l *linter) checkEmptyGroup(g *group, severity func() Severity) {
	if g.nameSet != 0 || !l.anyIsBound || g.lines[agent.Any] != 0 {
		return
	}
	for _, p := range g.parts { // a list of names has one fix, so it gets one finding
		free := slices.DeleteFunc(p.tokens, func(t string) bool { return l.hasRules[strings.ToLower(t)] || agent.IsTraining(t) })
		if len(free) == 0 {
			continue
		}
		who := quote(free[0])
		if len(free) > 1 {
			who += fmt.Sprintf(" (with %d more)", len(free)-1)
		}
		l.reportAt(g.lines[strings.ToLower(free[0])], severity(), "empty-group",
			who+` has a group with no rules, so none of those for "*" bind it; repeat them here, or add an empty "Disallow:" if it may fetch everything`)
	}
}

// checkMergedGroups reports the agents that a disallow line binds by accident.
func (l *linter) checkMergedGroups(pattern string) {
	g := l.group
	// A crawler given only a delay, just above "*", is meant to share its rules.
	if g.endsWithAny() && !isWholeSite(pattern) {
		return
	}
	for i := 0; i < len(g.parts)-1; i++ {
		bound := ""
		for _, t := range g.parts[i].tokens {
			if g.lastPart[strings.ToLower(t)] == i && (bound == "" || t == agent.Any) {
				bound = t
			}
		}
		if bound == "" {
			continue
		}
		severity := Warning
		if bound == agent.Any {
			severity = Error
		}
		l.reportAt(g.parts[i+1].line, severity, "merged-groups", fmt.Sprintf(
			`only a rule ends a group, so the Disallow on line %d also binds %s above; if both are to obey it, put their user-agent lines right below each other; `+
				`if not, add an empty "Disallow:" before this line, which frees %[2]s of all the rules that follow in this group`, l.Number, quote(bound)))
	}
	g.parts = nil
}

// checkInGroup reports a record that belongs to no agent.
func (l *linter) checkInGroup() bool {
	if l.group == nil {
		l.report(Error, "outside-group", quote(string(l.Key))+` comes before any user-agent line, so it is ignored; to have it obeyed, move it to the end of a group, such as that for "User-agent: *"`)
	}
	return l.group != nil
}
