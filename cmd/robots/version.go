package main

import (
	"cmp"
	"flag"
	"net/http"
	"runtime"
	"runtime/debug"
)

var versionCommand = command{
	name:    "version",
	summary: "Print the version of this program.",
	details: "It is the version of the module that was installed, or that of the commit that was built.",
	start: func(c *console, _ http.RoundTripper, _ *flag.FlagSet) func([]string) error {
		return func(args []string) error { return printVersion(c, args) }
	},
}

func printVersion(c *console, args []string) error {
	if len(args) > 0 {
		return wrongCall("it takes no arguments")
	}
	version := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	c.line("robots " + cmp.Or(version, "(devel)") + " " + runtime.Version())
	return nil
}
