package lint

// This file checks allow and disallow lines.

import (
	"bytes"
	"fmt"
	"regexp"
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

func (l *linter) checkRule(value string) {
	pattern, site := normal.Pattern(nil, value)
	if l.checkInGroup() {
		l.endRun()
		if pattern != "" {
			k := ruleKey{nameSet: l.group.nameSet, kind: l.Kind, host: normal.HostPort(site), pattern: pattern}
			if theirs := l.google.Records[l.Number]; theirs.Pattern != "" {
				k.googleNames, k.googlePattern = theirs.Names, theirs.Pattern
			}
			l.checkRepeat(k, value)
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
	case site != "" && strings.Trim(pattern, "/*") == "":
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
	if strings.Trim(pattern, "/*") == "" {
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
		l.report(Error, "several-paths", quote(value)+" is read as one pattern, so it matches none of its parts; give each its own line")
		return
	}
	if strings.Contains(value, ";/") && afterSemicolon.MatchString(value) {
		l.report(Warning, "several-paths", quote(value)+" is read as one pattern; if it is a list, give each part its own line")
	}
	if strings.ContainsAny(value, `[(\{+`) && regexpSyntax.MatchString(value) {
		l.report(Error, "regexp-syntax", fmt.Sprintf(`%s in %s is read as plain text and not as a regular expression, so the rule misses the URLs meant; only "*" and a final "$" are special`,
			quote(regexpSyntax.FindString(value)), quote(value)))
	}
	if strings.ContainsFunc(value, isBlank) {
		l.report(Warning, "blank-in-pattern", quote(value)+` holds a blank or invisible character, so it matches only URLs with one there, and for some crawlers none; if it is meant, escape it as in "%20", and if not, retype the pattern without it`)
	}
	if innerDollar.MatchString(value) {
		l.report(Warning, "inner-dollar", `"$" means the end of the URL only at the end of a pattern, so in `+quote(value)+` it matches a dollar sign; move it to the end, or write "%24"`)
	}
}

// isBlank includes the invisible characters that come along with pasted text.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("\u200B\u200E\u200F\uFEFF", r)
}
