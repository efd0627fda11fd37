package audit

// This file resolves links as a browser does. They never go through url.Parse, which rejects
// "/50%-off" and "10:30-talk", and respells "(" and "|". To Google, that would be another URL.

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/robots/robots/internal/login"
	"github.com/robots/robots/internal/normal"
)

var (
	hasScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:`)
	unbroken  = strings.NewReplacer("\t", "", "\n", "", "\r", "") // a browser drops these anywhere in a link
)

// spelt returns a URL as a browser would send it, which is without its fragment.
func spelt(rawURL string) string {
	if _, err := login.Origin(rawURL); err != nil { // a "#" in it may be part of a password
		return rawURL
	}
	site, rest, _ := normal.SplitURL(rawURL)
	rest, _, _ = strings.Cut(rest, "#")
	return site + normal.Sent(rest)
}

// resolve returns the URL that link leads to from base (RFC 3986 section 5.2). That need not be an http(s) URL.
func resolve(base, link string) string {
	link = unbroken.Replace(strings.TrimSpace(link))
	site, rest, _ := normal.SplitURL(spelt(base))
	if strings.HasPrefix(link, "//") {
		scheme, _, _ := strings.Cut(site, ":")
		link = scheme + ":" + link
	}
	if hasScheme.MatchString(link) {
		if !normal.IsHTTP(link) {
			return link
		}
		rest = ""
		site, link, _ = normal.SplitURL(link)
	}

	link, _, _ = strings.Cut(link, "#")
	if link == "" {
		return site + rest
	}
	basePath, _, _ := strings.Cut(rest, "?")
	path, _, _ := strings.Cut(link, "?")
	// Package url can still join the paths: what it is given as a Path, it gives back unchanged.
	joined := (&url.URL{Path: cmp.Or(basePath, "/")}).ResolveReference(&url.URL{Path: path}).Path
	return site + normal.Sent(joined+link[len(path):])
}

// isSameURL reports whether a and b differ only in their spelling, login or fragment.
func isSameURL(a, b string) bool {
	spelling := func(s string) string {
		origin, err := normal.Origin(s)
		if err != nil {
			return s
		}
		t, _, _ := normal.ParseTarget(nil, s)
		return origin + t.Path
	}
	return spelling(a) == spelling(b)
}
