// Package lint tells a person where a robots.txt does not do what it seems to.
//
// The parser forgives or skips whatever is wrong in a file. [Check] reads the
// same lines and reports those places. Each has a code, listed in docs/lint.md.
package lint

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/google"
	"github.com/robots/robots/internal/input"
	"github.com/robots/robots/internal/scan"
	"github.com/robots/robots/internal/witness"
)

// A Severity says how much a [Diagnostic] matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // worth stopping a release for: the line does not do what it seems to
	Warning Severity = "warning" // it may, but not for every crawler, or it is needless
)

// A Diagnostic is one finding.
type Diagnostic struct {
	Line     int // from 1
	Severity Severity
	Code     string // stable, such as "missing-colon"
	Message  string // the cause, the effect and the fix; safe to print, and may be reworded
}

// Check returns the findings for a robots.txt, in order of line. Like the
// parser, it reads the first 500 KiB. It fails only if r does.
func Check(r io.Reader) ([]Diagnostic, error) {
	data, err := io.ReadAll(&input.Limited{R: io.LimitReader(r, robots.MaxSize+1), Left: robots.MaxSize + 1})
	if err != nil {
		return nil, fmt.Errorf("lint: %w", err)
	}
	l := linter{nameSets: map[string]int{}, rules: map[ruleKey]int{}, hasRules: map[string]bool{}, joinedLines: map[int]bool{}}
	policy := robots.Parse(bytes.NewReader(data))
	l.google = google.Parse(data)
	l.setGroups(policy)
	var f format
	l.Reset(bytes.NewReader(data))
	for l.Next() {
		if !l.Continues {
			f.observe(&l)
		}
		l.checkLine()
	}
	if l.Err() == scan.ErrGzip {
		l.reportAt(1, Error, "not-utf8", "the file is gzip data, which is read here as closing the site and elsewhere as having no rules; save it as UTF-8 text")
	}
	l.checkEmptyGroups(policy)
	l.checkDeadRules()
	l.finishRemovals()
	l.checkGoogle(policy)
	f.conclude(&l)
	slices.SortStableFunc(l.found, func(a, b Diagnostic) int { return a.Line - b.Line })
	return l.found, nil
}

type linter struct {
	scan.Scanner
	found []Diagnostic

	google       *google.File
	misreadNames map[int]robots.Record // by the line of a rule; see findMisreadNames
	removals     []removal

	markupLine  int          // the last line reported as ending in a tag
	joinedLines map[int]bool // those that hold several records

	groups    []*group
	ruleLines map[int]bool     // of all the groups
	groupsOn  map[int][]*group // by line: the group of each of its records still to be checked
	group     *group           // of the current record; nil before the first user-agent line
	lastOuter *group           // the last one that stands in no other
	seen      lineCounts

	nameSets   map[string]int    // numbers each set of names, since its groups merge
	rules      map[ruleKey]int   // the first line of each
	patterns   [][]*witness.Rule // by set of names
	hasRules   map[string]bool   // by token in lower case
	anyIsBound bool              // a Disallow line binds "*"
}

func (l *linter) report(s Severity, code, message string) { l.reportAt(l.Number, s, code, message) }

func (l *linter) reportAt(line int, s Severity, code, message string) {
	l.found = append(l.found, Diagnostic{line, s, code, message})
}

func (l *linter) checkLine() {
	switch l.Kind {
	case scan.Blank:
		l.seen.blank++
		return
	case scan.Unreadable:
		l.seen.text++
		l.checkUnreadable()
		return
	}
	l.enterGroup()
	l.checkSpelling()
	l.checkInvisible()
	l.checkOwnLine()
	value := l.checkMarkup(string(l.Value))
	switch l.Kind {
	case scan.UserAgent:
		l.checkAgent(value)
	case scan.Allow, scan.Disallow:
		l.checkRule(value)
	default:
		l.seen.text++
		l.checkRecord(value)
	}
}

var lastTag = regexp.MustCompile(`(?i)(\s*(<br\s*/?>|</(br|p|pre|div|span|li|td|code|body|html)>))+$`)

// checkMarkup reports tags at the end of a value, and returns the value without them.
func (l *linter) checkMarkup(value string) string {
	if !strings.HasSuffix(value, ">") || l.Kind == scan.Other {
		return value
	}
	tags := lastTag.FindString(value)
	if tags == "" {
		return value
	}
	value = strings.TrimSuffix(value, tags)
	l.report(Error, "markup-in-value", fmt.Sprintf("the HTML tag %s is read as part of the value, which then no longer means %s; remove it", quote(strings.TrimSpace(tags)), quote(value)))
	l.markupLine = l.Number
	return value
}

// quote makes a site's text short and safe to print.
func quote(text string) string {
	const most = 60
	n := 0
	for i := range text {
		n++
		if n > most {
			return strconv.Quote(text[:i]) + "..."
		}
	}
	return strconv.Quote(text)
}
