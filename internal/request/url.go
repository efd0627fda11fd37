package request

// This file spells a request as a browser would. Left alone, net/http sends "/Köln_(Stadt)"
// as "/K%C3%B6ln_%28Stadt%29", rejects "/50%-off", and does not lower the case of "Ärzte.test".
// The first is another URL to Google than the one that was judged.

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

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
	u.RawPath, u.RawQuery, u.ForceQuery = writable(path), query, hasQuery && query == ""
	u.Path, err = url.PathUnescape(u.RawPath)
	return req, err
}

// writable escapes those characters of a path that package url will not write, such as "|" and a stray "%".
// If it found one of them, it would respell the whole path.
func writable(path string) string {
	var out strings.Builder
	for i, c := range []byte(path) {
		if strings.IndexByte("\\^`{|}", c) >= 0 || c == '%' && !normal.IsEscape(path[i:]) {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

// WithStrays undoes what New does to a stray "%": it returns "/50%-off" for "/50%25-off".
func WithStrays(target string) string {
	var out strings.Builder
	for before, after, ok := strings.Cut(target, "%25"); ok; before, after, ok = strings.Cut(target, "%25") {
		out.WriteString(before + "%")
		if normal.IsEscape("%" + after[:min(len(after), 2)]) {
			out.WriteString("25")
		}
		target = after
	}
	return out.String() + target
}

// Mend returns req, or a copy that servers can read. A redirect is spelt as a browser would spell it. In any other
// request, only a blank in the query is escaped: net/http sends that as it is, and servers answer with 400.
func Mend(req *http.Request) *http.Request {
	u := req.URL
	if u != nil && req.Response != nil {
		u = Mended(u)
	} else if u != nil && strings.Contains(u.RawQuery, " ") {
		escaped := *u
		escaped.RawQuery, u = strings.ReplaceAll(u.RawQuery, " ", "%20"), &escaped
	}
	if u != req.URL {
		req = req.WithContext(req.Context()) // a shallow copy
		req.URL = u
	}
	return req
}

// Mended returns a redirect's URL as a browser would send it, which for most is u itself.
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
