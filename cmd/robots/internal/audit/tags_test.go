package audit

import (
	"compress/zlib"
	"io"
	"net/url"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
)

func TestEveryCrawlerIsJudgedInOneWay(t *testing.T) {
	tag := func(name string) string {
		return "http://a.test/?html=" + url.QueryEscape("<meta name="+name+" content=noindex>")
	}
	const indexable, noindex = "i nothing excludes it", "x the page says noindex"
	for _, c := range []struct {
		run       run
		url, want string
	}{
		{run{}, tag("googlebot"), noindex},
		{run{}, "http://a.test/?Refresh=0,/new", "x the page redirects to http://a.test/new, by an instant refresh"},
		{run{}, "http://a.test/203", "x the page answers HTTP 203"},
		{run{}, "http://a.test/?Link=</c>%3Brel=canonical", "x the page names http://a.test/c as canonical, which Google takes as a strong hint"},
		{run{}, "http://open.test/", indexable},
		{run{agent: "FooBot"}, "http://open.test/", "x robots.txt keeps"},
		{run{agent: "FooBot", asGoogle: true}, "http://open.test/", indexable},
		{run{agent: "FooBot"}, "http://a.test/203", "x the page answers HTTP 203"},
		{run{agent: "Googlebot-News"}, tag("googlebot"), noindex},
		{run{agent: "Googlebot-News"}, tag("googlebot-news"), noindex},
		{run{agent: "Googlebot-News"}, "http://a.test/?X-Robots-Tag=googlebot:noindex", noindex},
		{run{}, tag("googlebot-news"), indexable},
		{run{agent: "Applebot"}, tag("googlebot"), indexable},
		{run{agent: "Applebot", asGoogle: true}, tag("googlebot"), indexable},
		{run{agent: "AdsBot-Google"}, tag("googlebot"), indexable},
	} {
		r := c.run.one(t, fixture.Fake(shopPages), c.url)
		isListed := len(r.Directives) > 0 && r.Directives[0].Name == "noindex"
		if !strings.HasPrefix(summary(r), c.want) || isListed != (c.want == noindex) || r.Asked != c.url {
			t.Errorf("%+v, %s: %+v", c.run, c.url, r)
		}
	}
}

func TestPageThatIsStillEncodedHasNoAnswer(t *testing.T) {
	var page strings.Builder
	w := zlib.NewWriter(&page)
	io.WriteString(w, "<html><meta name=robots content=noindex>")
	w.Close()
	if r := (run{}).one(t, onePage(page.String(), "Content-Encoding", "deflate"), "http://a.test/"); !strings.Contains(r.Error, "deflate") {
		t.Errorf("%+v", r)
	}
}
