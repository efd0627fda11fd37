package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/robots/robots"
	"github.com/robots/robots/diff"
	"github.com/robots/robots/internal/display"
	"github.com/robots/robots/internal/witness"
)

var diffCommand = command{
	name:     "diff",
	synopsis: "[-as google] [-json] OLD NEW",
	summary:  "Print whose access an edit changes, with example paths.",
	details: `OLD and NEW are files or URLs, and are compared by meaning. The exit status is 0
if every verdict is the same, 1 if not, and 2 if that cannot be told. Changed
Crawl-delays, sitemaps and AI preferences are listed too, and leave it alone.

Examples:
  robots diff https://example.com public/robots.txt
  git show HEAD:robots.txt | robots diff - robots.txt`,
	flags: []string{"as", "json"},
	run:   (*app).diff,
}

// A change is a line of "diff -json" for a verdict.
type change struct {
	Kind   string   `json:"kind"` // "verdict"
	Agents []string `json:"agents"`
	Path   string   `json:"path"`
	Old    ruling   `json:"old"`
	New    ruling   `json:"new"`
	Cause  string   `json:"cause,omitempty"` // firstGroup or lastGroup

	shared string // with a Cause, the name whose rules were lost or gained
}

// A ruling is a decision less the agent, which may differ among those with the same change.
type ruling struct {
	Allowed bool   `json:"allowed"`
	Line    int    `json:"line,omitempty"`
	Rule    string `json:"rule,omitempty"`
	Error   string `json:"error,omitempty"`
}

func newRuling(d robots.Decision) ruling {
	r := ruling{Allowed: d.Allowed, Line: d.Rule.Line}
	if d.Err != nil {
		r.Error = d.Err.Error()
	} else if r.Line != 0 {
		r.Rule = d.Rule.Key + ": " + d.Rule.Value
	}
	return r
}

func (r ruling) String() string {
	if r.Line == 0 {
		return display.Verdict(r.Allowed) + ": " + cmp.Or(r.Error, display.NoRule)
	}
	return fmt.Sprintf("%s by line %d (%.300s)", display.Verdict(r.Allowed), r.Line, r.Rule)
}

func (a *app) diff(names []string) error {
	if len(names) != 2 || names[0] == "-" && names[1] == "-" {
		return wrongCall(`name two files or URLs, of which one may be "-"`)
	}
	a.hasAgent = true // every one is compared
	before, after, err := a.loadBoth(names)
	if err != nil {
		return err
	}
	changes, incomplete := compare(before, after)
	if !a.json {
		a.printWholes(changes, before, after)
	}
	for _, group := range groupByAgents(changes) {
		a.raise(exitFound)
		a.printGroup(group)
	}
	if before.policy.Err() == nil && after.policy.Err() == nil {
		a.printRecordChanges(before.policy, after.policy)
	} else if len(changes) == 0 {
		return errors.New("one site is unreachable and the other file closes everything too, so what changes cannot be told")
	}
	return incomplete
}

func compare(before, after *reading) (changes []diff.Change, err error) {
	if before.google == nil && after.google == nil {
		return diff.Compare(before.policy, after.policy)
	}
	found, err := witness.Compare(before.rules(), after.rules())
	for _, c := range found {
		changes = append(changes, diff.Change{Agent: c.Agent, Path: c.Path, Old: before.explain(c.Agent, c.Path), New: after.explain(c.Agent, c.Path)})
	}
	return changes, err
}

// loadBoth reads the two files as if each were at the same URL, since one is to
// take the other's place. That matters to relative sitemaps and rules that are URLs.
func (a *app) loadBoth(names []string) (before, after *reading, err error) {
	var sources [2]source
	var readings [2]*reading
	location := ""
	for i, name := range names {
		sources[i], err = a.load(name)
		if err != nil {
			return nil, nil, err
		}
		if isURL(name) {
			location = cmp.Or(location, sources[i].name)
		}
	}
	for i, s := range sources {
		readings[i] = a.readAndWarn(s)
		err := readings[i].policy.Err()
		bothFailed := i == 1 && readings[0].policy.Err() != nil
		switch {
		case err == nil && location != "":
			readings[i] = a.read(source{name: location, status: cmp.Or(s.status, http.StatusOK), body: s.body})
		case err == nil:
		case !isURL(s.name) || bothFailed:
			return nil, nil, fmt.Errorf("%s: %w", s.name, errors.Unwrap(err))
		default: // one unreachable site is a verdict: everything is closed
			a.note(s.name + ": " + err.Error())
		}
	}
	return readings[0], readings[1], nil
}

// groupByAgents puts the changes that the same agents have together.
func groupByAgents(changes []diff.Change) (groups [][]*change) {
	type key struct {
		path, cause, shared string
		old, new            ruling
	}
	var all []*change
	byKey := map[key]*change{}
	for _, c := range changes {
		cause, shared := causeOf(c)
		k := key{c.Path, cause, shared, newRuling(c.Old), newRuling(c.New)}
		if byKey[k] == nil {
			byKey[k] = &change{Kind: "verdict", Path: k.path, Old: k.old, New: k.new, Cause: cause, shared: shared}
			all = append(all, byKey[k])
		}
		byKey[k].Agents = append(byKey[k].Agents, c.Agent)
	}
	places := map[string]int{}
	for _, c := range all {
		agents := strings.Join(c.Agents, " ")
		if _, ok := places[agents]; !ok {
			places[agents], groups = len(groups), append(groups, nil)
		}
		groups[places[agents]] = append(groups[places[agents]], c)
	}
	return groups
}

// printGroup prints the changes that the same agents have.
func (a *app) printGroup(changes []*change) {
	if a.json {
		for _, c := range changes {
			printJSON(a.console, *c)
		}
		return
	}
	a.line("for " + strings.Join(changes[0].Agents, ", ") + ":")
	caused := slices.DeleteFunc(slices.Clone(changes), func(c *change) bool { return c.Cause == "" })
	if len(caused) > 0 { // an agent cannot have both causes
		a.printCause(caused)
	}
	for _, c := range changes {
		if c.Cause == "" {
			a.printChange(c)
		}
	}
}

func (a *app) printChange(c *change) {
	a.line("  " + verb(c.New.Allowed) + " " + readable(c.Path))
	a.line("    was " + c.Old.String())
	a.line("    now " + c.New.String())
}

var wideEscapes = regexp.MustCompile(`(%[89A-F][0-9A-F])+`)

// readable writes "/caf%C3%A9" as "/café", which is the same path.
func readable(path string) string {
	return wideEscapes.ReplaceAllStringFunc(path, func(escapes string) string {
		text, _ := url.PathUnescape(escapes)
		if display.Safe(text) != text {
			return escapes
		}
		return text
	})
}
