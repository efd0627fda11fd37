package main

import (
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/robots/robots/internal/fixture"
)

func TestLint(t *testing.T) {
	inFolder(t)
	runCases(t, []commandCase{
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
		{"lint -ignore Pattern-Start,duplicate faulty.txt", "", 0, "", `"duplicate" in -ignore is no code`},
	})
}

func TestIgnoreKnowsEveryCode(t *testing.T) {
	var want []string
	for _, m := range regexp.MustCompile("(?m)^\\| `([a-z0-9-]+)` ").FindAllStringSubmatch(fixture.Read(t, "../../docs/lint.md"), -1) {
		want = append(want, m[1])
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), lintCodes); diff != "" {
		t.Error(diff)
	}
}
