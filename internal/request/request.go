// Package request is the one place that asks a server for its robots.txt, and
// that knows what the status of the answer means (RFC 9309 section 2.3.1).
package request

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/login"
	"github.com/robots/robots/internal/scan"
	"github.com/robots/robots/internal/wire"
)

// Timeout applies, body included, where the client has no limit of its own.
const Timeout = 30 * time.Second

// A Response is what a server answered.
type Response struct {
	Status int    // 0 if there was no answer
	URL    string // after redirects
	Header http.Header
	Body   []byte // of a 2xx, up to one byte past scan.MaxSize

	Progress wire.Progress // how far the request got, if it failed
}

type marker struct{}

// IsOurs reports whether req is one of Get's, or a redirect of one.
func IsOurs(req *http.Request) bool { return req.Context().Value(marker{}) != nil }

// Get fetches robotsURL, adding any extra headers. A nil client is the default
// one. The request goes on from any chain that ctx has (see package guard).
// After an error the Response holds as much as was learnt.
func Get(ctx context.Context, client *http.Client, userAgent, robotsURL string, extra http.Header) (Response, error) {
	client = cmp.Or(client, http.DefaultClient)
	if client.Timeout <= 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, Timeout)
		defer cancel()
	}
	chain := guard.From(ctx)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	req, err := New(context.WithValue(ctx, marker{}, true), robotsURL)
	if err != nil {
		return Response{}, err
	}
	// No Range or Accept-Encoding: either would switch off net/http's gunzip.
	maps.Copy(req.Header, extra)
	req.Host = cmp.Or(extra.Get("Host"), req.Host) // net/http takes it only from this field
	req.Header.Del("Host")
	if userAgent != "" {
		req.Header.Set("User-Agent", userAgent)
	}
	resp, progress, err := Do(client, req, &chain, cancel)
	if err != nil {
		return Response{Progress: progress}, err
	}
	defer resp.Body.Close()
	r := Response{Status: resp.StatusCode, URL: cmp.Or(resp.Request, req).URL.String(), Header: resp.Header}
	if IsSuccess(r.Status) {
		r.Body, err = readBody(resp)
		r.Progress = wire.Ended(ctx, wire.Connected)
	}
	return r, err
}

// MaxRedirects is net/http's limit, for a client without a redirect policy.
const MaxRedirects = 10

// ErrLoop is the error for more redirects than that.
var ErrLoop = errors.New("stopped after 10 redirects")

// Do is client.Do for a request whose context is ended by cancel. It adds each answer to chain, keeps a public
// chain from internal addresses, and sends each redirect as a browser would. With an error, it says how far the request got.
// The client's Timeout starts afresh for each redirect, except for a request of Get's.
func Do(client *http.Client, req *http.Request, chain *guard.Chain, cancel context.CancelCauseFunc) (*http.Response, wire.Progress, error) {
	var progress wire.Progress
	guarded := *client
	guarded.Transport = guard.Transport{Base: TransportOf(client), Chain: chain, Cancel: cancel, Progress: &progress}
	guarded.CheckRedirect = func(next *http.Request, via []*http.Request) error { return CheckRedirect(client, next, via) }
	if !IsOurs(req) { // Get waits for no turn, and pages may be waiting for it
		TimeEachRequest(&guarded)
	}
	resp, err := guarded.Do(req)
	return resp, progress, err
}

// CheckRedirect spells a redirect as a browser would, and then applies the redirect policy of client.
func CheckRedirect(client *http.Client, next *http.Request, via []*http.Request) error {
	next.URL = Mended(next.URL)
	if client.CheckRedirect != nil {
		return client.CheckRedirect(next, via)
	}
	if len(via) >= MaxRedirects {
		return ErrLoop
	}
	return nil
}

// SetReferer gives a redirect the Referer for the URL that it came from. As in
// net/http, that has no login, and none is sent from https to http.
func SetReferer(next *http.Request, from *url.URL) {
	next.Header.Del("Referer")
	if from.Scheme != "https" || next.URL.Scheme != "http" {
		next.Header.Set("Referer", login.Strip(from.String()))
	}
}

// TransportOf returns the transport that client uses.
func TransportOf(client *http.Client) http.RoundTripper {
	if client.Transport == nil {
		return http.DefaultTransport
	}
	return client.Transport
}

var registeredCoding = regexp.MustCompile(`(?i)\b(aes128gcm|br|compress|dcb|dcz|deflate|exi|gzip|zstd)\b`)

// Coding returns the first of IANA's content codings that h names, or "". Browsers
// ignore any other Content-Encoding, such as "UTF-8" or "none".
func Coding(h http.Header) string {
	return registeredCoding.FindString(strings.Join(h.Values("Content-Encoding"), ","))
}

// readBody rejects a body that is still encoded, which would read as a file
// without rules and so allow everything. An empty one is an empty file.
func readBody(resp *http.Response) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(resp.Body, scan.MaxSize+1))
	if err != nil {
		return nil, err
	}
	if coding := Coding(resp.Header); len(body) > 0 && coding != "" {
		return nil, fmt.Errorf("cannot decode Content-Encoding %q", coding)
	}
	return body, nil
}

// ContextError returns the error of a context that is done, with any cause it was given.
func ContextError(ctx context.Context) error {
	if cause := context.Cause(ctx); !errors.Is(cause, ctx.Err()) {
		return fmt.Errorf("%w: %w", ctx.Err(), cause)
	}
	return context.Cause(ctx)
}
