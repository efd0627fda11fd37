package main

// This file reads the kinds of flag that package flag lacks. Each command declares its own flags.

import (
	"errors"
	"flag"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robots/robots/internal/scan"
)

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

// commaList is list for values between commas.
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
