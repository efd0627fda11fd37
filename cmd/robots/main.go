// Robots checks URLs against a robots.txt, lints one, shows what it says, and
// lists a site's pages from its sitemaps.
//
//	robots check [-agent NAME] [-file FILE] [-json] [TARGET...]
//	robots lint [-json] FILE|URL...
//	robots show [-agent NAME] FILE|URL
//	robots sitemap [-agent NAME] [-json] FILE|URL
//
// "robots help COMMAND" has examples, and docs/command.md the output formats.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"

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
	status    int

	agent, file string // flags
	json        bool
}

type command struct {
	name, synopsis, summary, details string
	flags                            []string
	run                              func(a *app, args []string) error
}

var commands = []command{checkCommand, lintCommand, showCommand, sitemapCommand}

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
		return fmt.Errorf("%q is no command; start with check, lint, show, sitemap or help", args[0])
	}
	c := commands[i]
	flags := a.flagSet(c)
	operands, err := parseAll(flags, args[1:])
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprintf(a.out, "Usage: robots %s %s\n\n%s\n\n%s\n\nFlags:\n", c.name, c.synopsis, c.summary, c.details)
		flags.SetOutput(a.out)
		flags.PrintDefaults()
		return nil
	case err != nil:
		err = wrongCall(err.Error())
	case agent.Token(a.agent) == "":
		err = wrongCall(fmt.Sprintf("-agent %q is not a crawler's name", a.agent))
	default:
		err = c.run(a, operands)
	}
	if errors.As(err, new(wrongCall)) {
		return fmt.Errorf("%w; usage: robots %s %s", err, c.name, c.synopsis)
	}
	return err
}

// A wrongCall is an error that the command's synopsis helps with.
type wrongCall string

func (w wrongCall) Error() string { return string(w) }

func (a *app) flagSet(c command) *flag.FlagSet {
	all := flag.NewFlagSet("", flag.ContinueOnError)
	all.StringVar(&a.agent, "agent", agent.Any, "the crawler's `NAME`, or its whole User-Agent header")
	all.StringVar(&a.file, "file", "", "take the rules from `FILE` instead of each target's site")
	all.BoolVar(&a.json, "json", false, "print one JSON object a line")
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for _, name := range c.flags {
		f := all.Lookup(name)
		flags.Var(f.Value, f.Name, f.Usage)
	}
	return flags
}

// parseAll also takes the flags that follow an operand, up to any "--".
func parseAll(flags *flag.FlagSet, args []string) (operands []string, err error) {
	var after []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, after = args[:i], args[i+1:]
	}
	for {
		if err := flags.Parse(args); err != nil || flags.NArg() == 0 {
			return append(operands, after...), err
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
}

func overview(w io.Writer) {
	fmt.Fprint(w, "Robots reads robots.txt files and sitemaps.\n\nUsage:\n")
	for _, c := range commands {
		fmt.Fprintf(w, "  robots %s %s\n      %s\n", c.name, c.synopsis, c.summary)
	}
	fmt.Fprint(w, `
Examples:
  robots check -agent FooBot https://example.com/cart
  robots lint public/robots.txt
  robots help check

A FILE of "-" is standard input. The exit status is 0 for allowed or clean,
1 for disallowed or findings, and 2 for a wrong call or unreadable input.
`)
}
