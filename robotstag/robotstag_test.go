package robotstag_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"golang.org/x/net/html"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/robotstag"
)

func ExampleRead() {
	header := http.Header{"X-Robots-Tag": {"max-snippet: 100, OtherBot: noindex"}}
	page := strings.NewReader(`<meta name="FooBot" content="nofollow, max-snippet:50">`)
	d, err := robotstag.Read("FooBot/1.0", header, page)
	fmt.Println(d.Index(), d.Follow(), d.Value("max-snippet"), err)
	// Output: true false 50 <nil>
}

const agent = "Mozilla/5.0 (X11) Safari/600 (FooBot/0.1; +https://foo.test)"

// describe lists what d has of the directives that the tests use.
func describe(d robotstag.Directives) string {
	var has []string
	for name := range strings.FieldsSeq("index noindex follow nofollow noai MAX-snippet max-image-preview max-video-preview") {
		if d.Has(name) {
			has = append(has, strings.TrimSuffix(strings.ToLower(name)+"="+d.Value(name), "="))
		}
	}
	if when := d.UnavailableAfter(); !when.IsZero() {
		has = append(has, when.UTC().Format(time.DateTime))
	}
	return strings.Join(has, " ")
}

func TestHeader(t *testing.T) {
	for lines, want := range map[string]string{
		"": "", "all": "", "NONE": "noindex nofollow", "index, follow\nnoindex": "noindex follow", "noindex nofollow;noai": "noindex nofollow noai",
		"BarBot: noindex, nofollow\nnoai": "noai", "noai, BarBot: noindex, foobot : nofollow": "nofollow noai", "Foo: none": "",
		"BarBot: noai, *: noindex": "noindex", "FooBot/1.0:noindex": "noindex", "noindex: true, nofollow": "noindex=true nofollow",
		"max-new: 5, noindex": "noindex", "BarBot: max-snippet: 1, noindex": "",
		"max-snippet:-1, max-snippet: 20, max-snippet:30, max-snippet:x, max-snippet:-2":           "max-snippet=20",
		"max-video-preview:0, max-video-preview:-1, max-snippet:-1, max-image-preview":             "max-snippet=-1 max-video-preview=0",
		"max-image-preview:large, max-image-preview:None, max-image-preview:standard":              "max-image-preview=none",
		"unavailable_after: Fri, 25 Jun 2010 15:00:00 PST, noai":                                   "noai 2010-06-25 23:00:00",
		"FooBot: unavailable_after: Friday, 25-Jun-10 15:00:00 GMT\nunavailable_after: 2011-01-01": "2010-06-25 15:00:00",
		"unavailable_after: 2030-01-01, unavailable_after: 2020-09-21T10:00:00+02:00":              "2020-09-21 08:00:00",
		"unavailable_after: Fri, 99 Foo 2010 15:00:00 GMT, noindex":                                "noindex",
		"unavailable_after: June 25, 2010 15:00, noindex":                                          "noindex",
	} {
		d, err := robotstag.Read(agent, http.Header{"X-Robots-Tag": strings.Split(lines, "\n")}, nil)
		if got := describe(d); got != want || err != nil || d.Follow() == d.Has("nofollow") {
			t.Errorf("%q: %q, %v; want %q", lines, got, err, want)
		}
	}
}

const noindex = `<meta name="robots" content="noindex">`

var pages = map[string]string{
	noindex: "noindex", "<body><p>a<META CONTENT=NoIndex NAME=' ROBOTS '/>": "noindex", "<noscript>" + noindex: "noindex",
	`<meta name=foobot content="nofollow,&#32;noai"><meta name=barbot content=noindex>`:                                                "nofollow noai",
	`<meta name=robots content="foo:bar, noindex" content=all name=x>`:                                                                 "noindex",
	`<meta name="foobot:title" content=none><meta property=robots content=none><metadata name=robots content=none><meta content=none>`: "",
	"<!-- " + noindex + " --><script>'" + noindex + "'</script><textarea>" + noindex + "</textarea>":                                   "",
	"\uFEFF" + noindex: "noindex", fixture.UTF16(noindex, binary.LittleEndian): "noindex",
}

func TestPage(t *testing.T) {
	for page, want := range pages {
		d, err := robotstag.Read(agent, nil, iotest.OneByteReader(strings.NewReader(page)))
		if got := describe(d); got != want || err != nil {
			t.Errorf("%q: %q, %v; want %q", page, got, err, want)
		}
	}
}

