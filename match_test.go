package robots_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
)

func parse(text string) *robots.Policy { return robots.Parse(strings.NewReader(text)) }

type testCase struct {
	Name, Robots, Agent, Target string
	Raw                         []byte `json:"robots_base64"`
	Allowed                     bool
}

func readCases(tb testing.TB, path string) (cases []testCase) {
	for line := range strings.Lines(fixture.Read(tb, path)) {
		var c testCase
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			tb.Fatal(err)
		}
		c.Robots += string(c.Raw)
		cases = append(cases, c)
	}
	return cases
}

func TestCases(t *testing.T) {
	run := func(t *testing.T, path string) {
		for _, c := range readCases(t, path) {
			p := parse(c.Robots)
			for check := range 4 { // without an index, then with one
				if got := p.Allowed(c.Agent, c.Target); got != c.Allowed {
					t.Errorf("%s, check %d: Allowed(%q, %q) = %v", c.Name, check, c.Agent, c.Target, got)
				}
			}
		}
	}
	t.Run("own", func(t *testing.T) { run(t, "testdata/cases.jsonl") })
	t.Run("spec", func(t *testing.T) { run(t, fixture.Outside(t, "cases/spec.jsonl")) })
	t.Run("google", func(t *testing.T) { run(t, fixture.Outside(t, "cases/google.jsonl")) })
}

// expect asks q in every way that a check can go: of a new policy, which reads
// through its records, and of the policy in use until that has an index.
func expect(t *testing.T, f fixture.File, used *robots.Policy, q fixture.Query) {
	t.Helper()
	for _, p := range []*robots.Policy{parse(f.Text), used, used, used} {
		if d := p.Explain(q.Agent, q.Target); d.Allowed != q.Allowed || d.Rule.Line != q.Line {
			t.Fatalf("%s: Explain(%q, %q) = %v; want %v by line %d\n%.2000q", f.Name, q.Agent, q.Target, d, q.Allowed, q.Line, f.Text)
		}
	}
	if used.Allowed(q.Agent, q.Target) != q.Allowed {
		t.Fatalf("%s: Allowed(%q, %q) differs from Explain", f.Name, q.Agent, q.Target)
	}
}

func TestCorpus(t *testing.T) {
	rows := 0
	for _, f := range fixture.Corpus(t) {
		p := parse(f.Text)
		for _, q := range f.Queries {
			expect(t, f, p, q)
			rows++
		}
	}
	if rows == 0 {
		t.Error("the corpus has no queries")
	}
	t.Logf("%d rows", rows)
}

func agreesWithReference(t *testing.T, text string, agents, targets []string) {
	t.Helper()
	groups, p := refParse(text), parse(text)
	for _, agent := range agents {
		for _, target := range targets {
			q := fixture.Query{Agent: agent, Target: target}
			q.Allowed, q.Line = refDecide(groups, agent, target)
			expect(t, fixture.File{Name: "reference", Text: text}, p, q)
		}
	}
}

type random struct{ *rand.Rand }

func seeded(seed uint64) random { return random{rand.New(rand.NewPCG(seed, 0))} }

func (r random) pick(from ...string) string { return from[r.IntN(len(from))] }

func (r random) join(n int, from ...string) string {
	var b strings.Builder
	for range n {
		b.WriteString(r.pick(from...))
	}
	return b.String()
}

func (r random) path() string {
	return r.pick("/", "/", "/", "/aaaa/aaa", "*", "", "http://h.test/", "HTTPS://u@H.test:443", "http://h.test:81/", "ftp://h.test/") +
		r.join(r.IntN(5), "a", "a", "a", "b", "/", "*", "*", "$", "?", "?", ":", "%2F", "%2f", "%3A", "%61", "%", "2", "F", "é", "%C3%a9", "%2A", " ", "\xFF", "#",
			"/.", "/..", "/%2e", "(", "%28", "\u200B")
}

func (r random) file() string {
	var b strings.Builder
	b.WriteString(r.pick("", "", "\uFEFF", "\xEF"))
	for range r.IntN(30) {
		separator := r.pick(":", ": ", ": ", " :\t", "：", " ", "\u00A0:\u3000", "\u200B:\u200E", "\u200B ")
		switch r.IntN(8) {
		case 0, 1:
			b.WriteString(r.pick("User-agent", "USER AGENT", "useragent") + separator +
				r.pick("*", "*", "a", "A/1", "b", "a, b", "ab", "", "* x", "Mozilla/5.0 (compatible; b.)", `"a"`, "‘*’", "a\u2011bot", "mozilla", training, "a, __Usage_AI-Training"))
		case 2:
			b.WriteString(r.pick("", "# Disallow: /", "Crawl-delay: 1", "<p>", "Disallow", "Allowance: /"))
		default:
			b.WriteString(r.pick("Allow", "Disallow", " disallow", "DISALOW") + separator + r.path())
		}
		b.WriteString(r.pick("\n", "\n", "\r\n", "\r", " \n", " ", "\n\uFEFF"))
	}
	return b.String()
}

