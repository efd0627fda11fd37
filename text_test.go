package robots_test

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
)

// answers returns what every method of p says, for its own agents and for those of queries.
func answers(p *robots.Policy, queries []fixture.Query) []string {
	all := append(contents(p), fmt.Sprintf("%d %q %q %#v", p.Status(), p.Agents(), p.Sitemaps(), p.Groups()))
	agents := p.Agents()
	for _, agent := range append(agents[:min(len(agents), 5)], "OtherBot") {
		g := p.Group(agent)
		all = append(all, fmt.Sprint(g.RequestRate()), fmt.Sprint(g.VisitTime()),
			fmt.Sprint(g.CrawlDelay(), g.Records("allow"), g.Preferences("content-usage", "/a"), g.Explain("/a"), g.Explain("/é")))
	}
	for _, q := range queries {
		all = append(all, fmt.Sprintf("%#v", p.Explain(q.Agent, q.Target)))
	}
	return all
}

func wantSameFromJSON(t *testing.T, p *robots.Policy, queries []fixture.Query) {
	t.Helper()
	saved, err := json.Marshal(p)
	back := parse("User-agent: *\nDisallow: /old") // all that it knew must go
	answers(back, nil)
	if err = errors.Join(err, json.Unmarshal(saved, back)); err != nil {
		t.Fatalf("%v: %.200s", err, saved)
	}
	if diff := cmp.Diff(answers(p, queries), answers(back, queries)); diff != "" || p.Size() != back.Size() {
		t.Fatalf("the sizes are %d and %d\n%.2000s", p.Size(), back.Size(), diff)
	}
}

// everything has each thing that the stored form must keep.
const everything = "Sitemap: /map.xml\nUser-agent: *\nUser-agent: GPTBot Disallow: /\n\n# A comment\nDisallow: /caf\xE9\nDisallow: /é\n" +
	"Disallow: https://a.test/a\nAllow:\nCrawl-delay: 2\nRequest-rate: 1/5\nContent-Usage: train-ai=n\nX-Odd: \"a\\b\" \x00\u2028c\n"

func TestPolicyComesBackFromJSON(t *testing.T) {
	for _, p := range []*robots.Policy{
		robots.ParseResponse("https://a.test/robots.txt", 200, strings.NewReader(everything)),
		robots.ParseResponse("https://a.test/\n\xFF", 404, nil),
		parse(everything + strings.Repeat("a:\n", robots.MaxSize)),
		parse(strings.Repeat("useragent:a\nallow:\n", robots.MaxSize/10)),
		parse(fixture.UTF16("Sitemap: "+strings.Repeat("語", robots.MaxSize/2-20)+"\n", binary.BigEndian)),
		parse(""), parse("\x1F\x8B"), robots.AllowAll(), robots.DisallowAll(), new(robots.Policy),
		robots.Unreachable("https://a.test/robots.txt", 503, errors.New("two\nlines")),
	} {
		wantSameFromJSON(t, p, nil)
	}
	for _, c := range readCases(t, "testdata/cases.jsonl") {
		wantSameFromJSON(t, parse(c.Robots), nil)
	}
}

func TestCorpusComesBackFromJSON(t *testing.T) {
	for _, f := range fixture.Corpus(t) {
		wantSameFromJSON(t, parse(f.Text), f.Queries)
	}
}

func TestPolicyOfVersion1Opens(t *testing.T) {
	want := answers(robots.ParseResponse("https://a.test/robots.txt", 200, strings.NewReader(everything)), nil)
	text := fixture.Read(t, "testdata/policy-v1.txt")
	for _, saved := range []string{
		text, // The others went through an editor.
		"\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n",
		strings.ReplaceAll(text, "\n", "\r"),
		strings.ReplaceAll(text, "\n", " \t\n  \n") + " ",
	} {
		var p robots.Policy
		if err := p.UnmarshalText([]byte(saved)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, answers(&p, nil)); diff != "" {
			t.Error(diff)
		}
	}
	var p robots.Policy
	err := p.UnmarshalText([]byte(fixture.Read(t, "testdata/policy-v1-unreachable.txt")))
	if err != nil || p.Status() != 503 || p.Allowed("a", "/") || fmt.Sprint(p.Err()) != "robots.txt is unreachable: HTTP 503 Service Unavailable" {
		t.Errorf("got %v, and a policy with %v", err, p.Err())
	}
}

