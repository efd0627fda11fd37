package main

import (
	"bufio"
	"compress/zlib"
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
index     no: the page redirects to https://shop.example/cart, with HTTP 302 Found, and that ends in a URL that robots.txt disallows` +
			"\nAI use    train: no, search: no, input: no\n", ""},
		{"page -json https://shop.example/cart/help", "", 0, `{"page":"https://shop.example/cart/help","robots":{"allowed":true,"line":3,"rule":"allow: /cart/help"},` +
			`"status":200,"index":true,"follow":true,"ai":{"train":"no","search":"yes","input":"unsaid"},"asked":"https://shop.example/cart/help"}` + "\n", ""},
		{"page -json https://bare.example/missing", "", 1, `{"page":"https://bare.example/missing","robots":{"allowed":true},"status":404,"index":false,"follow":true,` +
			`"reason":"the page answers HTTP 404 Not Found","ai":{"train":"unsaid","search":"unsaid","input":"unsaid"},"asked":"https://bare.example/missing"}` + "\n", ""},
		{"page https://shop.example/cart", "", 1, "page      https://shop.example/cart\nrobots    disallowed by line 2 (disallow: /cart)\nindex     no: " + neverSeen +
			"\nAI use    train: no, search: no, input: no\n", ""},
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
		}), "page -agent Googlebot -list -", list)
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

func TestPagesInJSON(t *testing.T) {
	const ai = `"ai":{"train":"unsaid","search":"unsaid","input":"unsaid"}`
	runCasesOn(t, fixture.Fake(shopPages), []commandCase{
		{"page -json http://a.test/301?Location=/ none.html", "", 2, `{"page":"http://a.test/","robots":{"allowed":true},"status":200,"index":false,"follow":true,` +
			`"reason":"the page redirects to http://a.test/, with HTTP 301 Moved Permanently, and that ends in HTTP 200 OK",` + ai +
			`,"asked":"http://a.test/301?Location=/","redirects":[{"url":"http://a.test/","status":301}]}` + "\n" +
			`{"page":"none.html","index":false,"follow":false,"asked":"none.html","error":"open none.html: no such file or directory"}` + "\n", "redirect: 1"},
		{"page http://a.test/é http://u:secret@a.test/", "", 0, "indexable\thttp://a.test/é\tnothing excludes it\nindexable\thttp://u:xxxxx@a.test/\tnothing excludes it\n", "indexable: 2"},
	})
}

func TestPagesWaitOutDelaysAndLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		stdout, _, status := runOn(fixture.Fake(shopPages), "page -list -", strings.Repeat("http://slow.test/\n", 40))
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

func TestPageHasOneWayToJudge(t *testing.T) {
	tag := func(name string) string {
		return "http://a.test/?html=" + url.QueryEscape("<meta name="+name+" content=noindex>")
	}
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{tag("googlebot"), 1, "says noindex"},
		{"http://a.test/?Refresh=0,/new", 1, "instant refresh"},
		{"http://a.test/203", 1, "HTTP 203"},
		{"http://a.test/?Link=</c>%3Brel=canonical", 1, "strong hint"},
		{"http://open.test/", 0, `"index":true`},
		{"-agent FooBot http://open.test/", 1, "robots.txt keeps"},
		{"-agent FooBot -as google http://open.test/", 0, `"index":true`},
		{"-agent FooBot http://a.test/203", 1, "HTTP 203"},
		{"-agent Googlebot-News " + tag("googlebot"), 1, `"directives":[{"name":"noindex"`},
		{"-agent Googlebot-News " + tag("googlebot-news"), 1, "says noindex"},
		{"-agent Googlebot-News http://a.test/?X-Robots-Tag=googlebot:noindex", 1, "says noindex"},
		{tag("googlebot-news"), 0, `"asked":"http://a.test/`},
		{"-agent Applebot " + tag("googlebot"), 0, `"index":true`},
		{"-agent Applebot -as google " + tag("googlebot"), 0, `"index":true`},
		{"-agent AdsBot-Google " + tag("googlebot"), 0, `"index":true`},
	} {
		if stdout, stderr, status := runOn(fixture.Fake(shopPages), "page -json "+c.args, ""); status != c.status || !strings.Contains(stdout, c.want) {
			t.Errorf("robots page %s: status %d\n%s%s", c.args, status, stdout, stderr)
		}
	}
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

func TestLineSaysHowARedirectEnds(t *testing.T) {
	site := fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
		to := map[string]string{"/a": "/b", "/b": "/a#x", "/twice": "/301?Location=/410", "/talks/": "10:30-talk"}[r.URL.Path]
		switch {
		case r.Host == "down.example":
			web(w, r)
		case strings.HasPrefix(r.URL.Path, "/more"):
			http.Redirect(w, r, r.URL.Path+"e", http.StatusFound)
		case to != "":
			w.Header().Set("Location", to)
			w.WriteHeader(http.StatusFound)
		default:
			shopPages(w, r)
		}
	})
	for path, want := range map[string]string{
		"/301?Location=/":                     "to http://a.test/, with HTTP 301 Moved Permanently, and that ends in HTTP 200 OK",
		"/301?Location=/404":                  "and that ends in HTTP 404 Not Found",
		"/twice":                              "and that ends at http://a.test/410, in HTTP 410 Gone",
		"/301?Location=/cart":                 "and that ends in a URL that robots.txt disallows",
		"/a":                                  "and that ends in a loop",
		"/more":                               "and that goes on for 10 redirects or more, as a loop does",
		"/talks/":                             "to http://a.test/talks/10:30-talk, with HTTP 302 Found, and that ends in HTTP 200 OK",
		"/301?Location=https://down.example/": "and that ends in no answer: https://down.example/robots.txt: robots.txt is unreachable: HTTP 503 Service Unavailable",
		"/301?Location=mailto:a":              `and that ends in no answer: mailto:a is an unusable URL: it does not start with "http://" or "https://"`,
	} {
		stdout, _, status := runOn(site, "page -list -", "http://a.test"+path)
		if status != exitFound || !strings.HasSuffix(stdout, want+"\n") {
			t.Errorf("status %d: %s", status, stdout)
		}
	}
}

func TestPageKeepsARequestRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		runOn(fixture.Fake(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, star+"Request-rate: 1/10s") }), "page -list -", numberedPages("a.test", 3))
		if time.Since(start) != 20*time.Second {
			t.Errorf("three pages took %v", time.Since(start))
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

func TestPageThatIsStillEncodedHasNoAnswer(t *testing.T) {
	var page strings.Builder
	w := zlib.NewWriter(&page)
	io.WriteString(w, "<html><meta name=robots content=noindex>")
	w.Close()
	runCasesOn(t, onePage(page.String(), "Content-Encoding", "deflate"), []commandCase{{"page http://a.test/", "", 2, "", "deflate"}})
}
