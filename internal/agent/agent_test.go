package agent

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestTokens(t *testing.T) {
	for value, want := range map[string]string{
		"*": "*", "* x": "*", `"*"`: "*", "*x": "", "": "", "a.": "a", "a.b_c-1/2": "a.b_c-1", "aé": "a", "a, B/1,,c": "a B c",
		"a (b, c)": "a", "Mozilla/": "Mozilla", "Mozilla/5.0 (COMPATIBLE; b.)": "b", "mozillas/compatible; b": "mozillas",
		"Mozilla/compatible;b": "b", "“a\u2011b”": "a-b",
	} {
		if got := strings.Join(slices.Collect(Tokens(value)), " "); got != want {
			t.Errorf("Tokens(%q) = %q, want %q", value, got, want)
		}
		for _, token := range strings.Fields("* a b c A-B mozilla z") {
			if got := Mentions(value, token); got != slices.Contains(strings.Fields(strings.ToLower(want)), strings.ToLower(token)) {
				t.Errorf("Mentions(%q, %q) = %v", value, token, got)
			}
		}
	}
}

func TestNames(t *testing.T) {
	for header, want := range map[string]string{
		"FooBot/1 (BarBot/2)": "FooBot",
		"Mozilla/5.0 Safari/1 (like OtherBot/1) A/v2; bspider http://c.test/bot": "a bspider mozilla",
		"Mozilla/5.0 (compatible; Acme Price Spider/1.0)":                        "acme",
		"Mozilla/5.0 (X11) Web Crawler; Bot/v2 ABot":                             "abot mozilla",
		"Mozilla/5.0 (compatible; Spider/1.0)":                                   "spider",
		" Mozilla/5.0 (compatible; Foo) Bar/1":                                   "foo bar",
		"Mozilla/5.0 (compatible; MSIE 9) Bar/1":                                 "bar msie",
	} {
		for range 2 { // the second time is from memory
			if got := strings.Join(Names(new([1]string), header), " "); got != want {
				t.Errorf("Names(%q) = %q, want %q", header, got, want)
			}
		}
	}
}

func TestKeptHeaders(t *testing.T) {
	for i := range 4 * len(searched) { // so that some share a place
		name := fmt.Sprint("b", i)
		if got := cachedNames("Mozilla/5.0 " + name + "/1"); got[0] != name {
			t.Fatalf("%s: %q", name, got)
		}
	}
	for size, want := range map[int]bool{maxKeptHeader: true, maxKeptHeader + 1: false} {
		header := "Mozilla/" + strings.Repeat("5", size-len("Mozilla/"))
		if kept := testing.AllocsPerRun(5, func() { cachedNames(header) }) == 0; kept != want {
			t.Errorf("a header of %d bytes: kept = %v", size, kept)
		}
	}
}

func TestCompare(t *testing.T) {
	if Compare("z", "aa") >= 0 || Compare("aB", "Ac") >= 0 || Compare("Ab", "aB") != 0 || Compare("b", "A") <= 0 {
		t.Error("tokens are not in order of length and then of lower case")
	}
}
