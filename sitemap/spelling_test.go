package sitemap_test

// This file is about URLs that package url would respell.

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

func TestOddURLIsEscapedAndRedirectsFromIt(t *testing.T) {
	cloning := func(base http.RoundTripper) http.RoundTripper {
		return fixture.RoundTripper(func(req *http.Request) (*http.Response, error) { return base.RoundTrip(req.Clone(req.Context())) })
	}
	for name, wrap := range map[string]func(http.RoundTripper) http.RoundTripper{
		"bare":            func(base http.RoundTripper) http.RoundTripper { return base },
		"wrapped":         cloning,
		"polite":          func(base http.RoundTripper) http.RoundTripper { return &polite.Transport{Base: base} },
		"polite, wrapped": func(base http.RoundTripper) http.RoundTripper { return cloning(&polite.Transport{Base: cloning(base)}) },
	} {
		for given, path := range map[string]string{"/a|b.xml": "/a%7Cb.xml", "/50%-off/(ä)[{a}]^`\\.xml": "/50%25-off/(%C3%A4)[%7Ba%7D]%5E%60%5C.xml"} {
			for location, next := range map[string]string{"?page=1": path + "?page=1", "/c.xml?page=1": "/c.xml?page=1"} {
				for _, hasProxy := range []bool{false, true} {
					var sent []string
					base := fixture.ServeRaw(t, func(target string, header http.Header) string {
						if strings.HasSuffix(target, "/robots.txt") {
							return "404 Not Found\r\n\r\n"
						}
						sent = append(sent, target+" "+header.Get("Referer"))
						if !strings.HasSuffix(target, "?page=1") {
							return "302 Found\r\nLocation: " + location + "\r\n\r\n"
						}
						return "200 OK\r\n\r\n" + urlset("/page")
					})
					origin := ""
					if hasProxy {
						origin, base.Proxy = "http://a.test", http.ProxyURL(&url.URL{Scheme: "http", Host: "proxy.test"})
					}
					got := walk(t, wrap(base), "http://qa:secret@a.test"+given)
					if want := []string{origin + path + " ", origin + next + " http://a.test" + path}; !slices.Equal(sent, want) || fmt.Sprint(got) != "[http://a.test/page]" {
						t.Errorf("%s: got %q after %q, want %q", name, got, sent, want)
					}
				}
			}
		}
	}
}

func TestCacheKeepsOneOddPathOnTwoHostsApart(t *testing.T) {
	cache := fixture.Caching(fixture.Serve(t, func(w http.ResponseWriter, r *http.Request) { io.WriteString(w, urlset("http://"+r.Host+"/page")) }))
	equal(t, walk(t, cache, "http://a.test/a|b.xml", "http://b.test/a|b.xml"), []string{"http://a.test/page", "http://b.test/page"})
}

func TestOddURLThroughAProxyTakesOneTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		proxied := fixture.RoundTripper(func(req *http.Request) (*http.Response, error) {
			httptrace.ContextClientTrace(req.Context()).GetConn("proxy.test:3128")
			return fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
				io.WriteString(w, map[string]string{"http://a.test/robots.txt": "User-agent: *\nCrawl-delay: 100", "http://a.test/a%7Cb.xml": urlset("/page")}[r.URL.String()])
			})(req.Clone(req.Context()))
		})
		equal(t, walk(t, &polite.Transport{Base: proxied}, "http://a.test/a|b.xml"), []string{"http://a.test/page"})
		equal(t, time.Since(start), 0)
	})
}

func TestGosOwnServerTakesAStrayPercentSign(t *testing.T) {
	fixture.OnEachNetwork(t, func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, urlset(a)) }, func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		equal(t, walk(t, base, n.URL("//a.test/50%-off")), []string{a})
		equal(t, n.Requests(), []string{"a.test/50%-off"})
	})
}
