package lint

// This file checks allow and disallow lines.

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/scan"
	"github.com/robots/robots/internal/witness"
)

// A ruleKey is the same for rules that say the same to the same agents.
type ruleKey struct {
	nameSet       int
	kind          scan.Kind
	host, pattern string

	// Google must agree, or a line that adds nothing here may matter there.
	// To it, "/a:" and "/a%3A" differ. These are zero for a rule that it ignores.
	googleNames   int
	googlePattern string
}

// keyOf returns the key of the current rule, which is in a group.
func (l *linter) keyOf(pattern, site string) ruleKey {
	k := ruleKey{nameSet: l.group.nameSet, kind: l.Kind, host: normal.HostPort(site), pattern: pattern}
	if theirs := l.google.Records[l.Number]; theirs.Pattern != "" {
		k.googleNames, k.googlePattern = theirs.Names, theirs.Pattern
	}
	return k
}

func (l *linter) checkRule(value string) {
	pattern, site := normal.Pattern(nil, value)
	if l.checkInGroup() {
		l.endRun()
		if pattern != "" {
			l.checkRepeat(l.keyOf(pattern, site), value)
		}
		if pattern != "" && l.Kind == scan.Disallow {
			l.checkMergedGroups(pattern)
			l.anyIsBound = l.anyIsBound || l.group.lines[agent.Any] != 0
		}
		if pattern != "" && site == "" && l.markupLine != l.Number {
			rules := &l.patterns[l.group.nameSet-1]
			*rules = append(*rules, &witness.Rule{Line: witness.Line{Line: l.Number, Value: value}, Allow: l.Kind == scan.Allow, Pattern: pattern})
		}
	}
	if pattern != "" {
		l.checkCut(value, pattern)
	}
	switch {
	case value == "":
		return
	case pattern == "":
		l.report(Error, "pattern-start", quote(value)+` starts with neither "/" nor "*", so it matches nothing; start it with "/", or with "/*" to match anywhere`)
	case site != "" && isWholeSite(pattern):
		l.report(Warning, "url-pattern", quote(value)+" is a full URL, which covers that whole host here and which other crawlers ignore; a file speaks only for its own host, so put any rules for another in that one's robots.txt")
		l.adviseRemoval(l.Number, "; to end this rule here too, ")
	case site != "":
		l.report(Warning, "url-pattern", fmt.Sprintf("%s is a full URL, which other crawlers ignore; if it is on this site and they should obey it, write the path alone: %s",
			quote(value), quote("/"+strings.TrimPrefix(value[len(site):], "/"))))
	}
	l.checkPattern(value, pattern != "")
}

// checkCut reports a '#' that seems part of the pattern: it has no blank on either side.
func (l *linter) checkCut(value, pattern string) {
	before, after, hasComment := bytes.Cut(l.Text, []byte("#"))
	if !hasComment || !bytes.HasSuffix(before, l.Value) || !bytes.HasSuffix(before, l.Body) {
		return
	}
	after, _, _ = bytes.Cut(after, []byte(" #"))
	if bytes.ContainsFunc(scan.Trim(after), unicode.IsSpace) || bytes.HasPrefix(after, []byte(" ")) && len(scan.Trim(after)) > 0 {
		return // it is a comment in words
	}
	effect := "is " + quote(value)
	if isWholeSite(pattern) {
		effect = "covers the whole site"
	}
	l.report(Error, "cut-pattern", fmt.Sprintf(`"#" starts a comment, so the pattern %s %s; crawlers never send what follows "#" in a URL; if a comment is meant, put a blank before it`,
		quote(value+"#"+string(scan.Trim(after))), effect))
	l.adviseRemoval(l.Number, fmt.Sprintf("; to end the rule for %s, ", quote(value)))
}

func (l *linter) checkRepeat(k ruleKey, value string) {
	if first := l.rules[k]; first != 0 {
		l.report(Warning, "duplicate-rule", fmt.Sprintf("line %d has the same rule for %s, so this one adds nothing", first, quote(value)))
		l.adviseRemoval(l.Number, "; ")
		return
	}
	l.rules[k] = l.Number
	allow, disallow := k, k
	allow.kind, disallow.kind = scan.Allow, scan.Disallow
	if l.rules[allow] != 0 && l.rules[disallow] != 0 {
		l.reportAt(l.rules[disallow], Error, "cancelled-disallow",
			fmt.Sprintf("line %d allows the same %s and allow wins a tie, so this line blocks nothing; if it should, that Allow must go", l.rules[allow], quote(value)))
		l.adviseRemoval(l.rules[disallow], "; if not, ")
	}
}

