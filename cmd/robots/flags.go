package main

// This file defines the flags of all the commands.

import (
	"errors"
	"flag"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/scan"
)

type options struct {
	agent, file, dir, list string
	column                 string
	hasAgent               bool // -agent or -agents was given
	agents                 []string
	crawlers               []string // those of -agents, or else the one of -agent
	json, table, asGoogle  bool
	jobs                   int
	timeout                time.Duration

	ignore     []string
	errorsOnly bool

	allow, disallow, block, sitemaps []string
	delay                            time.Duration
}

// flagSet returns the flags that c has, which set o.
func (o *options) flagSet(c command) *flag.FlagSet {
	all := flag.NewFlagSet("", flag.ContinueOnError)
	all.StringVar(&o.agent, "agent", agent.Any, "the crawler's `NAME`, or its whole User-Agent header")
	all.Func("agents", "give a verdict for each of the crawlers `A,B,C`", commaList(&o.agents))
	all.StringVar(&o.file, "file", "", "take the rules from `FILE` instead of each target's site")
	all.StringVar(&o.dir, "dir", "", "take each site's rules from `DIR`/HOST.txt, and fetch nothing")
	all.StringVar(&o.list, "list", "", "take the URLs in `FILE`: one a line, or a column of a CSV export")
	all.StringVar(&o.column, "column", "", "take the URLs of an export from the column headed `NAME`")
	all.BoolVar(&o.json, "json", false, "print one JSON object a line")
	all.BoolVar(&o.table, "table", false, "print a row for each target and a column for each crawler, between tabs")
	all.Func("as", "read files as `google` does, and not as their authors meant them", func(s string) error {
		o.asGoogle = strings.EqualFold(s, "google")
		if !o.asGoogle {
			return errors.New(`the only other reading is "google"`)
		}
		return nil
	})
	all.IntVar(&o.jobs, "jobs", 32, "fetch up to `N` files or pages at once")
	timeout := "30s"
	if c.name == "page" {
		timeout = "2m for a page, and 30s for robots.txt"
	}
	all.Func("timeout", "give a fetch up after `TIME`, such as 10s (default "+timeout+")", seconds(&o.timeout))
	all.Func("ignore", "leave out the findings with these `CODE`s, between commas", commaList(&o.ignore))
	all.Func("fail-on", "exit with 1 only for findings of this `SEVERITY` or worse: error, or warning (the default)", func(s string) error {
		o.errorsOnly = strings.EqualFold(s, "error")
		if !o.errorsOnly && !strings.EqualFold(s, "warning") {
			return errors.New(`it is neither "error" nor "warning"`)
		}
		return nil
	})
	all.Func("allow", "allow the paths that match `PATTERN`", list(&o.allow))
	all.Func("disallow", "disallow the paths that match `PATTERN`", list(&o.disallow))
	all.Func("block", "close the whole site to the crawler `NAME`", commaList(&o.block))
	all.Func("sitemap", "name the sitemap at `URL`", list(&o.sitemaps))
	all.Func("delay", "ask for `SECONDS` between requests", seconds(&o.delay))

	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for _, name := range c.flags {
		f := all.Lookup(name)
		flags.Var(f.Value, f.Name, f.Usage)
	}
	return flags
}

// list adds each value of a flag that repeats, once.
func list(values *[]string) func(string) error {
	return func(s string) error {
		if !slices.Contains(*values, s) {
			*values = append(*values, s)
		}
		return nil
	}
}

// listItem leaves the commas between parentheses alone, as in "(KHTML, like Gecko)".
var listItem = regexp.MustCompile(`(\([^)]*\)|[^,])+`)

func commaList(values *[]string) func(string) error {
	return func(s string) error {
		if strings.Trim(s, ", ") == "" {
			return errors.New("the list is empty")
		}
		for _, item := range listItem.FindAllString(s, -1) {
			item = strings.TrimSpace(item)
			if item != "" && !slices.Contains(*values, item) {
				*values = append(*values, item)
			}
		}
		return nil
	}
}

// seconds reads a number of seconds, or a time with its unit.
func seconds(d *time.Duration) func(string) error {
	return func(s string) (err error) {
		var ok bool
		*d, ok = scan.Delay(s)
		if !ok {
			*d, err = time.ParseDuration(s)
		}
		if err != nil || *d < 0 {
			return errors.New(`it is no time such as "5", "0.5" or "2m"`)
		}
		return nil
	}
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
