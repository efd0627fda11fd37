package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestDiff(t *testing.T) {
	inFolder(t)
	runCases(t, []commandCase{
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
		{"diff https://down.example -", star + "Disallow: /", 2, "", "cannot be told"},
		{"diff -as google - https://down.example", star + "Disallow: /", 2, "", "cannot be told"},
		{"diff http://401.test faulty.txt", "", 0, "", "firewall"},
		{"diff -as google odd.txt -", star + "Disallow: /b\nUser-agent: Googlebot\nDisallow: /g\nCrawl-delay: 5", 0, "", ""},
		{"diff -as google - faulty.txt", star + "Disallow: /a:\nDisallow: /a%3A", 1,
			"for *:\n  opens /a:x\n    was disallowed by line 2 (disallow: /a:)\n    now allowed: no rule applies\n" +
				"  opens /a%3Ax\n    was disallowed by line 3 (disallow: /a%3A)\n    now allowed: no rule applies\n", ""},
	})
}

func TestDiffSaysWhatOpensOrClosesAsAWhole(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range [][3]string{
		{"Disallow: /a", "Disallow: /", "closes the whole site for *"},
		{"Disallow: /*", "", "opens the whole site for *"},
		{"", "Disallow: /\nAllow: /*.css", "closes the whole site, with exceptions, for *"},
		{"Disallow: /\nAllow: /a/", "Disallow: /", "closes the whole site for *"},
		{"Disallow: /old/", "Disallow: /é/*\nDisallow: /é/b/", "opens the whole folder /old/ for *\ncloses the whole folder /é/ for *"},
		{"Allow: /*.js", "Allow: /*.js\nDisallow: /abc/\nDisallow: /a/", "closes the whole folder /a/, with exceptions, for *\ncloses the whole folder /abc/, with exceptions, for *"},
		{"Allow: /*.js", "Allow: /*.js\nDisallow: /long/", "closes the whole folder /long/ for *"},
		{"", "Disallow: /a\nDisallow: /b/$\nDisallow: /*/c/", ""},
		{"", "Allow: /\nUser-agent: a, b\nDisallow: /", "closes the whole site for a, b"},
	} {
		write(t, "old.txt", star+c[0])
		stdout, _, _ := run("diff old.txt -", star+c[1])
		if got, _, _ := strings.Cut("\n"+stdout, "\nfor "); strings.TrimPrefix(got, "\n") != c[2] {
			t.Errorf("%q to %q:\n%s", c[0], c[1], stdout)
		}
	}
}

func TestDiffNamesAFirstGroupOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	old := star
	for i := range 45 {
		old += fmt.Sprintf("Disallow: /%d/\n", i)
	}
	write(t, "old.txt", old)
	edited := old + "User-agent: FooBot\nDisallow: /new"
	stdout, _, _ := run("diff old.txt -", edited)
	if strings.Count(stdout, "\n") > 16 || strings.Count(stdout, "the rules for * no longer bind it (45 changes)") != 1 || !strings.Contains(stdout, "closes /newx") {
		t.Errorf("got\n%s", stdout)
	}
	if stdout, _, _ := run("diff - old.txt", edited); !strings.Contains(stdout, "the rules for * now bind it (45 changes)") {
		t.Errorf("got\n%s", stdout)
	}
	if stdout, _, _ := run("diff -json old.txt -", edited); strings.Count(stdout, "\n") != 46 || strings.Count(stdout, `"cause":"first-group"`) != 45 {
		t.Errorf("got\n%s", stdout)
	}
}
