package sitemap_test

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/sitemap"
)

// A gauge notes the most live heap at every step bytes of its reader.
type gauge struct {
	io.Reader
	step, read int
	base, peak int64
}

func newGauge(r io.Reader, step int) *gauge {
	return &gauge{Reader: r, step: step, base: fixture.Heap()}
}

func (g *gauge) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	g.read += n
	if g.read/g.step != (g.read-n)/g.step {
		g.peak = max(g.peak, fixture.Heap()-g.base)
	}
	return n, err
}

func TestLimits(t *testing.T) {
	first, rep := "<urlset><url><loc>"+a+"</loc></url>", strings.Repeat
	for name, c := range map[string]struct {
		head, repeated, want string
		large                bool
	}{
		"value":           {first + "<url><loc>", "a", "1 MiB", false},
		"value in pieces": {first + "<url><loc>", "<![CDATA[aaaaaaaa]]>", "1 MiB", false},
		"bare value":      {first + "<url>", rep("a", 99) + "<b/>", "1 MiB", false},
		"attribute":       {first + `<url a="`, "a", "1 MiB", false},
		"attributes":      {first + "<url", ` attribute="1"`, "1 MiB", false},
		"comment":         {first + "<!--", "a", "1 MiB", false},
		"line":            {a + "\n", "a", "line 2 is longer than the limit of 1 MiB", false},
		"open sections":   {first, "<![CDATA[<url/ ></url>", "too damaged", true},
		"open entries":    {first, "<url><a><b>" + rep(" ", 99), "100 MiB", true},
		"declarations":    {first, `<a xmlns:b="` + rep("b", 1000) + `">`, "64 KiB", false},
		"nesting":         {first, "<a>", "100 levels", false},
		"long names":      {first, "<" + rep("a", 1<<19) + ">", "256 bytes", false},
		"gzip of zeros":   {fixture.Gzip(a + "\n"), fixture.Gzip(rep("\x00", 1<<20)), "1 MiB", false},
		"gzip bomb":       {fixture.Gzip(first), fixture.Gzip(rep("<!--"+rep("a", 1000)+"-->", 1000)), "100 MiB", true},
		"endless list":    {a + "\n", rep(" ", 999) + "\n", "100 MiB", true},
	} {
		t.Run(name, func(t *testing.T) {
			if c.large && !*fixture.Full {
				t.Skip("it takes seconds")
			}
			g := newGauge(io.MultiReader(strings.NewReader(c.head), fixture.Endless(c.repeated)), 64*min(len(c.repeated), 1<<16)+1<<19)
			entries, err := readAll(t, g)
			equal(t, locs(entries), []string{a})
			if wantError(t, err, c.want); g.peak > 16<<20 {
				t.Errorf("%d bytes of heap", g.peak)
			}
		})
	}
}

func TestAtTheLimits(t *testing.T) {
	long := a + strings.Repeat("a", 1<<20-len(a))
	nested := func(levels int) string {
		return "<urlset>" + strings.Repeat("<a>", levels-1) + strings.Repeat("</a>", levels-1) + "</urlset>"
	}
	for text, want := range map[string]string{
		urlset(long, long): "", long + "\n" + long: "", nested(100): "",
		urlset(long + "a"): "1 MiB", long + "a": "1 MiB", nested(101): "100 levels",
	} {
		_, err := readAll(t, strings.NewReader(text))
		wantError(t, err, want)
	}
}

// BenchmarkRead runs Read and a bare token loop in turn, and reports their median ratio.
func BenchmarkRead(b *testing.B) {
	for _, n := range []int{50_000, 500_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			data := []byte(`<urlset xmlns="` + ns + `">`)
			for i := range n {
				data = fmt.Appendf(data, "<url><loc>https://shop.example/products/%07d</loc><lastmod>2026-03-02T09:30:00+01:00</lastmod>"+
					"<changefreq>weekly</changefreq><priority>0.8</priority></url>\n", i)
			}
			data = append(data, "</urlset>"...)
			read := func(r io.Reader) {
				count := 0
				for _, err := range sitemap.Read(r) {
					if count++; err != nil {
						b.Fatal(err)
					}
				}
				if count != n {
					b.Fatalf("%d entries", count)
				}
			}
			var times, ratios []float64
			for b.Loop() {
				start := time.Now()
				for d := xml.NewDecoder(bytes.NewReader(data)); ; {
					if _, err := d.Token(); err != nil {
						break
					}
				}
				middle := time.Now()
				read(bytes.NewReader(data))
				ours := float64(time.Since(middle))
				times, ratios = append(times, ours), append(ratios, ours/float64(middle.Sub(start)))
			}
			g := newGauge(bytes.NewReader(data), len(data)/50)
			read(g)
			runtime.KeepAlive(data)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(slices.Sorted(slices.Values(times))[b.N/2]/float64(n), "ns/entry")
			b.ReportMetric(slices.Sorted(slices.Values(ratios))[b.N/2], "x-token-loop")
			b.ReportMetric(float64(g.peak), "peak-B")
		})
	}
}

// Memory that is allocated stands in for time, since resolving a URL copies it.
func TestLongBaseCostsLinearTime(t *testing.T) {
	root := `<urlset xml:base="http://a.test/` + strings.Repeat("a/", 30_000) + `">`
	for repeated, wantErr := range map[string]string{`<a xml:base="b"/>`: "", `<url xml:base="b"><loc>/c</loc></url>`: "xml:base"} {
		var err error
		allocated := fixture.Allocated(func() { _, err = readAll(t, strings.NewReader(root+strings.Repeat(repeated, 2000)+"</urlset>")) })
		wantError(t, err, wantErr)
		if allocated > 300<<20 {
			t.Errorf("%s: %d MiB", repeated, allocated>>20)
		}
	}
}

func TestEveryPartOfABaseCountsTowardsItsLimit(t *testing.T) {
	long := strings.Repeat("a", 60_000)
	for _, base := range []string{"http://" + long + "@a.test/", "http://u:" + long + "@a.test/", long + "://a.test/", "http://a.test/" + strings.Repeat("%2F", 20_000) + "/"} {
		entries, err := readAll(t, strings.NewReader(`<urlset xml:base="`+base+`">`+strings.Repeat("<url><loc>b</loc></url>", 1000)+"</urlset>"))
		wantError(t, err, "xml:base")
		if size := len(strings.Join(locs(entries), "")); size > 20<<20 {
			t.Errorf("%.20s: %d MiB of URLs", base, size>>20)
		}
	}
}

func TestLocsOfOneEntryWaitForItsFieldsUpToALimit(t *testing.T) {
	for n, want := range map[int]int{16: 16, 17: 1, 40: 8} {
		entries, err := readAll(t, strings.NewReader("<urlset><url>"+strings.Repeat("<loc>a</loc>", n)+"<lastmod>2020</lastmod></url></urlset>"))
		wantError(t, err, "")
		equal(t, len(entries), n)
		equal(t, len(slices.DeleteFunc(entries, func(e sitemap.Entry) bool { return e.LastMod.IsZero() })), want)
	}
}
