package main

// This file says in words what many changed verdicts have in common.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/robots/robots"
	"github.com/robots/robots/cmd/robots/internal/source"
	"github.com/robots/robots/cmd/robots/internal/urllist"
	"github.com/robots/robots/diff"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/witness"
)

// The causes of a change, other than an edit of the rules themselves.
const (
	firstGroup = "first-group" // the agent got a group of its own, and so lost the rules that it shared
	lastGroup  = "last-group"  // it lost its own, and so got those rules
)

const (
	maxExamples = 3  // of the changes that have one cause
	maxFolders  = 10 // that are named for one set of rules
)

// causeOf returns the cause of c, if it has one of those, and whose rules were lost or gained.
func causeOf(c diff.Change) (cause, shared string) {
	switch {
	case c.New.Allowed && c.New.Agent == c.Agent && c.Old.Agent != c.Agent && c.Old.Agent != "" && isDefault(c.New):
		return firstGroup, c.Old.Agent
	case c.Old.Allowed && c.Old.Agent == c.Agent && c.New.Agent != c.Agent && c.New.Agent != "" && isDefault(c.Old):
		return lastGroup, c.New.Agent
	}
	return "", ""
}

// isDefault reports whether d came from no rule, or from one for the whole site.
func isDefault(d robots.Decision) bool { return d.Rule.Line == 0 || folderOf(d) == "/" }

// folderOf returns the folder that the rule of d stands for, as "/a/" and "/a/*" do, or "".
func folderOf(d robots.Decision) string {
	pattern, site := normal.Pattern(nil, d.Rule.Value)
	folder := cmp.Or(strings.TrimRight(pattern, "*"), "/")
	if pattern == "" || site != "" || !strings.HasSuffix(folder, "/") || strings.ContainsAny(folder, "*?") {
		return ""
	}
	return folder
}

// printCause prints the changes that have one cause, with a few of them as examples.
func (d *differ) printCause(changes []*change) {
	text := "  now has a group of its own, so the rules for %s no longer bind it (%d changes); repeat there those that should"
	if changes[0].Cause == lastGroup {
		text = "  no longer has a group of its own, so the rules for %s now bind it (%d changes)"
	}
	d.line(strings.Replace(fmt.Sprintf(text, changes[0].shared, len(changes)), "(1 changes)", "(1 change)", 1))
	for _, c := range changes[:min(len(changes), maxExamples)] {
		d.printChange(c)
	}
	if len(changes) > maxExamples {
		d.line(fmt.Sprintf("  and %d more, which -json lists", len(changes)-maxExamples))
	}
}

// printWholes says which sites and folders open or close as a whole, and for whom.
func (d *differ) printWholes(changes []diff.Change, before, after *source.Reading) {
	var sentences []string
	agents, known := map[string][]string{}, map[[2]string][]string{}
	budget := witness.Budget(witness.MaxSteps)
	for len(changes) > 0 {
		name, n := changes[0].Agent, 1
		for n < len(changes) && changes[n].Agent == name {
			n++
		}
		keys := [2]string{before.Rules().Key(name), after.Rules().Key(name)}
		if _, ok := known[keys]; !ok {
			known[keys] = wholes(changes[:n], after.Rules(), &budget)
		}
		for _, sentence := range known[keys] {
			if agents[sentence] == nil {
				sentences = append(sentences, sentence)
			}
			agents[sentence] = append(agents[sentence], name)
		}
		changes = changes[n:]
	}
	for _, sentence := range sentences {
		d.line(sentence + " for " + whom(agents[sentence]))
	}
}

// wholes returns a sentence for the site, and for each folder, that one agent's changes open or close.
func wholes(changes []diff.Change, after *witness.File, budget *witness.Budget) (sentences []string) {
	name := changes[0].Agent
	if isOpen, isUniform := after.IsUniform(name, "", "/", budget); !isOpen && isUniform && !budget.IsSpent() && !urllist.IsURL(changes[0].Path) {
		return []string{"closes the whole site"}
	}
	changes = slices.Clone(changes)
	slices.SortStableFunc(changes, func(a, b diff.Change) int { return len(a.Path) - len(b.Path) }) // outer folders first
	var said []diff.Change                                                                          // with the folder as Path
	for _, c := range changes {
		// An example such as "/a/x" stands for all of a folder that one of its two rules names.
		folder := c.Path[:len(c.Path)-1]
		isFolder := folder == "/" && isDefault(c.Old) && isDefault(c.New) || folder != "" && (folder == folderOf(c.Old) || folder == folderOf(c.New))
		isSaid := slices.ContainsFunc(said, func(s diff.Change) bool { return strings.HasPrefix(folder, s.Path) && s.New.Allowed == c.New.Allowed })
		if cause, _ := causeOf(c); !isFolder || isSaid || cause != "" && folder != "/" {
			continue
		}
		if len(said) == maxFolders {
			return append(sentences, "opens or closes more folders, as below,")
		}
		sentence := verb(c.New.Allowed) + " the whole site"
		if folder != "/" {
			sentence = verb(c.New.Allowed) + " the whole folder " + readable(folder)
		}
		verdict, isUniform := after.IsUniform(name, "", folder, budget)
		if budget.IsSpent() {
			break
		} else if !isUniform || verdict != c.New.Allowed {
			sentence += ", with exceptions,"
		}
		c.Path = folder
		said, sentences = append(said, c), append(sentences, sentence)
	}
	return sentences
}

// whom lists agents, and says what the token for training stands for.
func whom(agents []string) string {
	agents = slices.Clone(agents)
	if i := slices.Index(agents, agent.Training); i >= 0 {
		agents[i] = "AI training (" + agent.Training + ")"
	}
	return strings.Join(agents, ", ")
}

func verb(opens bool) string {
	if opens {
		return "opens"
	}
	return "closes"
}
