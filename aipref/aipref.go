// Package aipref tells what a robots.txt says a page may be used for, such as
// training AI models. It reads two records:
//
//	Content-Usage: /articles/ train-ai=n, search=y
//	Content-Signal: search=yes, ai-train=no
//
// Content-Usage follows the IETF's draft-ietf-aipref-attach-05. That is a draft,
// not an RFC, and may change. Content-Signal is Cloudflare's convention.
//
// Both work alike:
//
//  1. A record belongs to the agents whose user-agent lines it follows in a
//     group. Once an agent has one, the next user-agent line ends its records.
//  2. It may start with a pattern, matched as in a Disallow line. Without one it
//     covers every path.
//  3. The record with the longest matching pattern is taken whole. Equally long
//     ones are merged, and where they disagree on a label, "no" wins.
//  4. A record that cannot be read says nothing, yet still overrides shorter ones.
//  5. A disallowed path has no preferences.
//
// Labels changed in nearly every draft, so they are plain strings. An absent
// label means that the site said nothing, which is neither yes nor no.
package aipref

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/index"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/prefs"
)

// Usage returns the Content-Usage labels for path, true for y and false for n,
// or nil if there are none. The path is as for [robots.Group.Allowed].
//
// A record is an RFC 9651 dictionary. Only the tokens y and n count, and the
// last duplicate in a line wins. If response, which may be nil, has a
// Content-Usage header, its labels are merged in, "no" winning.
func Usage(g robots.Group, path string, response http.Header) map[string]bool {
	if !g.Allowed(path) {
		return nil
	}
	stated := longest(g.Records(prefs.UsageKey), path, func(text string) (map[string]bool, []string) { return prefs.Usage(text) })
	header, _ := prefs.Usage(response.Values(prefs.UsageKey)...)
	return merge(append(stated, header), false)
}

// Signals returns the Content-Signal pairs for path, in lower case, or nil if
// there are none. Values are mostly "yes" and "no", but can be any word.
func Signals(g robots.Group, path string) map[string]string {
	if !g.Allowed(path) {
		return nil
	}
	return merge(longest(g.Records(prefs.SignalKey), path, prefs.Signals), "no")
}

// longest returns, in the file's order, what the records with the
// longest matching pattern say.
func longest[V comparable](records []robots.Record, path string, parse func(string) (map[string]V, []string)) (stated []map[string]V) {
	type match struct{ length, record int }
	var matches []match
	var rules []index.Rule
	for i, r := range records {
		if pattern, _ := prefs.Split(r.Value); pattern == "" {
			matches = append(matches, match{0, i})
		} else {
			rules = append(rules, index.Rule{Value: pattern, ID: uint32(i)})
		}
	}
	target, _, _ := normal.ParseTarget(nil, path) // an allowed path is well formed
	target, _ = target.Resolved()
	for _, rank := range index.All(rules, &target) {
		matches = append(matches, match{rank.Length(), int(rank.ID())})
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(b.length-a.length, a.record-b.record) })
	for i, m := range matches {
		if stated != nil && m.length < matches[i-1].length {
			break
		}
		_, text := prefs.Split(records[m.record].Value)
		labels, _ := parse(text)
		stated = append(stated, labels)
	}
	return stated
}

func merge[V comparable](stated []map[string]V, no V) map[string]V {
	merged := map[string]V{}
	for _, labels := range stated {
		for label, value := range labels {
			prefs.Add(merged, label, value, no)
		}
	}
	if len(merged) == 0 {
		return nil
	}
	return merged
}
