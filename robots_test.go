package robots_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/scan"
)

func TestFixedPolicies(t *testing.T) {
	for name, c := range map[string]struct {
		p               *robots.Policy
		allowed, hasErr bool
	}{
		"nil":         {nil, false, true},
		"zero":        {new(robots.Policy), false, true},
		"nil reader":  {robots.Parse(nil), false, true},
		"DisallowAll": {robots.DisallowAll(), false, false},
		"AllowAll":    {robots.AllowAll(), true, false},
		"empty":       {parse(""), true, false},
	} {
		p, g := c.p, c.p.Group("a")
		if d := p.Explain("a", "/x"); d.Allowed != c.allowed || (d.Err != nil) != c.hasErr || (p.Err() != nil) != c.hasErr {
			t.Errorf("%s: %v, Err %v", name, d, p.Err())
		}
		if !g.Allowed("/robots.txt") || g.CrawlDelay() != 0 || g.Records("host") != nil ||
			p.Records("host") != nil || p.Sitemaps() != nil || p.Status() != 0 || p.Truncated() {
			t.Errorf("%s is not empty", name)
		}
	}
	if (robots.Group{}).Allowed("/") {
		t.Error("the zero Group allows /")
	}
}

func TestMalformedTarget(t *testing.T) {
	for _, target := range []string{"example.com/a", "FooBot", "*", " /a", "://h/a", "mailto:a@b", "1x://h/"} {
		if d := parse("User-agent: a\nAllow: /").Explain("a", target); d.Allowed || d.Err == nil || d.Agent != "" {
			t.Errorf("%q: %v", target, d)
		}
	}
}

func TestExplain(t *testing.T) {
	p := parse("User-agent: FooBot/1\nDISALOW: /%61 # why\nDisallow: /a\nUser-agent: *\nAllow: /\x1b[2J\n")
	for _, c := range []struct {
		agent, path string
		want        robots.Decision
		text        string
	}{
		{"FOOBOT", "/a", robots.Decision{Agent: "foobot", Rule: robots.Record{Line: 2, Key: "disallow", Value: "/%61"}},
			"disallowed by line 2 (disallow: /%61) for user-agent foobot"},
		{"FooBot", "/b", robots.Decision{Allowed: true, Agent: "foobot"}, "allowed: no rule applies"},
		{"x", "/%1b[2J", robots.Decision{Allowed: true, Agent: "*", Rule: robots.Record{Line: 5, Key: "allow", Value: "/\x1b[2J"}},
			`allowed by line 5 (allow: /\x1b[2J) for user-agent *`},
	} {
		got := p.Explain(c.agent, c.path)
		if diff := cmp.Diff(c.want, got); diff != "" || got.String() != c.text {
			t.Errorf("%s on %s: %s\n%s", c.agent, c.path, got, diff)
		}
	}
}

func TestGroupFallBacks(t *testing.T) {
	p := parse("User-agent: a\nDisallow:\nUser-agent: b\nDisallow:\nUser-agent: *\nDisallow: /")
	for agents, want := range map[string]string{"a b": "a", "x b a": "b", "x y": "*", "": "*", "* a": "*"} {
		if got := p.Group(strings.Fields(agents)...).Explain("/").Agent; got != want {
			t.Errorf("Group(%s) is for %q, want %q", agents, got, want)
		}
	}
}

func TestRecords(t *testing.T) {
	p := parse("Host: early\nUser-agent: a\nCrawl delay: 5\nUser-agent: b, A\nCrawl-delay: 9\nDisallow:\nHOST: h:80\n<b>: no\nHost nope\n")
	five, nine := robots.Record{Line: 3, Key: "crawl-delay", Value: "5"}, robots.Record{Line: 5, Key: "crawl-delay", Value: "9"}
	early, late := robots.Record{Line: 1, Key: "host", Value: "early"}, robots.Record{Line: 7, Key: "host", Value: "h:80"}
	got := [][]robots.Record{
		p.Group("a").Records("Crawl-Delay"), p.Group("b").Records("crawldelay"), p.Group("c").Records("crawl-delay"),
		p.Records("Host"), p.Group("b").Records("host"), p.Records("<b>"),
	}
	if diff := cmp.Diff([][]robots.Record{{five, nine}, {nine}, nil, {early, late}, {late}, nil}, got); diff != "" {
		t.Error(diff)
	}
}

