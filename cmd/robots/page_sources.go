package main

// This file finds where each of a page's directives came from. Package robotstag
// tells only what they add up to, so it is given one header line or tag at a time.

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/robots/robots/robotstag"
)

// A directive is one that a page gives to the agent.
type directive struct {
	Name   string `json:"name"`
	Value  string `json:"value,omitempty"`
	Source string `json:"source"`
}

// maxTags bounds the meta tags that are traced, since the page is read again for each.
const maxTags = 20

var (
	metaTag = regexp.MustCompile(`(?i)<meta\s[^>]*>`)
	word    = regexp.MustCompile(`[\w-]+`)
)

func traceDirectives(agent string, header http.Header, page []byte, all robotstag.Directives) (found []directive) {
	for _, line := range header.Values("X-Robots-Tag") {
		d, _ := robotstag.Read(agent, http.Header{"X-Robots-Tag": {line}}, nil)
		found = append(found, directivesIn(line, d, "the X-Robots-Tag header")...)
	}
	tags, format := 0, http.Header{"Content-Type": header.Values("Content-Type")}
	for _, at := range metaTag.FindAllIndex(page, -1) {
		tag := string(page[at[0]:at[1]])
		own, _ := robotstag.Read(agent, nil, strings.NewReader(tag))
		if directivesIn(tag, own, "") == nil || tags == maxTags {
			continue
		}
		tags++
		// A tag in a comment or a script does not count. Nor then would this one, in its place.
		probe := strings.NewReader(`<meta name="robots" content="probe-of-this-place">`)
		if d, _ := robotstag.Read(agent, format, io.MultiReader(bytes.NewReader(page[:at[0]]), probe)); d.Has("probe-of-this-place") {
			source := fmt.Sprint("the meta tag on line ", lineAfter(page[:at[0]]))
			found = append(found, directivesIn(tag, own, source)...)
		}
	}
	// What matters most is listed even if its tag was not found, as in a page in UTF-16.
	for _, d := range directivesIn("noindex nofollow unavailable_after", all, "a meta tag") {
		if !slices.ContainsFunc(found, func(f directive) bool { return f.Name == d.Name || f.Name == "none" && d.Value == "" }) {
			found = append(found, d)
		}
	}
	return found
}

// lineAfter returns the number of the line that text ends in. Lines end at LF, CR or CRLF.
func lineAfter(text []byte) int {
	return 1 + bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
}

// directivesIn returns those words of text that d has, each once.
func directivesIn(text string, d robotstag.Directives, source string) (found []directive) {
	seen := map[string]bool{}
	for _, name := range word.FindAllString(strings.ToLower(text), -1) {
		if d.Has(name) && !seen[name] {
			seen[name], found = true, append(found, directive{name, d.Value(name), source})
		}
	}
	return found
}
