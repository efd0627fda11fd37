package main

// These tests are of how a URL is spelt, when it is judged and when it is sent.

import (
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
)

func TestPageAndCheckAgree(t *testing.T) {
	site := fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/robots.txt" {
			io.WriteString(w, star+"Disallow: /wiki/Köln_(Stadt)\nDisallow: /*|\nDisallow: /a%7Cb\nDisallow: /l'é\nDisallow: /x[1]")
		} else if to, ok := strings.CutPrefix(r.URL.RawQuery, "to="); ok {
			w.Header().Set("Location", to)
			w.WriteHeader(http.StatusFound)
		}
	})
	for path, isClosed := range map[string]bool{
		"/wiki/Köln_(Stadt)": true, "/wiki/K%C3%B6ln_(Stadt)": true, "/wiki/Köln_%28Stadt%29": false,
		"/x|y": true, "/x%7Cy": false, "/a%7Cb": true, "/l'é": true, "/x[1]é": true,
	} {
		for _, line := range []string{"check -agent Googlebot ", "page ", "page -json "} {
			if _, _, status := runOn(site, line+"http://a.test"+path, ""); (status == exitFound) != isClosed {
				t.Errorf("robots %s%s: status %d", line, path, status)
			}
		}
		if stdout, _, _ := runOn(site, "page http://a.test/?to="+path, ""); !strings.Contains(path, "|") && strings.Contains(stdout, "disallowed") != isClosed {
			t.Errorf("after a redirect to %s:\n%s", path, stdout)
		}
	}
}

// wire returns a transport to a server that sends each request's target and Host to seen, as they were written.
// It redirects "/moved" to a host beyond ASCII.
func wire(t *testing.T, seen chan<- string) *http.Transport {
	return fixture.ServeRaw(t, func(target string, header http.Header) string {
		switch {
		case strings.HasSuffix(target, "/moved"):
			return "302 Found\r\nLocation: http://Ärzte.test/x\r\n\r\n"
		case !strings.HasSuffix(target, "/robots.txt"):
			seen <- target + " " + header.Get("Host")
		}
		return "200 OK\r\n\r\n"
	})
}

func TestURLIsSentAsABrowserSpellsIt(t *testing.T) {
	for _, c := range []struct{ url, host, target string }{
		{"http://Ärzte.test/x", "xn--rzte-koa.test", "/x"},
		{"http://a.test/moved", "xn--rzte-koa.test", "/x"},
		{"http://qa:pw@a.test/50%-off?a=%#x", "a.test", "/50%25-off?a=%"},
		{"http://a.test:81/Köln_(Stadt)|x?é", "a.test:81", "/K%C3%B6ln_(Stadt)%7Cx?%C3%A9"},
		{"http://a.test/a%2fb%41?", "a.test", "/a%2fb%41?"},
	} {
		for _, command := range []string{"page ", "sitemap "} {
			for _, hasProxy := range []bool{false, true} {
				seen := make(chan string, 10)
				transport, want := wire(t, seen), c.target+" "+c.host
				if hasProxy {
					transport.Proxy, want = http.ProxyURL(&url.URL{Scheme: "http", Host: "proxy.test"}), "http://"+c.host+want
				}
				_, stderr, _ := runOn(transport, command+c.url, "")
				if close(seen); <-seen != want {
					t.Errorf("robots %s%s did not send %q: %s", command, c.url, want, stderr)
				}
			}
		}
	}
}

func TestStrayPercentSignIsJudgedAsItIsAndSentEscaped(t *testing.T) {
	var asked []string
	site := fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/robots.txt":
			io.WriteString(w, star+"Disallow: /100%")
			return
		case "/moved":
			w.Header().Set("Location", "5%/é?a=%")
			w.WriteHeader(http.StatusFound)
		}
		asked = append(asked, r.URL.RequestURI())
		io.WriteString(w, `<html><link rel=canonical href="#top">`)
	})
	runCasesOn(t, site, []commandCase{{"page -jobs 1 http://a.test/50%-off#% http://a.test/100% http://a.test/moved http://a.test//%", "", 1,
		"indexable\thttp://a.test/50%-off#%\tnothing excludes it\n" +
			"not indexable\thttp://a.test/100%\trobots.txt: disallowed by line 2 (disallow: /100%)\n" +
			"not indexable\thttp://a.test/moved\tthe page redirects to http://a.test/5%/%C3%A9?a=%, with HTTP 302 Found, and that ends in HTTP 200 OK\n" +
			"indexable\thttp://a.test//%\tnothing excludes it\n", "indexable: 2"}})
	if got := strings.Join(asked, " "); got != "/50%25-off /moved /5%25/%C3%A9?a=% //%25" {
		t.Errorf("the site was asked for %s", got)
	}
}

func TestRedirectWithABlankInItsQuery(t *testing.T) {
	site := fixture.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/f" {
			w.Header().Set("Location", "/f?site=my shop")
			w.WriteHeader(http.StatusFound)
		}
		io.WriteString(w, star+"Disallow: /cart")
	})
	stdout, _, _ := runOn(site, "page http://a.test/cart http://a.test/moved", "")
	if !regexp.MustCompile("^not indexable.*line 2.*\n.*my%20shop.*200 OK").MatchString(stdout) {
		t.Error(stdout)
	}
}