func TestRandomFiles(t *testing.T) {
	for seed := range fixture.Scaled[uint64](250, 1000) {
		r := seeded(seed)
		targets := make([]string, 8)
		for i := range targets {
			targets[i] = r.path()
		}
		agreesWithReference(t, r.file(), []string{"a", "B/2", "c", training, "Mozilla/5.0 (like a/1; A-Bot) b/v2"}, targets)
	}
}

// decoys returns wildcard rules that outrank ordinary ones and make a check of
// a padded target use up its direct work, so that the others meet in a sweep.
func decoys() (rules, padding string) {
	return strings.Repeat("Disallow: /*~~"+strings.Repeat("*", 200)+"\n", 260), strings.Repeat("~_", 512)
}

func TestRandomLargeSets(t *testing.T) {
	rules, padding := decoys()
	for seed := range fixture.Scaled[uint64](4, 12) {
		r := seeded(seed)
		var b strings.Builder
		b.WriteString("User-agent: *\n" + rules)
		for range 100 {
			fmt.Fprintf(&b, "%s: %s%s%s\n", r.pick("Allow", "Disallow"), r.pick("/*", "*", "/a*"),
				r.join(4+r.IntN(12), "a", "a", "b", "b", "ab", "*", "*", "?", "%2F"), r.pick("", "", "$"))
		}
		var targets []string
		for range 4 {
			targets = append(targets, "/"+r.pick("a", "b")+padding+r.join(r.IntN(30), "a", "a", "b", "b", "?", "%2F", "/"))
		}
		agreesWithReference(t, b.String(), []string{"a"}, targets)
	}
}

// Agents here are in so many different groups that some get a merged index, and
// the rest, once there is no room for more of those, a long chain.
func TestRandomSetsOfNames(t *testing.T) {
	agents := strings.Fields("a b c d e f *")
	for seed := range uint64(20) {
		r := seeded(seed)
		var b strings.Builder
		for range 5 + 4*seed {
			b.WriteString("User-agent: " + r.join(1+r.IntN(5), "a,", "b,", "c,", "d,", "e,", "*,") + "\n")
			b.WriteString(r.pick("Allow: /", "Disallow: /") + r.join(r.IntN(5), "x", "y", "*") + "\n")
		}
		agreesWithReference(t, b.String(), agents, []string{"/", "/x", "/xy", "/yyx", "/xyxy"})
	}
}

func TestFoldedQueryInEveryStrategy(t *testing.T) {
	agreesWithReference(t, "User-agent: *\nDisallow: /*?u=a/b\nDisallow: /*%2Fz\nDisallow: /q?v=%2f/.\n", []string{"a"},
		[]string{"/p?u=a%2Fb", "/p?u=a/b", "/p?u=a%2Fc", "/p?%2Fz", "/p?/z", "/q?v=/%2F."})
}

func TestFirstCheckAllocatesNothing(t *testing.T) {
	if fixture.HasRaceDetector() {
		t.Skip("the race detector empties pools at random, so no two counts agree")
	}
	text := fixture.Read(t, "testdata/shop.txt")
	for _, agent := range []string{"OtherBot", "FooBot/1.0", amazonbot} {
		alone := testing.AllocsPerRun(100, func() { parse(text) })
		checked := testing.AllocsPerRun(100, func() { parse(text).Allowed(agent, "/caf%c3%a9/a.pdf") })
		if checked > alone {
			t.Errorf("%q: %v allocations, and %v with a check", agent, alone, checked)
		}
	}
}

// FuzzMatch keeps to short inputs, since the reference is slow and many small
// tries find more than a few large ones. FuzzSweep in package index covers the
// strategy that only large files reach.
func FuzzMatch(f *testing.F) {
	const maxInput = 300
	for _, c := range readCases(f, "testdata/cases.jsonl") {
		f.Add(c.Robots, c.Agent, c.Target)
	}
	f.Fuzz(func(t *testing.T, text, agent, target string) {
		if len(text)+len(agent)+len(target) > maxInput {
			t.Skip("too long")
		}
		_, host, _ := refSplitURL(target)
		if strings.HasPrefix(text, "\xFF\xFE") || strings.HasPrefix(text, "\xFE\xFF") || strings.HasPrefix(text, "\x1F\x8B") ||
			strings.Contains(host, "xn--") || strings.ContainsFunc(host, func(r rune) bool { return r > '~' }) {
			t.Skip("the reference knows no UTF-16, gzip or IDNA")
		}
		agreesWithReference(t, text, []string{agent}, []string{target})
	})
}