func TestPastItsDate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, _ := robotstag.Read(agent, http.Header{"X-Robots-Tag": {"unavailable_after: 2000-01-02"}}, nil)
		before := d.Index()
		time.Sleep(25 * time.Hour)
		if zero := (robotstag.Directives{}); !before || d.Index() || !zero.Index() || !zero.Follow() {
			t.Errorf("Index is %v before the date and %v after", before, d.Index())
		}
	})
}

func TestErrors(t *testing.T) {
	broken := errors.New("broken")
	for page, want := range map[string]string{"": "noai", "<": "noai", noindex + "<p": "noindex noai"} {
		d, err := robotstag.Read(agent, http.Header{"X-Robots-Tag": {"noai"}}, io.MultiReader(strings.NewReader(page), iotest.ErrReader(broken)))
		if describe(d) != want || !errors.Is(err, broken) {
			t.Errorf("%q: %q, %v", page, describe(d), err)
		}
	}
	if _, err := robotstag.Read(agent, nil, strings.NewReader("\x1F\x8B\x08")); err == nil {
		t.Error("gzip data is a page")
	}
}

func TestLimits(t *testing.T) {
	for padding, want := range map[int]bool{0: false, 1: true} {
		page := strings.Repeat(" ", 2<<20-len(noindex)+padding) + noindex
		if d, err := robotstag.Read(agent, nil, io.MultiReader(strings.NewReader(page), fixture.Endless("<a "))); d.Index() != want || err != nil {
			t.Errorf("%d bytes past the limit: Index = %v, %v", padding, d.Index(), err)
		}
	}
	var words strings.Builder
	for i := range 200_000 {
		words.WriteString(fixture.Word(i, 5) + ",")
	}
	page := `<meta name=robots content="` + words.String() + `noindex">`
	before := fixture.Heap()
	d, _ := robotstag.Read(agent, nil, strings.NewReader(page))
	if kept := fixture.Heap() - before; kept > 1<<19 || d.Index() {
		t.Errorf("%d bytes kept; Index = %v", kept, d.Index())
	}
	runtime.KeepAlive(page)
}

// More directives can only take away.
func FuzzRead(f *testing.F) {
	for page := range pages {
		f.Add("BarBot: none, unavailable_after: Fri, 25 Jun 2010", page)
	}
	f.Fuzz(func(t *testing.T, line, page string) {
		alone, _ := robotstag.Read(agent, http.Header{"X-Robots-Tag": {line}}, nil)
		both, _ := robotstag.Read(agent, http.Header{"X-Robots-Tag": {line, "nofollow"}}, strings.NewReader(page))
		if both.Follow() || both.Index() && !alone.Index() {
			t.Errorf("%q became %q", describe(alone), describe(both))
		}
	})
}

// BenchmarkRead runs Read and a bare tokenizer loop in turn, and reports their median ratio.
func BenchmarkRead(b *testing.B) {
	page := "<!DOCTYPE html><head><title>Shoes</title>" + strings.Repeat(`<meta name="description" content="Shoes for all">`, 20) + noindex +
		strings.Repeat(`<div class="item"><a href="/shoes/1?size=10">Red shoes</a><img src="/1.png" alt=""><p>Fine &amp; cheap.</p></div>`+"\n", 1000)
	var ratios []float64
	for b.Loop() {
		start := time.Now()
		for z := html.NewTokenizer(strings.NewReader(page)); z.Next() != html.ErrorToken; {
			continue
		}
		middle := time.Now()
		if d, err := robotstag.Read(agent, nil, strings.NewReader(page)); d.Index() || err != nil {
			b.Fatal(err)
		}
		ratios = append(ratios, float64(time.Since(middle))/float64(middle.Sub(start)))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(slices.Sorted(slices.Values(ratios))[b.N/2], "x-token-loop")
}

func TestBingsSettingsForAIAreNoAgents(t *testing.T) {
	for lines, want := range map[string]string{
		"Bingbot: ai-training:disallow, noindex":                "noindex, ai-training: disallow",
		"AI-Grounding: Allow nofollow":                          "nofollow, ai-grounding: allow",
		"ai-training: noindex":                                  "noindex, ai-training",
		"BarBot: ai-training:disallow, noindex":                 "",
		"ai-training:disallow\nai-training:allow, ai-training":  "ai-training: disallow",
		"ai-grounding:allow\nai-grounding:disallow":             "ai-grounding: disallow",
		"ai-training:" + strings.Repeat("x", 300) + ", noindex": "noindex",
	} {
		if d, err := robotstag.Read("Bingbot", http.Header{"X-Robots-Tag": strings.Split(lines, "\n")}, strings.NewReader("")); d.String() != want || err != nil {
			t.Errorf("%.80q: got %q and %v, want %q", lines, d, err, want)
		}
	}
}
