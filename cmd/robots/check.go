package main

import (
	"cmp"
	"os"
	"slices"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/display"
	"github.com/robots/robots/internal/request"
)

var checkCommand = command{
	name:     "check",
	synopsis: "[-agent NAME | -agents A,B] [-file FILE | -dir DIR] [-column NAME] [-as google] [-json | -table] [TARGET...]",
	summary:  "Print whether each target may be fetched, and why.",
	details: `A target is a URL, whose site's robots.txt is fetched once; with -file it may
also be a path. Without targets, they are read from standard input: one a line,
or a column of a CSV export.
Sites are fetched side by side, and the answers keep the order of the targets.

Examples:
  robots check -agent FooBot https://example.com/cart
  robots check -file robots.txt /cart '/search?q=shoes'
  robots check -json < urls.txt
  robots check -agents GPTBot,CCBot -dir saved -table < urls.txt
  robots check -as google -agent Googlebot-Image -file robots.txt /photos/1.jpg`,
	flags: []string{"agent", "agents", "file", "dir", "column", "jobs", "timeout", "as", "json", "table"},
	run:   (*app).check,
}

// An answer is a line of "check -json".
type answer struct {
	Target  string `json:"target"`
	Allowed bool   `json:"allowed"`
	Agent   string `json:"agent,omitempty"`
	Line    int    `json:"line,omitempty"`
	Rule    string `json:"rule,omitempty"`
	Status  int    `json:"status,omitempty"`
	Error   string `json:"error,omitempty"`
	Crawler string `json:"crawler,omitempty"` // which of -agents it is for
}

func (a *app) check(args []string) error {
	if len(args) == 0 {
		args = []string{"-"}
	}
	if err := a.checkFlags(args); err != nil {
		return err
	}
	var r *reading
	if a.file != "" {
		s, err := a.load(a.file)
		if err != nil {
			return err
		}
		r = a.readAndWarn(s)
	}
	if a.table {
		a.printHeader()
	}
	switch {
	case a.dir != "":
		return a.checkSaved(args)
	case r == nil:
		return a.checkFetched(args)
	}
	// Output is flushed before each read, so a program can wait for each answer.
	return a.readTargets(args, a.stdin, func(t target) { a.answer(t, r, nil) }, a.flush)
}

func (a *app) checkFlags(args []string) error {
	switch {
	case a.jobs < 1:
		return wrongCall("-jobs must be at least 1")
	case a.file != "" && a.dir != "":
		return wrongCall("give -file or -dir, not both")
	case a.json && a.table:
		return wrongCall("give -json or -table, not both")
	case a.file == "-" && slices.Contains(args, "-"):
		return wrongCall("standard input cannot hold both the file and the targets")
	case a.dir != "":
		_, err := os.Stat(a.dir + "/.") // which fails for a file too
		return err
	}
	return nil
}

// answer prints the answers for t from r, unless err says why there is no r.
func (a *app) answer(t target, r *reading, err error) {
	a.note(t.note)
	if a.table {
		a.cells = slices.Grow(a.cells[:0], len(a.crawlers))[:len(a.crawlers)]
		a.fillRow(a.cells, t, r, err)
		a.printRow(t, a.cells)
		return
	}
	for _, name := range a.crawlers {
		var d robots.Decision
		if err == nil {
			d = r.explain(name, t.Text)
			err = t.check(d, r)
		}
		if err != nil {
			a.fail(exitError, err)
			return
		}
		by := newRuling(d)
		v := answer{Target: t.Text, Allowed: d.Allowed, Agent: d.Agent, Line: by.Line, Rule: by.Rule, Status: r.policy.Status(), Error: by.Error}
		if a.agents != nil {
			v.Crawler = name
		}
		a.printAnswer(v, d)
	}
}

func (a *app) printAnswer(v answer, d robots.Decision) {
	if !v.Allowed {
		a.raise(exitFound)
	}
	if a.json {
		printJSON(a.console, v)
		return
	}
	reason := cmp.Or(v.Error, display.NoRule)
	if v.Line != 0 {
		reason = display.Rule(v.Line, d.Rule.Key, d.Rule.Value, v.Agent)
	} else if v.Error == "" && request.NoFile(v.Status) {
		reason = "no robots.txt: " + request.StatusText(v.Status)
	}
	if v.Crawler == "" {
		a.line(display.Verdict(v.Allowed), v.Target, reason)
	} else {
		a.line(display.Verdict(v.Allowed), v.Target, reason, v.Crawler)
	}
}
