// Package verdict holds the words in which the library and the command give a verdict.
package verdict

import "fmt"

// NoRule is the reason for allowing a target that no rule matches.
const NoRule = "no rule applies"

// Word returns "allowed" or "disallowed".
func Word(allowed bool) string {
	if allowed {
		return "allowed"
	}
	return "disallowed"
}

// Rule names the line that decided.
func Rule(line int, key, value, agent string) string {
	return fmt.Sprintf("line %d (%s: %s) for user-agent %s", line, key, value, agent)
}
