package robotstag_test

import (
	"encoding/binary"
	"fmt"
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

// A pageWriter writes pages in which each meta tag has a directive of its own.
type pageWriter struct {
	*rand.Rand
	tags int
}

func (w *pageWriter) pick(from ...string) string { return from[w.IntN(len(from))] }

func (w *pageWriter) content(depth int) (text string) {
	for range w.IntN(5 - depth) {
		name := w.pick("svg", "svg", "math", "g", "foreignObject", "desc", "mi", "div", "span",
			"title", "script", "style", "textarea", "xmp", "iframe", "noembed", "SVG", "Title")
		switch w.IntN(9) {
		case 0, 1, 2:
			w.tags++
			text += fmt.Sprintf(w.pick(`<meta name=robots content=t%d>`, `<META content="t%d" name='ROBOTS'/>`), w.tags)
		case 3:
			text += "<" + name + "/>"
		case 4:
			text += fmt.Sprintf(w.pick("<!--%s-->", "<![CDATA[%s]]>", "a < b%s<br>"), w.content(4))
		case 5: // its end tag is lost, or stands alone
			text += w.pick("<svg>", "<math>", "<g>", "</span>", "</div>", "</g>", "<script>'<!--'</script>") + w.content(depth+1)
		default:
			text += "<" + name + w.pick("", ` a=">"`, " a=/") + ">" + w.content(depth+1) + "</" + name + ">"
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