var (
	secondPath     = regexp.MustCompile(`[\s\pZ](/.|\*[./]?\w)|[^*],/\w`)
	afterSemicolon = regexp.MustCompile(`[^*];/\w`) // a few real paths have this

	// Brackets are usual in queries, as in "?a[]=1", so a class counts only if it has a range.
	regexpSyntax = regexp.MustCompile(`\[\^?[^\[\]]*(0-9|1-9|a-z|A-Z|a-f)[^\[\]]*\]|\[\^[^\]]+\]|\\[dw.?]|/\.\+|\{\d+,\d*\}|\(\.[*+]\??\)|\([\w.-]+(\|[\w.-]+)+\)`)
	innerDollar  = regexp.MustCompile(`\$\D`) // before a digit it is a price
)

// wideSyntax is what has a meaning in a pattern or a URL. Other full-width
// punctuation is usual in the names of Chinese and Japanese pages.
const wideSyntax = "＊＄／？＝＆％．"

func (l *linter) checkPattern(value string, usable bool) {
	if i := strings.IndexAny(value, wideSyntax); i >= 0 {
		r, _ := utf8.DecodeRuneInString(value[i:])
		l.report(Error, "full-width", fmt.Sprintf(`the full-width "%c" in %s matches only itself, so the rule misses the URLs meant; write "%c"`, r, quote(value), width.LookupRune(r).Narrow()))
	}
	if !usable {
		return
	}
	if secondPath.MatchString(value) || strings.Contains(value, ":") && knownKey.MatchString(value) {
		l.report(Error, "several-paths", quote(value)+" is read as one pattern, so it matches none of its parts; "+splitAdvice(value))
		return
	}
	if strings.Contains(value, ";/") && afterSemicolon.MatchString(value) {
		l.report(Warning, "several-paths", quote(value)+" is read as one pattern; "+splitAdvice(value))
	}
	if strings.ContainsAny(value, `[(\{+`) && regexpSyntax.MatchString(value) {
		l.report(Error, "regexp-syntax", fmt.Sprintf(`%s in %s is read as plain text and not as a regular expression, so the rule misses the URLs meant; only "*" and a final "$" are special`,
			quote(regexpSyntax.FindString(value)), quote(value)))
	}
	if strings.ContainsFunc(value, isBlank) {
		l.report(Warning, "blank-in-pattern", quote(value)+` holds a blank or invisible character, so it matches only URLs with one there, and for some crawlers none; if it is meant, escape it as in "%20", and if not, retype the pattern without it`)
	}
	if at := innerDollar.FindStringIndex(value); at != nil && !l.hasEscapedTwin(value) {
		l.report(Warning, "inner-dollar", fmt.Sprintf(`"$" means the end of the URL only at the end of a pattern, so in %s it matches a dollar sign; if the URL is to end there, write %s; `+
			`if a dollar sign is meant, keep this line for Google, and add a copy above it with "%%24" for other crawlers`, quote(value), quote(value[:at[0]+1])))
	}
}

// hasEscapedTwin reports whether an earlier line has the current rule with "%24" for its dollar signs.
func (l *linter) hasEscapedTwin(value string) bool {
	if l.group == nil {
		return false
	}
	pattern, site := normal.Pattern(nil, value)
	k := l.keyOf(pattern, site)
	k.googlePattern = strings.ReplaceAll(k.googlePattern, witness.Dollar, "%24")
	return l.rules[k] != 0 && l.rules[k] != l.Number
}

// isWholeSite reports whether a pattern has only slashes and stars, as "/" and "/*" do.
func isWholeSite(pattern string) bool { return strings.Trim(pattern, "/*") == "" }

var betweenPaths = regexp.MustCompile(`[\s\pZ,;]+([/*]|$)`)

// splitAdvice says what to do with a pattern that seems to be several. It warns of
// a part that is the whole site, as in "/ *reviews".
func splitAdvice(value string) string {
	if at := knownKey.FindStringIndex(value); at != nil {
		advice := "to have both obeyed, give " + quote(value[at[0]:]) + " its own line"
		if isWholeSite(strings.TrimSpace(value[:at[0]])) {
			advice += ", which leaves this rule for the whole site"
		}
		return advice
	}
	parts := strings.Fields(betweenPaths.ReplaceAllString(value, " $1"))
	if !slices.ContainsFunc(parts, isWholeSite) {
		return "if the rule is to cover all that each part matches, give each its own line"
	}
	advice := "do not split it, since one part alone would cover the whole site"
	if meant := strings.ReplaceAll(strings.Join(parts, ""), "//", "/"); !isWholeSite(meant) {
		advice += "; if one pattern is meant, write " + quote(meant)
	}
	return advice
}

// isBlank includes the invisible characters that come along with pasted text.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("\u200B\u200E\u200F\uFEFF", r)
}
