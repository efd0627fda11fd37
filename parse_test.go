package robots_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
)

// contents returns what a policy holds, in a form to compare.
func contents(p *robots.Policy) (lines []string) {
	for _, key := range []string{"user-agent", "allow", "disallow", "sitemap", "crawl-delay", "host"} {
		for _, r := range p.Records(key) {
			lines = append(lines, fmt.Sprint(r))
		}
	}
	return append(lines, fmt.Sprint(p.Truncated(), p.Err()))
}

func cutAt(text string, i int) io.Reader {
	return io.MultiReader(strings.NewReader(text[:i]), strings.NewReader(text[i:]))
}

func sameFromAll(t *testing.T, text string, readers ...io.Reader) {
	t.Helper()
	want := contents(parse(text))
	readers = append(readers, iotest.OneByteReader(strings.NewReader(text)), iotest.DataErrReader(strings.NewReader(text)))
	for i, r := range readers {
		if diff := cmp.Diff(want, contents(robots.Parse(r))); diff != "" {
			t.Fatalf("reader %d of %.200q:\n%.2000s", i, text, diff)
		}
	}
}

func TestAnySplit(t *testing.T) {
	for seed := range fixture.Scaled[uint64](5, 20) {
		file := seeded(seed).file()
		for _, text := range []string{file, fixture.UTF16(file+"Allow: /😀", binary.LittleEndian)} {
			var readers []io.Reader
			for i := range len(text) {
				readers = append(readers, cutAt(text, i))
			}
			sameFromAll(t, text, readers...)
		}
	}
}

// The scanner moves and grows its buffer; line ends must survive that wherever they fall.
func TestLongFiles(t *testing.T) {
	for _, end := range []string{"\n", "\r", "\r\n"} {
		for shift := range 20 {
			text := strings.Repeat("#", shift) + end + strings.Repeat("Allow: /a #c"+end, 3000) +
				"Disallow: /" + strings.Repeat("b", 70000) + end + "Host: h"
			p := parse(text)
			allow, host := p.Records("allow"), p.Records("host")
			for i, r := range allow {
				if r.Line != i+2 || r.Value != "/a" {
					t.Fatalf("end %q, shift %d: record %d is %v", end, shift, i, r)
				}
			}
			if len(allow) != 3000 || len(p.Records("disallow")[0].Value) != 70001 || host[0].Line != 3003 {
				t.Fatalf("end %q, shift %d: %d allow lines, then %v", end, shift, len(allow), host)
			}
		}
	}
}

func TestSizeLimit(t *testing.T) {
	const head = "User-agent: *\nDisallow: /\n"
	for _, c := range []struct {
		within, beyond    string
		public, truncated bool
	}{
		{"Allow: /public", "", false, true}, // a limit of the caller's may have cut it
		{"Allow: /public\n", "", true, false},
		{"Allow: /public\n", "x", true, true},
		{"Allow: /public\r", "\n", true, true},
		{"Allow: /public", "\n", false, true},
		{"Allow: /", "public\n", false, true},
		{"", "Allow: /public\n", false, true},
	} {
		text := head + strings.Repeat("#", robots.MaxSize-len(head)-len(c.within)-1) + "\n" + c.within + c.beyond
		p := parse(text)
		if p.Allowed("a", "/public") != c.public || p.Allowed("a", "/secret") || p.Truncated() != c.truncated || p.Err() != nil {
			t.Errorf("%q|%q: %v", c.within, c.beyond, contents(p))
		}
		sameFromAll(t, text, cutAt(text, robots.MaxSize-1), cutAt(text, robots.MaxSize), cutAt(text, min(len(text), robots.MaxSize+1)))
	}
}

func TestCallersOwnLimitHidesNoCut(t *testing.T) {
	const start, cut = "User-agent: *\nDisallow: /\n#", "\nAllow: /"
	fill := func(size int) string { return start + strings.Repeat("#", size-len(start+cut)) + cut + "public\n" }
	for _, text := range []string{fill(robots.MaxSize), fixture.UTF16(fill(robots.MaxSize/2-1), binary.LittleEndian)} {
		p := robots.Parse(io.LimitReader(strings.NewReader(text), robots.MaxSize))
		if p.Allowed("FooBot", "/secret") || !p.Truncated() || p.Err() != nil {
			t.Errorf("behind a limit: %v", contents(p))
		}
	}
	if p := parse(fill(robots.MaxSize - 1)[:robots.MaxSize-1]); !p.Allowed("FooBot", "/a") || p.Truncated() {
		t.Errorf("one byte short of the limit: %v", contents(p))
	}
}

