package robotstag

// This file reads one list of directives. A word before a colon is a directive
// if it is a known one, and otherwise the agent that the rest is for:
//
//	nofollow, max-snippet: 20, FooBot: noindex, unavailable_after: Fri, 25 Jun 2027

import (
	"strings"
	"unicode"

	"github.com/robots/robots/internal/scan"
)

// isSeparator takes in what people write for a comma.
func isSeparator(r rune) bool {
	return r == ',' || r == ';' || r == '，' || r == '"' || r == '\'' || unicode.IsSpace(r) || scan.IsInvisible(r)
}

func cutWord(s string) (word, rest string) {
	end := strings.IndexFunc(s, func(r rune) bool { return r == ':' || isSeparator(r) })
	if end < 0 {
		return s, ""
	}
	return s[:end], s[end:]
}

// readList takes in a header's line, which may have scopes, or a meta tag's content.
func (r *reader) readList(list string, hasScopes bool) {
	applies := true
	for list = strings.ToLower(list); list != ""; {
		var name, value string
		var hasColon bool
		name, list = cutWord(strings.TrimLeftFunc(list, isSeparator))
		list, hasColon = strings.CutPrefix(strings.TrimLeftFunc(list, unicode.IsSpace), ":")
		list = strings.TrimLeftFunc(list, unicode.IsSpace)
		switch {
		case !hasColon:
		case name == unavailableAfter:
			value, list = cutDate(list)
		case r.isFor(name):
			applies = true
			continue
		case hasScopes && !isKnown(name) && !strings.HasPrefix(name, "max-") && strings.ContainsFunc(name, unicode.IsLetter):
			applies = false
			continue
		default:
			value, list = cutWord(list)
		}
		if applies && name != "" {
			r.found.add(name, value)
		}
	}
}

// cutDate cuts a date from the start of list. It may hold a comma, after the day of the week.
func cutDate(list string) (value, rest string) {
	from := 0
	day, _ := cutWord(list)
	if len(day) >= 3 && strings.Contains(" mon tue wed thu fri sat sun", " "+day[:3]) {
		from = min(len(day)+1, len(list))
	}
	end := strings.IndexAny(list[from:], ",;")
	if end < 0 {
		return strings.TrimSpace(list), ""
	}
	return strings.TrimSpace(list[:from+end]), list[from+end:]
}
