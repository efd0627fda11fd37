package main

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/robots/robots/compose"
	"github.com/robots/robots/lint"
)

var newCommand = command{
	name:     "new",
	synopsis: "[-disallow PATTERN] [-allow PATTERN] [-block NAME] [-delay SECONDS] [-sitemap URL]",
	summary:  "Print a new robots.txt.",
	details: `The rules and the delay are for all crawlers but those that are blocked.
Every flag but -delay may be repeated.

Examples:
  robots new -disallow /admin/ -allow /admin/help -block GPTBot > robots.txt
  robots new -delay 5 -sitemap https://example.com/sitemap.xml`,
	flags: []string{"disallow", "allow", "block", "delay", "sitemap"},
	run:   (*app).compose,
}

func (a *app) compose(args []string) error {
	if len(args) > 0 {
		return wrongCall(fmt.Sprintf("%q follows no flag; repeat the flag for each value", args[0]))
	}
	file := compose.File{
		Groups:   []compose.Group{{Agents: []string{"*"}, Allow: a.allow, Disallow: a.disallow, CrawlDelay: a.delay}},
		Sitemaps: a.sitemaps,
	}
	if len(a.block) > 0 {
		file.Groups = append(file.Groups, compose.Group{Agents: a.block, Disallow: []string{"/"}})
	}
	text, err := file.MarshalText()
	if err != nil {
		return errors.Unwrap(err)
	}
	found, err := lint.Check(bytes.NewReader(text))
	for _, d := range found {
		a.note(fmt.Sprintf("line %d: %s: %s (%s)", d.Line, d.Severity, d.Message, d.Code))
	}
	fmt.Fprintf(a.out, "%s", text)
	return err
}
