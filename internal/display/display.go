// Package display prepares text for people. It has the words of a verdict, and
// keeps a site's text from acting on a terminal or a log.
package display

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Safe returns s with Go escapes for control characters, invisible ones and
// bytes that are not UTF-8.
func Safe(s string) string {
	var b strings.Builder
	done := 0
	for i := 0; i < len(s); {
		if s[i] >= ' ' && s[i] <= '~' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if !strconv.IsPrint(r) || r == utf8.RuneError && size == 1 {
			quoted := strconv.Quote(s[i : i+size])
			b.WriteString(s[done:i])
			b.WriteString(quoted[1 : len(quoted)-1])
			done = i + size
		}
		i += size
	}
	if done == 0 {
		return s
	}
	return b.String() + s[done:]
}

// NoRule is the reason for allowing a target that no rule matches.
const NoRule = "no rule applies"

// Verdict returns "allowed" or "disallowed".
func Verdict(allowed bool) string {
	if allowed {
		return "allowed"
	}
	return "disallowed"
}

// Rule names the line that decided.
func Rule(line int, key, value, agent string) string {
	return fmt.Sprintf("line %d (%s: %s) for user-agent %s", line, key, value, agent)
}
