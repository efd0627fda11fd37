package main

// This file fetches one page and finds its links.

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"

	"golang.org/x/net/html"

	"github.com/robots/robots/robotstag"
)

const maxBody = 2 << 20

// fetch gets a page and, if the page lets it, adds its links to the same host.
func (c *crawler) fetch(ctx context.Context, link string) (status int, note string, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return 0, "", err
	}
	resp, err := c.client.Do(req)
	if err != nil {
		return 0, "", err
	}
	defer resp.Body.Close() // which also frees its place under MaxPerHost
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxBody))
	if err != nil || resp.StatusCode != http.StatusOK {
		return resp.StatusCode, "", err
	}
	directives, err := robotstag.Read(userAgent, resp.Header, bytes.NewReader(body))
	if !directives.Index() {
		note += ", not to be indexed"
	}
	if err != nil || !directives.Follow() {
		return resp.StatusCode, note + ", links not followed", err
	}
	page, err := html.Parse(bytes.NewReader(body))
	if err == nil {
		c.addLinks(ctx, resp.Request.URL, page)
	}
	return resp.StatusCode, note, err
}

func (c *crawler) addLinks(ctx context.Context, base *url.URL, page *html.Node) {
	for node := range page.Descendants() {
		for _, attr := range node.Attr {
			if node.Data != "a" || attr.Key != "href" {
				continue
			}
			if link, err := base.Parse(attr.Val); err == nil && link.Host == base.Host {
				link.Fragment = ""
				c.add(ctx, link)
			}
		}
	}
}
