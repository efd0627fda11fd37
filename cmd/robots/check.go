package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/display"
	"github.com/robots/robots/internal/input"
	"github.com/robots/robots/internal/request"
)

var checkCommand = command{
	name:     "check",
	synopsis: "[-agent NAME | -agents A,B] [-file FILE | -dir DIR] [-json] [TARGET...]",
	summary:  "Print whether each target may be fetched, and why.",
	details: `A target is a URL, whose site's robots.txt is fetched once; with -file it may
also be a path. Without targets, they are read from standard input, one a line.
Sites are fetched side by side, and the answers keep the order of the targets.

Examples:
  robots check -agent FooBot https://example.com/cart
  robots check -file robots.txt /cart '/search?q=shoes'
  robots check -json < urls.txt
  robots check -agents GPTBot,CCBot -dir saved < urls.txt`,
	flags: []string{"agent", "agents", "file", "dir", "jobs", "timeout", "json"},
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
	if a.file == "" {
		return a.checkBySite(args)
	}
	s, err := a.load(a.file)
	if err != nil {
		return err
	}
	policy := a.policy(s)
	// Output is flushed before each read, so a program can wait for each answer.
	return readTargets(args, a.stdin, func(t target) { a.judge(t, policy) }, a.flush)
}

func (a *app) checkFlags(args []string) error {
	for _, name := range a.agents {
		if agent.Token(name) == "" {
			return wrongCall(fmt.Sprintf("%q in -agents is not a crawler's name", name))
		}
	}
	switch {
	case a.jobs < 1:
		return wrongCall("-jobs must be at least 1")
	case a.file != "" && a.dir != "":
		return wrongCall("give -file or -dir, not both")
	case a.file == "-" && slices.Contains(args, "-"):
		return wrongCall("standard input cannot hold both the file and the targets")
	case a.dir != "":
		_, err := os.Stat(a.dir + "/.") // which fails for a file too
		return err
	}
	return nil
}

// A target is an argument, or a line of standard input.
type target input.Line // its number is 0 for an argument

func (t target) hasColumns() bool { return t.Number > 0 && strings.Contains(t.Text, "\t") }

// readTargets calls take for each target. It calls beforeRead before it may have to
// wait for input, and stops if that returns false.
func readTargets(args []string, stdin io.Reader, take func(target), beforeRead func() bool) error {
	for _, arg := range args {
		if arg != "-" {
			take(target{Text: arg})
			continue
		}
		for line, err := range input.Lines(input.Decode(announcedReader{stdin, beforeRead})) {
			if errors.Is(err, errStopped) {
				return nil // run reports the cause
			} else if err != nil {
				return fmt.Errorf("standard input: %w", err)
			}
			take(target(line))
		}
	}
	return nil
}

type announcedReader struct {
	r          io.Reader
	beforeRead func() bool
}

var errStopped = errors.New("output failed")

func (r announcedReader) Read(b []byte) (int, error) {
	if !r.beforeRead() {
		return 0, errStopped
	}
	return r.r.Read(b)
}

// judge prints the answers for t.
func (a *app) judge(t target, policy *robots.Policy) {
	if t.hasColumns() {
		a.fail(exitError, fmt.Errorf("line %d, %.200q, has several columns with tabs between them; give only the URLs, as from \"cut -f 1\"", t.Number, t.Text))
		return
	}
	agents := a.agents
	if agents == nil {
		agents = []string{a.agent}
	}
	for _, name := range agents {
		d := policy.Explain(name, t.Text)
		if d.Err != nil && d.Err != policy.Err() {
			a.fail(exitError, fmt.Errorf(`%.200q is neither a path that starts with "/" nor a URL`, t.Text))
			return
		}
		r := newRuling(d)
		v := answer{Target: t.Text, Allowed: d.Allowed, Agent: d.Agent, Line: r.Line, Rule: r.Rule, Error: r.Error}
		if a.dir == "" {
			v.Status = policy.Status()
		}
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