func TestCrawlDelay(t *testing.T) {
	const next = 77 * time.Second // what an invalid value gives way to
	for value, want := range map[string]time.Duration{
		"5": 5 * time.Second, "5s": 5 * time.Second, "5 Seconds": 5 * time.Second, "0": 0,
		".5": time.Second / 2, "0,5": time.Second / 2, "0,25": time.Second / 4, "1.001": 1001 * time.Millisecond,
		"99999999999999999999": math.MaxInt64, "1e999": math.MaxInt64,
		"": next, "-1": next, "NaN": next, "Inf": next, "0x10": next, "1,000": next, "1_0": next, "5 minutes": next, "5ms": next, "1-2": next,
	} {
		if got := parse("User-agent: *\nCrawl-delay: " + value + "\nCrawl-delay: 77").Group("a").CrawlDelay(); got != want {
			t.Errorf("%q: %v, want %v", value, got, want)
		}
	}
}

func TestSitemaps(t *testing.T) {
	const text = "Sitemap: /a.xml\nUser-agent: x\nSitemap https://h.test/a.xml\nSitemap:\nSite-map: //cdn.test/b\nSitemap: /a.xml\n"
	for base, want := range map[string][]string{
		"":                          {"/a.xml", "https://h.test/a.xml", "//cdn.test/b"},
		"https://h.test/robots.txt": {"https://h.test/a.xml", "https://cdn.test/b"},
	} {
		if diff := cmp.Diff(want, robots.ParseResponse(base, 200, strings.NewReader(text)).Sitemaps()); diff != "" {
			t.Errorf("base %q:\n%s", base, diff)
		}
	}
}

func TestURLRules(t *testing.T) {
	const text = "User-agent: *\nDisallow: http://h.test/a\nDisallow: http://BÜCHER.test/a\nDisallow: http://xn--caf-dma.test:81/a\n"
	for _, c := range []struct {
		base, target string
		allowed      bool
	}{
		{"https://h.test/robots.txt", "/a", false},
		{"https://h.test:8443/robots.txt", "/a", true},
		{"https://h.test/robots.txt", "http://other.test/a", true},
		{"https://xn--bcher-kva.test/robots.txt", "/a", false},
		{"", "http://café.test:81/a", false},
		{"", "/a", true},
	} {
		p := robots.ParseResponse(c.base, 200, strings.NewReader(text))
		for range 2 {
			if got := p.Allowed("a", c.target); got != c.allowed {
				t.Errorf("%q from %q: allowed = %v", c.target, c.base, got)
			}
		}
	}
}

func TestImportsStayFew(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	const self = "github.com/robots/robots"
	for path := range strings.FieldsSeq(string(out)) {
		if path != self && !strings.HasPrefix(path, self+"/internal/") &&
			path != "golang.org/x/net/idna" && !strings.HasPrefix(path, "golang.org/x/text/") {
			t.Errorf("package robots depends on %s", path)
		}
	}
}

func TestAgents(t *testing.T) {
	p := parse("User-agent: FooBot/2, b\nUser-agent: *\nDisallow: /\nUser-agent: FOOBOT\nUser-agent: ?\nUser-agent: \"A\"\n")
	if got := p.Agents(); !slices.Equal(got, []string{"foobot", "b", "*", "a"}) {
		t.Errorf("Agents = %q", got)
	}
	if got := (*robots.Policy)(nil).Agents(); got != nil {
		t.Errorf("a nil policy names %q", got)
	}
}

func TestUnreachable(t *testing.T) {
	for _, status := range []int{0, 200, 404, 503} {
		for _, cause := range []error{nil, io.ErrUnexpectedEOF} {
			p := robots.Unreachable("http://a.test/robots.txt", status, cause)
			if p.Allowed("a", "/") || p.Status() != status || p.Err() == nil || cause != nil && !errors.Is(p.Err(), cause) {
				t.Errorf("status %d, cause %v: %v", status, cause, p.Explain("a", "/"))
			}
		}
	}
}

// The first valid Crawl-delay is the agent's whichever of its groups holds it.
func TestCrawlDelayAcrossGroups(t *testing.T) {
	p := parse("Crawl-delay: 1\nUser-agent: a\nUser-agent: d\nDisallow: /\nUser-agent: A\nCrawl-delay: x\nCrawl-delay: 2\n" +
		"User-agent: b\nCrawl-delay: 0\nCrawl-delay: 3\nUser-agent: c\nAllow: /\nCrawl-delay: 4\nUser-agent: a\nCrawl-delay: 5\n")
	for agent, want := range map[string]time.Duration{"a": 2, "b": 0, "c": 4, "d": 0, "e": 0} {
		if got := p.Group(agent).CrawlDelay(); got != want*time.Second {
			t.Errorf("%s: CrawlDelay = %v", agent, got)
		}
	}
}

