package compose_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/compose"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/lint"
	"github.com/robots/robots/robotstest"
)

func ExampleFile() {
	text, err := compose.File{
		Comment: "Ask us for access.",
		Groups: []compose.Group{
			{Agents: []string{"FooBot"}},
			{Agents: []string{"*"}, Allow: []string{"/admin/help"}, Disallow: []string{"/admin/", compose.Literal("/50% *off*")}, CrawlDelay: 1500 * time.Millisecond},
		},
		Sitemaps: []string{"https://example.com/sitemap.xml"},
	}.MarshalText()
	fmt.Print(string(text), err)
	// Output:
	// # Ask us for access.
	//
	// User-agent: FooBot
	// Disallow:
	//
	// User-agent: *
	// Allow: /admin/help
	// Disallow: /admin/
	// Disallow: /50%%20%2Aoff%2A
	// Crawl-delay: 1.5
	//
	// Sitemap: https://example.com/sitemap.xml
	// <nil>
}

func TestErrorsNameTheValue(t *testing.T) {
	group := func(g compose.Group) compose.File {
		g.Agents = append(g.Agents, "a")
		return compose.File{Groups: []compose.Group{g}}
	}
	record := func(key, value string) compose.File {
		return group(compose.Group{Records: []robots.Record{{Key: key, Value: value}}})
	}
	cases := map[string]compose.File{
		"no agents": {Groups: []compose.Group{{}}}, "-1s": group(compose.Group{CrawlDelay: -time.Second}),
		`"Sitemap: https://https://a.test/"`: {Sitemaps: []string{"https://https://a.test/"}},
		`"/map.xml"`:                         {Sitemaps: []string{"/map.xml"}}, `"https://a.test/a b"`: {Sitemaps: []string{"https://a.test/a b"}},
		`"Disallow"`: record("Disallow", "/"), `"useragent"`: record("useragent", "b"), `"a:b"`: record("a:b", ""), `"crawldelay"`: record("crawldelay", "1"),
		`"a\rb"`: record("Host", "a\rb"), `"a\x00"`: record("Host", "a\x00"), `" a"`: record("Host", " a"), "train-ai=no": record("Content-Usage", "train-ai=no"),
		"Disallow: /shop/": group(compose.Group{Allow: []string{"/shop/*"}, Disallow: []string{"/shop/"}}),
		"500 KiB":          group(compose.Group{Allow: []string{"/" + strings.Repeat("a", robots.MaxSize)}}),
	}
	for _, name := range []string{"", "Foo Bot", "FooBot/1.0", "a,b", "a\nb", "a.", "é"} {
		cases[fmt.Sprintf("agent %q", name)] = group(compose.Group{Agents: []string{name}})
	}
	for _, pattern := range []string{"", "admin", "/a\nAllow: /", "/a\u2028b", "/#/a", "/a /b", "/a ", "https://a.test/"} {
		cases[fmt.Sprintf("Disallow %q", pattern)] = group(compose.Group{Disallow: []string{pattern}})
	}
	for want, f := range cases {
		text, err := f.MarshalText()
		if _, handlerErr := f.Handler(); text != nil || handlerErr == nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %s", err, want)
		}
	}
}

func TestWhatIsAcceptedReadsBack(t *testing.T) {
	accepted := 0
	for seed := range uint64(3000) {
		rng := rand.New(rand.NewPCG(seed, 14))
		word := func(from ...string) (s string) {
			for range rng.IntN(4) {
				s += from[rng.IntN(len(from))]
			}
			return s
		}
		patterns := func() (all []string) {
			for range rng.IntN(3) {
				all = append(all, "/"+word("a", "b", "c", "d", "e", "/", "*", "$", "?", "é", "%2f", " x", "\u200B", "\xFF", "<br>", "\x00"))
			}
			return all
		}
		f := compose.File{Comment: word("x", "\n", "\r", "\nDisallow: /", "\xFF", "\x00", "<html>", "\u2028User-agent: *")}
		for i := range rng.IntN(4) {
			f.Groups = append(f.Groups, compose.Group{
				Agents: []string{[]string{"a", "*", "B"}[i]}, Allow: patterns(), Disallow: patterns(),
				CrawlDelay: time.Duration(rng.Int64N(2) * rng.Int64N(1e11)),
				Records:    []robots.Record{{Key: "Content-Signal", Value: fmt.Sprint("n=", i)}}[:rng.IntN(2)],
			})
		}
		text, err := f.MarshalText()
		if err != nil {
			continue
		}
		accepted++
		found, _ := lint.Check(bytes.NewReader(text))
		if slices.ContainsFunc(found, func(d lint.Diagnostic) bool { return d.Severity == lint.Error && d.Code != "google-differs" }) {
			t.Fatalf("seed %d: %v", seed, found)
		}
		p := robots.Parse(bytes.NewReader(text))
		if len(p.Agents()) != len(f.Groups) {
			t.Fatalf("seed %d: %q", seed, text)
		}
		for _, want := range f.Groups {
			g := p.Group(want.Agents[0])
			if !samePatterns(g.Records("allow"), want.Allow) || !samePatterns(g.Records("disallow"), want.Disallow) ||
				g.CrawlDelay() != want.CrawlDelay || len(g.Records("content-signal")) != len(want.Records) {
				t.Fatalf("seed %d: %+v became %q", seed, want, text)
			}
		}
	}
	if accepted < 1500 {
		t.Errorf("only %d files were accepted", accepted)
	}
}

