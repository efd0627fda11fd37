package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/lint"
)

var lintCommand = command{
	name:     "lint",
	synopsis: "[-ignore CODE,...] [-fail-on error] [-json] FILE|URL...",
	summary:  "Report where a robots.txt does not do what it seems to.",
	details: `A URL stands for its site's robots.txt.

Examples:
  robots lint public/robots.txt
  robots lint -ignore agent-name,duplicate-rule -fail-on error public/robots.txt
  robots lint -json https://example.com https://example.org`,
	flags: []string{"ignore", "fail-on", "json"},
	run:   (*app).lint,
}

// lintCodes are all that package lint reports.
var lintCodes = strings.Fields(`agent-name bad-content-signal bad-content-usage bad-crawl-delay bad-license bad-request-rate bad-visit-time
	blank-in-pattern cancelled-disallow cut-pattern dead-rule duplicate-rule empty-group full-width google-differs
	html-page inner-dollar local-sitemap markup-in-value merged-groups missing-colon misspelt-agent misspelt-key noindex not-utf8
	outside-group pattern-start regexp-syntax relative-sitemap rich-text rule-on-agent-line several-paths
	several-sitemaps too-large unknown-key unreadable-line url-pattern`)

// A finding is a line of "lint -json".
type finding struct {
	File     string        `json:"file"`
	Line     int           `json:"line"`
	Severity lint.Severity `json:"severity"`
	Code     string        `json:"code"`
	Message  string        `json:"message"`
}

func (a *app) lint(names []string) error {
	if len(names) == 0 {
		return wrongCall(`name a file, a URL or "-"`)
	}
	for _, code := range a.ignore {
		if !slices.Contains(lintCodes, strings.ToLower(code)) {
			a.note(fmt.Sprintf("%q in -ignore is no code, so it leaves nothing out; each finding ends in its code", code))
		}
	}
	for _, name := range names {
		if err := a.lintOne(name); err != nil {
			a.fail(exitError, err)
		}
		a.flush() // the next site may be slow
	}
	return nil
}

func (a *app) lintOne(name string) error {
	s, err := a.load(name)
	if err != nil {
		return err
	}
	if request.NoFile(s.status) { // an answer, but no file
		s.failure = request.StatusError(s.status)
	}
	if s.failure != nil {
		return fmt.Errorf("%s: %w", s.name, s.failure)
	}
	found, err := lint.Check(bytes.NewReader(s.body))
	for _, d := range found {
		if slices.ContainsFunc(a.ignore, func(code string) bool { return strings.EqualFold(code, d.Code) }) {
			continue
		}
		if d.Severity == lint.Error || !a.errorsOnly {
			a.raise(exitFound)
		}
		if a.json {
			printJSON(a.console, finding{s.name, d.Line, d.Severity, d.Code, d.Message})
		} else {
			a.line(fmt.Sprintf("%s:%d: %s: %s (%s)", s.name, d.Line, d.Severity, d.Message, d.Code))
		}
	}
	return err
}
