package main

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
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
AI use    train: no, search: yes, input: yes
`, ""},
		{"page https://shop.example/moved", "", 1, `asked     https://shop.example/moved
redirect  HTTP 302 Found, to https://shop.example/cart
page      https://shop.example/cart
robots    disallowed by line 2 (disallow: /cart)
index     no: ` + neverSeen + "\nAI use    train: no, search: no, input: no\n", ""},
		{"page -json https://shop.example/cart/help", "", 0, `{"page":"https://shop.example/cart/help","robots":{"allowed":true,"line":3,"rule":"allow: /cart/help"},` +
			`"status":200,"index":true,"follow":true,"ai":{"train":"no","search":"yes","input":"unsaid"}}` + "\n", ""},
		{"page -json https://bare.example/missing", "", 1, `{"page":"https://bare.example/missing","robots":{"allowed":true},"status":404,"index":false,"follow":true,` +
			`"reason":"the page answers HTTP 404 Not Found","ai":{"train":"unsaid","search":"unsaid","input":"unsaid"}}` + "\n", ""},
		{"page https://down.example/", "", 1, "page      https://down.example/\nrobots    disallowed: robots.txt is unreachable: HTTP 503 Service Unavailable\nindex     no: " + neverSeen + "\n", ""},
		{"page -agent FooBot -", "<meta name=foobot content=nofollow>", 0, "page      -\nsays      nofollow, from the meta tag on line 1\nindex     yes\n", ""},
		{"page -", fixture.UTF16(hidden, binary.LittleEndian), 1, "page      -\nsays      noindex, from the meta tag on line 2\n          max-snippet: 5, from the meta tag on line 2\nindex     no: the page says noindex\n", ""},
		{"page -", "<html>\r<head>\r\n\n<meta name=robots content=nofollow>", 0, "page      -\nsays      nofollow, from the meta tag on line 4\nindex     yes\n", ""},
		{"page -", `<meta data-a=">" name=robots content="noarchive"><link rel=canonical href=https://a.test/>`, 0,
			"page      -\nsays      noarchive, from the meta tag on line 1\ncanonical https://a.test/\nindex     yes\n", ""},
		{"page -", "https://a.test/\nhttps://b.test/", 0, "page      -\nsays      none\nindex     yes\n", "-list"},
		{"page -", "URL;Status\nhttps://a.test/;200", 0, "page      -\nsays      none\nindex     yes\n", "-list"},
		{"page -list - -", "", 2, "", "standard input"},
		{"page -jobs 0 -list -", "", 2, "", "at least 1"},
		{"page -", "\x1F\x8B", 2, "", "gzip"},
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

// shopPages is a site with a page for each reason. Google reads closed.test as closed, and open.test as open.
func shopPages(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/robots.txt" {
		io.WriteString(w, star+map[string]string{
			"closed.test": "Disallow: /admin/\nUser_agent: BadBot\nDisallow: /", "open.test": "Disallow：/", "slow.test": "Crawl-delay: 200",
		}[r.Host]+"\nDisallow: /cart")
		return
	}
	query := r.URL.Query()
	for _, name := range []string{"Link", "Location", "X-Robots-Tag", "Refresh", "Retry-After"} {
		w.Header()[name] = query[name]
	}
	w.Header().Set("Content-Type", "text/html")
	if status, err := strconv.Atoi(r.URL.Path[1:]); err == nil {
		w.WriteHeader(status)
	}
	io.WriteString(w, query.Get("html"))
}

