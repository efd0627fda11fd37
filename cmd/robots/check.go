package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/cmd/robots/internal/source"
	"github.com/robots/robots/cmd/robots/internal/urllist"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/display"
	"github.com/robots/robots/internal/login"
	"github.com/robots/robots/internal/request"
)

// This file is the command "check". check_table.go prints its tables.

var checkCommand = command{
	name:     "check",
	synopsis: "[-agent NAME | -agents A,B] [-file FILE | -dir DIR] [-column NAME] [-as google] [-json | -table] [TARGET...]",
	summary:  "Print whether each target may be fetched, and why.",
	details: `A target is a URL, whose site's robots.txt is fetched once; with -file it may
also be a path. Without targets, they are read from standard input: one a line,
or a column of a CSV export.
Sites are fetched side by side, and the answers keep the order of the targets.

Without -agent, the rules are those for "*", or Googlebot's with -as google.
For Google's own crawlers, a file is always read as Google reads it.

Examples:
  robots check -agent FooBot https://example.com/cart
  robots check -file robots.txt /cart '/search?q=shoes'
  robots check -json < urls.txt
  robots check -agents GPTBot,CCBot -dir saved -table < urls.txt
  robots check -agent Googlebot-Image -file robots.txt /photos/1.jpg`,
	start: func(c *console, web http.RoundTripper, flags *flag.FlagSet) func([]string) error {
		k := &checker{console: c, web: web}
		k.who.declareAgent(flags)
		k.who.declareAgents(flags)
		k.who.declareAs(flags)
		flags.StringVar(&k.file, "file", "", "take the rules from `FILE` instead of each target's site")
		flags.StringVar(&k.dir, "dir", "", "take each site's rules from `DIR`/HOST.txt or HOST_PORT.txt, and fetch nothing")
		flags.StringVar(&k.column, "column", "", columnHelp)
		jobsFlag(flags, &k.jobs, "files")
		flags.Func("timeout", "give a fetch up after `TIME`, such as 10s (default 30s)", seconds(&k.timeout))
		flags.BoolVar(&k.json, "json", false, jsonHelp)
		flags.BoolVar(&k.table, "table", false, "print a row for each target and a column for each crawler, between tabs")
		return k.run
	},
}

// A checker is one run of "check".
type checker struct {
	*console
	web http.RoundTripper

	who               crawlerFlags
	file, dir, column string
	jobs              int
	timeout           time.Duration
	json, table       bool

	crawlers []source.Crawler
	cells    []cell // of the row in hand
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
	Reason  string `json:"reason,omitempty"`  // why the file does not bind the crawler
	Crawler string `json:"crawler,omitempty"` // which of -agents it is for
}

const giveURLOrFile = "; give a URL, or -file and a path"

func (k *checker) run(args []string) (err error) {
	if len(args) == 0 {
		args = []string{"-"}
	}
	switch {
	case k.file != "" && k.dir != "":
		return wrongCall("give -file or -dir, not both")
	case k.json && k.table:
		return wrongCall("give -json or -table, not both")
	case k.file == "-" && slices.Contains(args, "-"):
		return wrongCall("standard input cannot hold both the file and the targets")
	}
	k.crawlers, err = k.who.crawlers(k.console, agent.Any)
	if err != nil {
		return err
	}
	loader := newLoader(k.console, k.web, k.who.agent, append([]string{k.file}, args...)...)
	loader.Timeout = k.timeout
	ways := source.WaysOf(k.crawlers...)
	switch {
	case k.file != "":
		return k.checkFile(loader, ways, args)
	case k.dir != "":
		return k.checkFolder(ways, args)
	}
	return k.checkFetched(source.NewSites(loader, ways), args)
}

// checkFile answers every target from one file.
func (k *checker) checkFile(loader *source.Loader, ways source.Ways, args []string) error {
	site, err := loader.Site(context.Background(), k.file, ways)
	if err != nil {
		return err
	}
	for _, r := range site.Readings() {
		k.noteOnce(r.Notes()...)
	}
	k.printHeader()
	return k.readTargets(args, func(t urllist.Target) { k.answer(t, site, t.Check()) }, k.flush)
}

// maxFolderBytes bounds the parsed files of -dir. It is a variable so that a test can reach it.
var maxFolderBytes = 256 << 20

// checkFolder answers each target from its host's saved file.
func (k *checker) checkFolder(ways source.Ways, args []string) error {
	folder, err := source.OpenFolder(k.dir, ways, maxFolderBytes)
	if err != nil {
		return err
	}
	k.printHeader()
	rows := batch{checker: k, folder: folder}
	defer rows.print()
	return k.readTargets(args, func(t urllist.Target) {
		if k.table && folder.IsFull() {
			rows.add(t)
			return
		}
		site, err := k.saved(folder, t, true)
		k.answer(t, site, err)
	}, k.flush)
}

