package robotstag_test

import (
	"compress/flate"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/robotstag"
)

func TestValueSwallowsNoDirective(t *testing.T) {
	for list, want := range map[string]string{
		"unavailable_after: 2090-03-03 noindex":                            "noindex 2090-03-03 00:00:00",
		"unavailable_after: Fri, 25 Jun 2010 15:00:00 noai nofollow":       "nofollow noai 2010-06-25 15:00:00",
		"unavailable_after: 25 Jun 2010, 15:00 GMT+01:00 max-snippet:5":    "max-snippet=5 2010-06-25 14:00:00",
		"unavailable_after: 2090-13-03T10:00 GMT+01:00 noindex":            "noindex",
		"unavailable_after: next week noindex":                             "noindex",
		"unavailable_after: noindex":                                       "noindex",
		"unavailable_after: none":                                          "",
		"unavailable_after: 20200921":                                      "2020-09-21 00:00:00",
		"unavailable_after: 20200921T101500Z none":                         "noindex nofollow 2020-09-21 10:15:00",
		"unavailable_after: 25 Jun 2010 15:00 Bar: noindex, FooBot: noai":  "noai 2010-06-25 15:00:00",
		"max-snippet: noindex max-image-preview: none max-video-preview: ": "noindex max-image-preview=none",
	} {
		d, _ := robotstag.Read(agent, http.Header{"X-Robots-Tag": {list}}, nil)
		if got := describe(d); got != want {
			t.Errorf("%q: %q, want %q", list, got, want)
		}
	}
}

func TestContentType(t *testing.T) {
	const closedScript = `<script src="a.js"/><title/>` + noindex
	for _, c := range []struct {
		contentType, page string
		found             bool
	}{
		{"application/xhtml+xml", closedScript, true},
		{"text/html", `<html xmlns="http://www.w3.org/1999/xhtml">` + closedScript, true},
		{"", `<?xml version="1.0"?>` + closedScript, true},
		{"text/html", closedScript, false},
		{"text/html", "<svg><title/></svg>" + noindex, true},
		{"text/html", "<span><svg><path/></span><script>s = '<!--'</script>" + noindex, true},
		{"text/html", "<a><div><math></a><script>s = '<!--'</script>" + noindex, true},
		{"text/html", "<table><tr><td><svg><desc><svg></tr><script>s = '<!--'</script>" + noindex, true},
		{"text/html", "<span><div><svg></span><title/></svg>" + noindex, true},
		{"text/html", "<span></span><svg></span></body><title/></svg>" + noindex, true},
		{"text/html", "<span><svg></span><script>s = '" + noindex + "'</script>", false},
		{"text/html", "<noscript><iframe src=a /></noscript>" + noindex, true},
		{"text/html; charset=UTF-16LE", fixture.UTF16(noindex, binary.LittleEndian)[2:], true},
		{`TEXT/HTML;charset="utf-16be"`, fixture.UTF16(noindex, binary.BigEndian)[2:], true},
		{"text/html; charset=utf-16", "\uFEFF" + noindex, true},
		{"text/html; charset=iso-2022-kr", noindex, true},
		{"text/html; charset=nonsense", noindex, true},
		{"text/html; charset=iso-2022-jp", "\x1B$B<!--\x1B(B" + noindex, true},
		{"image/svg+xml", noindex, true},
		{"text/xml", noindex, true},
		{"charset=utf-8", noindex, true},
		{"text/markdown", noindex, false},
		{"application/json; profile=html", `{"a": "<meta name=robots content=noindex>"}`, false},
		{"application/gzip", "\x1F\x8B", false},
	} {
		d, err := robotstag.Read(agent, http.Header{"Content-Type": {c.contentType}}, strings.NewReader(c.page))
		if d.Index() == c.found || err != nil {
			t.Errorf("%s, %q: Index = %v, %v", c.contentType, c.page, d.Index(), err)
		}
	}
}

func TestBodyThatIsStillEncoded(t *testing.T) {
	var wrapped, bare strings.Builder
	raw, _ := flate.NewWriter(&bare, flate.BestCompression)
	for _, w := range []io.WriteCloser{zlib.NewWriter(&wrapped), raw} {
		io.WriteString(w, noindex)
		w.Close()
	}
	for _, c := range []struct {
		coding, contentType, body string
		wantErr                   bool
	}{
		{"deflate", "text/html", wrapped.String(), true},
		{"Deflate", "", bare.String(), true},
		{"zstd", "", "\x28\xB5\x2F\xFD\x04\x58\x31\x01\x00" + noindex, true},
		{"br", "text/html", noindex, false}, // the caller has decoded these
		{"gzip", "text/html", "caf\xE9" + noindex, false},
		{"gzip", "text/html", "<html>\x00" + noindex, false},
		{"gzip", "text/html; charset=utf-16le", fixture.UTF16(noindex, binary.LittleEndian)[2:], false},
		{"none", "text/html", "\x00" + noindex, false},
	} {
		d, err := robotstag.Read(agent, http.Header{"Content-Encoding": {c.coding}, "Content-Type": {c.contentType}}, strings.NewReader(c.body))
		if (err != nil) != c.wantErr || d.Index() != c.wantErr {
			t.Errorf("%q: Index = %v, %v", c.body, d.Index(), err)
		}
	}
}

