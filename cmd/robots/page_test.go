package main

import (
	"bufio"
	"encoding/binary"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/robots/robots/internal/fixture"
)

const neverSeen = "robots.txt keeps the page from being fetched, so a noindex in it would never be seen, and its URL may still be listed"

func TestPage(t *testing.T) {
	const hidden = "<html><!-- <meta name=robots content=nofollow> -->\n<meta name=robots content='NoIndex, max-snippet:5'>\n<meta name=FooBot content=noai>"
	site := fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/robots.txt", "/missing":
			web(w, r)
		case "/cart":
			t.Error("a disallowed page was fetched")
		case "/moved":
			http.Redirect(w, r, "/cart", http.StatusFound)
		case "/hidden":
			w.Header()["X-Robots-Tag"] = []string{"BarBot: none", "noarchive"}
			w.Header().Set("Content-Signal", "ai-input=yes")
			io.WriteString(w, hidden)
		}
	})
	for _, c := range []commandCase{
		{"page https://shop.example/hidden", "", 1, `page      https://shop.example/hidden
robots    allowed: no rule applies
status    HTTP 200 OK
says      noarchive, from the X-Robots-Tag header
          noindex, from the meta tag on line 2
          max-snippet: 5, from the meta tag on line 2
index     no: the page says noindex
AI use    train: no, search: yes, input: yes (for *)
`, ""},
		{"page https://shop.example/moved", "", 1, `asked     https://shop.example/moved
redirect  HTTP 302 Found, to https://shop.example/cart
page      https://shop.example/cart
robots    disallowed by line 2 (disallow: /cart)
index     no: the page redirects to https://shop.example/cart, with HTTP 302 Found, and that ends in a URL that robots.txt disallows` +
			"\nAI use    train: no, search: no, input: no (for *)\n", ""},
		{"page -json https://shop.example/cart/help", "", 0, `{"page":"https://shop.example/cart/help","robots":{"allowed":true,"line":3,"rule":"allow: /cart/help"},` +
			`"status":200,"index":true,"follow":true,"ai":{"train":"no","search":"yes","input":"unsaid","agent":"*"},"asked":"https://shop.example/cart/help"}` + "\n", ""},
		{"page -json https://bare.example/missing", "", 1, `{"page":"https://bare.example/missing","robots":{"allowed":true},"status":404,"index":false,"follow":true,` +
			`"reason":"the page answers HTTP 404 Not Found","ai":{"train":"unsaid","search":"unsaid","input":"unsaid","agent":"*"},"asked":"https://bare.example/missing"}` + "\n", ""},
		{"page https://shop.example/cart", "", 1, "page      https://shop.example/cart\nrobots    disallowed by line 2 (disallow: /cart)\nindex     no: " + neverSeen +
			"\nAI use    train: no, search: no, input: no (for *)\n", ""},
		{"page -agent FooBot -", "<meta name=foobot content=nofollow>", 0, "page      -\nsays      nofollow, from the meta tag on line 1\nindex     yes\n", ""},
		{"page -", fixture.UTF16(hidden, binary.LittleEndian), 1, "page      -\nsays      noindex, from the meta tag on line 2\n          max-snippet: 5, from the meta tag on line 2\nindex     no: the page says noindex\n", ""},
		{"page -", "<html>\r<head>\r\n\n<meta name=robots content=nofollow>", 0, "page      -\nsays      nofollow, from the meta tag on line 4\nindex     yes\n", ""},
		{"page -", `<meta data-a=">" name=robots content="noarchive"><link rel=canonical href=https://a.test/>`, 0,
			"page      -\nsays      noarchive, from the meta tag on line 1\ncanonical https://a.test/\nindex     yes\n", ""},
		{"page -", "https://a.test/\nhttps://b.test/", 2, "", "-list"},
		{"page -json -", "URL;Status\nhttps://a.test/;200", 2, "", "-list"},
		{"page -list - -", "", 2, "", "standard input"},
		{"page -jobs 0 -list -", "", 2, "", "at least 1"},
		{"page -", "\x1F\x8B", 2, "", "not a page"},
		{"page ftp://shop.example/", "", 2, "", "unusable URL"},
		{"page", "", 2, "", "usage: robots page"},
	} {
		var stdout, stderr strings.Builder
		a := newApp(strings.NewReader(c.stdin), &stdout, &stderr)
		a.transport = site
		status := a.run(strings.Fields(c.line))
		if diff := cmp.Diff(c.stdout, stdout.String()); diff != "" || status != c.status || !strings.Contains(stderr.String(), c.stderr) {
			t.Errorf("robots %s: status %d, stderr %q\n%s", c.line, status, &stderr, diff)
		}
	}
}

// shopPages answers with the status in its path, and the headers in its query. Google reads closed.test as closed.
func shopPages(w http.ResponseWriter, r *http.Request) {
	if r.Host == "closed.test" {
		io.WriteString(w, star+"Disallow: /admin/\nUser_agent: BadBot\nDisallow: /")
	}
	maps.Copy(w.Header(), r.URL.Query())
	if status, err := strconv.Atoi(r.URL.Path[1:]); err == nil {
		w.WriteHeader(status)
	}
}

func TestListGetsALineForEachPageAndTheTotals(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		list := "http://a.test/\nhttp://closed.test/\nhttp://a.test/429\na.test/\nhttp://a.test/301?Location=/\nhttp://a.test/?Refresh=0,/new\nhttp://hangs.test/"
		stdout, stderr, status := runOn(fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			if r.Host == "hangs.test" && r.URL.Path == "/" {
				<-r.Context().Done()
			}
			shopPages(w, r)
		}), "page -timeout 3 -jobs 1 -list -", list)
		if verdicts(stdout) != "ix??xx?" || status != exitError || !strings.Contains(stderr, "robots: redirect: 2\n") || time.Since(start) > 2*time.Minute ||
			!strings.Contains(stdout, "disallowed by line 4") || !strings.Contains(stdout, `add "https://"`) {
			t.Errorf("status %d after %v\n%s%s", status, time.Since(start), stdout, stderr)
		}
	})
}

