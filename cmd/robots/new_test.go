package main

import (
	"strings"
	"testing"
)

func TestNewClosesADollarSignToGoogleToo(t *testing.T) {
	file, stderr, _ := run("new -disallow /odata/$metadata", "")
	stdout, _, _ := run("check -table -file - -agents Googlebot,FooBot /odata/$metadata", file)
	if stderr != "" || !strings.HasSuffix(stdout, "\tdisallowed\tdisallowed\n") {
		t.Errorf("%s%s%s", file, stderr, stdout)
	}
}

func TestNew(t *testing.T) {
	inFolder(t)
	runCases(t, []commandCase{
		{"new", "", 0, "User-agent: *\nDisallow:\n", ""},
		{"new -disallow /a/ -allow /a/b -disallow /c -disallow /c -block GPTBot -block CCBot -delay 5 -sitemap https://a.example/s.xml", "", 0,
			"User-agent: *\nAllow: /a/b\nDisallow: /a/\nDisallow: /c\nCrawl-delay: 5\n\nUser-agent: GPTBot\nUser-agent: CCBot\nDisallow: /\n\nSitemap: https://a.example/s.xml\n", ""},
		{"new -disallow admin", "", 2, "", `"admin" starts with neither`},
		{"new -disallow /a /b", "", 2, "", "repeat the flag"},
	})
}
