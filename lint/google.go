package lint

// This file finds the rules that Googlebot treats otherwise than this library does.
// For each rule it makes one path, spelt as the rule is, and asks both readings.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/google"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/witness"
)

const googlebot = "Googlebot"

func (l *linter) checkGoogle(policy *robots.Policy) {
	if policy.Err() != nil {
		return
	}
	ours := rulesOf(policy).Rules(googlebot)
	theirs := l.google.Rules(googlebot)
	if slices.EqualFunc(ours, theirs, func(a, b *witness.Rule) bool { return a.Allow == b.Allow && isPlain(a) && a.Pattern == b.Pattern }) {
		return
	}
	budget := witness.Budget(maxSteps)
	here, there := witness.NewJudge(ours, false, &budget), witness.NewJudge(theirs, true, &budget)
	reported, hasFinding := map[int]bool{}, map[int]bool{}
	for _, d := range l.found {
		hasFinding[d.Line] = true
	}
	l.findMisreadNames(policy)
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
			severity, effect := googleEffect(site, path, theirRule)
			cause, fix := l.googleCause(r, ourRule, theirRule)
			if !hasFinding[r.Line.Line] && fix != "" {
				cause += "; " + fix
			}
			l.reportAt(r.Line.Line, severity, "google-differs", effect+": "+cause)
		}
	}
}

// isPlain reports whether r is the same in any spelling, as nearly all are.
func isPlain(r *witness.Rule) bool {
	return r.Site == "" && r.Pattern == r.Value && !strings.Contains(r.Pattern, "%")
}

// spell returns a path that stands for all that r matches, spelt as its line is, and the site if that is a URL.
func spell(r *witness.Rule) (site, path string) {
	path = google.UpperEscapes(strings.TrimPrefix(r.Value, r.Site))           // as browsers send them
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

// googleEffect says what Googlebot does with a path, given the rule that decides for it.
func googleEffect(site, path string, theirs *witness.Rule) (Severity, string) {
	target := quote(site + strings.ReplaceAll(path, witness.Unknown, "x"))
	switch {
	case theirs.Allows():
		return Error, "Googlebot may fetch " + target + ", which the file means to close"
	case isWholeSite(theirs.Pattern) && strings.Trim(path, "/"+witness.Unknown) == "":
		return Error, "Googlebot is shut out of the whole site, which the file does not mean"
	}
	return Warning, "Googlebot will not fetch " + target + ", which the file means to leave open"
}

// googleCause says why the two readings differ on the path made from r, and what to write.
func (l *linter) googleCause(r, ours, theirs *witness.Rule) (cause, fix string) {
	record, isRead := l.google.Records[r.Line.Line]
	name, isMisread := l.misreadNames[r.Line.Line]
	switch {
	case l.UTF16:
		return "Google finds no rules in UTF-16", "save the file as UTF-8"
	case isMisread && (!isRead || record.Pattern != "") && name.Line != r.Line.Line:
		return fmt.Sprintf("Google does not read line %d as it is meant, so it mistakes whom this rule is for", name.Line),
			fmt.Sprintf(`correct line %d: start it with "User-agent:", and give it one plain name`, name.Line)
	case !isRead || record.Key == "user-agent":
		return "Google does not read this line as a rule of any group", rewriteRule
	case record.Pattern == "":
		return fmt.Sprintf("Google takes %s letter for letter, and that matches no request", quote(record.Value)), rewriteRule
	case theirs != nil && theirs.Line.Line != r.Line.Line:
		return fmt.Sprintf("for Google, line %d wins over this one", theirs.Line.Line), respellRules
	case theirs != nil && theirs.Pattern != record.Pattern:
		folder := strings.ReplaceAll(theirs.Pattern, witness.Dollar, "$")
		return `Google takes a rule for "index.html" to allow the folder's own page too`, "if every crawler may fetch that, add the line " + quote("Allow: "+folder)
	case theirs != nil && ours != nil:
		return fmt.Sprintf("for Google, this line wins over line %d", ours.Line.Line), respellRules
	case theirs != nil && l.ruleLines[r.Line.Line]:
		return "Google misses a rule above, which would have ended an earlier group, and so takes the two groups for one", "correct that rule"
	case theirs != nil:
		return "Google takes this line for one of its rules", `if it is none, start it with "#"`
	}
	return "Google does not take this group for its own", `give each crawler a line of its own, as in "User-agent: Googlebot"`
}

const (
	rewriteRule  = `type it again, as "Allow:" or "Disallow:" and a path, with %20 for a space in that, %22 for a quote, and %3C and %3E for < and >`
	respellRules = `check the spelling of both lines, and make the one that should win the longer`
)

// findMisreadNames notes, for each rule, a user-agent line of its group that Google reads in another way.
func (l *linter) findMisreadNames(policy *robots.Policy) {
	l.misreadNames = map[int]robots.Record{}
	for _, records := range policy.Groups() {
		var misread robots.Record
		for _, r := range records {
			theirs := l.google.Records[r.Line]
			if r.Key == "user-agent" && (theirs.Key != r.Key || !slices.Equal(slices.Collect(agent.Tokens(r.Value)), []string{google.Name(theirs.Value)})) {
				misread = cmp.Or(misread, r)
			} else if misread.Line != 0 {
				l.misreadNames[r.Line] = misread
			}
		}
	}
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
