package lint

// This file finds the rules that Googlebot treats otherwise than this library does.
// For each rule it makes one path, spelt as the rule is, and asks both readings.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/google"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/witness"
)

const googlebot = "Googlebot"

func (l *linter) checkGoogle(policy *robots.Policy) {
	if policy.Err() != nil {
		return
	}
	ours := witness.FromGroups(policy.Groups(), func(string, string) (bool, witness.Line) { return true, witness.Line{} }).Rules(googlebot)
	theirs := l.google.Rules(googlebot)
	if slices.EqualFunc(ours, theirs, func(a, b *witness.Rule) bool { return a.Allow == b.Allow && isPlain(a) && a.Pattern == b.Pattern }) {
		return
	}
	budget := witness.Budget(maxSteps)
	here, there := witness.NewJudge(ours, false, &budget), witness.NewJudge(theirs, true, &budget)
	reported := map[int]bool{}
	for _, r := range slices.Concat(ours, theirs) {
		site, path := spell(r)
		t, _, _ := normal.ParseTarget(nil, path)
		// Both readings escape witness.Unknown as "%00", which is undone so that still no pattern holds it.
		ourRule := here.Decide(strings.ReplaceAll(t.Path, "%00", witness.Unknown), normal.HostOf(site), &budget)
		theirRule := there.Decide(strings.ReplaceAll(google.Sent(path), "%00", witness.Unknown), normal.Host{}, &budget)
		if budget.IsSpent() || l.UTF16 && len(reported) > 0 {
			return // a file in UTF-16 has one fault, however many rules it spoils
		}
		if ourRule.Allows() != theirRule.Allows() && !reported[r.Line.Line] && path != "/robots.txt" {
			reported[r.Line.Line] = true
			l.reportGoogle(r, site+strings.ReplaceAll(path, witness.Unknown, "x"), ourRule, theirRule)
		}
	}
}

// isPlain reports whether r is the same in any spelling, as nearly all are.
func isPlain(r *witness.Rule) bool {
	return r.Site == "" && r.Pattern == r.Value && !strings.Contains(r.Pattern, "%")
}

// spell returns a path that stands for all that r matches, spelt as its line is, and the site if that is a URL.
func spell(r *witness.Rule) (site, path string) {
	path = strings.TrimPrefix(r.Value, r.Site)
	if strings.HasSuffix(r.Pattern, "/$") && !strings.HasSuffix(path, "/$") { // Google made it from "/index.html"
		path = path[:strings.LastIndexByte(path, '/')+1] + "$"
	}
	path, anchored := strings.CutSuffix(path, "$")
	if !anchored {
		path += "*"
	}
	if !strings.HasPrefix(path, "/") {
		path = "/" + path
	}
	for strings.Contains(path, "**") {
		path = strings.ReplaceAll(path, "**", "*")
	}
	return r.Site, strings.ReplaceAll(path, "*", witness.Unknown)
}

func (l *linter) reportGoogle(r *witness.Rule, target string, ours, theirs *witness.Rule) {
	severity, effect := Warning, "Googlebot will not fetch %s, which is allowed here"
	if theirs.Allows() {
		severity, effect = Error, "Googlebot may fetch %s, which is disallowed here"
	}
	record, isRead := l.google.Records[r.Line.Line]
	var cause string
	switch {
	case l.UTF16:
		cause = "it finds no rules in UTF-16"
	case !isRead || record.Key == "user-agent":
		cause = "it does not read this line as a rule of any group"
	case record.Pattern == "":
		cause = fmt.Sprintf("it takes the pattern %s as it is, and that matches no request", quote(record.Value))
	case theirs != nil && theirs.Line.Line != r.Line.Line:
		cause = fmt.Sprintf("line %d decides for it", theirs.Line.Line)
	case theirs != nil && theirs.Pattern != record.Pattern:
		cause = `it takes a rule for "index.html" to allow the folder too`
	case theirs != nil && ours != nil:
		cause = fmt.Sprintf("this line decides for it, and line %d here", ours.Line.Line)
	case theirs != nil:
		cause = "it takes this line for one of its rules"
	case record.Value != r.Value || strings.Contains(r.Value, "%"):
		cause = fmt.Sprintf("it compares the pattern %s byte for byte, with escapes in upper case", quote(record.Value))
	default:
		cause = "it does not take this group for its own"
	}
	l.reportAt(r.Line.Line, severity, "google-differs", fmt.Sprintf(effect, quote(target))+": "+cause+`; "robots show -as google" lists what it reads`)
}

// googleRanksAlike reports whether Google reads two rules of one set of names as they are read here.
func (l *linter) googleRanksAlike(a, b *witness.Rule) bool {
	first, second := l.google.Records[a.Line.Line], l.google.Records[b.Line.Line]
	return first.Pattern == a.Pattern && second.Pattern == b.Pattern && first.Names == second.Names &&
		!strings.Contains(a.Pattern+b.Pattern, "%2F") && !strings.Contains(a.Pattern, "/index.htm")
}

// googleTakes returns a warning for a line that is ignored here, if Google obeys it.
func (l *linter) googleTakes() string {
	if r, ok := l.google.Records[l.Number]; ok {
		return fmt.Sprintf(", though Google reads it as %q and then no longer would", r.Key)
	}
	return ""
}