// saved returns the site of t, and notes any flaw in its file. See Folder.Get for keep.
func (k *checker) saved(folder *source.Folder, t urllist.Target, keep bool) (*source.Site, error) {
	origin, err := t.Origin(giveURLOrFile)
	if err != nil {
		return nil, err
	}
	site, isNew, err := folder.Get(origin, keep)
	if err != nil {
		return nil, fmt.Errorf("%.200q: its saved file: %w", login.Redact(t.Text), err)
	}
	if isNew {
		k.noteOnce(site.Readings()[0].Flaws()...) // they are the same in both readings
	}
	return site, nil
}

// checkFetched answers each target from its own site's file.
func (k *checker) checkFetched(sites *source.Sites, args []string) error {
	k.printHeader()
	// The list is read in a goroutine of its own, so that answers are printed while it waits for more.
	batches, stop := make(chan []urllist.Target), make(chan struct{})
	defer close(stop)
	var readErr error
	go func() {
		defer close(batches)
		readErr = k.sendTargets(args, batches, stop)
	}()

	checked := 0
	beforeWait := func(running int) bool {
		if k.progressNow() && running > 0 {
			k.progress(fmt.Sprintf("checked: %d, fetching: %d", checked, running))
		}
		return k.flush()
	}
	var last *source.Site
	for t, site := range sites.Prefetch(batches, k.jobs, beforeWait) {
		var err error
		if site == nil {
			_, err = t.Origin(giveURLOrFile)
		} else if site != last {
			for _, r := range site.Readings() {
				k.noteOnce(r.Surprise())
				k.noteOnce(r.Flaws()...)
			}
		}
		k.answer(t, site, err)
		last, checked = site, checked+1
		if k.hasFailed {
			break
		}
	}
	if k.hasFailed {
		return nil // the list may still be being read, so readErr is not ours yet
	}
	return readErr
}

// sendTargets sends the targets in batches, until stop is closed. A batch ends where the list may have to be waited for.
func (k *checker) sendTargets(args []string, batches chan<- []urllist.Target, stop <-chan struct{}) error {
	var batch []urllist.Target
	send := func() bool {
		select {
		case batches <- batch:
			batch = nil
			return true
		case <-stop:
			return false
		}
	}
	defer send()
	return k.readTargets(args, func(t urllist.Target) { batch = append(batch, t) }, send)
}

// readTargets calls take for each argument, and for each item of standard input in place of "-".
// It calls beforeRead whenever it may have to wait, so that a program can feed it a
// line and wait for the answer. It stops if that returns false.
func (k *checker) readTargets(args []string, take func(urllist.Target), beforeRead func() bool) error {
	for _, arg := range args {
		if arg != "-" {
			take(urllist.Target{Text: arg})
		} else if err := readList(k.stdin, k.column, take, beforeRead); err != nil {
			return err
		}
	}
	return nil
}

// answer prints the answers for t from site, unless err says why it has none.
func (k *checker) answer(t urllist.Target, site *source.Site, err error) {
	k.note(t.Note)
	if k.table {
		k.cells = slices.Grow(k.cells[:0], len(k.crawlers))[:len(k.crawlers)]
		k.fillRow(k.cells, t, site, err)
		k.printRow(t, k.cells)
		return
	}
	if err != nil {
		k.fail(exitError, err)
		return
	}
	for _, crawler := range k.crawlers {
		r := site.For(crawler)
		d := r.Explain(crawler, t.Text)
		by := source.NewRuling(d)
		v := answer{Target: login.Redact(t.Text), Allowed: d.Allowed, Agent: d.Agent, Line: by.Line, Rule: by.Rule, Status: r.Policy.Status(), Error: by.Error}
		v.Reason = crawler.Ignores
		if k.who.agents != nil {
			v.Crawler = crawler.Name
		}
		k.printAnswer(v, d)
	}
}

func (k *checker) printAnswer(v answer, d robots.Decision) {
	if !v.Allowed {
		k.raise(exitFound)
	}
	if k.json {
		printJSON(k.console, v)
		return
	}
	reason := cmp.Or(v.Error, v.Reason, display.NoRule)
	if v.Line != 0 {
		reason = display.Rule(v.Line, d.Rule.Key, d.Rule.Value, v.Agent)
	} else if v.Error == "" && v.Reason == "" && request.NoFile(v.Status) {
		reason = "no robots.txt: " + request.StatusText(v.Status)
	}
	if v.Crawler == "" {
		k.line(display.Verdict(v.Allowed), v.Target, reason)
	} else {
		k.line(display.Verdict(v.Allowed), v.Target, reason, v.Crawler)
	}
}
