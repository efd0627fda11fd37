package lint_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/display"
	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/lint"
)

func ExampleCheck() {
	found, _ := lint.Check(strings.NewReader("User-agent: *\nDisallow: admin.php\n"))
	for _, d := range found {
		fmt.Println(d.Line, d.Severity, d.Code)
	}
	// Output: 2 error pattern-start
}

func check(tb testing.TB, text string) []lint.Diagnostic {
	tb.Helper()
	found, err := lint.Check(strings.NewReader(text))
	if err != nil {
		tb.Fatal(err)
	}
	return found
}

// brief returns the findings as "2 error code, ...".
func brief(found []lint.Diagnostic) string {
	var all []string
	for _, d := range found {
		all = append(all, fmt.Sprint(d.Line, " ", d.Severity, " ", d.Code))
	}
	return strings.Join(all, ", ")
}

const star = "User-agent: *\n"

// A firing is a file with one finding, at "line severity", whose message holds says.
type firing struct{ text, at, says string }

var codes = map[string]struct {
	fires  []firing
	misses []string
}{
	"outside-group": {[]firing{
		{"Disallow: /a\n" + star, "1 error", "User-agent: *"},
		{"Crawl-delay: 1\n" + star, "1 error", "Crawl-delay"},
		{"Content-Signal: search=yes\n" + star, "1 error", "ignored"},
		{"Content-Usage: search=y\n" + star, "1 error", "ignored"},
	}, []string{"Sitemap: https://a.example/s.xml\nHost: a.example\n" + star + "\n\nDisallow: /a"}},

	"pattern-start": {[]firing{
		{star + "Disallow: admin.php", "2 error", `"admin.php"`},
		{star + `Allow: "/a b"`, "2 error", "matches nothing"},
		{star + "Disallow: ftp://a.example/a", "2 error", "matches nothing"},
	}, []string{star + "Disallow:\nDisallow: *.php\nAllow: # nothing"}},

	"url-pattern": {[]firing{
		{star + "Disallow: https://a.example/a/*?b", "2 warning", `"/a/*?b"`},
		{star + "Disallow: HTTP://a.example", "2 warning", "replace this line"},
	}, []string{star + "Disallow: /go?to=https://a.example/"}},

	"several-paths": {[]firing{
		{star + "Disallow: /a /b", "2 error", "own line"},
		{star + "Disallow: / *reviews", "2 error", `write "/*reviews"`},
		{star + "Disallow: /a/, /b/", "2 error", "own line"},
		{star + "Disallow: /a,/b", "2 error", "own line"},
		{star + "Disallow: /a;/b", "2 warning", "own line"},
		{star + "Disallow: /a/,/b/", "2 error", "own line"},
		{star + "Disallow: *.gif\t*.png", "2 error", "own line"},
		{star + "Disallow: /User-agent: FooBot", "2 error", "own line"},
	}, []string{star + "Disallow: /a,b/c\nDisallow: /*,/\nDisallow: /a # /b\nDisallow: /wiki/Sitemap:Index"}},

	"inner-dollar": {[]firing{{star + "Disallow: /*.php$*", "2 warning", "%24"}},
		[]string{star + "Disallow: /*.php$\nDisallow: /deals/$30-off\nDisallow: /a%24b/\nDisallow: /a$b/"}},

	"blank-in-pattern": {[]firing{
		{star + "Disallow: /my files/", "2 warning", "%20"},
		{star + "Disallow: /* */", "2 warning", "%20"},
		{star + "Disallow: /a.htm\u200B", "2 warning", `\u200b`},
		{star + "Disallow:\u00A0/a", "2 warning", `\u00a0`},
	}, []string{star + "Disallow: \t/my%20files/ # a\u00A0b"}},

	"full-width": {[]firing{
		{star + "Disallow: /*？id", "2 error", `write "?"`},
		{star + "Disallow：/a", "2 warning", `write ":"`},
	}, []string{star + "Disallow: /wiki/東京（曖昧） # なぜ？"}},

	"misspelt-key": {[]firing{
		{star + "Dissallow: /a", "2 warning", `write "Disallow"`},
		{"User agent: *", "1 warning", `write "User-agent"`},
		{star + "Disallop: /a", "2 error", `write "Disallow"`},
		{star + "Dsialow: /a", "2 error", `write "Disallow"`},
		{star + "Alow: /a", "2 error", `write "Allow"`},
		{star + "Dis allow: /a", "2 error", "ignored"},
		{"User–agent: *", "1 error", `write "User-agent"`},
		{"# joined\n\uFEFFUser-agent: *", "2 warning", `\ufeff`},
		{star + "Disallow\u200E: /a", "2 warning", "read here"},
	}, []string{"USER-AGENT: *\ndisALLOW : /a"}},

	"missing-colon": {[]firing{
		{star + "Disallow /a", "2 warning", "some crawlers"},
		{star + "Disallow/a", "2 error", "ignored"},
		{star + "Disallow = /a", "2 error", "ignored"},
		{star + "Disallow", "2 error", "ignored"},
	}, []string{star + "Disallow:/a"}},

	"unreadable-line": {[]firing{
		{star + "Disallow: /a\n/b", "3 error", `"/b"`},
		{"https://a.example/s.xml", "1 error", `"https://a.example/s.xml"`},
		{"<!-- v2 -->\n" + star, "1 error", "v2"},
		{"Not Found", "1 error", "Not Found"},
	}, []string{"", "\uFEFF \t\r\n# Not Found\n"}},

	"unknown-key": {[]firing{{star + "Block: /a", "2 warning", `"Block"`}},
		[]string{star + "Host: a.example\nClean-param: ref /a\nRequest-rate: 1/5\nVisit-time: 0600-0845\nACAP-crawler: *"}},

	"noindex": {[]firing{{star + "Noindex: /a", "2 warning", "meta tag"}}, []string{star + "Disallow: /noindex"}},

	"local-sitemap": {[]firing{
		{"Sitemap: http://localhost:3000/map.xml", "1 warning", "public"},
		{"Sitemap: http://shop.LOCALHOST./map.xml", "1 warning", "public"},
		{"Sitemap: http://127.0.0.1/map.xml", "1 warning", "public"},
		{"Sitemap: http://0.0.0.0:4000/map.xml", "1 warning", "public"},
		{"Sitemap: https://[::1]/map.xml", "1 warning", "public"},
		{"Sitemap: http://192.168.1.5/map.xml", "1 warning", "public"},
		{"Sitemap: http://web:8080/map.xml", "1 warning", "public"},
		{"Sitemap: http://shop.local/map.xml", "1 warning", "public"},
	}, []string{"Sitemap: https://localhost.example.com:8443/local\nSitemap: http://192.0.2.1/map.xml\nSitemap: http://[2001:db8::1]/"}},

	"merged-groups": {[]firing{
		{star + "\nUser-agent: FooBot\nDisallow: /admin/", "3 error", `frees "*" of all the rules that follow`},
		{star + "\nUser-agent: FooBot\nDisallow: /admin/", "3 error", "if both are to obey"},
		{star + "Crawl-delay: 5\n\nUser-agent: BadBot\nDisallow: /\nDisallow: /a", "4 error", `line 5 also binds "*"`},
		{star + "# Disallow: /a\nUser-agent: BadBot\nDisallow: /", "3 error", `"*"`},
		{"User-agent: FooBot\nCrawl-delay: 5\nUser-agent: BadBot\nAllow: /a\nDisallow: /b", "3 warning", `"FooBot"`},
		{"User-agent: FooBot\nCrawl-delay: 5\n" + star + "Disallow: /", "3 warning", `"FooBot"`},
	}, []string{
		star + "Crawl-delay: 5\nDisallow:\nUser-agent: BadBot\nDisallow: /",
		star + "Crawl-delay: 5\nUser-agent: FooBot\nCrawl-delay: 9",
		star + "Crawl-delay: 5\nUser-agent: FooBot\nAllow: /",
		star + "Crawl-delay: 5\n" + star + "Disallow: /",
		star + "User-agent: FooBot\nCrawl-delay: 5\nDisallow: /",
		"User-agent: FooBot\nCrawl-delay: 5\n" + star + "Disallow: /a",
		"User-agent: FooBot\n\n# more\nUser-agent: BarBot\nDisallow: /",
	}},

	"agent-name": {[]firing{
		{"User-agent:", "1 error", "names no crawler"},
		{"User-agent: *bot*", "1 error", "names no crawler"},
		{"User-agent: FooBot, BarBot", "1 warning", "list"},
		{"User-agent: Offline Explorer", "1 warning", `read here as "Offline"`},
		{"User-agent: FooBot/2.1", "1 warning", `read here as "FooBot"`},
		{"User-agent: Mozilla/5.0 (compatible; FooBot/2.1)", "1 warning", `read here as "FooBot"`},
		{`User-agent: "TinEye"`, "1 warning", `read here as "TinEye"`},
		{"User-agent: Tin\u2011Eye", "1 warning", `read here as "Tin-Eye"`},
		{"User-agent: \u200BTinEye", "1 warning", "read here"},
		{"User-agent: FooBot-2.1", "1 warning", `"FooBot"`},
		{"User-agent: Googlebot Image", "1 error", `write "Googlebot-Image"`},
		{"User-agent: Googlebot2", "1 warning", `"Googlebot"`},
	}, []string{"User-agent: MJ12bot\nUser-agent: archive.org_bot\nUser-agent: 008\nUser-agent: Googlebot-News\nUser-agent: * # all"}},

	"rule-on-agent-line": {[]firing{
		{"User-agent: * Disallow: /a", "1 warning", `"Disallow: /a"`},
		{"User-agent: * Disallow: /a Allow: /a/b", "1 warning", "read here"},
		{star + "User-agent: GPTBot Disallow: /\nDisallow: /a", "2 warning", "move this line above line 1"},
		{star + "User-agent: GPTBotDisallow: /\nDisallow: /a", "2 error", "move this line above line 1"},
		{"User-agent: FooBotDisallow: /", "1 error", `"Disallow: /"`},
	}, []string{"User-agent: AllowBot # Disallow: /a"}},

	"duplicate-rule": {[]firing{
		{star + "Disallow: /é\nDisallow: /%c3%a9", "3 warning", "line 2"},
		{star + "Allow: /a\nUser-agent: FooBot\nAllow: /a\n" + star + "Allow: /a", "6 warning", "line 2"},
	}, []string{star + "Disallow: /a\nDisallow: /A\nDisallow: /a/\nUser-agent: FooBot\nDisallow: /a",
		star + "Disallow: /wiki/Special:\nDisallow: /wiki/Special%3A"}},

	"google-differs": {[]firing{
		{fixture.UTF16(star+"Disallow: /a\nDisallow: /b", binary.LittleEndian), "2 error", "UTF-16"},
		{star + "Disallow:\u00A0/a", "2 error", `may fetch "/ax"`},
		{"User-agent: * Disallow: /a", "1 error", "does not read this line"},
		{star + "Disallow: /my files", "2 error", "matches no request"},
		{star + "Disallow: https://a.example/a", "2 error", "matches no request"},
		{star + "Disallow: /admin/\nUser_agent: BadBot\nDisallow: /", "4 error", "the whole site"},
		{star + "Disallow: /d/\nAllow: /d/index.html", "3 error", `"/d/"`},
		{"User-agent: a, Googlebot\nDisallow: /a$", "2 error", "correct line 1"},
		{star + "Disallow: /\nAllow：/a", "3 warning", "will not fetch"},
		{star + "Disallowance: /a", "2 warning", "one of its rules"},
	}, []string{
		star + "Disallow: /é\nDisallow: /a%3A\nDisallow: /a:\nDisallow: /*.php$\nAllow: /d/index.html\nDisallow: /a$b\nDisallow: /robots.txt$",
		star + "Disallow: /%c3%a9\nDisallow: /b/*%2B*\nDisallow: /b/*%2b*",
		star + "Disallow: /my\nDisallow: /my files\nUser-agent: FooBot\nDisallow:\u00A0/",
	}},

	"cancelled-disallow": {[]firing{
		{star + "Disallow: /a\nAllow: /a", "2 error", "line 3"},
		{star + "Allow: /a\nDisallow: /a", "3 error", "line 2"},
	}, []string{star + "Disallow: /a\nAllow: /a$\nAllow:\nDisallow:\nUser-agent: FooBot\nAllow: /a"}},

	"bad-crawl-delay": {[]firing{
		{star + "Crawl-delay: -1", "2 error", "ignored"},
		{star + "Crawl-delay:", "2 error", "ignored"},
		{star + "Crawl-delay: 0,5s", "2 warning", `write "0.5"`},
	}, []string{star + "Crawl-delay: 0.5"}},

	"relative-sitemap": {[]firing{
		{"Sitemap: /s.xml", "1 warning", "https://"},
		{"Sitemap: http:///s.xml", "1 warning", "host"},
		{"Sitemap: https://https://a.example/s.xml", "1 error", "no usable host"},
		{"Sitemap: http://HTTPS//a.example/s.xml", "1 error", "no usable host"},
		{"Sitemap: https://a.example:sitemap.xml", "1 error", "no usable host"},
	}, []string{"Sitemap: HTTPS://a.example/s.xml"}},

	"cut-pattern": {[]firing{
		{star + "Disallow: /#/admin", "2 error", "whole site"},
		{star + "Disallow: /*# ", "2 error", "whole site"},
		{star + "Allow: /a#b # note", "2 error", `"/a#b" is "/a"`},
	}, []string{star + "Disallow: /a #b\nDisallow: /b# note\nDisallow: /c#in two words\nDisallow:#/d"}},

	"empty-group": {[]firing{
		{star + "Disallow: /a\nUser-agent: FooBot\nCrawl-delay: 5", "3 warning", `"FooBot" has`},
		{star + "Disallow: /\nAllow: /a\nUser-agent: FooBot\nCrawl-delay: 5", "4 warning", `"FooBot" has`},
		{star + "Disallow: /\nUser-agent: FooBot\nCrawl-delay: 5", "3 error", `"FooBot" has`},
		{"User-agent: a\n" + star + "Disallow: /a\nUser-agent: A\nUser-agent: b\nUser-agent: c", "5 warning", `"b" (with 1 more)`},
	}, []string{
		star + "Disallow: /a\nUser-agent: FooBot\nDisallow:",
		star + "Disallow:\nUser-agent: FooBot\nCrawl-delay: 5",
		star + "Disallow: /a\nUser-agent: FooBot\n" + star + "Crawl-delay: 5",
	}},

	"dead-rule": {[]firing{
		{star + "Disallow: /shop/\nAllow: /shop/*", "2 error", "line 3"},
		{star + "Disallow: /*.pdf$\nUser-agent: a\nAllow:\n" + star + "Allow: /.pdf$", "6 error", "allows nothing"},
		{star + "Allow: */a\nDisallow: /a*", "3 error", "wins a tie"},
	}, []string{
		star + "Disallow: /shop/\nAllow: /shop/*x\nDisallow: /shop/a*\nAllow: /shop/$",
		star + "Disallow: /shop/\nUser-agent: a\nAllow: /shop/*",
		star + "Disallow: /?a/b\nAllow: /*a/b*",
	}},

	"regexp-syntax": {[]firing{
		{star + "Disallow: /item/[0-9]+", "2 error", `"[0-9]"`},
		{star + `Disallow: /*\.php`, "2 error", "plain text"},
		{star + "Disallow: /*.(gif|png)$", "2 error", "plain text"},
		{star + "Disallow: /page/.+", "2 error", "plain text"},
	}, []string{star + "Disallow: /*?a[]=1\nDisallow: /*f[type]\nDisallow: /a_(b)\nDisallow: /.*\nDisallow: /c++\nDisallow: /{0}"}},

	"markup-in-value": {[]firing{
		{star + "Disallow: /a<br>", "2 error", `no longer means "/a"`},
		{star + "Disallow: /a <BR /></p>", "2 error", "remove it"},
		{"User-agent: *<br>", "1 error", "remove it"},
		{"Sitemap: https://a.example/s.xml<br/>", "1 error", "remove it"},
	}, []string{star + "Disallow: /a # <br>"}},

	"misspelt-agent": {[]firing{
		{"User-agent: Gooblebot", "1 warning", `"Googlebot"`},
		{"User-agent: gpt-bot", "1 warning", `"GPTBot"`},
		{"User-agent: __usage_ai_training", "1 warning", `write "__usage_ai-training"`},
		{"User-agent: usage-ai-training", "1 warning", `write "__usage_ai-training"`},
		{"User-agent: _usage_ai-training", "1 warning", `write "__usage_ai-training"`},
		{"User-agent: __usage_AI training", "1 warning", `write "__usage_ai-training"`},
		{"User-agent: __usage_ai-trainingg", "1 warning", `write "__usage_ai-training"`},
		{"User-agent: __usage_train-ai", "1 warning", `write "__usage_ai-training"`},
		{"User-agent: ai-training", "1 warning", `write "__usage_ai-training"`},
		{"User-agent: **usage_ai-training**", "1 warning", `write "__usage_ai-training"`},
		{"User-agent: __usage:ai-training", "1 warning", `write "__usage_ai-training"`},
	}, []string{"User-agent: GOOGLEBOT\nUser-agent: Pingbot\nUser-agent: Yandex\nUser-agent: Googlebot-News", "User-agent: __Usage_AI-Training\nUser-agent: __usage_search\nUser-agent: TrainingBot"}},

	"several-sitemaps": {[]firing{
		{"Sitemap: https://a.example/1.xml https://a.example/2.xml", "1 error", "own Sitemap line"},
		{"Sitemap: https://a.example/1.xml,https://a.example/2.xml", "1 error", "own Sitemap line"},
	}, []string{"Sitemap: https://a.example/map?site=https://b.example/"}},

	"bad-request-rate": {[]firing{{star + "Request-rate: 10", "2 error", `"1/5"`}, {star + "Request-rate: 1/5 99-1", "2 error", "ignored"}},
		[]string{star + "Request-rate: 1/10s 0600-0845"}},

	"bad-visit-time": {[]firing{{star + "Visit-time: 6am-9am", "2 error", "UTC"}}, []string{star + "Visit-time: 23:00-04:00"}},

	"bad-license": {[]firing{{"License: CC-BY", "1 error", "full URL"}}, []string{"License: https://a.example/license.xml"}},

	"bad-content-usage": {[]firing{
		{star + "Content-Usage: train-ai = n", "2 error", "does not parse"},
		{star + "Content-Usage: /a search=y, train-ai=no", "2 error", `"train-ai"`},
	}, []string{star + "Content-Usage: /a train-ai=n, new-label=y\nContent-Usage: /b"}},

	"bad-content-signal": {[]firing{
		{star + "Content-Signal: search=yes ai-train=no", "2 error", "between commas"},
		{star + "Content-Signal: ai-train=n", "2 error", `"n"`},
	}, []string{star + "Content-Signal: /a Search = YES,ai-train=no, use=reference"}},

	"html-page": {[]firing{
		{"\n<!DOCTYPE html>\n" + strings.Repeat("color: red\n<p>caf\xE9\n", 50_000), "2 error", "may fetch everything"},
		{"Warning: oops\n<br />\n<b>Fatal</b>", "2 error", "plain text"},
		{"<html><body>\nUser-agent: *<br>\nDisallow: /a<br>", "1 error", "leaves whole"},
		{star + "Disallow: /a\n<html>\n<p>Hello\n", "3 error", "starts here"},
	}, []string{"# <html>\n" + star + "Disallow: /<html>"}},

	"rich-text": {[]firing{{"{\\rtf1\\ansi\n\\f0 User-agent: *\\\nDisallow: /a}", "1 error", "plain text"}}, []string{`# {\rtf1`}},

	"not-utf8": {[]firing{
		{"\x1F\x8B\x08", "1 error", "gzip"},
		{star + "# caf\xE9\n# caf\xE9", "2 warning", "save"},
		{star + "# caf\xE9\nDisallow: /caf\xE9", "3 error", "misses"},
		{fixture.UTF16(star, binary.LittleEndian), "1 warning", "UTF-16"},
		{fixture.UTF16(star+"Disallow: /a\n", binary.BigEndian)[2:], "1 error", "NUL"},
	}, []string{"\uFEFF" + star + "Disallow: /café\nDisallow: /caf%E9"}},

	"too-large": {[]firing{{star + strings.Repeat("#", robots.MaxSize), "2 error", "500 KiB"}},
		[]string{strings.Repeat("#", robots.MaxSize-1) + "\n"}},
}

