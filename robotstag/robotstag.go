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

	agents "github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/markup"
)

// Read returns the directives for agent in a response's header and in its HTML.
// Either may be nil. The agent is a product token such as "FooBot", or a whole
// User-Agent header, as in package robots.
//
// Read reads the first 2 MiB of html, in the charset that the page or the header declares.
// A body whose Content-Type is neither HTML nor XML is not read. One that is still
// compressed is an error. An error comes with the directives that were found before it.
func Read(agent string, header http.Header, html io.Reader) (Directives, error) {
	var d Directives
	names := agents.Names(new([1]string), agent)
	for _, line := range header.Values("X-Robots-Tag") {
		d.set.AddHeader(line, names)
	}
	if html == nil {
		return d, nil
	}
	if err := markup.Read(html, header, false, func(tag markup.Tag) { d.set.AddTag(tag, names) }); err != nil {
		return d, fmt.Errorf("robotstag: %w", err)
	}
	return d, nil
}
