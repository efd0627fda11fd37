package robots_test

// These tests hold the ways in which real sites say no, and real crawlers ask,
// that a literal reading of the RFC would answer with "allowed".

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
)

const amazonbot = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_10_1) AppleWebKit/600.2.5 (KHTML, like Gecko) " +
	"Version/8.0.2 Safari/600.2.5 (Amazonbot/0.1; +https://developer.amazon.com/support/amazonbot)"

// refusedBy checks that line, or no line if it is 0, refuses target to agent.
func refusedBy(t *testing.T, line int, text, agent, target string) {
	t.Helper()
	expect(t, fixture.File{Text: text}, parse(text), fixture.Query{Agent: agent, Target: target, Allowed: line == 0, Line: line})
	agreesWithReference(t, text, []string{agent}, []string{target})
}

func TestNameAnywhereInABrowsersHeader(t *testing.T) {
	for name, header := range map[string]string{
		"Amazonbot":  amazonbot,
		"Applebot":   "Mozilla/5.0 (Macintosh) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.4 Safari/605.1.15 (Applebot/0.1; +http://www.apple.com/go/applebot)",
		"Bytespider": "Mozilla/5.0 (Linux; Android 8.0) AppleWebKit/537.36 Chrome/49.0 Mobile Safari/537.36; Bytespider",
		"Diffbot":    "Mozilla/5.0 (Windows; U; rv:1.9.1.2) Gecko/20090729 Firefox/3.5.2 (.NET CLR 3.5.30729; Diffbot/0.1; +http://www.diffbot.com)",
		"Foo":        "mozilla/5.0 (X11)\tFoo/V2",
		"A-Crawler":  " “MOZILLA/5.0 (X11),A\u2011CRAWLER” ",
		"LongBot":    "Mozilla/5.0 " + strings.Repeat("(x) ", 500) + "LongBot",
	} {
		refusedBy(t, 5, "User-agent: *\nUser-agent: Mozilla\nAllow: /\nUser-agent: "+name+"\nDisallow: /\n", header, "/")
	}
}

func TestLostLineBreaks(t *testing.T) {
	for _, line := range []string{
		"User-agent: GPTBot Disallow: /", "user agent:GPTBot\tDISALOW :/ # no", "User-agent GPTBot\u00A0Disallow：/",
		"User-agent: GPTBot \u200BDisallow\u200E: /", "User-agent: a User agent: GPTBot Crawl delay: 1 Disallow: / Allow: /b",
		"User-agent: Disallow: /b User-agent: GPTBot Disallow: / Sitemap: https://a.test/s", "User-agent: GPTBot Disallow: / Content-Signal: search=no",
	} {
		text := line + "\nUser-agent: *\nAllow: /\n"
		refusedBy(t, 1, text, "GPTBot", "/a")
		if !parse(text).Allowed("OtherBot", "/a") {
			t.Errorf("%q binds another agent", line)
		}
	}
	p := parse("User-agent: a Disallow: /x y: z\r\nDisallow: /b Allow: /c\nUser-agent: bDisallow: /\nUser-agent: c Disallow /d")
	want := []string{"{1 user-agent a}", "{3 user-agent bDisallow: /}", "{4 user-agent c Disallow /d}", "{1 disallow /x y: z}", "{2 disallow /b Allow: /c}", "false <nil>"}
	if diff := cmp.Diff(want, contents(p)); diff != "" {
		t.Error(diff)
	}
}

func TestInvisibleCharacters(t *testing.T) {
	for _, c := range []string{"\u200B", "\u200D", "\u2060", "\u00AD", "\u202A", "\uFEFF", " \u200E\u00A0", "\U000E0001"} {
		for _, form := range []string{
			"\n@User-agent: a\n@Disallow: /x", "\nUser-agent@: a\nDisallow@:/x", "\nUser-agent: @a@\nDisallow: @/x@",
			"\nUser-agent @a\nDisallow@ /x @# c", "\nUser-agent: b,@a\nDisallow: /x",
		} {
			refusedBy(t, 3, strings.ReplaceAll(form, "@", c)+"\n", "a", "/x")
		}
	}
}

func TestQuotesAndHyphensInNames(t *testing.T) {
	for _, name := range []string{`"Tin-Eye"`, "'Tin-Eye'", "“Tin-Eye”", "‘ Tin-Eye ’", `"a", "Tin-Eye"`, `"*"`, "Tin\u2010Eye", "Tin\u2011Eye/1", "Tin\u2013Eye"} {
		refusedBy(t, 2, "User-agent: "+name+"\nDisallow: /\n", "Tin-Eye", "/")
	}
	refusedBy(t, 2, "User-agent: Tin-Eye\nDisallow: /\n", "'Tin\u2011Eye'", "/")
	refusedBy(t, 0, "User-agent: Tin\u2011Eye\nDisallow: /\n", "Tin", "/")
}

func TestEscapesThatCompareAlike(t *testing.T) {
	for _, c := range "!'(),:@&+/;=?" {
		line := 0
		if strings.ContainsRune("!'(),:@", c) {
			line = 2
		}
		plain, escaped := fmt.Sprintf("/a%cb", c), fmt.Sprintf("/a%%%xb", c)
		refusedBy(t, line, "User-agent: *\nDisallow: "+plain, "a", escaped)
		refusedBy(t, line, "User-agent: *\nDisallow: "+escaped, "a", plain)
	}
}

func TestDotSegments(t *testing.T) {
	const text = "User-agent: *\nDisallow: /private\nDisallow: /d/$\nDisallow: /q?u=/a\nDisallow: http://h.test/hosted\nDisallow: /robots\n"
	for target, line := range map[string]int{
		"/pub/../private": 2, "/pub/%2e%2e/private": 2, "/pub/.%2E/private": 2, "/./private": 2, "/../../private": 2,
		"/a.b/c/../../private": 2, "/private/../pub": 2, "https://h.test/a/../private#x": 2,
		"/d/.": 3, "/d/e/..": 3, "/d//..": 3, "/a/../q?u=%2Fa": 4, "http://h.test/./hosted": 5,
		"/a//../private": 0, "/a/..private": 0, "/a../private": 0, "/a?/../private": 0, "/a/..%2Fprivate": 0, "/./robots.txt": 0,
	} {
		refusedBy(t, line, text, "a", target)
	}
}

func TestGzipIsNoText(t *testing.T) {
	packed := gzipped(strings.NewReader(privateRules))
	for i, p := range []*robots.Policy{
		parse(string(packed)), parse("\x1F\x8B"), robots.Parse(cutAt(string(packed), 1)), robots.ParseResponse("", 200, bytes.NewReader(packed)),
	} {
		if outcome(p) != "closed" || !strings.Contains(p.Err().Error(), "gzip") {
			t.Errorf("policy %d is %s: %v", i, outcome(p), p.Err())
		}
	}
}

func TestEmptyBodyIsAnEmptyFile(t *testing.T) {
	for _, status := range []int{200, 204} {
		for _, coding := range []string{"gzip", "x-gzip", "br"} {
			for _, chunked := range []bool{false, true} {
				fetch(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Content-Encoding", coding)
					w.WriteHeader(status)
					if chunked {
						http.NewResponseController(w).Flush()
					}
				}), "open")
			}
		}
	}
}
