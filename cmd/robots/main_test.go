package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/robots/robots/internal/display"
	"github.com/robots/robots/internal/fixture"
)

const (
	shop = `User-agent: *
Disallow: /cart
Allow: /cart/help
Content-Signal: search=yes, ai-train=no
Content-Usage: /blog/ train-ai=n

User-agent: FooBot
Crawl-delay: 1.5
Disallow: /

Sitemap: https://shop.example/index.xml
License: https://shop.example/license.xml
`
	edited = `User-agent: *
User-agent: BarBot
Disallow: /café
Disallow: /cart
Allow: /cart/help
Content-Signal: AI-Train=yes,search=yes
Content-Usage: /blog/ train-ai=n

User-agent: FooBot
Disallow: /*
`
	faulty  = "User-agent: *\nDisallow: admin\n"
	fault   = `:2: error: "admin" starts with neither "/" nor "*", so it matches nothing; start it with "/", or with "/*" to match anywhere (pattern-start)` + "\n"
	hostile = "User-agent: *\nDisallow: /*\x1b[2J\u009b\u202e\x7f\nSitemap: https://evil.example/\x07\nLicense: \x1b]0;x\nX\x1b: y\n"
	urlset  = `<urlset><url><loc>https://shop.example/a?b&amp;c</loc><lastmod>2026-03-01</lastmod><changefreq>daily</changefreq><priority>0.8</priority></url>
<url><loc>https://shop.example/d</loc></url></urlset>`
	index = `<sitemapindex><sitemap><loc>https://shop.example/pages.xml</loc></sitemap></sitemapindex>`
	pages = "https://shop.example/a?b&c\nhttps://shop.example/d\n"
)

// web serves made-up sites.
func web(w http.ResponseWriter, r *http.Request) {
	text, ok := map[string]string{
		"shop.example/robots.txt":       shop,
		"shop.example/draft/robots.txt": faulty,
		"shop.example/index.xml":        index,
		"shop.example/pages.xml":        urlset,
		"faulty.example/robots.txt":     faulty,
		"bare.example/sitemap.xml":      urlset,
		"half.example/robots.txt":       "User-agent: *\nDisallow: /secret\nSitemap: /secret.xml\nSitemap: https://shop.example/pages.xml",
		"evil.example/robots.txt":       hostile,
		"evil.example/list":             "https://evil.example/\x1b[2J\u009b\n\x1b",
		"echo.example/robots.txt":       "Sitemap: https://echo.example/" + r.UserAgent() + "\nUser-agent: *",
	}[r.Host+r.URL.Path]
	switch {
	case r.Host == "down.example":
		w.WriteHeader(http.StatusServiceUnavailable)
	case r.Host == "busy.example":
		w.WriteHeader(http.StatusTooManyRequests)
	case !ok:
		http.NotFound(w, r)
	default:
		io.WriteString(w, text)
	}
}

// An app is the command, with streams and a web that a test can change.
type app struct {
	*console
	transport http.RoundTripper
}

func newApp(stdin io.Reader, stdout, stderr io.Writer) *app {
	return &app{newConsole(stdin, stdout, stderr, false), fixture.Fake(web)}
}

func (a *app) run(args []string) int { return execute(a.console, a.transport, args) }

func run(line, stdin string) (stdout, stderr string, status int) {
	return runOn(fixture.Fake(web), line, stdin)
}

func runOn(transport http.RoundTripper, line, stdin string) (stdout, stderr string, status int) {
	var out, errs strings.Builder
	a := newApp(strings.NewReader(stdin), &out, &errs)
	a.transport = transport
	status = a.run(strings.Fields(line))
	return out.String(), errs.String(), status
}

func inFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"shop.txt": shop, "faulty.txt": faulty, "-odd.txt": faulty, "urlset.xml": urlset, "index.xml": index,
		"shop.example.txt": shop, "zip.example.txt": "\x1F\x8B", "edited.txt": edited, "page.html": "<html>Hello", "large.txt": shop + strings.Repeat("#", 600<<10),
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCommands(t *testing.T) {
	inFolder(t)
	const (
		root = "allowed\t/\tno rule applies\n"
		cart = "disallowed\t/cart\tline 2 (disallow: /cart) for user-agent *\n"
	)
	runCases(t, []commandCase{
		{"check -file shop.txt /", "", 0, root, ""},
		{"check -file shop.txt /cart /", "", 1, cart + root, ""},
		{"check / --file=shop.txt -agent FooBot/1.0", "", 1, "disallowed\t/\tline 9 (disallow: /) for user-agent foobot\n", ""},
		{"check -file - /cart", shop, 1, cart, ""},
		{"check -file https://shop.example /cart", "", 1, cart, ""},
		{"check -file shop.txt", "\uFEFF/ \r\n\r\n# note\r/cart", 1, root + cart, ""},
		{"check -file shop.txt -", fixture.UTF16("/\r\n/cart\r\n", binary.LittleEndian), 1, root + cart, ""},
		{"check -file shop.txt", "", 0, "", ""},
		{"check -file shop.txt cart /cart", "", 2, cart, `"cart" is neither a path`},
		{"check -file shop.txt", "/\n/" + strings.Repeat("a", 2<<20), 2, root, "line 2 is longer than the limit of 1 MiB"},
		{"check -file page.html /", "", 0, root, "no user-agent line"},
		{"check -file large.txt /cart", "", 1, cart, "larger than 500 KiB"},
		{"check -file none.txt /", "", 2, "", "none.txt"},
		{"check -file . /", "", 2, "", "directory"},
		{"check -file -", "", 2, "", "both"},
		{"check https://shop.example/cart/help", "", 0, "allowed\thttps://shop.example/cart/help\tline 3 (allow: /cart/help) for user-agent *\n", ""},
		{"check https://bare.example/a", "", 0, "allowed\thttps://bare.example/a\tno robots.txt: HTTP 404 Not Found\n", ""},
		{"check https://down.example/a", "", 1, "disallowed\thttps://down.example/a\trobots.txt is unreachable: HTTP 503 Service Unavailable\n", ""},
		{"check /a", "", 2, "", "give a URL, or -file"},
		{"check -json https://shop.example/cart?a&b https://down.example", "", 1,
			`{"target":"https://shop.example/cart?a&b","allowed":false,"agent":"*","line":2,"rule":"disallow: /cart","status":200}
{"target":"https://down.example","allowed":false,"status":503,"error":"robots.txt is unreachable: HTTP 503 Service Unavailable"}
`, ""},

		{"check -file shop.txt -agent a -agent FooBot /", "", 1, "disallowed\t/\tline 9 (disallow: /) for user-agent foobot\n", ""},
		{"check -file shop.txt -agents a,FooBot /", "", 1, "allowed\t/\tno rule applies\ta\ndisallowed\t/\tline 9 (disallow: /) for user-agent foobot\tFooBot\n", ""},
		{"check -file shop.txt -agents a -json /", "", 0, `{"target":"/","allowed":true,"agent":"*","crawler":"a"}` + "\n", ""},
		{"check -agents a,/b /", "", 2, "", "not a crawler's name"},
		{"check -file shop.txt", "/\t\n/a\t200\n/cart", 2, root + cart, "line 2, \"/a\\t200\", has several columns"},
		{"check", "https://bare.example/\t200", 2, "", "line 1"},
		{"check -dir .", "http://SHOP.example:80/\nhttps://bare.example/", 2, "allowed\thttp://SHOP.example:80/\tno rule applies\n", "bare.example.txt: no such file"},
		{"check -dir . http://zip.example/", "", 2, "", "gzip"},
		{"check -dir shop.txt http://a/", "", 2, "", "not a directory"},
		{"check -dir . -file shop.txt /", "", 2, "", "not both"},
		{"check -jobs 0", "", 2, "", "at least 1"},
		{"check -timeout soon", "", 2, "", "no time"},

		{"diff shop.txt https://shop.example", "", 0, "", ""},
		{"diff shop.txt edited.txt", "", 1, `for *, barbot:
  closes /caféx
    was allowed: no rule applies
    now disallowed by line 3 (disallow: /café)
AI preferences for *, barbot:
  - content-signal: ai-train=no
  + content-signal: ai-train=yes
Crawl-delay for foobot:
  - 1.5s
sitemaps:
  - https://shop.example/index.xml
`, ""},
		{"diff -json - faulty.txt", "User-agent: *\nDisallow: /a$\nCrawl-delay: 1", 1,
			`{"kind":"verdict","agents":["*"],"path":"/a","old":{"allowed":false,"line":2,"rule":"disallow: /a$"},"new":{"allowed":true}}
{"kind":"crawl-delay","agents":["*"],"removed":["1s"]}
`, ""},
		{"diff faulty.txt -", "User-agent: *\nCrawl-delay: 1", 0, "Crawl-delay for *:\n  + 1s\n", ""},
		{"diff https://half.example -", "User-agent: *\nDisallow: https://half.example/secret\nSitemap: /secret.xml", 1, `for *:
  opens http://other.invalid/secretx
    was disallowed by line 2 (disallow: /secret)
    now allowed: no rule applies
sitemaps:
  - https://shop.example/pages.xml
`, ""},
		{"diff faulty.txt https://down.example", "", 1, "closes the whole site for *\nfor *:\n  closes /x\n    was allowed: no rule applies\n    now disallowed: robots.txt is unreachable: HTTP 503 Service Unavailable\n", "HTTP 503"},
		{"diff https://down.example https://busy.example", "", 2, "", "HTTP 429"},
		{"diff shop.txt zip.example.txt", "", 2, "", "gzip"},
		{"diff shop.txt none.txt", "", 2, "", "none.txt"},
		{"diff - -", "", 2, "", "usage: robots diff"},

		{"new", "", 0, "User-agent: *\nDisallow:\n", ""},
		{"new -disallow /a/ -allow /a/b -disallow /c -disallow /c -block GPTBot -block CCBot -delay 5 -sitemap https://a.example/s.xml", "", 0,
			"User-agent: *\nAllow: /a/b\nDisallow: /a/\nDisallow: /c\nCrawl-delay: 5\n\nUser-agent: GPTBot\nUser-agent: CCBot\nDisallow: /\n\nSitemap: https://a.example/s.xml\n", ""},
		{"new -disallow admin", "", 2, "", `"admin" starts with neither`},
		{"new -disallow /a /b", "", 2, "", "repeat the flag"},
		{"version now", "", 2, "", "usage: robots version"},

		{"lint -ignore noindex,pattern-start faulty.txt", "", 0, "", ""},
		{"lint -fail-on error faulty.txt", "", 1, "faulty.txt" + fault, ""},
		{"lint -fail-on error -", "Sitemap: /a", 0, `-:1: warning: "/a" is not a full URL, so most crawlers ignore it; start it with "https://" and the host (relative-sitemap)` + "\n", ""},
		{"lint -fail-on never -", "", 2, "", "neither"},
		{"lint shop.txt https://shop.example", "", 0, "", ""},
		{"lint faulty.txt - https://faulty.example/page", faulty, 1, "faulty.txt" + fault + "-" + fault + "https://faulty.example/robots.txt" + fault, ""},
		{"lint https://shop.example/draft/robots.txt", "", 1, "https://shop.example/draft/robots.txt" + fault, ""},
		{"lint -- -odd.txt", "", 1, "-odd.txt" + fault, ""},
		{"lint - -json", "Noindex: /", 1, `{"file":"-","line":1,"severity":"warning","code":"noindex","message":"\"Noindex\" has no effect in robots.txt; put \"noindex\" in the pages' robots meta tag or X-Robots-Tag header"}` + "\n", ""},
		{"lint none.txt faulty.txt", "", 2, "faulty.txt" + fault, "none.txt"},
		{"lint https://bare.example", "", 2, "", "HTTP 404"},
		{"lint shop.example", "", 2, "", `start with "https://"`},
		{"lint ftp://shop.example", "", 2, "", "unusable URL"},
		{"lint", "", 2, "", "usage: robots lint"},

		{"show https://shop.example", "", 0, `status    HTTP 200 OK
agents    *, FooBot
group     *
rules     line 2: disallow: /cart
          line 3: allow: /cart/help
delay     none
sitemaps  https://shop.example/index.xml
AI use    line 4: content-signal: search=yes, ai-train=no
          line 5: content-usage: /blog/ train-ai=n
licenses  line 12: license: https://shop.example/license.xml
rate      none
hours     none
access    *: partly closed
          foobot: closed
`, ""},
		{"show shop.txt -agent foobot", "", 0, `status    local file
agents    *, FooBot
group     foobot
rules     line 9: disallow: /
delay     1.5s
sitemaps  https://shop.example/index.xml
AI use    none
licenses  line 12: license: https://shop.example/license.xml
rate      none
hours     none
access    *: partly closed
          foobot: closed
`, ""},
		{"show https://bare.example", "", 0, "status    HTTP 404 Not Found, so everything is allowed\n", ""},
		{"show https://busy.example", "", 1, "status    unreachable, so everything is disallowed: HTTP 429 Too Many Requests\n", ""},
		{"show -json -", "User-agent: *\nRequest-rate: 2/1m\nVisit-time: 0600-0845\nDisallow: /a\nAllow: /a*\nUser-agent: b\nDisallow: /\nAllow: /$", 0,
			`{"file":"-","agents":[{"agent":"*","access":"open"},{"agent":"b","access":"partly closed"}],"group":"*",` +
				`"rules":[{"line":4,"key":"disallow","value":"/a"},{"line":5,"key":"allow","value":"/a*"}],"request_rate":"2 per 1m0s","visit_time":"06:00-08:45 UTC"}` + "\n", ""},
		{"show -json https://busy.example", "", 1, `{"file":"https://busy.example/robots.txt","status":429,"error":"HTTP 429 Too Many Requests"}` + "\n", ""},
		{"show none.txt", "", 2, "", "none.txt"},
		{"show", "", 2, "", "usage: robots show"},

		{"sitemap urlset.xml", "", 0, pages, ""},
		{"sitemap index.xml", "", 0, pages, ""},
		{"sitemap https://shop.example", "", 0, pages, ""},
		{"sitemap https://shop.example/robots.txt", "", 0, pages, ""},
		{"sitemap https://shop.example/pages.xml", "", 0, pages, ""},
		{"sitemap https://bare.example/", "", 0, pages, "trying /sitemap.xml"},
		{"sitemap https://half.example", "", 1, pages, "secret.xml is disallowed by line 2"},
		{"sitemap -agent FooBot https://shop.example", "", 2, "", "disallowed by line 9"},
		{"sitemap -json -", urlset, 0, `{"loc":"https://shop.example/a?b&c","lastmod":"2026-03-01T00:00:00Z","changefreq":"daily","priority":0.8}
{"loc":"https://shop.example/d","priority":0.5}
`, ""},
		{"sitemap -", strings.TrimSuffix(urlset, "</urlset>"), 1, pages, "-: sitemap:"},
		{"sitemap -json -", `<urlset><url><loc>a</loc><i:image><i:loc>b</i:loc></i:image><v:video><v:duration>9</v:duration></v:video>` +
			`<n:news><n:title>c</n:title></n:news><x:link hreflang="de" href="d"/></url></urlset>`, 0,
			`{"loc":"a","priority":0.5,"images":[{"loc":"b"}],"videos":[{"duration":9}],"news":{"title":"c"},"alternates":[{"lang":"de","loc":"d"}]}` + "\n", ""},
		{"sitemap page.html", "", 2, "", "HTML"},
		{"sitemap none.xml", "", 2, "", "none.xml"},
		{"sitemap https://down.example", "", 2, "", "HTTP 503"},
		{"sitemap", "", 2, "", "usage: robots sitemap"},

		{"", "", 2, "", "Examples:"},
		{"chek /", "", 2, "", `"chek" is no command`},
		{"help chek", "", 2, "", `"chek" is no command`},
		{"show -jobs 1 shop.txt", "", 2, "", "not defined: -jobs; usage: robots show"},
		{"check / -agent", "", 2, "", "needs an argument"},
		{"check -agent /cart FooBot", "", 2, "", "not a crawler's name"},
	})
}

