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
//  5. A disallowed path has no preferences from the file. A response's header still counts.
//
// Labels changed in nearly every draft, so they are plain strings. An absent
// label means that the site said nothing, which is neither yes nor no.
//
// A site may also opt out of training for all crawlers at once, with ordinary rules that do not affect fetching:
//
//	User-agent: __usage_ai-training
//	Disallow: /
//	Allow: /press-kit/
//
// That too is a draft: draft-kelley-aipref-training-preference-signal-00.
// [Summarize] answers the usual questions across that group and both records.
package aipref

import (
	"net/http"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/prefs"
	"github.com/robots/robots/internal/scan"
)

// Usage returns the Content-Usage labels for path, true for y and false for n,
// or nil if there are none. The path is as for [robots.Group.Allowed].
//
// A record is an RFC 9651 dictionary. Only the tokens y and n count, and the
// last duplicate in a line wins. If response, which may be nil, has a
// Content-Usage header, its labels are merged in, "no" winning.
func Usage(g robots.Group, path string, response http.Header) map[string]bool {
	var merged map[string]bool
	for _, r := range g.Preferences(prefs.UsageKey, path) {
		_, text := scan.CutPattern(r.Value)
		labels, _ := prefs.Usage(text)
		merged = merge(merged, labels, false)
	}
	if header := response.Values(prefs.UsageKey); header != nil {
		labels, _ := prefs.Usage(header...)
		merged = merge(merged, labels, false)
	}
	return merged
}

// Signals returns the Content-Signal pairs for path, in lower case, or nil if
// there are none. Values are mostly "yes" and "no", but can be any word.
func Signals(g robots.Group, path string) map[string]string {
	var merged map[string]string
	for _, r := range g.Preferences(prefs.SignalKey, path) {
		_, text := scan.CutPattern(r.Value)
		labels, _ := prefs.Signals(text)
		merged = merge(merged, labels, "no")
	}
	return merged
}

// merge adds labels to merged, which stays nil until there are some.
func merge[V comparable](merged, labels map[string]V, no V) map[string]V {
	if merged == nil && len(labels) > 0 {
		return labels
	}
	for label, value := range labels {
		prefs.Add(merged, label, value, no)
	}
	return merged
}
