package robots

// This file turns the outcome of an HTTP request into a Policy
// (RFC 9309 section 2.3).

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/request"
)

// ErrInternalAddress is why a request was not sent to an internal address, such as a private or
// link-local one: a public site led there, or polite's PublicOnly is set. Test for it with [errors.Is],
// on a [Policy.Err] or on an error from package polite or sitemap.
var ErrInternalAddress = guard.ErrInternal

// Location returns the URL of the robots.txt that governs rawURL, an http or
// https URL. All spellings of an origin give the same result: the host is in
// lower-case ASCII, without userinfo or a default port.
func Location(rawURL string) (string, error) {
	origin, err := normal.Origin(rawURL)
	if err != nil {
		return "", fmt.Errorf("robots: unusable URL: %w", err)
	}
	return origin + "/robots.txt", nil
}

// Fetch gets the policy for the site of rawURL, which may be any of its pages.
// The response is read as by [ParseResponse].
//
// The policy is never nil. An unreachable site is a verdict and not an error:
// the policy disallows everything, and [Policy.Err] has the cause. Fetch returns
// an error, with such a policy, only if rawURL is unusable or ctx ended.
//
// A nil client means [http.DefaultClient]. If the client has no Timeout, the fetch ends
// after 30 seconds. If it follows no redirects, a file that redirects is unreachable.
// So is one that a public site redirects to an internal address; see [ErrInternalAddress].
func Fetch(ctx context.Context, client *http.Client, userAgent, rawURL string) (*Policy, error) {
	location, err := Location(rawURL)
	if err != nil {
		return &Policy{state: closed, err: err}, err
	}
	resp, err := request.Get(ctx, client, userAgent, location, nil)
	if err == nil {
		return ParseResponse(location, resp.Status, bytes.NewReader(resp.Body)), nil
	}
	if ctx.Err() != nil {
		err = request.ContextError(ctx)
		return Unreachable(location, resp.Status, err), err
	}
	return Unreachable(location, resp.Status, err), nil
}

// ParseResponse returns the policy for a response that the caller fetched:
//
//   - 2xx: the body, already decompressed, is parsed. A nil body is an empty file.
//   - 4xx: there is no file, so everything is allowed.
//   - Any other status: everything is disallowed, and [Policy.Err] says why.
//
// robotsURL is the URL first requested, before any redirect. It is needed only for
// relative sitemaps and for rules that are written as URLs, and may be "".
func ParseResponse(robotsURL string, status int, body io.Reader) *Policy {
	var p *Policy
	switch {
	case request.IsSuccess(status) && body != nil:
		p = Parse(body)
	case request.IsSuccess(status), request.NoFile(status): // RFC 9309 section 2.3.1.3
		p = AllowAll()
	default:
		return Unreachable(robotsURL, status, nil)
	}
	p.url, p.status = robotsURL, status
	return p
}
