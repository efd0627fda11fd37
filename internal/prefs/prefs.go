// Package prefs reads the values of AI preference records, for package aipref and the linter.
package prefs

import (
	"strings"
	"unicode"

	"github.com/dunglas/httpsfv"
)

// The keys of the records.
const (
	UsageKey  = "content-usage"
	SignalKey = "content-signal"
)

// Usage reads an RFC 9651 dictionary. It returns the labels whose value is the
// token y or n, and the other labels. If it does not parse, usage is nil.
func Usage(lines ...string) (usage map[string]bool, ignored []string) {
	dict, err := httpsfv.UnmarshalDictionary(lines)
	if err != nil {
		return nil, nil
	}
	usage = map[string]bool{}
	for _, label := range dict.Names() {
		member, _ := dict.Get(label)
		item, _ := member.(httpsfv.Item)
		if token, _ := item.Value.(httpsfv.Token); token == "y" || token == "n" {
			usage[label] = token == "y"
		} else {
			ignored = append(ignored, label)
		}
	}
	return usage, ignored
}

// Signals reads "label=value" pairs between commas, into lower case. It also
// returns the parts that are no pair. If there are only those, signals is nil.
func Signals(text string) (signals map[string]string, ignored []string) {
	signals = map[string]string{}
	for part := range strings.SplitSeq(text, ",") {
		label, value, _ := strings.Cut(strings.ToLower(part), "=")
		label, value, part = strings.TrimSpace(label), strings.TrimSpace(value), strings.TrimSpace(part)
		if isWord(label) && isWord(value) {
			Add(signals, label, value, "no")
		} else if part != "" {
			ignored = append(ignored, part)
		}
	}
	if len(signals) == 0 && len(ignored) > 0 {
		return nil, ignored
	}
	return signals, ignored
}

func isWord(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) || strings.ContainsRune(` =;"'`, r) })
}

// Add sets a label. Of values that disagree, no wins, or else the first.
func Add[V comparable](to map[string]V, label string, value, no V) {
	if _, has := to[label]; !has || value == no {
		to[label] = value
	}
}