func TestWorstCases(t *testing.T) {
	for _, w := range fixture.WorstCases(robots.MaxSize) {
		before := fixture.Heap()
		p := parse(w.Text)
		for range 4 {
			if d := p.Explain(fixture.WorstAgent, w.Path); d.Allowed != w.Allowed || d.Agent == "" {
				t.Errorf("%s: %.100v, agent %q", w.Name, d, d.Agent)
			}
		}
		size := int64(p.Size())
		if kept := fixture.Heap() - before; kept > size || size > 32*int64(len(w.Text)) {
			t.Errorf("%s: %d bytes kept, and a Size of %d, for a file of %d", w.Name, kept, size, len(w.Text))
		}
		runtime.KeepAlive(p)
	}
}

func TestWarmCheckAllocatesNothing(t *testing.T) {
	p := parse(fixture.Read(t, "testdata/shop.txt") + "User-agent: *\nDisallow: https://shop.example/old\n")
	for _, agent := range []string{"OtherBot", "FooBot/1.0", "Mozilla/5.0 (compatible; BarBot/2.1)", amazonbot} {
		for _, path := range []string{"/", "/cart", "/a.pdf", "/caf%c3%a9/menu", "/café", "/go?to=%2Fa&t[0]=1", "https://shop.example/old#x"} {
			p.Allowed(agent, path)
			p.Allowed(agent, path)
			if n := testing.AllocsPerRun(20, func() { p.Allowed(agent, path); p.Explain(agent, path) }); n != 0 {
				t.Errorf("checking %q for %q allocates %v times", path, agent, n)
			}
		}
	}
}

func TestManyAgentsDoNotGrowAPolicy(t *testing.T) {
	// Each named agent has the large group and one of its own, so no two share an index.
	var names, large, own strings.Builder
	for i := range 300 {
		fmt.Fprintf(&names, "User-agent: %s\n", fixture.Word(i, 3))
		fmt.Fprintf(&own, "User-agent: %s\nDisallow: /own/%d$\n", fixture.Word(i, 3), i)
	}
	for i := range 1000 {
		fmt.Fprintf(&large, "Disallow: /*%s\n", fixture.Word(i, 4))
	}
	text := "User-agent: *\n" + names.String() + large.String() + own.String()
	before := fixture.Heap()
	p := parse(text)
	for i := range 15000 {
		if got := p.Allowed(fixture.Word(i, 3), fmt.Sprint("/own/", i)); got != (i >= 300) {
			t.Fatalf("agent %d: allowed = %v", i, got)
		}
	}
	if kept := fixture.Heap() - before; kept > min(16*int64(len(text)), int64(p.Size())) {
		t.Errorf("%d bytes kept for a file of %d", kept, len(text))
	}
	runtime.KeepAlive(p)
}

func TestConcurrentUse(t *testing.T) {
	rules, padding := decoys()
	text := fixture.Read(t, "testdata/shop.txt") + "User-agent: *\n" + rules
	for range 10 {
		p := parse(text)
		var wg sync.WaitGroup
		for range 16 {
			wg.Go(func() {
				if p.Allowed("x", "/"+padding+".pdf") || !p.Allowed("FooBot", "/products/1") || p.Group("BarBot").Allowed("/a") ||
					p.Group("x").CrawlDelay() == 0 || len(p.Sitemaps()) != 1 {
					t.Error("wrong answer")
				}
			})
		}
		wg.Wait()
	}
}

// A rule's length is kept in bits that are an int's sign on some machines.
func TestLongerRuleWinsAtEveryLength(t *testing.T) {
	for length := 1; length < 1<<16; length += 1 + length/2 {
		path := "/" + strings.Repeat("a", length)
		p := parse("User-agent: *\nAllow: " + path + "\nDisallow: " + path + "*b\nDisallow: " + path + strings.Repeat("c", 2*length))
		for range 3 {
			if p.Allowed("FooBot", path+"b") || p.Allowed("FooBot", path+strings.Repeat("c", 2*length)) || !p.Allowed("FooBot", path) {
				t.Fatalf("the rule of %d bytes has the wrong rank", length+1)
			}
		}
	}
}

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
