package main

// This file is the command "diff". diff_words.go sums up its verdicts, and diff_records.go lists the other changes.

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/robots/robots/cmd/robots/internal/source"
	"github.com/robots/robots/cmd/robots/internal/urllist"
	"github.com/robots/robots/diff"
	"github.com/robots/robots/internal/agent"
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
	start: func(c *console, web http.RoundTripper, flags *flag.FlagSet) func([]string) error {
		d := &differ{console: c, web: web}
		d.who.declareAs(flags)
		flags.BoolVar(&d.json, "json", false, jsonHelp)
		return d.run
	},
}

// A differ is one run of "diff".
type differ struct {
	*console
	web http.RoundTripper

	who  crawlerFlags
	json bool
}

// A change is a line of "diff -json" for a verdict.
type change struct {
	Kind   string        `json:"kind"` // "verdict"
	Agents []string      `json:"agents"`
	Path   string        `json:"path"`
	Old    source.Ruling `json:"old"`
	New    source.Ruling `json:"new"`
	Cause  string        `json:"cause,omitempty"` // firstGroup or lastGroup

	shared string // with a Cause, the name whose rules were lost or gained
}

func (d *differ) run(names []string) error {
	if len(names) != 2 || names[0] == "-" && names[1] == "-" {
		return wrongCall(`name two files or URLs, of which one may be "-"`)
	}
	before, after, err := d.loadBoth(names)
	if err != nil {
		return err
	}
	changes, incomplete := compare(before, after)
	if !d.json {
		d.printWholes(changes, before, after)
	}
	for _, group := range groupByAgents(changes) {
		d.raise(exitFound)
		d.printGroup(group)
	}
	if before.Policy.Err() == nil && after.Policy.Err() == nil {
		isTrainingSaid := slices.ContainsFunc(changes, func(c diff.Change) bool { return c.Agent == agent.Training })
		d.printRecordChanges(before.Policy, after.Policy, isTrainingSaid)
	} else if len(changes) == 0 {
		return errors.New("one site is unreachable and the other file closes everything too, so what changes cannot be told")
	}
	return incomplete
}

// compare returns what diff.Compare does, in either reading.
func compare(before, after *source.Reading) (changes []diff.Change, err error) {
	if before.Google == nil && after.Google == nil {
		return diff.Compare(before.Policy, after.Policy)
	}
	found, err := witness.Compare(before.Rules(), after.Rules())
	for _, c := range found {
		crawler := source.Crawler{Name: c.Agent, AsGoogle: true}
		changes = append(changes, diff.Change{Agent: c.Agent, Path: c.Path, Old: before.Explain(crawler, c.Path), New: after.Explain(crawler, c.Path)})
	}
	return changes, err
}

// loadBoth reads the two files as if each were at the same URL, since one is to
// take the other's place. That matters to relative sitemaps and rules that are URLs.
func (d *differ) loadBoth(names []string) (before, after *source.Reading, err error) {
	loader := newLoader(d.console, d.web, "", names...)
	var files [2]source.File
	var readings [2]*source.Reading
	location := ""
	for i, name := range names {
		files[i], err = loader.Load(context.Background(), name, d.who.asGoogle)
		if err != nil {
			return nil, nil, err
		}
		if urllist.IsURL(name) {
			location = cmp.Or(location, files[i].Name)
		}
	}
	for i, f := range files {
		readings[i] = f.Read(d.who.asGoogle)
		d.noteOnce(readings[i].Notes()...)
		err := readings[i].Policy.Err()
		bothFailed := i == 1 && readings[0].Policy.Err() != nil
		switch {
		case err == nil && location != "":
			readings[i] = source.File{Name: location, Status: cmp.Or(f.Status, http.StatusOK), Body: f.Body}.Read(d.who.asGoogle)
		case err == nil:
		case !urllist.IsURL(f.Name) || bothFailed:
			return nil, nil, fmt.Errorf("%s: %w", f.Name, errors.Unwrap(err))
		default: // one unreachable site is a verdict: everything is closed
			d.note(f.Name + ": " + err.Error())
		}
	}
	return readings[0], readings[1], nil
}

// groupByAgents puts the changes that the same agents have together.
func groupByAgents(changes []diff.Change) (groups [][]*change) {
	type key struct {
		path, cause, shared string
		old, new            source.Ruling
	}
	var all []*change
	byKey := map[key]*change{}
	for _, c := range changes {
		cause, shared := causeOf(c)
		k := key{c.Path, cause, shared, source.NewRuling(c.Old), source.NewRuling(c.New)}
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
func (d *differ) printGroup(changes []*change) {
	if d.json {
		for _, c := range changes {
			printJSON(d.console, *c)
		}
		return
	}
	d.line("for " + whom(changes[0].Agents) + ":")
	caused := slices.DeleteFunc(slices.Clone(changes), func(c *change) bool { return c.Cause == "" })
	if len(caused) > 0 { // an agent cannot have both causes
		d.printCause(caused)
	}
	for _, c := range changes {
		if c.Cause == "" {
			d.printChange(c)
		}
	}
}

func (d *differ) printChange(c *change) {
	d.line("  " + verb(c.New.Allowed) + " " + readable(c.Path))
	d.line("    was " + c.Old.String())
	d.line("    now " + c.New.String())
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
