package lint

// This file checks what comes before a line's value: the key and its colon.

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/robots/robots/internal/scan"
)

// title returns a known key as files usually spell it.
func title(k scan.Kind) string { return strings.ToUpper(k.Key()[:1]) + k.Key()[1:] }

func (l *linter) checkSpelling() {
	key := string(l.Key)
	if l.Kind != scan.Other && !strings.EqualFold(key, l.Kind.Key()) {
		l.report(Warning, "misspelt-key", fmt.Sprintf("%s is misspelt, so some crawlers skip the line; write %q", quote(key), title(l.Kind)))
	}
	switch l.Separator {
	case scan.NoColon:
		l.report(Warning, "missing-colon", fmt.Sprintf(`no colon follows %s, so some crawlers skip the line; add ":"`, quote(key)))
	case scan.WideColon:
		l.report(Warning, "full-width", `the colon is the full-width "：", so most crawlers skip the line; write ":"`)
	}
}

// isHidden reports whether the parser trims r, though other crawlers do not. It is
// an invisible character, or a blank beyond ASCII such as the no-break space.
func isHidden(r rune) bool { return scan.IsInvisible(r) || r >= utf8.RuneSelf && unicode.IsSpace(r) }

// checkInvisible reports the hidden characters around a key or a value.
func (l *linter) checkInvisible() {
	end := bytes.LastIndex(l.Body, l.Value)
	head, tail := l.Body[:end], l.Body[end+len(l.Value):]
	colon := bytes.IndexAny(head, ":：") + 1
	if colon == 0 {
		colon = len(head)
	}
	if i := bytes.IndexFunc(head[:colon], isHidden); i >= 0 {
		l.report(Warning, "misspelt-key", fmt.Sprintf("the invisible %s stands beside the key; the line is read here, but other crawlers skip it; retype it", firstRune(head[i:])))
	}
	around := slices.Concat(head[colon:], tail)
	i := bytes.IndexFunc(around, isHidden)
	if i < 0 {
		return
	}
	message := "the invisible " + firstRune(around[i:]) + " stands beside the value, which is read here without it but not by other crawlers; retype the line"
	switch l.Kind {
	case scan.UserAgent:
		l.report(Warning, "agent-name", message)
	case scan.CrawlDelay:
		l.report(Warning, "bad-crawl-delay", message)
	default:
		l.report(Warning, "blank-in-pattern", message)
	}
}

func firstRune(text []byte) string {
	r, _ := utf8.DecodeRune(text)
	return quote(string(r))
}

// checkOwnLine reports, once a line, a record that follows a user-agent's name.
func (l *linter) checkOwnLine() {
	if l.Continues && !l.joinedLines[l.Number] && l.group != nil { // with no group, the record is reported as outside one
		l.joinedLines[l.Number] = true
		advice := "give it a line of its own, and any further record too, so that they read it as it is read here"
		if outer := l.group.outer; outer != nil {
			advice = fmt.Sprintf(`so that they do not, move this line above line %d, and split it there: split in place, it would bind "*" too`, outer.first)
		}
		l.report(Warning, "rule-on-agent-line", quote(string(scan.Trim(l.Body)))+" is on the user-agent line; it is read here, but other crawlers ignore it; "+advice)
	}
}

func (l *linter) checkUnreadable() {
	text := string(scan.Trim(l.Body))
	before, _, hasColon := strings.Cut(text, ":")
	word := text[:len(text)-len(strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsLetter(r) || r == '-' }))]
	kind := intended(before)
	switch {
	case hasColon && kind != scan.Other:
		l.reportUnread(before, kind)
	case scan.KindOf([]byte(word)) != scan.Other:
		l.report(Error, "missing-colon", fmt.Sprintf(`no colon follows %s, so the line is ignored; add ":", or start a comment with "#"`, quote(word))+l.googleTakes())
	default:
		l.reportUnreadable(text)
	}
}

func (l *linter) reportUnreadable(text string) {
	l.report(Error, "unreadable-line", quote(text)+` is not "key: value", so it is ignored; add the key, or start a comment with "#"`+l.googleTakes())
}

func (l *linter) reportUnread(key string, kind scan.Kind) {
	l.report(Error, "misspelt-key", fmt.Sprintf("%s is no key, so the line is ignored; write %q", quote(key), title(kind)))
}

// intended returns the known key that text is a slip or two away from, or Other.
func intended(text string) scan.Kind {
	if len(text) > 20 {
		return scan.Other
	}
	letters := []rune(strings.ToLower(strings.TrimSpace(text)))
	for _, k := range []scan.Kind{scan.Disallow, scan.Allow, scan.UserAgent, scan.Sitemap, scan.CrawlDelay} {
		if near(letters, k.Key(), len(k.Key())/8+1) {
			return k
		}
	}
	return scan.Other
}

// near reports whether at most n letters added, dropped, changed or swapped turn a into b.
func near(a []rune, b string, n int) bool {
	for len(a) > 0 && b != "" && a[0] == rune(b[0]) {
		a, b = a[1:], b[1:]
	}
	if len(a) == 0 || b == "" || n == 0 {
		return max(len(a), len(b)) <= n
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == rune(b[1]) && a[1] == rune(b[0])
	return near(a[1:], b, n-1) || near(a, b[1:], n-1) || near(a[1:], b[1:], n-1) || swapped && near(a[2:], b[2:], n-1)
}
