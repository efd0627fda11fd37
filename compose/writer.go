package compose

// This file writes lines, and rejects those that would not be read as meant.

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/login"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/scan"
	"github.com/robots/robots/lint"
)

// A writer keeps its first error, and writes no more after it.
type writer struct {
	text []byte
	err  error
}

func (w *writer) fail(what, value, problem string) {
	if w.err == nil {
		w.err = fmt.Errorf("%s %.200q %s", what, value, problem)
	}
}

func (w *writer) line(text string) {
	if len(w.text)+len(text)+1 > robots.MaxSize {
		w.fail("the line", text, "takes the file past 500 KiB, where crawlers stop reading")
	}
	if w.err == nil {
		w.text = append(append(w.text, text...), '\n')
	}
}

func (w *writer) paragraph() {
	if len(w.text) > 0 {
		w.line("")
	}
}

// lineBreaks are what some crawler or other takes for one.
const lineBreaks = "\n\r\v\f\x1C\x1D\x1E\u0085\u2028\u2029"

func (w *writer) comment(text string) {
	text = strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune(lineBreaks, r):
			return '\n'
		case unicode.IsControl(r):
			return ' '
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
	for line := range strings.Lines(text) {
		w.line(strings.TrimSpace("# " + line))
	}
}

func (w *writer) group(g Group) {
	if len(g.Agents) == 0 {
		w.fail("the group with the rules", strings.Join(slices.Concat(g.Allow, g.Disallow), " "), "has no agents")
	}
	for _, name := range g.Agents {
		if name == "" || agent.Token(name) != name {
			w.fail("the agent", name, `is no product token: one word such as "FooBot", or "*"`)
		}
		w.line("User-agent: " + name)
	}
	// Some crawlers take the first rule that matches, so the exceptions come first.
	for _, pattern := range g.Allow {
		w.rule("Allow", pattern)
	}
	for _, pattern := range g.Disallow {
		w.rule("Disallow", pattern)
	}
	if len(g.Allow)+len(g.Disallow) == 0 { // only a rule keeps this group from running into the next
		w.line("Disallow:")
	}
	if g.CrawlDelay < 0 {
		w.fail("the Crawl-delay", g.CrawlDelay.String(), "is negative")
	} else if g.CrawlDelay > 0 {
		w.line("Crawl-delay: " + strconv.FormatFloat(g.CrawlDelay.Seconds(), 'f', -1, 64))
	}
	for _, r := range g.Records {
		w.record(r.Key, r.Value)
	}
}

func (w *writer) checkValue(key, value string) {
	if strings.ContainsAny(value, lineBreaks) {
		w.fail(key, value, "holds a line break")
	} else if strings.Contains(value, "#") {
		w.fail(key, value, `holds "#", which would start a comment`)
	}
}

var strayBlank = regexp.MustCompile(`[\s\pZ]([/*].|$)`)

func (w *writer) rule(key, pattern string) {
	w.checkValue(key, pattern)
	if !strings.HasPrefix(pattern, "/") && !strings.HasPrefix(pattern, "*") {
		w.fail(key, pattern, `starts with neither "/" nor "*"`)
	} else if strayBlank.MatchString(pattern) {
		w.fail(key, pattern, `seems to be several patterns, or ends in a blank; write "%20" if one is meant`)
	}
	text, anchored := strings.CutSuffix(pattern, "$")
	text = escape(text, func(r rune) bool { return r == '$' || r == ' ' || !unicode.IsPrint(r) })
	end := ""
	if anchored {
		end = "$"
	}
	w.line(key + ": " + text + end)

	// To Google, "%24" matches only "%24", so a dollar sign needs a second rule.
	plain := strings.ReplaceAll(text, "%24", "$")
	switch {
	case plain == text:
	case anchored || !strings.HasSuffix(plain, "$"):
		w.line(key + ": " + plain + end)
	case key == "Disallow":
		// Only a "*" keeps this "$" from being the end. That makes the rule longer,
		// and so an Allow gets none: it could then win over a rule that should close a path.
		w.line(key + ": " + plain + "*")
	}
}

var validKey = regexp.MustCompile(`^[\w-]+$`)

func (w *writer) record(key, value string) {
	kind := scan.KindOf([]byte(key))
	switch {
	case kind == scan.Sitemap && login.Redact(value) != value: // this comes first, since the other errors quote the value
		w.fail(key, login.Redact(value), "holds a password, which anyone could then read")
	case !validKey.MatchString(key):
		w.fail("the key", key, `is not made of letters, digits, "-" and "_"`)
	case kind == scan.UserAgent || kind.IsRule():
		w.fail("the key", key, "belongs in Agents, Allow or Disallow, and not in Records")
	case kind != scan.Other && !strings.EqualFold(key, kind.Key()):
		w.fail("the key", key, "is a misspelling of "+kind.Key())
	}
	w.checkValue(key, value)
	switch {
	case !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl):
		w.fail(key, value, "holds a control character, or is not UTF-8")
	case string(scan.Trim([]byte(value))) != value:
		w.fail(key, value, "starts or ends with a blank")
	case kind == scan.Sitemap && (!normal.IsHTTP(value) || strings.ContainsFunc(value, unicode.IsSpace)):
		w.fail(key, value, `is not one full URL that starts with "https://" or "http://"`)
	}
	w.line(strings.TrimSpace(key + ": " + value))
}

// lint rejects a file in which the linter finds an error.
func (w *writer) lint() {
	found, _ := lint.Check(bytes.NewReader(w.text)) // the reader cannot fail
	for _, d := range found {
		if d.Severity == lint.Error && d.Code != "google-differs" { // Google's departures from the RFC are for the owner to weigh
			w.fail("the line", strings.Split(string(w.text), "\n")[d.Line-1], "would not work: "+d.Message)
			return
		}
	}
}
