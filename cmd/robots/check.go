package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/lines"
	"github.com/robots/robots/internal/marks"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/status"
	"github.com/robots/robots/internal/verdict"
	"github.com/robots/robots/polite"
)

var checkCommand = command{
	name:     "check",
	synopsis: "[-agent NAME] [-file FILE] [-json] [TARGET...]",
	summary:  "Print whether each target may be fetched, and why.",
	details: `A target is a URL, whose site's robots.txt is fetched once; with -file it may
also be a path. Without targets, they are read from standard input, one a line.

Examples:
  robots check -agent FooBot https://example.com/cart
  robots check -file robots.txt /cart '/search?q=shoes'
  robots check -json < urls.txt`,
	flags: []string{"agent", "file", "json"},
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
}

// A checker judges targets by one file, or else by their own sites'.
type checker struct {
	*app
	fixed *robots.Policy
	cache *polite.Cache
	site  string // of the last target
}

func (a *app) check(targets []string) error {
	if len(targets) == 0 {
		targets = []string{"-"}
	}
	c := &checker{app: a, cache: a.newCache()}
	if a.file != "" {
		if a.file == "-" && slices.Contains(targets, "-") {
			return wrongCall("standard input cannot hold both the file and the targets")
		}
		s, err := a.load(a.file)
		if err != nil {
			return err
		}
		c.fixed = a.policy(s)
	}
	for _, target := range targets {
		if target != "-" {
			c.judge(target)
			continue
		}
		for line, err := range lines.All(marks.Decode(flushingReader{a.console, a.stdin})) {
			if errors.Is(err, errOutput) {
				return nil // run reports the cause
			} else if err != nil {
				return fmt.Errorf("standard input: %w", err)
			}
			c.judge(line.Text)
		}
	}
	return nil
}

// A flushingReader flushes before each read, so a program can wait for each answer.
type flushingReader struct {
	*console
	r io.Reader
}

var errOutput = errors.New("output failed")

func (p flushingReader) Read(b []byte) (int, error) {
	if !p.flush() {
		return 0, errOutput
	}
	return p.r.Read(b)
}

func (c *checker) judge(target string) {
	policy := c.fixed
	if policy == nil {
		if site, _, _ := normal.SplitURL(target); site != c.site {
			c.site = site
			c.flush() // this one may be slow
		}
		var err error
		if policy, err = c.cache.Get(context.Background(), target); err != nil {
			c.fail(exitError, fmt.Errorf("%.200q: %w; give a URL, or -file and a path", target, errors.Unwrap(err)))
			return
		}
	}
	d := policy.Explain(c.agent, target)
	if errors.Is(d.Err, normal.ErrTarget) {
		c.fail(exitError, fmt.Errorf(`%.200q is neither a path that starts with "/" nor a URL`, target))
		return
	}
	v := answer{Target: target, Allowed: d.Allowed, Agent: d.Agent, Line: d.Rule.Line, Status: policy.Status()}
	reason := verdict.NoRule
	switch {
	case d.Err != nil:
		v.Error = d.Err.Error()
		reason = v.Error
	case v.Line != 0:
		v.Rule = d.Rule.Key + ": " + d.Rule.Value
		reason = verdict.Rule(d.Rule.Line, d.Rule.Key, d.Rule.Value, d.Agent)
	case status.NoFile(v.Status):
		reason = "no robots.txt: " + status.Text(v.Status)
	}
	if !d.Allowed {
		c.raise(exitFound)
	}
	if c.json {
		printJSON(c.console, v)
	} else {
		c.line(verdict.Word(d.Allowed), target, reason)
	}
}