func TestWhatGoogleWillIndex(t *testing.T) {
	with := func(path, name, value string) string {
		return "http://a.test" + path + "?" + url.Values{name: {value}}.Encode()
	}
	cases := [][3]string{
		{"http://a.test/", "indexable", ""},
		{"http://open.test/", "indexable", ""},
		{"http://closed.test/", "not indexable", "disallowed by line 4"},
		{"http://a.test/cart", "not indexable", "disallowed by line 3"},
		{"http://a.test/404", "not indexable", "HTTP 404"},
		{"http://a.test/203", "not indexable", "HTTP 203"},
		{"http://a.test/503", "not indexable", "HTTP 503"},
		{"http://a.test/429", "no answer", "HTTP 429"},
		{"a.test/", "no answer", `add "https://"`},
		{with("/301", "Location", "/"), "not indexable", "redirects to http://a.test/"},
		{with("/302", "Location", "/cart"), "not indexable", "redirects to http://a.test/cart"},
		{with("/307", "Location", "#loop"), "not indexable", "redirects"},
		{with("/", "X-Robots-Tag", "googlebot: noindex"), "not indexable", "noindex"},
		{with("/", "html", "<meta name=googlebot content=none><link rel=canonical href=/c>"), "not indexable", "noindex"},
		{with("/", "html", `<meta http-equiv=Refresh content="0; URL='/new'">`), "not indexable", "redirects to http://a.test/new"},
		{with("/", "Refresh", "0;url=/new"), "not indexable", "redirects to http://a.test/new"},
		{with("/", "html", `<meta http-equiv=refresh content="5; url=/new"><meta http-equiv=refresh content=0>`), "indexable", ""},
		{with("/", "html", `<noscript><meta http-equiv=refresh content="0; url=/no-js"></noscript>`), "indexable", ""},
		{with("/", "html", `<base href=/b/><link rel="Canonical" href=" c ">`), "not indexable", "http://a.test/b/c as canonical"},
		{with("/", "html", `<link rel=canonical href="#top"><!-- <link rel=canonical href=/c> --><link rel=next href=/c>`), "indexable", ""},
		{with("/", "Link", `</a,b>; rel=preload, </c>; title="x"; rel="alternate canonical"`), "not indexable", "http://a.test/c as canonical, which Google takes as a strong hint"},
		{with("/", "Link", `</canonical>; rel=next; title=canonical`), "indexable", ""},
	}
	synctest.Test(t, func(t *testing.T) {
		list := ""
		for _, c := range cases {
			list += c[0] + "\n"
		}
		stdout, stderr, status := runOn(fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/cart" || r.Host == "closed.test" && r.URL.Path != "/robots.txt" || r.UserAgent() != "Googlebot" {
				t.Errorf("%s was fetched as %s", r.URL, r.UserAgent())
			}
			shopPages(w, r)
		}), "page -as google -agent Googlebot -list -", list)
		lines := strings.Split(strings.TrimSuffix(stdout, "\n"), "\n")
		if len(lines) != len(cases) || status != exitError || !strings.Contains(stderr, "robots: redirect: 5\n") {
			t.Fatalf("status %d\n%s%s", status, stdout, stderr)
		}
		for i, c := range cases {
			if !strings.HasPrefix(lines[i], c[1]+"\t"+c[0]+"\t") || !strings.Contains(strings.Split(lines[i], "\t")[2], c[2]) {
				t.Errorf("got %q, want %q", lines[i], c)
			}
		}
	})
}

func TestCanonicalOfAnotherSpellingIsThePageItself(t *testing.T) {
	for canonical, isOwn := range map[string]bool{"HTTP://A.test:80/caf%c3%a9": true, "café#x": true, "": true, "https://a.test/café": false, "/café/": false, "?a": false} {
		stdout, _, _ := runOn(fixture.Fake(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `<html><meta charset=utf-8><link rel=canonical href="%s">`, canonical)
		}), "page -json http://a.test/café", "")
		if strings.Contains(stdout, `"canonical"`) == isOwn || !strings.Contains(stdout, `"index":true`) {
			t.Errorf("%q: %s", canonical, stdout)
		}
	}
}

func TestPagesInJSON(t *testing.T) {
	const ai = `"ai":{"train":"unsaid","search":"unsaid","input":"unsaid"}`
	runCasesOn(t, fixture.Fake(shopPages), []commandCase{
		{"page -json http://a.test/301?Location=/ none.html", "", 2, `{"page":"http://a.test/","robots":{"allowed":true},"status":200,"index":true,"follow":true,` + ai +
			`,"asked":"http://a.test/301?Location=/","redirects":[{"url":"http://a.test/","status":301}]}` + "\n" +
			`{"page":"none.html","index":false,"follow":false,"asked":"none.html","error":"open none.html: no such file or directory"}` + "\n", "indexable: 1"},
		{"page http://a.test/é http://u:secret@a.test/", "", 0, "indexable\thttp://a.test/é\tnothing excludes it\nindexable\thttp://u:xxxxx@a.test/\tnothing excludes it\n", "indexable: 2"},
	})
}

func TestPagesWaitOutDelaysAndLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		stdout, _, status := runOn(fixture.Fake(shopPages), "page -as google -list -", strings.Repeat("http://slow.test/\n", 40))
		if strings.Count(stdout, "indexable") != 40 || status != exitOK || time.Since(start) != 39*200*time.Second {
			t.Errorf("status %d after %v", status, time.Since(start))
		}

		var list strings.Builder
		var running, peak atomic.Int32
		for i := range 500 {
			fmt.Fprintf(&list, "http://a.test/p%d\n", i)
		}
		limited := (&fixture.RateLimit{Rate: 5, Burst: 5, Latency: time.Second}).Around(shopPages)
		stdout, _, status = runOn(fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			if n := running.Add(1); n > peak.Load() {
				peak.Store(n)
			}
			defer running.Add(-1)
			limited(w, r)
		}), "page -jobs 8 -list -", list.String())
		if got := regexp.MustCompile(`(?m)^indexable\t|\t.*$`).ReplaceAllString(stdout, ""); got != list.String() || status != exitOK || peak.Load() > 8 {
			t.Errorf("status %d with %d at once\n%s", status, peak.Load(), stdout)
		}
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

func TestBrokenPageBehindALimitIsStillTold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tries := 0
		stdout, _, _ := runOn(fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/robots.txt" {
				w.WriteHeader([]int{503, 429}[tries%2])
				tries++
			}
		}), "page -list -", "http://a.test/")
		if !strings.HasPrefix(stdout, "not indexable") || tries != 11 {
			t.Errorf("after %d tries: %s", tries, stdout)
		}
	})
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
	if !regexp.MustCompile("^not indexable.*line 2.*\nindexable").MatchString(stdout) {
		t.Error(stdout)
	}
}