func TestPreferences(t *testing.T) {
	g := parse("User-agent: a\nContent-Usage: a=y\nContent-Usage: /*x b=y\nContent-Usage: /ax c=y\nContent-Usage: /ax c=y\n" +
		"Content-Usage: /a d=y\nContent-Signal: /axe e=no\nContent-Usage: / f=y\nDisallow: /no\n").Group("a")
	for path, want := range map[string][]int{"/axe": {3, 4}, "/b/../axe": {3, 4}, "/ab": {6}, "/b": {8}, "/no": nil, "x": nil} {
		var got []int
		for _, r := range g.Preferences("Content-Usage", path) {
			got = append(got, r.Line)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: lines %v, want %v", path, got, want)
		}
	}
	if got := g.Preferences("disallow", "/"); got != nil {
		t.Errorf("rules are preferences: %v", got)
	}
	if got := (robots.Group{}).Preferences("content-usage", "/robots.txt"); got != nil {
		t.Errorf("the zero Group has %v", got)
	}
}

func TestSitemapThatCannotBeResolved(t *testing.T) {
	p := robots.ParseResponse("http://a.test/robots.txt", 200, strings.NewReader("Sitemap: /%zz\n"))
	if got := p.Sitemaps(); !slices.Equal(got, []string{"/%zz"}) {
		t.Errorf("Sitemaps = %q", got)
	}
}

func TestRequestRate(t *testing.T) {
	for value, want := range map[string]string{
		"1/5": "1 5s", "10 / 2M": "10 2m0s", "3/1h": "3 1h0m0s", "9/2d": "9 48h0m0s", "1/10 s": "1 10s", "1/999999999999d": "1 2562047h47m16.854775807s",
		"1/5 0600-0845": "7 7s", "0/5": "7 7s", "1/0": "7 7s", "10": "7 7s", "-1/5": "7 7s", "1/5x": "7 7s",
	} {
		p := parse("User-agent: a\nRequest-Rate: " + value + "\nRequest-rate: 7/7\nDisallow:\nUser-agent: b\n")
		if got := fmt.Sprint(p.Group("a").RequestRate()); got != want {
			t.Errorf("%q: %s, want %s", value, got, want)
		}
		if got := fmt.Sprint(p.Group("b").RequestRate()); got != "0 0s" {
			t.Errorf("another agent has %s", got)
		}
	}
}

func TestVisitTime(t *testing.T) {
	const none = "0s 0s false"
	for value, want := range map[string]string{
		"0600-0845": "6h0m0s 8h45m0s true", "23:00 - 4:30 UTC": "23h0m0s 4h30m0s true", "0000-2400": "0s 24h0m0s true",
		"0660-0700": none, "0600-2401": none, "0600": none, "6-8": none, "0600-0845 EST": none,
	} {
		if got := fmt.Sprint(parse("User-agent: *\nVisit-time: x\nVisit-time: " + value).Group("a").VisitTime()); got != want {
			t.Errorf("%q: %s, want %s", value, got, want)
		}
	}
}

func TestMaxSizeIsTheScanners(t *testing.T) {
	if robots.MaxSize != scan.MaxSize {
		t.Errorf("%d and %d", robots.MaxSize, scan.MaxSize)
	}
}

func TestSitemapThatLacksOnlyItsScheme(t *testing.T) {
	for _, c := range []struct{ site, value, want string }{
		{"https://h.example", "www.h.example/map.xml", "https://www.h.example/map.xml"},
		{"http://www.h.example", "H.example/map.xml", "http://H.example/map.xml"},
		{"https://h.example:8443", "h.example:8443/map.xml", "https://h.example:8443/map.xml"},
		{"https://h.example", "h.example?sitemap", "https://h.example?sitemap"},
		{"https://xn--bcher-kva.example", "bücher.example/map.xml", "https://bücher.example/map.xml"},
		{"https://h.example", "h.example.xml", "https://h.example/h.example.xml"},
		{"https://h.example", "other.example/map.xml", "https://h.example/other.example/map.xml"},
		{"https://h.example", "/h.example/map.xml", "https://h.example/h.example/map.xml"},
	} {
		got := robots.ParseResponse(c.site+"/robots.txt", 200, strings.NewReader("Sitemap: "+c.value)).Sitemaps()
		if diff := cmp.Diff([]string{c.want}, got); diff != "" {
			t.Errorf("%s on %s:\n%s", c.value, c.site, diff)
		}
	}
}
