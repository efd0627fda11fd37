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

	"github.com/robots/robots/internal/login"
)

// A command is an entry in the help, and the way to start one run of it.
type command struct {
	name, synopsis, summary, details string

	// start declares the command's flags, and returns what to run once they are parsed.
	// Its requests go to web.
	start func(c *console, web http.RoundTripper, flags *flag.FlagSet) (run func(args []string) error)
}

func (c command) usage() string { return strings.TrimSpace("robots " + c.name + " " + c.synopsis) }

var commands = []command{checkCommand, lintCommand, showCommand, diffCommand, pageCommand, newCommand, sitemapCommand, versionCommand}

// A wrongCall is an error that the command's synopsis helps with.
type wrongCall string

func (w wrongCall) Error() string { return string(w) }

func main() {
	c := newConsole(os.Stdin, os.Stdout, os.Stderr, term.IsTerminal(int(os.Stderr.Fd())))
	c.stdout.finishLineOnSignal()
	os.Exit(execute(c, http.DefaultTransport, os.Args[1:]))
}

// execute runs the command that args name, and returns the exit status.
func execute(c *console, web http.RoundTripper, args []string) int {
	if err := dispatch(c, web, args); err != nil {
		c.fail(exitError, err)
	}
	// A command that cannot print just stops, and leaves it to this to say why.
	if err := c.out.Flush(); err != nil {
		c.fail(exitError, err)
	}
	return c.status
}

func dispatch(c *console, web http.RoundTripper, args []string) error {
	if len(args) == 0 {
		c.raise(exitError)
		overview(c.stderr)
		return nil
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		if len(args) == 1 || args[1] == "help" {
			overview(c.out)
			return nil
		}
		args = []string{args[1], "-h"}
	}
	i := slices.IndexFunc(commands, func(cmd command) bool { return cmd.name == args[0] })
	if i < 0 {
		return fmt.Errorf("%q is no command; start with check, lint, show, diff, page, new, sitemap, version or help", login.Redact(args[0]))
	}

	cmd := commands[i]
	flags := flag.NewFlagSet(cmd.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard) // or it would print all the flags after each mistake
	run := cmd.start(c, web, flags)
	operands, err := parseAll(flags, args[1:])
	switch {
	case errors.Is(err, flag.ErrHelp):
		help(c.out, cmd, flags)
		return nil
	case err != nil:
		err = wrongCall(err.Error())
	default:
		err = run(operands)
	}
	if errors.As(err, new(wrongCall)) {
		return fmt.Errorf("%w; usage: %s", err, cmd.usage())
	}
	return err
}

func help(w io.Writer, cmd command, flags *flag.FlagSet) {
	fmt.Fprintf(w, "Usage: %s\n\n%s\n\n%s\n", cmd.usage(), cmd.summary, cmd.details)
	var defaults strings.Builder
	flags.SetOutput(&defaults)
	flags.PrintDefaults()
	if defaults.Len() > 0 {
		fmt.Fprint(w, "\nFlags:\n", defaults.String())
	}
}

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
