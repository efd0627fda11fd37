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
	"strings"
	"time"

	"github.com/robots/robots/internal/scan"
)

// Timeout applies, body included, where the client has no limit of its own.
const Timeout = 30 * time.Second

// A Response is what a server answered.
type Response struct {
	Status int    // 0 if there was no answer
	URL    string // after redirects
	Header http.Header
	Body   []byte // of a 2xx, up to one byte past scan.MaxSize
}

type marker struct{}

// IsOurs reports whether req is one of Get's, or a redirect of one.
func IsOurs(req *http.Request) bool { return req.Context().Value(marker{}) != nil }

// Get fetches robotsURL, adding any extra headers. A nil client is the default
// one. After an error the Response holds as much as was learnt.
func Get(ctx context.Context, client *http.Client, userAgent, robotsURL string, extra http.Header) (Response, error) {
	client = cmp.Or(client, http.DefaultClient)
	if client.Timeout <= 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, Timeout)
		defer cancel()
	}
	req, err := http.NewRequestWithContext(context.WithValue(ctx, marker{}, true), http.MethodGet, robotsURL, nil)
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
	resp, err := client.Do(req)
	if err != nil {
		return Response{}, err
	}
	defer resp.Body.Close()
	r := Response{Status: resp.StatusCode, URL: cmp.Or(resp.Request, req).URL.String(), Header: resp.Header}
	if HasFile(r.Status) {
		r.Body, err = readBody(resp)
	}
	return r, err
}

// readBody refuses a body that is still encoded, which would read as a file
// without rules and so allow everything. An empty one is an empty file.
func readBody(resp *http.Response) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(resp.Body, scan.MaxSize+1))
	if err != nil {
		return nil, err
	}
	for _, coding := range resp.Header.Values("Content-Encoding") {
		if len(body) > 0 && coding != "" && !strings.EqualFold(coding, "identity") {
			return nil, fmt.Errorf("cannot decode Content-Encoding %.40q", coding)
		}
	}
	return body, nil
}

// HasFile reports whether the body is the file.
func HasFile(code int) bool { return code/100 == 2 }

// NoFile reports whether the RFC takes code to mean that there is no file.
func NoFile(code int) bool { return code/100 == 4 }

// IsAnswer reports whether a response tells a crawler that can retry what the file
// is, or that there is none. A site that says "slow down" has not said "take everything".
func IsAnswer(code int, body []byte) bool {
	switch code {
	case http.StatusProxyAuthRequired, http.StatusRequestTimeout, http.StatusMisdirectedRequest,
		http.StatusTooEarly, http.StatusTooManyRequests:
		return false
	case http.StatusAccepted: // without a body, it is a firewall's challenge
		return len(body) > 0
	}
	return HasFile(code) || NoFile(code)
}

// SaysSlowDown reports whether code asks a crawler to come back later. Besides 429
// and 503, some servers have a code of their own for that.
func SaysSlowDown(code int) bool {
	switch code {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable, 420, 430, 509, 529:
		return true
	}
	return false
}

// HasNoBody reports whether a response with this code never has a body.
func HasNoBody(code int) bool { return code == http.StatusNoContent || code == http.StatusNotModified }

// StatusText returns code in words: "HTTP 404 Not Found".
func StatusText(code int) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", code, http.StatusText(code)))
}

// StatusError returns the error for a status that says nothing of the file.
func StatusError(code int) error { return errors.New(StatusText(code)) }

// ContextError returns the error of a context that is done, with any cause it was given.
func ContextError(ctx context.Context) error {
	if cause := context.Cause(ctx); !errors.Is(cause, ctx.Err()) {
		return fmt.Errorf("%w: %w", ctx.Err(), cause)
	}
	return context.Cause(ctx)
}
