package main

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
)

func TestSitemap(t *testing.T) {
	inFolder(t)
	runCases(t, []commandCase{
		{"sitemap urlset.xml", "", 0, pages, ""},
		{"sitemap index.xml", "", 0, pages, ""},
		{"sitemap https://shop.example", "", 0, pages, ""},
		{"sitemap https://shop.example/robots.txt", "", 0, pages, ""},
		{"sitemap https://shop.example/pages.xml", "", 0, pages, ""},
		{"sitemap https://bare.example/", "", 0, pages, "trying /sitemap.xml"},
		{"sitemap https://half.example", "", 1, pages, "secret.xml is disallowed by line 2"},
		{"sitemap -agent FooBot https://shop.example", "", 2, "", "disallowed by line 9"},
		{"sitemap -json -", urlset, 0, `{"loc":"https://shop.example/a?b&c","lastmod":"2026-03-01T00:00:00Z","changefreq":"daily","priority":0.8}
{"loc":"https://shop.example/d","priority":0.5}
`, ""},
		{"sitemap -", strings.TrimSuffix(urlset, "</urlset>"), 1, pages, "-: sitemap:"},
		{"sitemap -json -", `<urlset><url><loc>a</loc><i:image><i:loc>b</i:loc></i:image><v:video><v:duration>9</v:duration></v:video>` +
			`<n:news><n:title>c</n:title></n:news><x:link hreflang="de" href="d"/></url></urlset>`, 0,
			`{"loc":"a","priority":0.5,"images":[{"loc":"b"}],"videos":[{"duration":9}],"news":{"title":"c"},"alternates":[{"lang":"de","loc":"d"}]}` + "\n", ""},
		{"sitemap page.html", "", 2, "", "HTML"},
		{"sitemap none.xml", "", 2, "", "none.xml"},
		{"sitemap https://down.example", "", 2, "", "HTTP 503"},
		{"sitemap", "", 2, "", "usage: robots sitemap"},
		{"sitemap -", "<urlset><url><loc>=1+1</loc></url><url><loc>@a</loc></url></urlset>", 0, "'=1+1\n'@a\n", ""},
	})
}

func TestHTMLPageGetsAdvice(t *testing.T) {
	for path, want := range map[string]string{
		"/docs/":           "try http://a.test/, or http://a.test/docs/sitemap.xml",
		"/docs?page=2/3":   "try http://a.test/, or http://a.test/docs/sitemap.xml",
		"/docs/index.html": "try http://a.test/, or http://a.test/docs/sitemap.xml",
		"/sitemap.xml":     "try http://a.test/\n",
	} {
		requests := 0
		_, stderr, status := runOn(fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			if requests++; r.URL.Path != "/robots.txt" {
				io.WriteString(w, "<!DOCTYPE html><html><title>Docs</title>")
			}
		}), "sitemap http://qa:secret@a.test"+path, "")
		if !strings.Contains(stderr, want) || strings.Contains(stderr, "secret") || status != exitError || requests != 2 {
			t.Errorf("%s: status %d after %d requests: %s", path, status, requests, stderr)
		}
	}
}

func TestSitemapAsksForRobotsTxtOnce(t *testing.T) {
	var asked []string
	stdout, _, _ := runOn(fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, r.URL.Path)
		web(w, r)
	}), "sitemap https://shop.example", "")
	if got := strings.Join(asked, " "); stdout != pages || got != "/robots.txt /index.xml /pages.xml" {
		t.Errorf("the site was asked for %s, and this came:\n%s", got, stdout)
	}
}
