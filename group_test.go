package robots_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/robots/robots"
)

const newspaper = `User-agent: *
User-agent: GPTBot Crawl-delay: 9 Content-Signal: ai-train=no Disallow: /a
User-agent: a Allow: /a User-agent: b Disallow: /b User-agent: c
User-agent: d
Crawl-delay: 2
Content-Signal: ai-train=yes
Disallow: /admin
`

func TestOneLineGroupKeepsItsOwnRecords(t *testing.T) {
	p := parse(newspaper)
	for agent, want := range map[string]string{
		"FooBot": "[{7 disallow /admin}] 2s [{6 content-signal ai-train=yes}]",
		"d":      "[{7 disallow /admin}] 2s [{6 content-signal ai-train=yes}]",
		"GPTBot": "[{2 disallow /a}] 9s [{2 content-signal ai-train=no}]",
		"a":      "[] 0s []",
		"b":      "[{3 disallow /b}] 0s []",
		"c":      "[] 0s []",
	} {
		g := p.Group(agent)
		if got := fmt.Sprint(g.Records("disallow"), g.CrawlDelay(), g.Preferences("content-signal", "/")); got != want {
			t.Errorf("%s: %s, want %s", agent, got, want)
		}
	}
}

func TestNameInAOneLineGroupAndAroundIt(t *testing.T) {
	g := parse("User-agent: *\nUser-agent: a\nUser-agent: a Crawl-delay: 1 Disallow: /x\nUser-agent: a\nCrawl-delay: 2\nDisallow: /y").Group("a")
	if got := fmt.Sprint(g.Records("disallow")); got != "[{3 disallow /x} {6 disallow /y}]" || g.CrawlDelay() != time.Second {
		t.Errorf("got %s and %v", got, g.CrawlDelay())
	}
}

func TestGroups(t *testing.T) {
	var got []string
	for _, g := range parse("Disallow: /early\n" + newspaper + "User-agent: e\nHost: h").Groups() {
		text := ""
		for _, r := range g {
			text += fmt.Sprint(r.Line, r.Key[:1], " ")
		}
		got = append(got, text)
	}
	want := []string{"2u 5u 6c 7c 8d ", "3u 3c 3c 3d ", "4u 4a ", "4u 4d ", "4u ", "9u 10h "}
	if diff := cmp.Diff(want, got); diff != "" || (*robots.Policy)(nil).Groups() != nil {
		t.Error(diff)
	}
}

// Lines here are joined far more often than in TestRandomFiles.
func TestRandomOneLineGroups(t *testing.T) {
	for seed := range uint64(500) {
		r, text := seeded(seed), ""
		for range 12 {
			text += r.pick("User-agent: *", "User-agent: a", "User-agent: b", "User-agent: c", "Disallow: /x", "Disallow: /", "Allow: /y", "Crawl-delay: 1") + r.pick("\n", " ")
		}
		agreesWithReference(t, text, []string{"a", "b", "z"}, []string{"/", "/x", "/y"})
	}
}

func TestAsManyGroupsAsAFileCanHave(t *testing.T) {
	const pair = "useragent: allow: useragent:\n"
	n := robots.MaxSize/len(pair) - 2
	p := parse("useragent:*\n" + strings.Repeat(pair, n) + "allow:\nuseragent:a\ndisallow:/\n")
	if groups := len(p.Groups()); groups != 2*n+2 || p.Allowed("a", "/") || !p.Allowed("b", "/") {
		t.Errorf("%d groups", groups)
	}
}

const training = "__usage_ai-training"

func TestStarNeverStandsForTheTrainingToken(t *testing.T) {
	p := parse("User-agent: *\nDisallow: /\nCrawl-delay: 5")
	for range 5 { // the later checks use the table of names
		for name, isAllowed := range map[string]bool{training: true, "__USAGE_AI-Training/1": true, `"` + training + `"`: true, training + "2": false, "_": false} {
			if d := p.Explain(name, "/a"); d.Allowed != isAllowed || (p.Group(name).CrawlDelay() == 0) != isAllowed {
				t.Errorf("%s: %v", name, d)
			}
		}
		if p.Group(training, "FooBot").Allowed("/a") || p.Group("FooBot", training).Allowed("/a") || robots.DisallowAll().Allowed(training, "/a") {
			t.Error("a crawler got past its rules")
		}
	}
}

func TestPreferencesGiveTheRuleForTraining(t *testing.T) {
	p := parse("User-agent: FooBot\nDisallow: /cart\nUser-agent: __usage_ai-training\nDisallow: /\nAllow: /press-kit/")
	for path, want := range map[string]string{"/a": "[{4 disallow /}]", "/press-kit/a": "[{5 allow /press-kit/}]", "/cart": "[]", "/robots.txt": "[]", "a": "[]"} {
		if got := fmt.Sprint(p.Group("FooBot").Preferences("__usage_AI-training", path)); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
