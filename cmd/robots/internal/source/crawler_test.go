package source

import (
	"strings"
	"testing"
)

func TestCrawlerGetsItsOwnReading(t *testing.T) {
	// Only our reading forgives the full-width colon.
	file := File{Name: "robots.txt", Body: []byte("User-agent: Googlebot\nDisallow: /google\nDisallow：/ours")}
	site := newSite(file, file, Ways{Ours: true, Google: true})
	for name, want := range map[string]string{
		"Googlebot/2.1": "/google", "googlebot-video": "/google", "Mozilla/5.0 (compatible; Googlebot/2.1)": "/google",
		"Applebot": "/google /ours", "AdsBot-Google": "", "Mozilla/5.0 (compatible; FooBot; like Googlebot)": "", "*": "",
	} {
		c, err := NewCrawler(name, false)
		var closed []string
		for _, path := range []string{"/google", "/ours"} {
			if !site.For(c).Explain(c, path).Allowed {
				closed = append(closed, path)
			}
		}
		if err != nil || strings.Join(closed, " ") != want {
			t.Errorf("%s: %q are closed: %v", name, closed, err)
		}
	}
}