// BenchmarkStrayEndTags is for a page on which keeping the open elements would cost far more than its bytes.
func BenchmarkStrayEndTags(b *testing.B) {
	for _, size := range []int{200_000, 2_000_000} {
		page := strings.Repeat("<li>x</b>", size/9)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				if _, err := robotstag.Read(agent, nil, strings.NewReader(page)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// A pageWriter writes pages in which each meta tag has a directive of its own.
type pageWriter struct {
	*rand.Rand
	tags int
}

func (w *pageWriter) pick(from ...string) string { return from[w.IntN(len(from))] }

func (w *pageWriter) meta() string {
	w.tags++
	return fmt.Sprintf(w.pick(`<meta name=robots content=t%d>`, `<META content="t%d" name='ROBOTS'/>`), w.tags)
}

// content returns HTML, which may be broken, with SVG and MathML that are not.
func (w *pageWriter) content(depth int) (text string) {
	for range w.IntN(5 - depth) {
		name := w.pick("div", "span", "title", "script", "style", "textarea", "xmp", "iframe", "noembed", "Title")
		switch w.IntN(9) {
		case 0, 1:
			text += w.meta()
		case 2, 3:
			name = w.pick("svg", "math", "SVG")
			text += "<" + name + ">" + w.drawing(depth+1) + "</" + name + ">"
		case 4:
			text += fmt.Sprintf(w.pick("<!--%s-->", "<![CDATA[%s]]>", "a < b%s<br>"), w.meta())
		case 5:
			text += w.pick("<svg/>", "<div/>", "</span>", "</div>", "</svg>", "<script>'<!--'</script>")
		case 6:
			text += "<" + name + w.pick(">", "/>", ` a=">">`, " a=/>") + w.meta() + "</" + name + ">"
		default:
			text += "<div>" + w.content(depth+1) + "</div>"
		}
	}
	return text
}

func (w *pageWriter) drawing(depth int) (text string) {
	for range w.IntN(5 - depth) {
		name := w.pick("g", "svg", "title", "desc", "style", "script")
		switch n := w.IntN(4); {
		case n == 0:
			text += "<" + name + "/>"
		case n == 1:
			text += "<![CDATA[ a > b " + w.meta() + "]]>"
		case name == "g" || name == "svg":
			text += "<" + name + ">" + w.drawing(depth+1) + "</" + name + ">"
		default:
			text += "<" + name + ">a &gt; b</" + name + ">"
		}
	}
	return text
}

func TestFindsWhatHTMLParseDoes(t *testing.T) {
	for seed := range uint64(5000) {
		w := pageWriter{Rand: rand.New(rand.NewPCG(seed, 16))}
		page := "<!DOCTYPE html>" + w.pick("", "<body>") + w.content(0) + "<meta name=robots content=t0>"
		root, err := html.Parse(strings.NewReader(page))
		if err != nil {
			t.Fatal(err)
		}
		want := map[string]bool{}
		for n := range root.Descendants() {
			for _, attr := range n.Attr {
				want[attr.Val] = want[attr.Val] || n.Data == "meta" && attr.Key == "content"
			}
		}
		d, _ := robotstag.Read(agent, nil, strings.NewReader(page))
		for i := range w.tags + 1 {
			if name := fmt.Sprint("t", i); d.Has(name) != want[name] {
				t.Fatalf("seed %d: Has(%s) = %v\n%s", seed, name, d.Has(name), page)
			}
		}
	}
}

func TestUnclosedElementsTakeConstantMemory(t *testing.T) {
	page := strings.Repeat("<p>", 300_000) + "<span><svg></span><script>'<!--'</script>" + noindex
	var d robotstag.Directives
	allocated := fixture.Allocated(func() { d, _ = robotstag.Read(agent, nil, strings.NewReader(page)) })
	if d.Index() || allocated > 16<<20 {
		t.Errorf("Index = %v, after %d bytes", d.Index(), allocated)
	}
}