// checkFor leaves out google-differs, which many faults bring with them, or else leaves only that.
func checkFor(t *testing.T, code, text string) []lint.Diagnostic {
	return slices.DeleteFunc(check(t, text), func(d lint.Diagnostic) bool { return (d.Code == "google-differs") != (code == "google-differs") })
}

func TestCodes(t *testing.T) {
	for code, c := range codes {
		t.Run(code, func(t *testing.T) {
			for _, f := range c.fires {
				if found := checkFor(t, code, f.text); brief(found) != f.at+" "+code || !strings.Contains(found[0].Message, f.says) {
					t.Errorf("%.80q: got %.400v, want one %s that says %s", f.text, found, f.at, f.says)
				}
			}
			for _, text := range c.misses {
				if found := checkFor(t, code, text); len(found) > 0 {
					t.Errorf("%.80q: got %v, want none", text, found)
				}
			}
		})
	}
}

func TestEveryCodeIsTestedAndDocumented(t *testing.T) {
	want := slices.Sorted(maps.Keys(codes))
	find := func(expr, text string) (all []string) {
		for _, m := range regexp.MustCompile(expr).FindAllStringSubmatch(text, -1) {
			all = append(all, m[1])
		}
		slices.Sort(all)
		return slices.Compact(all)
	}
	if diff := cmp.Diff(want, find("(?m)^\\| `([a-z0-9-]+)` ", fixture.Read(t, "../docs/lint.md"))); diff != "" {
		t.Errorf("docs/lint.md:\n%s", diff)
	}
	files, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	source := ""
	for _, f := range files {
		if !strings.HasSuffix(f.Name(), "_test.go") && !f.IsDir() {
			source += fixture.Read(t, f.Name())
		}
	}
	if diff := cmp.Diff(want, find(`(?:report|replace)\w*\([^"\n]*, "([a-z0-9-]+)",\s`, source)); diff != "" {
		t.Errorf("the source:\n%s", diff)
	}
}

