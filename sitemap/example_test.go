package sitemap_test

import (
	"fmt"
	"log"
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
