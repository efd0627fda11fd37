// Package witness answers questions about all the paths that a rule matches by
// looking at a few. It serves package diff, the linter and the command.
//
// Put a character that no pattern holds, written here as ¤, in place of each
// wildcard of a rule, and after it unless it ends in '$':
//
//	/shop/*.php    has the witness    /shop/¤.php¤
//
// Only a wildcard can match that character. So a rule that matches the witness
// matches every path that the first rule does. If it also wins there, the first
// rule never decides anything.
package witness

import (
	"strings"
)

// Unknown is the character that no pattern holds, since the normal form escapes it.
const Unknown = "\x00"

// Dollar stands for a '$' that does not end a pattern, in a [File] that is AsIs.
const Dollar = "\x01"

// A Budget is how many steps of work are left. A step takes some nanoseconds.
// Once it is spent, the results of this package are incomplete.
type Budget int

// Spend takes steps from b, and reports whether it had so many.
func (b *Budget) Spend(steps int) bool {
	*b -= Budget(steps)
	return !b.IsSpent()
}

// IsSpent reports whether b has run out.
func (b *Budget) IsSpent() bool { return *b < 0 }

// A Glob is a set of paths. It must match a whole path, in which '*' stands for
// any text; '$' and the query's second spelling of '/' have no part in it.
type Glob string

// Witness returns the path that stands for all of g.
func (g Glob) Witness() string { return strings.ReplaceAll(string(g), "*", Unknown) }

// Globs returns globs that together hold every path that pattern, in normal form,
// matches. With both set, it tells apart the spellings of '/' in a query.
func Globs(pattern string, both bool, b *Budget) []Glob {
	text, anchored := strings.CutSuffix(pattern, "$")
	if !anchored {
		text += "*"
	}
	for strings.Contains(text, "**") {
		text = strings.ReplaceAll(text, "**", "*")
	}
	texts := []string{text}
	if text[0] == '*' { // every path starts with '/', which the star may or may not take
		texts[0] = "/" + text
		if strings.HasPrefix(text, "*/") {
			texts = append(texts, text[1:])
		}
	}
	var globs []Glob
	for _, text := range texts {
		globs = append(globs, Glob(text))
		if both && strings.Contains(text, "?") {
			globs = appendRespelt(globs, text, b)
		}
	}
	return globs
}

// appendRespelt adds the other forms of a glob that holds a '?'. Each '/' in the
// query may be "%2F", and the query may start within any star before the '?'.
func appendRespelt(globs []Glob, text string, b *Budget) []Glob {
	for query := 0; query <= strings.IndexByte(text, '?') && !b.IsSpent(); query++ {
		first := len(globs)
		switch text[query] {
		case '*':
			globs = append(globs, Glob(text[:query]+"*?"+text[query:]))
		case '?':
			globs = append(globs, Glob(text))
		default:
			continue
		}
		b.Spend(len(text))
		for i := query; i < len(text); i++ {
			if text[i] != '/' {
				continue
			}
			for _, g := range globs[first:] {
				if !b.Spend(100 + 10*len(g)) {
					return globs
				}
				at := len(g) - (len(text) - i)
				globs = append(globs, g[:at]+"%2F"+g[at+1:])
			}
		}
	}
	return globs
}

// SeesSpelling reports whether pattern could tell "/" from "%2F" in a query. If
// no pattern of a file can, one spelling stands for both.
func SeesSpelling(pattern string) bool {
	_, tail, _ := strings.Cut(pattern, "*")
	if strings.Contains(pattern, "?") {
		return strings.Contains(tail, "%2F")
	}
	for piece := range strings.SplitSeq(strings.TrimSuffix(tail, "$"), "*") {
		if strings.Contains(piece, "/") || strings.Contains(piece, "%2F") || piece == "2" || strings.HasPrefix(piece, "F") ||
			strings.HasPrefix(piece, "2F") || strings.HasSuffix(piece, "%") || strings.HasSuffix(piece, "%2") {
			return true
		}
	}
	return false
}