func samePatterns(got []robots.Record, want []string) bool {
	got = slices.DeleteFunc(got, func(r robots.Record) bool { // an empty rule, or a second spelling for Google
		return r.Value == "" || strings.Contains(strings.TrimSuffix(r.Value, "$"), "$")
	})
	return slices.EqualFunc(got, want, func(r robots.Record, value string) bool {
		a, _ := normal.Pattern(nil, r.Value)
		b, _ := normal.Pattern(nil, value)
		return a == b
	})
}

func TestLiteral(t *testing.T) {
	for _, path := range []string{"/a*b", "/a$", "/a b", "/é?q=%2F", "/[0-9]+", "/a,/b", "/a;/b", "/allow:", "/.+", "/\xFF\n", "/a<br>", "/＊"} {
		text, err := compose.File{Groups: []compose.Group{{Agents: []string{"*"}, Disallow: []string{compose.Literal(path)}}}}.MarshalText()
		p := robots.Parse(bytes.NewReader(text))
		if err != nil || p.Allowed("a", path) || p.Allowed("a", path+"/more") || !p.Allowed("a", path[:len(path)-1]) || !p.Allowed("a", "/axb") {
			t.Errorf("%q: %q, %v", path, text, err)
		}
	}
	if got := compose.Literal("") + compose.Literal("a#b"); got != "//a%23b" {
		t.Errorf("got %q", got)
	}
}

func TestHandler(t *testing.T) {
	h, err := compose.File{Comment: "a"}.Handler()
	if err != nil {
		t.Fatal(err)
	}
	ask := func(method, etag string, status int) *httptest.ResponseRecorder {
		req, w := httptest.NewRequest(method, "/robots.txt", nil), httptest.NewRecorder()
		req.Header.Set("If-None-Match", etag)
		h.ServeHTTP(w, req)
		if w.Code != status {
			t.Errorf("%s: status %d, want %d", method, w.Code, status)
		}
		return w
	}
	w := ask("GET", `"other"`, 200)
	if w.Body.String() != "# a\n" || w.Header().Get("Content-Type") != "text/plain; charset=utf-8" || ask("HEAD", "", 200).Body.Len() != 0 {
		t.Errorf("served %q with %v", w.Body, w.Header())
	}
	ask("GET", w.Header().Get("ETag"), 304)
	ask("POST", "", 405)
}

func TestDollarSignIsClosedInBothReadings(t *testing.T) {
	for pattern, want := range map[string]map[string]bool{
		"/odata/$metadata":       {"/odata/$metadata": false, "/odata/%24metadata": false, "/odata/": true},
		"/a$b$":                  {"/a$b": false, "/a%24b": false, "/a$bc": true},
		compose.Literal("/a$b/"): {"/a$b/x": false, "/a%24b/x": false, "/axb/": true},
		compose.Literal("/a$"):   {"/a$": false, "/a$x": false, "/a%24": false, "/a": true},
	} {
		g := compose.Group{Agents: []string{"*"}, Disallow: []string{pattern}, Allow: []string{"/odata/$metadata/open"}}
		text, err := compose.File{Groups: []compose.Group{g}}.MarshalText()
		// The linter cannot know that a "$*" at the end is meant.
		if found, _ := lint.Check(bytes.NewReader(text)); err != nil || found != nil && !bytes.HasSuffix(text, []byte("$*\n")) {
			t.Fatalf("%s: %v %v\n%s", pattern, err, found, text)
		}
		want["/odata/$metadata/open"] = true
		robotstest.Check(t, robots.Parse(bytes.NewReader(text)), "FooBot", want)
		robotstest.CheckGoogle(t, string(text), "Googlebot", want)
	}
}

func TestSitemapWithAPasswordIsAnErrorThatHidesIt(t *testing.T) {
	for _, url := range []string{"https://qa:s3cret@a.test/s.xml", "qa:s3cret@a.test/s.xml", "https://qa:s3cret#@a.test/", "https://qa:my s3cret@a.test/"} {
		for _, f := range []compose.File{
			{Sitemaps: []string{url}},
			{Groups: []compose.Group{{Agents: []string{"*"}, Records: []robots.Record{{Key: "sitemap", Value: url}}}}},
		} {
			if _, err := f.MarshalText(); err == nil || strings.Contains(err.Error(), "s3cret") || !strings.Contains(err.Error(), "password") {
				t.Errorf("%s: %v", url, err)
			}
		}
	}
}

func TestSecondSpellingOpensNothingThatIsClosed(t *testing.T) {
	g := compose.Group{Agents: []string{"*"}, Allow: []string{compose.Literal("/a$")}, Disallow: []string{"/a$b"}}
	text, err := compose.File{Groups: []compose.Group{g}}.MarshalText()
	if err != nil {
		t.Fatal(err)
	}
	robotstest.Check(t, robots.Parse(bytes.NewReader(text)), "FooBot", map[string]bool{"/a$b": false})
}
