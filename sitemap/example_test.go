package sitemap_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"time"

	"github.com/robots/robots/sitemap"
)

func ExampleRead() {
	file := strings.NewReader(`<urlset>
  <url><loc>https://example.com/</loc><lastmod>2026-03-01</lastmod></url>
</urlset>`)
	for entry, err := range sitemap.Read(file) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(entry.Loc, entry.LastMod.Format(time.DateOnly), entry.Priority)
	}
	// Output: https://example.com/ 2026-03-01 0.5
}

func ExampleWalk() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/robots.txt" {
			fmt.Fprint(w, "Sitemap: /sitemap.xml")
			return
		}
		fmt.Fprint(w, `<urlset><url><loc>https://example.com/shoes</loc></url></urlset>`)
	}))
	defer site.Close()

	for page, err := range sitemap.Walk(context.Background(), nil, site.URL+"/robots.txt") {
		if err != nil {
			log.Print(err) // one sitemap failed, and the walk goes on
			continue
		}
		fmt.Println(page.Loc)
	}
	// Output: https://example.com/shoes
}

func ExampleWalker() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/sitemap.xml" {
			fmt.Fprint(w, `<sitemapindex>
  <sitemap><loc>/2019.xml</loc><lastmod>2019-12-31</lastmod></sitemap>
  <sitemap><loc>/2026.xml</loc><lastmod>2026-03-01</lastmod></sitemap>
</sitemapindex>`)
			return
		}
		fmt.Fprint(w, `<urlset><url><loc>https://example.com/shoes</loc>
  <image:image><image:loc>https://example.com/shoes.png</image:loc></image:image>
</url></urlset>`)
	}))
	defer site.Close()

	lastCrawl := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	walker := sitemap.Walker{Follow: func(p sitemap.Page) bool {
		return p.IsSitemap && (p.LastMod.IsZero() || p.LastMod.After(lastCrawl))
	}}
	for page, err := range walker.Pages(context.Background(), site.URL+"/sitemap.xml") {
		if err != nil {
			log.Print(err)
			continue
		}
		fmt.Println(page.Loc, page.Images, "in", path.Base(page.Source))
	}
	// Output: https://example.com/shoes [{https://example.com/shoes.png}] in 2026.xml
}
