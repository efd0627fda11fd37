package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"time"

	"github.com/robots/robots/compose"
	"github.com/robots/robots/internal/login"
	"github.com/robots/robots/lint"
)

var newCommand = command{
	name:     "new",
	synopsis: "[-disallow PATTERN] [-allow PATTERN] [-block NAME] [-delay SECONDS] [-sitemap URL]",
	summary:  "Print a new robots.txt.",
	details: `The rules and the delay are for all crawlers but those that are blocked.
Every flag but -delay may be repeated. To opt out of AI training, block __usage_ai-training.

Examples:
  robots new -disallow /admin/ -allow /admin/help -block GPTBot > robots.txt
  robots new -delay 5 -sitemap https://example.com/sitemap.xml`,
	start: func(c *console, _ http.RoundTripper, flags *flag.FlagSet) func([]string) error {
		w := &writer{console: c}
		flags.Var(list(&w.allow), "allow", "allow the paths that match `PATTERN`")
		flags.Var(list(&w.disallow), "disallow", "disallow the paths that match `PATTERN`")
		flags.Var(commaList(&w.block), "block", "close the whole site to the crawler `NAME`")
		flags.Var(list(&w.sitemaps), "sitemap", "name the sitemap at `URL`")
		flags.Func("delay", "ask for `SECONDS` between requests", seconds(&w.delay))
		return w.run
	},
}

// A writer is one run of "new".
type writer struct {
	*console
	allow, disallow, block, sitemaps []string
	delay                            time.Duration
}

func (w *writer) run(args []string) error {
	if len(args) > 0 {
		return wrongCall(fmt.Sprintf("%q follows no flag; repeat the flag for each value", login.Redact(args[0])))
	}
	file := compose.File{
		Groups:   []compose.Group{{Agents: []string{"*"}, Allow: w.allow, Disallow: w.disallow, CrawlDelay: w.delay}},
		Sitemaps: w.sitemaps,
	}
	if len(w.block) > 0 {
		file.Groups = append(file.Groups, compose.Group{Agents: w.block, Disallow: []string{"/"}})
	}
	text, err := file.MarshalText()
	if err != nil {
		return errors.Unwrap(err) // without the name of the package
	}
	// Package compose has rejected the errors, so these are what is left for the owner to weigh.
	found, err := lint.Check(bytes.NewReader(text))
	for _, d := range found {
		w.note(fmt.Sprintf("line %d: %s: %s (%s)", d.Line, d.Severity, d.Message, d.Code))
	}
	fmt.Fprintf(w.out, "%s", text)
	return err
}
