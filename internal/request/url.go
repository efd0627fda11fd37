package request

// This file spells a request as a browser would. Left alone, net/http sends "/Köln_(Stadt)"
// as "/K%C3%B6ln_%28Stadt%29", rejects "/50%-off", and does not lower the case of "Ärzte.test".
// The first is another URL to Google than the one that was judged.

import (
	"context"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"

	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/login"
	"github.com/robots/robots/internal/normal"
)

// New returns a GET of an http or https URL. Its error quotes no password.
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
	u.Path, u.RawPath, u.RawQuery, u.ForceQuery = path, path, query, hasQuery && query == ""
	if decoded, err := url.PathUnescape(path); err == nil {
		u.Path = decoded
	}
	if u.EscapedPath() == path {
		return req, nil
	}
	return sentAsItIs(req, path), nil
}

// sentAsItIs gives req a path that package url would respell. Only an opaque URL is left
// alone, and net/http adds no host to one, even for a proxy. Whether there is a proxy shows
// only when a connection is sought, which is still before the request is written.
func sentAsItIs(req *http.Request, path string) *http.Request {
	u, withHost := req.URL, "//"+req.Host+path
	if strings.HasPrefix(path, "//") { // alone, it would be taken for a host
		u.Opaque = withHost
		return req
	}
	u.Opaque = path
	isFirst := u.Scheme == "http" // https goes through a tunnel, in which the proxy has no part
	return req.WithContext(httptrace.WithClientTrace(req.Context(), &httptrace.ClientTrace{GetConn: func(hostPort string) {
		if isFirst && guard.IsForProxy(hostPort, u) {
			u.Opaque = withHost
		}
		isFirst = false // the rest are for redirects
	}}))
}

// Redacted is u.Redacted, and also shows the host of a URL that New made opaque.
func Redacted(u *url.URL) string {
	if !strings.HasPrefix(u.Opaque, "/") || strings.HasPrefix(u.Opaque, "//") {
		return u.Redacted()
	}
	return (&url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host}).Redacted() + u.RequestURI()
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
