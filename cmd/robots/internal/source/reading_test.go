package source

import (
	"errors"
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

func TestUserTriggeredFetchersIgnoreTheFile(t *testing.T) {
	down := File{Name: "robots.txt", Status: 503, Failure: errors.New("down")}
	for _, site := range []*Site{
		siteOf(star + "Disallow: /"), siteOf("User-agent: Google-Agent\nUser-agent: FeedFetcher-Google\nUser-agent: *\nDisallow: /"),
		newSite(down, down, Ways{Ours: true, Google: true}),
	} {
		for name, want := range map[string]string{
			"FeedFetcher-Google; (+http://www.google.com/feedfetcher.html)": "open", "google-agent": "open", "Google-CWS": "open",
			"Google-GeminiNotebook": "open", "Google-Read-Aloud": "open", "Mozilla/5.0 (compatible; Google-Site-Verification/1.0)": "open",
			"Google-NotebookLM": "open", "GoogleMessages": "open", "Google-Pinpoint": "open", "Google-Safety": "open", "GoogleProducer; (+https://a.test)": "open",
			"Googlebot": "", "Google-Extended": "", "Google-Agents": "",
		} {
			c := crawler(t, name)
			if isOpen := want == "open"; (verdict(site, c, "/a") == "allowed") != isOpen || (site.Access([]Crawler{c})[0] == "open") != isOpen {
				t.Errorf("%s: %s, and %q", name, verdict(site, c, "/a"), site.Access([]Crawler{c}))
			}
		}
	}
}

func TestReasonSaysWhetherAUserTriggersTheFetcher(t *testing.T) {
	for name, isTriggered := range map[string]bool{"Google-Pinpoint": true, "Google-Safety": false} {
		if why := crawler(t, name).Ignores; why == "" || strings.Contains(why, "user-triggered") != isTriggered {
			t.Errorf("%s: %q", name, why)
		}
	}
}

func TestChallengeIsNotSaidToAllowEverything(t *testing.T) {
	challenge := File{Name: "robots.txt", Status: 202, Body: []byte("<html>Are you human?"), Failure: errors.New("HTTP 202")}
	if notes := challenge.Read(false).Flaws(); notes != nil {
		t.Error(notes)
	}
}
