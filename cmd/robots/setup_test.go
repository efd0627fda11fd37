package main

import (
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/robots/robots/internal/fixture"
)

// This file is the made-up files and sites that the tests use, and the ways to run the command on them.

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

const star = "User-agent: *\n"

func write(tb testing.TB, name, text string) {
	tb.Helper()
	if err := os.WriteFile(name, []byte(text), 0o700); err != nil {
		tb.Fatal(err)
	}
}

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

// oddWeb adds hosts that are named after the status of their robots.txt, and a few more.
func oddWeb(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimSuffix(r.URL.Host, ".test")
	status, err := strconv.Atoi(name)
	switch {
	case err == nil:
		w.WriteHeader(status)
	case name == "loop":
		http.Redirect(w, r, "/robots.txt", http.StatusFound)
	default:
		web(w, r)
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
		"shop.example.txt": shop, "zip.example.txt": "\x1F\x8B", "edited.txt": edited,
		"odd.txt":   star + "Disallow:\u00A0/a\nDisallow: /b\nUser-agent: Googlebot\nDisallow: /g\nCrawl-delay: 5",
		"page.html": "<html>Hello", "large.txt": shop + strings.Repeat("#", 600<<10),
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

type commandCase struct {
	line, stdin string
	status      int
	stdout      string
	stderr      string // a part of it, or "" for none
}

func runCases(t *testing.T, cases []commandCase) { runCasesOn(t, fixture.Fake(oddWeb), cases) }

func runCasesOn(t *testing.T, transport http.RoundTripper, cases []commandCase) {
	for _, c := range cases {
		stdout, stderr, status := runOn(transport, c.line, c.stdin)
		if diff := cmp.Diff(c.stdout, stdout); diff != "" || status != c.status || !strings.Contains(stderr, c.stderr) || c.stderr == "" && stderr != "" {
			t.Errorf("robots %s < %.60q: status %d, want %d; stderr %q, want %q; stdout:\n%s", c.line, c.stdin, status, c.status, stderr, c.stderr, diff)
		}
	}
}

// verdicts returns a letter for each line: "i" for indexable, "x" for not, and "?" for no answer.
func verdicts(stdout string) (letters string) {
	for line := range strings.Lines(stdout) {
		verdict, _, _ := strings.Cut(line, "\t")
		letters += map[string]string{"indexable": "i", "not indexable": "x", "no answer": "?"}[verdict]
	}
	return letters
}
