package main

// This file reads the flags that say whose answers are wanted, for the commands that have them.

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"strings"

	"github.com/robots/robots/cmd/robots/internal/source"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/login"
)

const (
	googlebot     = "Googlebot"
	severalAgents = `"check" and "show" take several with -agents`
)

// crawlerFlags are -agent, -agents and -as. A command declares those that it has.
type crawlerFlags struct {
	agent    string // "" if it was not given
	agents   []string
	asGoogle bool
}

func (f *crawlerFlags) declareAgent(flags *flag.FlagSet) {
	flags.Func("agent", "the crawler's `NAME`, or its whole User-Agent header", func(s string) error {
		f.agent = s
		return checkName(s)
	})
}

func (f *crawlerFlags) declareAgents(flags *flag.FlagSet) {
	flags.Var(commaList(&f.agents), "agents", "give a verdict for each of the crawlers `A,B,C`")
}

func (f *crawlerFlags) declareAs(flags *flag.FlagSet) {
	flags.Func("as", "read files as `google` does, whatever the crawler", func(s string) error {
		f.asGoogle = strings.EqualFold(s, "google")
		if !f.asGoogle {
			return errors.New(`the only other reading is "google"`)
		}
		return nil
	})
}

// checkName catches a path or a URL in the place of a name, which would get the rules for "*" in silence.
func checkName(name string) error {
	if agent.Token(name) == "" {
		return fmt.Errorf("%q is not a crawler's name", login.Redact(name))
	}
	return nil
}

// crawlers returns those of -agents, or else the one of -agent, or else the one with the name unnamed.
// Google's reading is of use only for Google's crawlers, so with -as google that last one is Googlebot.
func (f *crawlerFlags) crawlers(c *console, unnamed string) (all []source.Crawler, err error) {
	// A header may hold commas, but then it has parentheses or semicolons too.
	if len(listItem.FindAllString(f.agent, 2)) > 1 && !strings.ContainsAny(f.agent, "(;") {
		c.note(fmt.Sprintf(`-agent %q is one crawler, %s; %s`, f.agent, agent.Token(f.agent), severalAgents))
	}
	if f.asGoogle {
		unnamed = googlebot
	}
	names := f.agents
	if names == nil {
		names = []string{cmp.Or(f.agent, unnamed)}
	}
	for _, name := range names {
		crawler, err := source.NewCrawler(name, f.asGoogle)
		if err = cmp.Or(checkName(name), err); err != nil {
			return nil, wrongCall(err.Error())
		}
		all = append(all, crawler)
	}
	return all, nil
}

// newLoader returns a loader that sends the given -agent. It knows the logins in names
// from the start, so that one in the last argument serves for the first too.
func newLoader(c *console, web http.RoundTripper, agent string, names ...string) *source.Loader {
	l := &source.Loader{Stdin: c.stdin, Web: web, Agent: agent}
	for _, name := range names {
		l.Logins.Remember(name)
	}
	return l
}
