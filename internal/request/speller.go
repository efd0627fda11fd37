package request

// This file sends a path that package url would respell, such as "/a|b" or "/50%-off".
//
// Only an opaque URL is left alone, but an http.Client cannot resolve a redirect or make
// a Referer from one. So the client has an ordinary URL, with the spelling in its RawPath,
// and only the transport beneath it gets the opaque one.

import (
	"context"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/robots/robots/internal/guard"
)

// isOdd reports whether u has a spelling of its path that package url will not write.
func isOdd(u *url.URL) bool {
	return u.RawPath != "" && u.RawPath != u.EscapedPath() && u.Path == decoded(u.RawPath)
}

// Target returns the path and query that are sent for a URL from New.
func Target(u *url.URL) string {
	if isOdd(u) {
		return u.RawPath + strings.TrimPrefix(u.RequestURI(), u.EscapedPath())
	}
	return u.RequestURI()
}

// Spelt returns a URL from New as it is sent, which is without its login.
func Spelt(u *url.URL) string {
	if isOdd(u) {
		return u.Scheme + "://" + u.Host + Target(u)
	}
	sent := *u
	sent.User = nil
	return sent.String()
}

// Redacted is u.Redacted, and also shows the host of a URL that a speller made opaque.
func Redacted(u *url.URL) string {
	if !strings.HasPrefix(u.Opaque, "/") || strings.HasPrefix(u.Opaque, "//") {
		return u.Redacted()
	}
	return (&url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host}).Redacted() + u.RequestURI()
}

// Spelling returns a transport that sends the GETs from New through base, spelt as they were given.
// It is for one URL and its redirects. If base is such a transport already, it returns base.
func Spelling(base http.RoundTripper) http.RoundTripper {
	if _, ok := base.(*speller); ok {
		return base
	}
	return &speller{base: base}
}

type speller struct {
	base     http.RoundTripper
	hasProxy atomic.Bool
}

// RoundTrip implements http.RoundTripper.
//
// A proxy needs the host before the path, and net/http adds none to an opaque URL. Whether there is a
// proxy shows only when a connection is sought, and by then a wrapper may have copied the URL.
// So a request that turns out to be for a proxy is stopped before it is written, and is begun again.
func (s *speller) RoundTrip(req *http.Request) (*http.Response, error) {
	switch {
	case !isOdd(req.URL):
		return s.base.RoundTrip(req)
	case s.hasProxy.Load() || strings.HasPrefix(req.URL.RawPath, "//"): // alone, such a path would be taken for a host
		return s.send(req.Context(), req, true)
	case req.URL.Scheme == "https": // it goes through a tunnel, in which a proxy has no part
		return s.send(req.Context(), req, false)
	}
	ctx, stop := context.WithCancel(req.Context()) // the caller ends its parent
	var isLater atomic.Bool                        // any later connection is for a redirect that base follows by itself
	resp, err := s.send(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(hostPort string) {
			if !isLater.Swap(true) && guard.IsForProxy(hostPort, req.URL) {
				s.hasProxy.Store(true)
				stop()
			}
		},
		GotConn: func(info httptrace.GotConnInfo) {
			if s.hasProxy.Load() && guard.IsHTTP1(info.Conn) {
				_ = info.Conn.Close() // HTTP/1 writes a request even if its context has ended
			}
		},
	}), req, false)
	if !s.hasProxy.Load() {
		return resp, err
	}
	if err == nil {
		resp.Body.Close()
	}
	return s.send(req.Context(), req, true)
}

func (s *speller) send(ctx context.Context, req *http.Request, withHost bool) (*http.Response, error) {
	opaque := *req.URL
	if withHost {
		opaque.Opaque = "//" + opaque.Host + opaque.RawPath
	} else {
		// Its String has no host, but a cache takes that for its key. A fragment is never sent.
		opaque.Opaque, opaque.Fragment = opaque.RawPath, opaque.Host
	}
	sent := req.WithContext(ctx) // a shallow copy
	sent.URL = &opaque
	resp, err := s.base.RoundTrip(sent)
	if resp != nil && resp.Request != nil && resp.Request.URL.Opaque != "" {
		resp.Request = resp.Request.WithContext(resp.Request.Context())
		resp.Request.URL = req.URL
	}
	return resp, err
}

// keepSpelling gives a redirect what the client has lost of the spelling of the URL that it came from.
func keepSpelling(next *http.Request, from *url.URL) {
	if !isOdd(from) {
		return
	}
	SetReferer(next, from)
	if path, _, _ := strings.Cut(next.Response.Header.Get("Location"), "?"); path == "" || path[0] == '#' {
		next.URL.Path, next.URL.RawPath = from.Path, from.RawPath
	}
}