// summed returns a stored policy with these lines, and the right checksum.
func summed(lines string) string {
	return fmt.Sprintf("robots-policy/1 %08x\n%s", crc32.ChecksumIEEE([]byte(lines)), lines)
}

func TestDamagedTextLeavesAClosedPolicy(t *testing.T) {
	text := fixture.Read(t, "testdata/policy-v1.txt")
	damaged := []string{"User-agent: *\nAllow: /", strings.Replace(text, "/1 ", "/2 ", 1), text + "\n9 allow \"/\""}
	for i := range len(text) {
		damaged = append(damaged, text[:i], text[:i]+string(text[i]^1)+text[i+1:])
	}
	const head = "200 whole \"\" \"\"\n"
	for _, lines := range []string{
		"200 open \"\" \"\"", "200 closed \"\" \"\"\n1 allow \"/\"", "200 whole \"\" \"failed\"",
		head + "0 allow \"/\"", head + "512001 allow \"/\"", head + "2 allow \"/\"\n1 allow \"/\"",
		head + "1 a:b \"/\"", head + "1 allow /", head + "1 allow \"/\\n\"", head + "1 allow \"/\" x",
		head + "1 allow \"/" + strings.Repeat("a", 2*robots.MaxSize) + "\"",
		head + strings.Repeat("1 user-agent \"\"\n1 allow \"\"\n", 1<<16) + "1 allow \"\"",
	} {
		damaged = append(damaged, summed(lines))
	}
	for _, text := range damaged {
		p := robots.AllowAll()
		if err := p.UnmarshalText([]byte(text)); err == nil || p.Err() == nil || p.Allowed("a", "/") {
			t.Fatalf("%.200q: %v", text, err)
		}
	}
}

// The checksum is made right, or the fuzzer would never get past it.
func FuzzUnmarshalText(f *testing.F) {
	for _, name := range []string{"policy-v1.txt", "policy-v1-unreachable.txt"} {
		_, lines, _ := strings.Cut(fixture.Read(f, "testdata/"+name), "\n")
		f.Add(lines)
	}
	f.Fuzz(func(t *testing.T, lines string) {
		for _, text := range []string{lines, summed(lines)} {
			p := new(robots.Policy)
			if err := p.UnmarshalText([]byte(text)); err != nil && p.Allowed("a", "/") {
				t.Fatalf("it allows after %v", err)
			}
			wantSameFromJSON(t, p, nil)
		}
		wantSameFromJSON(t, parse(lines), nil)
	})
}

func TestTextOfTheLongestPoliciesOpens(t *testing.T) {
	for _, line := range []string{"a:\n", "a:\x00\n", "a:" + strings.Repeat("\x00", 500) + "\n", "a:\xFF\n", "allow:\r"} {
		text, _ := parse(strings.Repeat(line, robots.MaxSize/len(line))).MarshalText()
		edited := strings.ReplaceAll(string(text), "\n", " \r\n\r\n")
		if err := new(robots.Policy).UnmarshalText([]byte(edited)); err != nil {
			t.Errorf("%q, in %d bytes: %v", line, len(edited), err)
		}
	}
	// An error may quote what a site sent, and no file bounds that.
	long := strings.Repeat("\x00", 2<<20)
	wantSameFromJSON(t, robots.Unreachable("https://a.test/"+long, 302, errors.New(long)), nil)
}

func TestTextThatNoFileCouldGiveIsRefusedAtOnce(t *testing.T) {
	const size, head = 50 << 20, "200 whole \"\" \"\"\n"
	for _, text := range []string{
		strings.Repeat("a\n", size/2), summed(strings.Repeat("a", size)), summed(head + strings.Repeat("1 a \"\"\n", size/7)), summed(head) + strings.Repeat("\n", size),
	} {
		p, data := robots.AllowAll(), []byte(text)
		var err error
		if used := fixture.Allocated(func() { err = p.UnmarshalText(data) }); used > 1<<20 || !strings.Contains(fmt.Sprint(err), "4 MiB") || p.Allowed("a", "/") {
			t.Errorf("%.40q took %d bytes: %v", text, used, err)
		}
	}
}
