package main

// This file fetches one page and finds its links.

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/url"

	"golang.org/x/net/html"

	"github.com/robots/robots/robotstag"
)

const maxBody = 2 << 20

// A result is what came of one request.
type result struct {
	status   int
	note     string
	mayRetry bool // it failed in a way that may pass
}

// isOverloaded is the client's BackOff: it says which outcomes slow the crawl of a host.
// Unlike the default, it lets the holds for gateway errors and dropped connections double, so that a
// host which is down is soon left. A few broken pages do no harm, since the queue takes pages at random.
func isOverloaded(resp *http.Response, err error) bool {
	if err != nil {
		var untrusted *tls.CertificateVerificationError
		return !errors.Is(err, context.Canceled) && !errors.As(err, &untrusted)
	}
	switch resp.StatusCode {
	case 408, 420, 429, 430:
		return true
	case 404, 410:
		return false
	}
	if resp.StatusCode >= 502 && resp.StatusCode != 505 {
		return true
	}
	after := resp.Header.Get("Retry-After")
	return resp.StatusCode >= 400 && after != "" && after != "0"
}

// fetch gets a page and, if the page lets it, adds its links to the same host.
func (c *crawler) fetch(ctx context.Context, link string) (result, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return result{}, err
	}
	resp, err := c.client.Do(req)
	if err != nil {
		// With a response, it was the redirects that failed, and they would again.
		return result{mayRetry: resp == nil && isOverloaded(nil, err)}, err
	}
	defer resp.Body.Close() // which also frees its place under MaxPerHost
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxBody))
	got := result{status: resp.StatusCode, mayRetry: isOverloaded(resp, err) || resp.StatusCode == http.StatusInternalServerError}
	if err != nil || resp.StatusCode != http.StatusOK {
		return got, err
	}
	directives, err := robotstag.Read(userAgent, resp.Header, bytes.NewReader(body))
	if !directives.Index() {
		got.note += ", not to be indexed"
	}
	if err != nil || !directives.Follow() {
		got.note += ", links not followed"
		return got, err
	}
	c.addLinks(ctx, resp.Request.URL, body)
	return got, nil
}

// addLinks uses the tokenizer, since html.Parse has a known vulnerability in x/net v0.58.0 (GO-2026-6860).
func (c *crawler) addLinks(ctx context.Context, base *url.URL, body []byte) {
	for tokens := html.NewTokenizer(bytes.NewReader(body)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		for _, attr := range token.Attr {
			if token.Data != "a" || attr.Key != "href" {
				continue
			}
			if link, err := base.Parse(attr.Val); err == nil && link.Host == base.Host {
				link.Fragment = ""
				c.add(ctx, link)
			}
		}
	}
}
