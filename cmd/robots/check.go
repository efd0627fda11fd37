package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/display"
	"github.com/robots/robots/internal/input"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/request"
)

var checkCommand = command{
	name:     "check",
	synopsis: "[-agent NAME | -agents A,B] [-file FILE | -dir DIR] [-as google] [-json | -table] [TARGET...]",
	summary:  "Print whether each target may be fetched, and why.",
	details: `A target is a URL, whose site's robots.txt is fetched once; with -file it may
also be a path. Without targets, they are read from standard input, one a line.
Sites are fetched side by side, and the answers keep the order of the targets.

Examples:
  robots check -agent FooBot https://example.com/cart
  robots check -file robots.txt /cart '/search?q=shoes'
  robots check -json < urls.txt
  robots check -agents GPTBot,CCBot -dir saved -table < urls.txt
  robots check -as google -agent Googlebot-Image -file robots.txt /photos/1.jpg`,
	flags: []string{"agent", "agents", "file", "dir", "jobs", "timeout", "as", "json", "table"},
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
	return readTargets(args, a.stdin, func(t target) { a.answer(t, r, nil) }, a.flush)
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

// A target is an argument, or a line of standard input.
type target input.Line // its number is 0 for an argument

// checkColumns fails for a line of a tab-separated table.
func (t target) checkColumns() error {
	if t.Number > 0 && strings.Contains(t.Text, "\t") {
		return fmt.Errorf("line %d, %.200q, has several columns with tabs between them; give only the URLs, as from \"cut -f 1\"", t.Number, t.Text)
	}
	return nil
}

// check fails if t is no target, given a decision that r made on it.
func (t target) check(d robots.Decision, r *reading) error {
	err := t.checkColumns()
	if err == nil && d.Err != nil && d.Err != r.policy.Err() {
		err = fmt.Errorf(`%.200q is neither a path that starts with "/" nor a URL`, t.Text)
	}
	return err
}

// origin returns the site whose file governs t.
func (t target) origin() (string, error) {
	if err := t.checkColumns(); err != nil {
		return "", err
	}
	origin, err := normal.Origin(t.Text)
	if err != nil {
		return "", fmt.Errorf("%.200q: %w; give a URL, or -file and a path", t.Text, err)
	}
	return origin, nil
}

// csvRow matches the header of a CSV export, a quoted URL, or a URL with a status after it.
var csvRow = regexp.MustCompile(`^[^/]*[,;]|^"[^"]*"[,;]|[,;]\s*"?[1-5]\d\d"?([,;]|$)`)

// noteCSV says so, once, if one of the first lines of input seems to have several
// columns. They are still judged whole, since a URL may hold a comma.
func (a *app) noteCSV(t target) {
	if t.Number == 0 || a.linesSeen > 2 {
		return
	}
	a.linesSeen++
	if csvRow.MatchString(t.Text) {
		a.linesSeen = math.MaxInt
		a.note(fmt.Sprintf(`line %d, %.200q, looks like CSV, and each whole row is judged as one URL; give only the URLs, as from "cut -d , -f 1"`, t.Number, t.Text))
	}
}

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

// answer prints the answers for t from r, unless err says why there is no r.
func (a *app) answer(t target, r *reading, err error) {
	a.noteCSV(t)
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
