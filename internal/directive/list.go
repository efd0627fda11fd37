package directive

// This file reads one list of directives. A word before a colon is a directive
// if it is a known one, and otherwise the agent that the rest is for:
//
//	nofollow, max-snippet: 20, FooBot: noindex, unavailable_after: Fri, 25 Jun 2027

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/date"
	"github.com/robots/robots/internal/markup"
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

// AddHeader takes in a line of X-Robots-Tag, for an agent with the given names.
func (s *Set) AddHeader(line string, names []string) { s.addList(line, names, true) }

// AddTag takes in a tag, if it is a meta tag for an agent with the given names.
func (s *Set) AddTag(tag markup.Tag, names []string) {
	if tag.Element == "meta" && isFor(tag.Value("name"), names) {
		s.addList(tag.Value("content"), names, false)
	}
}

// isFor reports whether a scope, or the name of a meta tag, takes in an agent with the given names.
func isFor(scope string, names []string) bool {
	if strings.Contains(scope, ":") { // "twitter:card" is not for Twitter
		return false
	}
	return agent.Mentions(scope, "robots") || agent.Mentions(scope, agent.Any) ||
		slices.ContainsFunc(names, func(name string) bool { return agent.Mentions(scope, name) })
}

func (s *Set) addList(list string, names []string, hasScopes bool) {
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
		case isFor(name, names):
			applies = true
			continue
		case hasScopes && !isKnown(name) && !strings.HasPrefix(name, "max-") && strings.ContainsFunc(name, unicode.IsLetter):
			applies = false
			continue
		case !isKnown(name) || !startsWithDirective(list):
			value, list = cutWord(list)
		}
		if applies && name != "" {
			s.add(name, value)
		}
	}
}

// startsWithDirective reports whether a directive stands where a value should, as in
// "max-snippet: noindex". There "none" and "all" are values, if bad ones.
func startsWithDirective(list string) bool {
	word, _ := cutWord(list)
	return isKnown(word) && word != "none" && word != "all"
}

// maxDateWords is more than "Friday, 25 June 2010, 15:00:00 +0100 (CET)" has.
const maxDateWords = 10

var (
	dateWord = regexp.MustCompile(`^[\s\pZ,]*[^\s\pZ,;"'，]+`)
	scope    = regexp.MustCompile(`^[a-z*][^\s,:]*\s*:(\D|$)`) // unlike "gmt+01:00"
)

// cutDate cuts a date from the start of list. A date holds blanks and commas, so
// it is the most words that read as one, up to the next directive or agent. If
// none do, the words up to the last with a digit are taken for a bad date.
func cutDate(list string) (value, rest string) {
	good, bad := 0, 0
	for end, words := 0, 0; words < maxDateWords; words++ {
		next := strings.TrimLeftFunc(list[end:], isSeparator)
		name, _ := cutWord(next)
		word := dateWord.FindString(list[end:])
		if word == "" || isKnown(name) && (words > 0 || startsWithDirective(next)) || scope.MatchString(next) {
			break
		}
		end += len(word)
		if _, err := date.Any(list[:end]); err == nil {
			good = end
		}
		if words == 0 || strings.ContainsFunc(word, unicode.IsDigit) {
			bad = end
		}
	}
	end := cmp.Or(good, bad)
	return list[:end], list[end:]
}
