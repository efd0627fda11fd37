package lint

// This file checks user-agent lines and the groups that they form.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/robots/robots/internal/agent"
)

// A group is a run of user-agent lines and what follows.
type group struct {
	names       []string // as written, in lower case
	parts       []part
	lastPart    map[string]int // by token in lower case
	interrupted bool           // the next user-agent line starts a part
	audience    int            // from 1, once a rule has ended the run
}

// A part is user-agent lines that look like a group of their own.
type part struct {
	line   int
	tokens []string
}

// interrupt notes a line that seems to end the run and does not. Lists of names
// often hold blank lines and comments, so those count only after "*".
func (g *group) interrupt(hasText bool) {
	if g != nil && (hasText || g.endsWithAny()) {
		g.interrupted = true
	}
}

func (g *group) endsWithAny() bool {
	last, ok := g.lastPart[agent.Any]
	return ok && last == len(g.parts)-1
}

// knownKey finds a record that lacks a line of its own.
var knownKey = regexp.MustCompile(`(?i)((dis)?allow|user-agent|crawl-delay)\s*:|sitemap\s*:\s*http`)

func (l *linter) checkAgent(value string) {
	if l.group == nil || l.group.audience != 0 {
		l.group = &group{lastPart: map[string]int{}, interrupted: true}
	}
	g := l.group
	if g.interrupted {
		g.parts, g.interrupted = append(g.parts, part{line: l.Number}), false
	}
	g.names = append(g.names, strings.ToLower(value))
	tokens, p := slices.Collect(agent.Tokens(value)), &g.parts[len(g.parts)-1]
	p.tokens = append(p.tokens, tokens...)
	for _, t := range tokens {
		g.lastPart[strings.ToLower(t)] = len(g.parts) - 1
	}
	if at := knownKey.FindStringIndex(value); at != nil {
		l.report(Error, "rule-on-agent-line", quote(value[at[0]:])+" is on the user-agent line, so it is ignored; give it a line of its own")
		return
	}
	l.checkName(value, tokens)
}

// Many real names hold a digit or a dot, where Google's parser stops. That does
// harm only if they start a version, or follow one of Google's own names.
var cutShort = regexp.MustCompile(`(?i)^([a-z_-]*[a-z])[_-]?\d+\.\d|^(google[a-z_-]*)[\d.]`)

func (l *linter) checkName(value string, tokens []string) {
	switch {
	case len(tokens) == 0:
		l.report(Error, "agent-name", quote(value)+` names no crawler, so none obeys the group on its account; write one name, such as "FooBot", or "*" alone`)
	case len(tokens) > 1:
		l.report(Warning, "agent-name", quote(value)+" is a list, of which most crawlers read the first name at best; give each name its own user-agent line")
	case tokens[0] != value:
		l.report(Warning, "agent-name", fmt.Sprintf("%s is read here as %s, but differently by other crawlers; write the crawler's name alone, as one word", quote(value), quote(tokens[0])))
	default:
		if m := cutShort.FindStringSubmatch(value); m != nil {
			l.report(Warning, "agent-name", fmt.Sprintf("%s does not name %s here, though it does for crawlers that stop at a digit or dot; write the name without a version", quote(value), quote(m[1]+m[2])))
		}
	}
}

// endRun numbers the group's set of names, which any rule makes final. They
// count as written: "Web Copier" and "Web Sucker" are one here, but not to all.
func (l *linter) endRun() {
	g := l.group
	if g.audience != 0 {
		return
	}
	slices.Sort(g.names)
	names := strings.Join(slices.Compact(g.names), "\n")
	if l.audiences[names] == 0 {
		l.audiences[names] = len(l.audiences) + 1
	}
	g.audience = l.audiences[names]
}

// checkMergedGroups reports the agents that a disallow line binds by accident.
func (l *linter) checkMergedGroups(pattern string) {
	g := l.group
	// A crawler given only a delay, just above "*", is meant to share its rules.
	if g.endsWithAny() && strings.Trim(pattern, "/*") != "" {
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
			`only a rule ends a group, so the Disallow on line %d also binds %s above; to keep the two apart, add an empty "Disallow:" before this line`, l.Number, quote(bound)))
	}
	g.parts = nil
}

// checkInGroup reports a record that belongs to no agent.
func (l *linter) checkInGroup() bool {
	if l.group == nil {
		l.report(Error, "outside-group", quote(string(l.Key))+` comes before any user-agent line, so it is ignored; move it below one, such as "User-agent: *"`)
	}
	return l.group != nil
}