func TestSeveralFindingsComeInOrderOfLine(t *testing.T) {
	text := star + "Disallow: /a\nDisallow:/*？id =\nAllow: /a\n"
	want := "2 error cancelled-disallow, 3 error full-width, 3 warning blank-in-pattern, 3 error google-differs"
	for _, end := range []string{"\n", "\r\n", "\r"} {
		if got := brief(check(t, strings.ReplaceAll(text, "\n", end))); got != want {
			t.Errorf("with %q: got %s, want %s", end, got, want)
		}
	}
}

func TestNamesThatOnlyShareATokenAreNoDuplicates(t *testing.T) {
	got := brief(check(t, "User-agent: Web Copier\nDisallow: /\nUser-agent: Web Sucker\nDisallow: /"))
	if want := "1 warning agent-name, 3 warning agent-name"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestReadError(t *testing.T) {
	broken := errors.New("broken")
	if found, err := lint.Check(io.MultiReader(strings.NewReader("junk\n"), iotest.ErrReader(broken))); found != nil || !errors.Is(err, broken) {
		t.Errorf("got %v, %v", found, err)
	}
}

func checkShape(t *testing.T, found []lint.Diagnostic) {
	t.Helper()
	for i, d := range found {
		if _, known := codes[d.Code]; !known || d.Line < 1 || i > 0 && d.Line < found[i-1].Line ||
			d.Message != display.Safe(d.Message) || len(d.Message) > 2000 {
			t.Fatalf("bad diagnostic %+v", d)
		}
	}
}

func TestCorpus(t *testing.T) {
	for _, f := range fixture.Corpus(t) {
		found := check(t, f.Text)
		checkShape(t, found)
		if strings.HasPrefix(strings.ToLower(strings.TrimSpace(f.Text)), "<!doctype") && len(found) != 1 {
			t.Errorf("%s is an HTML page, and has %d findings", f.Name, len(found))
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add("User-agent: \x1b[2J a\nCrawl-delay: \x07\nUser-agent: b\nDisallow: http://\x9b/ \u202e$x\n\x1b" + strings.Repeat("x", 5000))
	f.Add("User-agent Disallow: /")
	f.Add("User-agent a b Sitemap: /\nUser-agent: *\nUser-agent Allow: /")
	for _, c := range codes {
		if text := c.fires[0].text; len(text) < 1000 {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) { checkShape(t, check(t, text)) })
}

// costly adds files that aim at the linter's own state.
func costly(size int) []fixture.Worst {
	half := func(line func(i int) string) string {
		var b strings.Builder
		for i := 0; b.Len() < size/2-50; i++ {
			b.WriteString(line(i))
		}
		return b.String()
	}
	rules := half(func(i int) string { return "Disallow:/" + fixture.Word(i, 4) + "\n" })
	return append(fixture.WorstCases(size),
		fixture.Worst{Name: "parts", Text: half(func(i int) string { return "User-agent:" + fixture.Word(i, 4) + "\nHost:\n" }) + rules},
		fixture.Worst{Name: "rivals", Text: star + half(func(i int) string { return "Allow:/*a*a*b" + fixture.Word(i, 3) + "\n" }) +
			half(func(i int) string { return "Disallow:/aaaabcdefghijklmnopqrstuvwxyz" + fixture.Word(i, 3) + "\n" })},
		fixture.Worst{Name: "long-name", Text: "User-agent:" + half(func(int) string { return "a" }) + "\n" + rules},
		fixture.Worst{Name: "labels", Text: star + "Content-Usage:" + half(func(i int) string { return fixture.Word(i, 4) + "=y," }) + "a=n"})
}

func TestAllocationIsLinear(t *testing.T) {
	perByte := func(text string) int64 { return fixture.Allocated(func() { check(t, text) }) / int64(len(text)) }
	tenth := costly(10_000)
	for i, w := range costly(100_000) {
		if small, large := perByte(tenth[i].Text), perByte(w.Text); large > 3*small+50 {
			t.Errorf("%s: allocated %d bytes for each in the file, and %d at a tenth of the size", w.Name, large, small)
		}
	}
}

// BenchmarkWorst shows a linear cost as the same MB/s at both sizes.
func BenchmarkWorst(b *testing.B) {
	tenth := costly(robots.MaxSize / 10)
	for i, w := range costly(robots.MaxSize) {
		for j, text := range []string{tenth[i].Text, w.Text} {
			b.Run(w.Name+[]string{"/tenth", "/full"}[j], func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					check(b, text)
				}
			})
		}
	}
}

func TestOneLineGroupIsItsOwn(t *testing.T) {
	for text, want := range map[string]string{
		star + "User-agent: a Disallow: /x\nDisallow: /x":                  "",
		star + "Crawl-delay: 1\nUser-agent: a Disallow: /\nAllow: /":       "",
		star + "User-agent: a Allow: /x\nDisallow: /x\nDisallow: /x":       "4 warning duplicate-rule",
		star + "User-agent: a Allow: /x\n\nUser-agent: b\nDisallow: /":     "4 error merged-groups",
		star + "User-agent: a Allow: /x User-agent: b\nDisallow: /private": "2 warning empty-group",
	} {
		found := slices.DeleteFunc(check(t, text), func(d lint.Diagnostic) bool {
			return d.Code == "rule-on-agent-line" || d.Code == "google-differs"
		})
		if brief(found) != want {
			t.Errorf("%q: got %s, want %s", text, brief(found), want)
		}
	}
}

func TestGoogleDiffersSaysWhatToWriteUnlessAnotherFindingDoes(t *testing.T) {
	for text, hasAdvice := range map[string]bool{star + `Disallow: /a"b`: true, star + "Disallow: /a b": false} {
		message := checkFor(t, "google-differs", text)[0].Message
		if strings.Contains(message, "type it again") != hasAdvice || strings.Contains(message, " here") {
			t.Errorf("%q: %s", text, message)
		}
	}
}

func TestGroupForTrainingFreesNoCrawler(t *testing.T) {
	for _, rules := range []string{"", "Disallow: /\nAllow: /press-kit/"} {
		if found, err := lint.Check(strings.NewReader(star + "Disallow: /\n\nUser-agent: __usage_ai-training\n" + rules)); found != nil || err != nil {
			t.Error(found, err)
		}
	}
}
