package robots_test

// This file fetches from servers that are odd in ways which browsers forgive.

import (
	"io"
	"net/http"
	"testing"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
)

const closedCart = "User-agent: *\nDisallow: /cart\n"

func TestFirewallThatWantsAccept(t *testing.T) {
	client := &http.Client{Transport: fixture.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Accept") != "*/*" {
			w.WriteHeader(http.StatusForbidden)
		}
		io.WriteString(w, closedCart)
	})}
	if p, _ := robots.Fetch(t.Context(), client, "FooBot", "http://a.test/"); p.Allowed("FooBot", "/cart") {
		t.Errorf("the status was %d", p.Status())
	}
}

func TestContentEncodingThatNamesNoCoding(t *testing.T) {
	for coding, isText := range map[string]bool{
		"UTF-8": true, "none": true, "identity, utf8": true, "text/plain; charset=utf-8": true, "binary": true,
		"BR": false, "utf-8, zstd": false, "x-gzip": false, "deflate ,none": false, "compress": false, "dcz": false, "br;q=1": false,
	} {
		client := &http.Client{Transport: fixture.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", coding)
			io.WriteString(w, closedCart)
		})}
		if p, _ := robots.Fetch(t.Context(), client, "FooBot", "http://a.test/"); p.Allowed("FooBot", "/") != isText || p.Allowed("FooBot", "/cart") {
			t.Errorf("%s: %v", coding, p.Err())
		}
	}
}

func TestRedirectIsSentAsABrowserSendsIt(t *testing.T) {
	for query, want := range map[string]string{
		"site=my shop": "site=my%20shop", `a="é"&b=<1>`: "a=%22%C3%A9%22&b=%3C1%3E", "a=%20+b|[c]%": "a=%20+b|[c]%",
	} {
		hops := 0
		client := &http.Client{Transport: fixture.Serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.RawQuery == want {
				io.WriteString(w, closedCart)
			} else if r.URL.Path == "/robots.txt" {
				w.Header().Set("Location", "/f?"+query)
				w.WriteHeader(http.StatusFound)
			}
		})}
		for _, client.CheckRedirect = range []func(*http.Request, []*http.Request) error{nil, func(*http.Request, []*http.Request) error { hops++; return nil }} {
			if p, _ := robots.Fetch(t.Context(), client, "FooBot", "http://a.test/"); p.Allowed("FooBot", "/cart") || p.Err() != nil {
				t.Errorf("%s: status %d, %v", query, p.Status(), p.Err())
			}
		}
		if hops != 1 {
			t.Errorf("the client's own policy saw %d redirects", hops)
		}
	}
}