type commandCase struct {
	line, stdin string
	status      int
	stdout      string
	stderr      string // a part of it, or "" for none
}

func runCases(t *testing.T, cases []commandCase) { runCasesOn(t, fixture.Fake(web), cases) }

func runCasesOn(t *testing.T, transport http.RoundTripper, cases []commandCase) {
	for _, c := range cases {
		stdout, stderr, status := runOn(transport, c.line, c.stdin)
		if diff := cmp.Diff(c.stdout, stdout); diff != "" || status != c.status || !strings.Contains(stderr, c.stderr) || c.stderr == "" && stderr != "" {
			t.Errorf("robots %s < %.60q: status %d, want %d; stderr %q, want %q; stdout:\n%s", c.line, c.stdin, status, c.status, stderr, c.stderr, diff)
		}
	}
}

func TestHelpShowsExamples(t *testing.T) {
	for _, line := range []string{"help", "-h", "--help", "help check", "lint -h", "show x --help", "sitemap -help"} {
		if stdout, stderr, status := run(line, ""); status != 0 || stderr != "" || !strings.Contains(stdout, "Examples:\n  robots ") {
			t.Errorf("robots %s: status %d, stdout %q, stderr %q", line, status, stdout, stderr)
		}
	}
}

func TestAgentIsSent(t *testing.T) {
	for line, want := range map[string]string{"show": "/go-robots ", "show -agent FooBot/1.0": "/FooBot/1.0\n"} {
		if stdout, _, _ := run(line+" https://echo.example", ""); !strings.Contains(stdout, want) {
			t.Errorf("robots %s: got %q, want %q in it", line, stdout, want)
		}
	}
}