func TestPagesInJSON(t *testing.T) {
	const ai = `"ai":{"train":"unsaid","search":"unsaid","input":"unsaid","agent":"*"}`
	runCasesOn(t, fixture.Fake(shopPages), []commandCase{
		{"page -json http://a.test/301?Location=/ none.html", "", 2, `{"page":"http://a.test/","robots":{"allowed":true},"status":200,"index":false,"follow":true,` +
			`"reason":"the page redirects to http://a.test/, with HTTP 301 Moved Permanently, and that ends in HTTP 200 OK",` + ai +
			`,"asked":"http://a.test/301?Location=/","redirects":[{"url":"http://a.test/","status":301}]}` + "\n" +
			`{"page":"none.html","index":false,"follow":false,"asked":"none.html","error":"open none.html: no such file or directory"}` + "\n", "redirect: 1"},
		{"page http://a.test/é http://u:secret@a.test/", "", 0, "indexable\thttp://a.test/é\tnothing excludes it\nindexable\thttp://u:xxxxx@a.test/\tnothing excludes it\n", "indexable: 2"},
	})
}

func TestPagesAnswerBeforeMoreInputAndKeepACount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stdin, feed := io.Pipe()
		answers, stdout := io.Pipe()
		var screen strings.Builder
		a := newApp(stdin, stdout, &screen)
		a.terminal = true
		go a.run([]string{"page", "-list", "-"})
		io.WriteString(feed, "https://shop.example/cart\n")
		got, _ := bufio.NewReader(answers).ReadString('\n')
		feed.Close()
		synctest.Wait()
		if !strings.HasPrefix(got, "not indexable") || !strings.Contains(screen.String(), "pages: 1") {
			t.Errorf("got %q and %q", got, &screen)
		}
	})
}

func TestPageWhoseFileIsUnreachableHasNoAnswer(t *testing.T) {
	const why = "https://down.example/robots.txt: robots.txt is unreachable: HTTP 503 Service Unavailable"
	runCases(t, []commandCase{
		{"page https://down.example/", "", 2, "", why},
		{"page -json https://busy.example/", "", 2, "", "HTTP 429"},
		{"page -list -", "https://down.example/", 2, "no answer\thttps://down.example/\t" + why + "\n", "no answer: 1"},
	})
}

func TestOnePageIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tries := 0
		_, stderr, status := runOn(fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/robots.txt" {
				return
			}
			if tries++; tries == 1 {
				w.Header().Set("Retry-After", "90")
				w.WriteHeader(http.StatusTooManyRequests)
			}
		}), "page http://a.test/", "")
		if status != exitOK || tries != 2 || !strings.Contains(stderr, "left alone for 1m30s") {
			t.Errorf("status %d after %d tries: %s", status, tries, stderr)
		}
	})
}

func TestPageIsGooglebotUnlessToldOtherwise(t *testing.T) {
	site := fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/header" {
			w.Header().Set("X-Robots-Tag", "googlebot: noindex")
		}
		io.WriteString(w, map[string]string{"/robots.txt": "User-agent: Googlebot\nDisallow: /closed", "/tag": `<html><meta name="googlebot" content="noindex">`}[r.URL.Path])
	})
	for _, path := range []string{"/tag", "/header", "/closed"} {
		for flags, want := range map[string]int{"-as google": exitFound, "-as google -agent FooBot": exitOK, "-as google -agent *": exitOK, "": exitFound} {
			if stdout, stderr, status := runOn(site, "page "+flags+" http://a.test"+path, ""); status != want || stderr != "" {
				t.Errorf("%s with %q: status %d\n%s%s", path, flags, status, stdout, stderr)
			}
		}
	}
}

func TestIgnoredCanonicalIsInEveryFormOfOutput(t *testing.T) {
	site := fixture.Fake(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "<body><link rel=canonical href=/c>") })
	for line, want := range map[string]string{
		"page -as google http://a.test/":       "index     yes: Google ignores the canonical http://a.test/c",
		"page -as google -json http://a.test/": `"index":true,"follow":true,"reason":"Google ignores the canonical http://a.test/c`,
		"page http://a.test/ http://a.test/":   "indexable\thttp://a.test/\tGoogle ignores the canonical http://a.test/c",
		"page http://a.test/":                  "canonical http://a.test/c\nindex     yes: Google ignores",
	} {
		if stdout, _, status := runOn(site, line, ""); !strings.Contains(stdout, want) || status != exitOK {
			t.Errorf("robots %s: status %d\n%s", line, status, stdout)
		}
	}
}

func TestPageObeysItsFlags(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		stdout, _, _ := runOn(fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			if r.UserAgent() != "Googlebot" {
				t.Errorf("%s was fetched as %s", r.URL, r.UserAgent())
			}
			if r.Host == "hangs.test" && r.URL.Path == "/" {
				<-r.Context().Done()
			} else if r.URL.Path == "/" {
				time.Sleep(time.Second)
			}
		}), "page -agent Googlebot -jobs 8 -timeout 3 -list -", strings.Repeat("http://a.test/\n", 16)+"http://hangs.test/")
		// That is two rounds of a second, and then the time limit.
		if verdicts(stdout) != strings.Repeat("i", 16)+"?" || time.Since(start) != 5*time.Second {
			t.Errorf("after %v:\n%s", time.Since(start), stdout)
		}
	})
}
