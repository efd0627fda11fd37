package main

import (
	"cmp"
	"flag"
	"strings"
	"testing"
)

func TestFlagThatTakesOneValueMayNotBeGivenTwice(t *testing.T) {
	mayRepeat := " agents ignore allow disallow block json table sitemap "
	for _, cmd := range commands {
		flags := flag.NewFlagSet(cmd.name, flag.ContinueOnError)
		cmd.start(nil, nil, flags)
		flags.VisitAll(func(f *flag.Flag) {
			given := " -" + f.Name + "=" + cmp.Or(map[string]string{"as": "google", "fail-on": "error"}[f.Name], "1")
			stdout, stderr, status := run(cmd.name+given+" x"+given, "")
			isRefused := stdout == "" && status == exitError && strings.Contains(stderr, "-"+f.Name+" is given twice")
			if isRefused == strings.Contains(mayRepeat, " "+f.Name+" ") || f.Name == "agent" && !strings.Contains(stderr, "several with -agents") {
				t.Errorf("robots %s%s%[2]s: %s", cmd.name, given, stderr)
			}
		})
	}
}
