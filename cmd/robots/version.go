package main

import (
	"cmp"
	"runtime"
	"runtime/debug"
)

var versionCommand = command{
	name:    "version",
	summary: "Print the version of this program.",
	details: "It is the version of the module that was installed, or that of the commit that was built.",
	run:     (*app).version,
}

func (a *app) version(args []string) error {
	if len(args) > 0 {
		return wrongCall("it takes no arguments")
	}
	version := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	a.line("robots " + cmp.Or(version, "(devel)") + " " + runtime.Version())
	return nil
}
