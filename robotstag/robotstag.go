// Package robotstag reads what a page says may be done with it once it is fetched.
// That is the other half of robots exclusion, and it comes in two forms:
//
//	X-Robots-Tag: FooBot: noindex, nofollow
//	<meta name="robots" content="noindex, max-snippet:50">
//
// Everything that applies to the agent adds up, and the stricter wins.
package robotstag

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	agents "github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/markup"
)

// Read returns the directives for agent in a response's header and in its HTML.
// Either may be nil. The agent is a product token such as "FooBot", or a whole
// User-Agent header, as in package robots.
//
// It reads the first 2 MiB of html, which must be decompressed, in the charset that
// it or the header declares. If that fails, the error comes with the directives that
// were found before it. A body whose Content-Type is neither HTML nor XML is not read.
func Read(agent string, header http.Header, html io.Reader) (Directives, error) {
	r := reader{names: agents.Names(new([1]string), agent)}
	for _, line := range header.Values("X-Robots-Tag") {
		r.readList(line, true)
	}
	if html == nil {
		return r.found, nil
	}
	err := markup.Read(html, header.Get("Content-Type"), func(tag markup.Tag) {
		if tag.Element == "meta" && r.isFor(tag.Name) {
			r.readList(tag.Content, false)
		}
	})
	if err != nil {
		return r.found, fmt.Errorf("robotstag: %w", err)
	}
	return r.found, nil
}

type reader struct {
	names []string // of the agent
	found Directives
}

// isFor reports whether a scope, or the name of a meta tag, takes in the agent.
func (r *reader) isFor(name string) bool {
	if strings.Contains(name, ":") { // "twitter:card" is not for Twitter
		return false
	}
	return agents.Mentions(name, "robots") || agents.Mentions(name, agents.Any) ||
		slices.ContainsFunc(r.names, func(token string) bool { return agents.Mentions(name, token) })
}