func TestReadsOneBytePastTheLimit(t *testing.T) {
	for _, start := range []string{"", "\xFF\xFE"} {
		r := &io.LimitedReader{R: io.MultiReader(strings.NewReader(start), fixture.Endless("a\n")), N: 2 * robots.MaxSize}
		if p := robots.Parse(r); !p.Truncated() || p.Err() != nil || r.N != robots.MaxSize-1 {
			t.Errorf("start %q: %v with %d bytes unread", start, contents(p), r.N)
		}
	}
}

type stuckReader struct{}

func (stuckReader) Read([]byte) (int, error) { return 0, nil }

func TestReadErrorFailsClosed(t *testing.T) {
	const text = "User-agent: *\nAllow: /\n"
	for _, start := range []string{"", "\xEF", text, fixture.UTF16(text, binary.BigEndian)} {
		for cause, tail := range map[error]io.Reader{
			io.ErrUnexpectedEOF: iotest.ErrReader(io.ErrUnexpectedEOF),
			io.EOF:              iotest.ErrReader(fmt.Errorf("connection lost: %w", io.EOF)),
			io.ErrNoProgress:    stuckReader{},
		} {
			p := robots.Parse(io.MultiReader(strings.NewReader(start), tail))
			if d := p.Explain("a", "/"); d.Allowed || !errors.Is(d.Err, cause) || !errors.Is(p.Err(), cause) {
				t.Errorf("%q then %v: %v", start, cause, d)
			}
		}
	}
}

func TestAsPeopleSaveIt(t *testing.T) {
	clean := fixture.Read(t, "testdata/shop.txt")
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"CRLF":           replace("\n", "\r\n"),
		"CR":             replace("\n", "\r"),
		"no last end":    strings.TrimSpace(clean),
		"UTF-8 mark":     "\uFEFF" + clean,
		"UTF-16LE":       fixture.UTF16(replace("\n", "\r\n"), binary.LittleEndian),
		"UTF-16BE":       fixture.UTF16(clean, binary.BigEndian),
		"capitals":       replace("User-agent", "USER-AGENT", "Disallow", "DISALLOW", "Allow", "allow", "FooBot", "FOOBOT"),
		"blanks":         replace("\n", " \t\n  ", ": ", "\t:  "),
		"no blanks":      replace(": ", ":"),
		"Unicode blanks": replace("\n", "\u00A0\n\u3000", ": ", "：\u00A0"),
		"no colons":      replace(": ", " "),
	} {
		want, got := parse(clean), parse(text)
		for _, agent := range []string{"FooBot", "x"} {
			for _, path := range []string{"/", "/cart", "/account/help", "/a.pdf", "/caf%C3%A9/menu", "/products/1?sort=a"} {
				if diff := cmp.Diff(want.Explain(agent, path), got.Explain(agent, path)); diff != "" {
					t.Errorf("%s: %s on %s:\n%s", name, agent, path, diff)
				}
			}
		}
		if !cmp.Equal(want.Sitemaps(), got.Sitemaps()) || want.Group().CrawlDelay() != got.Group().CrawlDelay() {
			t.Errorf("%s: %v", name, contents(got))
		}
	}
}

func FuzzParse(f *testing.F) {
	for i, c := range readCases(f, "testdata/cases.jsonl") {
		f.Add(c.Robots, uint(i))
	}
	f.Fuzz(func(t *testing.T, text string, cut uint) {
		sameFromAll(t, text, cutAt(text, int(cut%uint(len(text)+1))))
		p := parse(text)
		if (p.Err() != nil) != strings.HasPrefix(text, "\x1F\x8B") {
			t.Fatalf("content failed the parse: %v", p.Err())
		}
		for _, r := range p.Records("user-agent") {
			g := p.Group(r.Value)
			if g.CrawlDelay() < 0 || strings.ContainsAny(r.Value, "\r\n#") || strings.ContainsAny(g.Explain("/").String(), "\x1b\x00") {
				t.Fatalf("agent %q: delay %v, %q", r.Value, g.CrawlDelay(), g.Explain("/"))
			}
		}
	})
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