func TestSiteTextIsEscaped(t *testing.T) {
	const target = "https://evil.example/%1B[2J%C2%9B%E2%80%AE%7F"
	for _, line := range []string{"check " + target, "check -json " + target, "lint https://evil.example", "lint -json https://evil.example",
		"show https://evil.example", "sitemap https://evil.example", "sitemap https://evil.example/list", "sitemap -json https://evil.example/list"} {
		stdout, stderr, _ := run(line, "")
		if text := strings.NewReplacer("\n", "", "\t", "").Replace(stdout + stderr); text != display.Safe(text) || !strings.Contains(text, `\`) {
			t.Errorf("robots %s printed %q", line, text)
		}
	}
	var v answer
	stdout, _, _ := run("check -json "+target, "")
	if err := json.Unmarshal([]byte(stdout), &v); err != nil || v.Rule != "disallow: /*\x1b[2J\u009b\u202e\x7f" {
		t.Errorf("JSON changed the rule: %q, %v", v.Rule, err)
	}
}

func TestEachOriginIsFetchedOnce(t *testing.T) {
	var fetches atomic.Int32
	a := newApp(strings.NewReader(strings.Repeat("https://shop.example/a\nhttps://down.example/\nhttps://SHOP.example:443/b\n", 10)), io.Discard, io.Discard)
	a.transport = fixture.Fake(func(w http.ResponseWriter, r *http.Request) { fetches.Add(1); web(w, r) })
	if status := a.run([]string{"check"}); status != 1 || fetches.Load() != 2 {
		t.Errorf("status %d after %d fetches, want 1 after 2", status, fetches.Load())
	}
}

func TestCheckAnswersBeforeMoreInput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stdin, feed := io.Pipe()
		answers, stdout := io.Pipe()
		go newApp(stdin, stdout, io.Discard).run([]string{"check"})
		io.WriteString(feed, "https://shop.example/cart\n")
		if got, _ := bufio.NewReader(answers).ReadString('\n'); !strings.HasPrefix(got, "disallowed") {
			t.Errorf("got %q", got)
		}
		feed.Close()
	})
}

// A gauge counts lines and notes the greatest heap.
type gauge struct {
	lines, next int
	peak        int64
}

func (g *gauge) Write(p []byte) (int, error) {
	if g.lines += bytes.Count(p, []byte("\n")); g.lines >= g.next {
		g.peak, g.next = max(g.peak, fixture.Heap()), g.next+100_000
	}
	return len(p), nil
}

func TestCheckStreamsInConstantMemory(t *testing.T) {
	inFolder(t)
	n := 100_000
	if *fixture.Full {
		n = 1_000_000
	}
	for _, line := range []string{"check", "check -json -file shop.txt"} {
		stdin, feed := io.Pipe()
		go func() {
			w := bufio.NewWriter(feed)
			for i := range n {
				fmt.Fprintf(w, "https://shop.example/cart/%d\n", i)
			}
			feed.CloseWithError(w.Flush())
		}()
		var g gauge
		before := fixture.Heap()
		if status := newApp(stdin, &g, io.Discard).run(strings.Fields(line)); status != 1 || g.lines != n || g.peak-before > 1<<20 {
			t.Errorf("robots %s: status %d, %d lines, and the heap grew by %d bytes", line, status, g.lines, g.peak-before)
		}
	}
}

func TestBrokenStreams(t *testing.T) {
	inFolder(t)
	broken := errors.New("broken stream")
	r, full := io.Pipe()
	r.CloseWithError(broken)
	for _, streams := range []struct {
		in  io.Reader
		out io.Writer
	}{{fixture.Endless("/\n"), full}, {iotest.ErrReader(broken), io.Discard}} {
		var stderr strings.Builder
		if status := newApp(streams.in, streams.out, &stderr).run([]string{"check", "-file", "shop.txt"}); status != 2 || strings.Count(stderr.String(), "broken stream") != 1 {
			t.Errorf("status %d, stderr %q", status, &stderr)
		}
	}
}

func TestCountOnTerminal(t *testing.T) {
	var screen strings.Builder
	a := newApp(nil, &screen, &screen)
	a.terminal = true
	a.run([]string{"sitemap", "https://shop.example"})
	left := ""
	for line := range strings.Lines(screen.String()) {
		left += line[strings.LastIndexByte(line, '\r')+1:]
	}
	if want := pages + "robots: pages: 2\n"; left != want || !strings.Contains(screen.String(), "pages: 1\r        \r") {
		t.Errorf("wrote %q, want a running count and then %q", &screen, want)
	}
}

const asCommand = "ROBOTS_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	m.Run()
}

func TestAsProcess(t *testing.T) {
	var fetches atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fetches.Add(1)
		io.WriteString(w, shop)
	}))
	defer site.Close()
	for want, stdin := range []string{site.URL + "/a\n" + site.URL + "/b", site.URL + "/cart", "cart"} {
		cmd := exec.Command(os.Args[0], "check")
		cmd.Env, cmd.Stdin = append(os.Environ(), asCommand+"=1"), strings.NewReader(stdin)
		out, _ := cmd.CombinedOutput()
		if got := cmd.ProcessState.ExitCode(); got != want || !strings.HasPrefix(string(out), []string{"allowed", "disallowed", "robots: "}[want]) {
			t.Errorf("%q: status %d, want %d; printed %q", stdin, got, want, out)
		}
	}
	if fetches.Load() != 2 {
		t.Errorf("%d fetches, want 2", fetches.Load())
	}
}
