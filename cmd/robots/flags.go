package main

// This file reads the kinds of flag that package flag lacks. Each command declares its own flags.

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robots/robots/internal/scan"
)

// A repeated flag takes any number of values. Its function is called for each.
type repeated func(string) error

func (r repeated) Set(s string) error { return r(s) }

func (repeated) String() string { return "" }

// A counted flag knows how often it was given.
type counted struct {
	flag.Value
	times int
}

func (c *counted) Set(s string) error {
	c.times++
	return c.Value.Set(s)
}

// String gives no default, since each flag's help has its own.
func (*counted) String() string { return "" }

// countValues makes each flag that takes one value a counted one.
func countValues(flags *flag.FlagSet) {
	flags.VisitAll(func(f *flag.Flag) {
		_, isRepeated := f.Value.(repeated)
		_, isSwitch := f.Value.(interface{ IsBoolFlag() bool })
		if !isRepeated && !isSwitch {
			f.Value = &counted{Value: f.Value}
		}
	})
}

// givenTwice returns an error if a counted flag was. Package flag would keep its last value, and drop the first in silence.
func givenTwice(flags *flag.FlagSet) (err error) {
	flags.Visit(func(f *flag.Flag) {
		switch c, ok := f.Value.(*counted); {
		case !ok || c.times < 2 || err != nil:
		case f.Name == "agent":
			err = errors.New("-agent is given twice, but names one crawler; " + severalAgents)
		default:
			err = fmt.Errorf("-%s is given twice, but takes one value", f.Name)
		}
	})
	return err
}

// list adds each value of a flag that repeats, once.
func list(values *[]string) repeated {
	return func(s string) error {
		if !slices.Contains(*values, s) {
			*values = append(*values, s)
		}
		return nil
	}
}

// listItem leaves the commas between parentheses alone, as in "(KHTML, like Gecko)".
var listItem = regexp.MustCompile(`(\([^)]*\)|[^,])+`)

// commaList is list for values between commas.
func commaList(values *[]string) repeated {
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

// jobsFlag declares -jobs, for so many of what at once.
func jobsFlag(flags *flag.FlagSet, jobs *int, what string) {
	*jobs = 32
	flags.Func("jobs", "fetch up to `N` "+what+" at once (default 32)", func(s string) (err error) {
		*jobs, err = strconv.Atoi(s)
		if err != nil || *jobs < 1 {
			return errors.New("it must be a number, and at least 1")
		}
		return nil
	})
}

// These are the help of flags that several commands have.
const (
	jsonHelp   = "print one JSON object a line"
	columnHelp = "take the URLs of an export from the column headed `NAME`"
)

// parseAll also takes the flags that follow an operand, up to any "--".
func parseAll(flags *flag.FlagSet, args []string) (operands []string, err error) {
	countValues(flags)
	var after []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, after = args[:i], args[i+1:]
	}
	for {
		if err := flags.Parse(args); err != nil || flags.NArg() == 0 {
			return append(operands, after...), cmp.Or(err, givenTwice(flags))
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
}
