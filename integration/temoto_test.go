package integration

import (
	"strings"
	"testing"

	"github.com/temoto/robotstxt"

	"github.com/robots/robots"
)

// TestAnswersThatChange holds the table in docs/migrating.md to both libraries.
func TestAnswersThatChange(t *testing.T) {
	const star = "User-agent: *\n"
	for _, c := range []struct{ name, text, agent, path, theirs, ours string }{
		{"tie", star + "Disallow: /a\nAllow: /a\n", "FooBot", "/a", "disallowed", "allowed"},
		{"wildcard length", star + "Disallow: /*.js\nAllow: /assets\n", "FooBot", "/assets/a.js", "disallowed", "allowed"},
		{"unanchored", star + "Disallow: /a*c\n", "FooBot", "/x/abc", "disallowed", "allowed"},
		{"prefix of a name", "User-agent: Foo\nDisallow: /\n", "FooBot", "/a", "disallowed", "allowed"},
		{"whole header", "User-agent: FooBot\nDisallow: /\n", "Mozilla/5.0 (compatible; FooBot/2.1)", "/a", "allowed", "disallowed"},
		{"version in the file", "User-agent: FooBot/2.1\nDisallow: /\n", "FooBot", "/a", "allowed", "disallowed"},
		{"empty group", star + "Disallow: /\nUser-agent: FooBot\n", "FooBot", "/a", "disallowed", "allowed"},
		{"across a delay", star + "Crawl-delay: 5\nUser-agent: BarBot\nDisallow: /\n", "FooBot", "/a", "allowed", "disallowed"},
		{"escapes", star + "Disallow: /café\n", "FooBot", "/caf%C3%A9", "allowed", "disallowed"},
		{"blank in a pattern", star + "Disallow: /my files\n", "FooBot", "/myself", "disallowed", "allowed"},
		{"no slash", star + "Disallow: admin\n", "FooBot", "/admin", "disallowed", "allowed"},
		{"misspelt", star + "Dissallow: /a\n", "FooBot", "/a", "allowed", "disallowed"},
		{"early rule", "Disallow: /x\n" + star + "Disallow: /a\n", "FooBot", "/a", "error", "disallowed"},
		{"bad delay", star + "Crawl-delay: 5s\nDisallow: /a\n", "FooBot", "/a", "error", "disallowed"},
		{"URL as target", star + "Disallow: /a\n", "FooBot", "https://example.com/a", "allowed", "disallowed"},
		{"robots.txt", star + "Disallow: /\n", "FooBot", "/robots.txt", "disallowed", "allowed"},
	} {
		word := map[bool]string{true: "allowed", false: "disallowed"}
		theirs := "error"
		if r, err := robotstxt.FromString(c.text); err == nil {
			theirs = word[r.TestAgent(c.path, c.agent)]
		}
		if ours := word[robots.Parse(strings.NewReader(c.text)).Allowed(c.agent, c.path)]; theirs != c.theirs || ours != c.ours {
			t.Errorf("%s: temoto %s, robots %s; want %s, %s", c.name, theirs, ours, c.theirs, c.ours)
		}
	}
}
