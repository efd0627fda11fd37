package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/robots/robots/cmd/robots/internal/source"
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
	start: func(c *console, web http.RoundTripper, flags *flag.FlagSet) func([]string) error {
		l := &linter{console: c, web: web}
		flags.Var(commaList(&l.ignore), "ignore", "leave out the findings with these `CODE`s, between commas")
		flags.Func("fail-on", "exit with 1 only for findings of this `SEVERITY` or worse: error, or warning (the default)", l.setSeverity)
		flags.BoolVar(&l.json, "json", false, jsonHelp)
		return l.run
	},
}

// A linter is one run of "lint".
type linter struct {
	*console
	web http.RoundTripper

	ignore           []string
	errorsOnly, json bool
}

func (l *linter) setSeverity(s string) error {
	l.errorsOnly = strings.EqualFold(s, "error")
	if !l.errorsOnly && !strings.EqualFold(s, "warning") {
		return errors.New(`it is neither "error" nor "warning"`)
	}
	return nil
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

func (l *linter) run(names []string) error {
	if len(names) == 0 {
		return wrongCall(`name a file, a URL or "-"`)
	}
	// An unknown code is only noted, so that a script written for a later release still runs.
	for _, code := range l.ignore {
		if !slices.Contains(lintCodes, strings.ToLower(code)) {
			l.note(fmt.Sprintf("%q in -ignore is no code, so it leaves nothing out; each finding ends in its code", code))
		}
	}
	loader := newLoader(l.console, l.web, "", names...)
	for _, name := range names {
		if err := l.lintOne(loader, name); err != nil {
			l.fail(exitError, err)
		}
		if !l.flush() { // the next site may be slow
			break
		}
	}
	return nil
}

func (l *linter) lintOne(loader *source.Loader, name string) error {
	file, err := loader.Load(context.Background(), name, false)
	if err != nil {
		return err
	}
	if request.NoFile(file.Status) { // an answer, but no file
		file.Failure = request.StatusError(file.Status)
	}
	if file.Failure != nil {
		return fmt.Errorf("%s: %w", file.Name, file.Failure)
	}
	found, err := lint.Check(bytes.NewReader(file.Body))
	for _, d := range found {
		if slices.ContainsFunc(l.ignore, func(code string) bool { return strings.EqualFold(code, d.Code) }) {
			continue
		}
		if d.Severity == lint.Error || !l.errorsOnly {
			l.raise(exitFound)
		}
		if l.json {
			printJSON(l.console, finding{file.Name, d.Line, d.Severity, d.Code, d.Message})
		} else {
			l.line(fmt.Sprintf("%s:%d: %s: %s (%s)", file.Name, d.Line, d.Severity, d.Message, d.Code))
		}
	}
	return err
}
