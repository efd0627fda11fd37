// Robots checks URLs against a robots.txt, lints, shows, compares and writes such
// files, tells why a page is not indexed, and lists a site's pages from its sitemaps.
//
// "robots help" lists the commands, and docs/command.md has the output formats.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/robots/robots/internal/agent"
)

// The exit statuses. The greatest that applies is used.
const (
	exitOK    = iota
	exitFound // something is disallowed or wrong
	exitError // a wrong call or unreadable input
)

// An app is one run of the command.
type app struct {
	*console
	stdin     io.Reader
	transport http.RoundTripper
	logins    logins // all requests go through it, to transport
	status    int
	options

	cells []cell          // of the row in hand
	noted map[string]bool // the notes that are not to be repeated
}

type command struct {
	name, synopsis, summary, details string
	flags                            []string
	run                              func(a *app, args []string) error
}

func (c command) usage() string { return strings.TrimSpace("robots " + c.name + " " + c.synopsis) }

var commands = []command{checkCommand, lintCommand, showCommand, diffCommand, pageCommand, newCommand, sitemapCommand, versionCommand}

func main() {
	c := newConsole(os.Stdout, os.Stderr, term.IsTerminal(int(os.Stderr.Fd())))
	os.Exit((&app{console: c, stdin: os.Stdin, transport: http.DefaultTransport}).run(os.Args[1:]))
}

func (a *app) run(args []string) int {
	if err := a.dispatch(args); err != nil {
		a.fail(exitError, err)
	}
	if err := a.out.Flush(); err != nil {
		a.fail(exitError, err)
	}
	return a.status
}

func (a *app) raise(status int) { a.status = max(a.status, status) }

func (a *app) fail(status int, err error) {
	a.raise(status)
	a.note(err.Error())
}

func (a *app) dispatch(args []string) error {
	if len(args) == 0 {
		a.raise(exitError)
		overview(a.stderr)
		return nil
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		if len(args) == 1 || args[1] == "help" {
			overview(a.out)
			return nil
		}
		args = []string{args[1], "-h"}
	}
	i := slices.IndexFunc(commands, func(c command) bool { return c.name == args[0] })
	if i < 0 {
		return fmt.Errorf("%q is no command; start with check, lint, show, diff, page, new, sitemap, version or help", args[0])
	}
	c := commands[i]
	flags := a.flagSet(c)
	operands, err := parseAll(flags, args[1:])
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprintf(a.out, "Usage: %s\n\n%s\n\n%s\n", c.usage(), c.summary, c.details)
		if c.flags != nil {
			fmt.Fprint(a.out, "\nFlags:\n")
		}
		flags.SetOutput(a.out)
		flags.PrintDefaults()
		return nil
	case err != nil:
		err = wrongCall(err.Error())
	default:
		flags.Visit(func(f *flag.Flag) { a.hasAgent = a.hasAgent || f.Name == "agent" || f.Name == "agents" })
		err = a.setCrawlers()
	}
	if err == nil {
		a.logins.base = a.transport
		for _, name := range append([]string{a.file}, operands...) {
			a.logins.remember(name)
		}
		err = c.run(a, operands)
	}
	if errors.As(err, new(wrongCall)) {
		return fmt.Errorf("%w; usage: %s", err, c.usage())
	}
	return err
}

func (a *app) setCrawlers() error {
	if agent.Token(a.agent) == "" {
		return wrongCall(fmt.Sprintf("-agent %q is not a crawler's name", a.agent))
	}
	if len(listItem.FindAllString(a.agent, 2)) > 1 && !strings.ContainsAny(a.agent, "(;") {
		a.note(fmt.Sprintf(`-agent %q is one crawler, %s; "check" and "show" take several with -agents`, a.agent, agent.Token(a.agent)))
	}
	for _, name := range a.agents {
		if agent.Token(name) == "" {
			return wrongCall(fmt.Sprintf("%q in -agents is not a crawler's name", name))
		}
	}
	a.crawlers = a.agents
	if a.crawlers == nil {
		a.crawlers = []string{a.agent}
	}
	return nil
}

// A wrongCall is an error that the command's synopsis helps with.
type wrongCall string

func (w wrongCall) Error() string { return string(w) }

func overview(w io.Writer) {
	fmt.Fprint(w, "Robots reads and writes robots.txt files, and reads sitemaps.\n\nUsage:\n")
	for _, c := range commands {
		fmt.Fprintf(w, "  %s\n      %s\n", c.usage(), c.summary)
	}
	fmt.Fprint(w, `
Examples:
  robots check -agent FooBot https://example.com/cart
  robots lint public/robots.txt
  robots help check

A FILE of "-" is standard input. The exit status is 0 for allowed, clean or the same,
1 for disallowed, findings or changes, and 2 for a wrong call or unreadable input.
`)
}
