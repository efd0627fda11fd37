package request

// This file spells a request as a browser would. Left alone, net/http sends "/Köln_(Stadt)"
// as "/K%C3%B6ln_%28Stadt%29", rejects "/50%-off", and does not lower the case of "Ärzte.test".
// The first is another URL to Google than the one that was judged.

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/robots/robots/internal/login"
	"github.com/robots/robots/internal/normal"
)

// New returns a GET of an http or https URL. Its error quotes no password.
// Send it with Do or through Spelling, or net/http may respell its path.
func New(ctx context.Context, rawURL string) (*http.Request, error) {
	origin, err := login.Origin(rawURL)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, origin, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "*/*") // some firewalls refuse a request without it

	site, rest, _ := normal.SplitURL(rawURL)
	u := req.URL
	if given, err := url.Parse(site); err == nil {
		u.User = given.User
	}
	rest, _, _ = strings.Cut(normal.Sent(rest), "#")
	path, query, hasQuery := strings.Cut(rest, "?")
	u.Path, u.RawPath, u.RawQuery, u.ForceQuery = decoded(path), path, query, hasQuery && query == ""
	return req, nil
}

// decoded returns path without its escapes, or as it is if it has a stray "%".
func decoded(path string) string {
	if plain, err := url.PathUnescape(path); err == nil {
		return plain
	}
	return path
}

// Mended returns a redirect's URL as a browser would send it, which for most is u itself.
// net/http sends a blank in a query as it is, and servers answer that with 400.
func Mended(u *url.URL) *url.URL {
	query, host := normal.Sent(u.RawQuery), u.Host
	if normal.Sent(host) != host {
		host = normal.ASCIIHost(u.Hostname()) + strings.TrimPrefix(host, u.Hostname())
	}
	if query == u.RawQuery && host == u.Host {
		return u
	}
	mended := *u
	mended.RawQuery, mended.Host = query, host
	return &mended
}
