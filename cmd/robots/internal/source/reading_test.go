package source

import (
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
)

func siteOf(text string) *Site {
	file := File{Name: "robots.txt", Body: []byte(text)}
	return newSite(file, file, Ways{Ours: true, Google: true})
}

func TestGooglesReading(t *testing.T) {
	const odd = star + "Disallow:\u00A0/a\nDisallow: /b\nUser-agent: Googlebot\nDisallow: /g\nCrawl-delay: 5"
	for _, c := range []struct{ text, agent, target, want string }{
		{"\x1F\x8B\n" + star + "Disallow: /a", "Googlebot", "http://zip.test/a", "line 3"},
		{odd, "Googlebot-Image", "/g", "line 5"},
		{odd, "Googlebot-Image", "/b", "allowed"},
		{odd, "Storebot-Google", "/a", "allowed"},
		{odd, "AdsBot-Google", "/b", "allowed"},
	} {
		if got := verdict(siteOf(c.text), crawler(t, c.agent), c.target); got != c.want {
			t.Errorf("%s, %s: got %s, want %s", c.agent, c.target, got, c.want)
		}
	}
}

func TestGooglesReadingOfTheCorpus(t *testing.T) {
	queries := map[string][][]string{}
	for row := range strings.Lines(fixture.Read(t, fixture.Outside(t, "corpus/google.tsv"))) {
		fields := strings.Split(strings.TrimSuffix(row, "\n"), "\t")
		queries[fields[0]] = append(queries[fields[0]], fields[1:])
	}
	for _, f := range fixture.Corpus(t) {
		site := siteOf(f.Text)
		for _, q := range queries[f.Name] {
			c, err := NewCrawler(q[0], true)
			if got := verdict(site, c, q[1]); err != nil || (got == "allowed") != (q[2] == "1") {
				t.Errorf("%s: %q: %s, %v", f.Name, q, got, err)
			}
		}
	}
}
