package sitemap_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/sitemap"
)

func TestReportedFaults(t *testing.T) {
	run := func(t *testing.T, path string) {
		var cases []struct {
			Name, Text string
			URLs       []string
			Error      bool
		}
		wantError(t, json.Unmarshal([]byte(fixture.Read(t, path)), &cases), "")
		for _, c := range cases {
			entries, err := readAll(t, strings.NewReader(c.Text))
			if !slices.Equal(locs(entries), c.URLs) || (err != nil) != c.Error {
				t.Errorf("%s: %q, %v", c.Name, locs(entries), err)
			}
		}
	}
	t.Run("own", func(t *testing.T) { run(t, "testdata/cases.json") })
	t.Run("outside", func(t *testing.T) { run(t, fixture.Outside(t, "cases/sitemaps.json")) })
}

// damage spoils an entry, as a script that writes XML by hand might.
func damage(rng *rand.Rand, entry string) string {
	tags := regexp.MustCompile(`<[^<>]*>`).FindAllStringIndex(entry, -1)
	tag, at := tags[rng.IntN(len(tags))], rng.IntN(len(entry))
	switch rng.IntN(6) {
	case 0:
		return entry[:tag[0]] + entry[tag[1]:]
	case 1:
		return entry[:tag[1]] + entry[tag[0]:]
	case 2:
		return entry[:at] + entry[at+1:]
	case 3:
		return entry[:at]
	}
	junk := []string{"\x0B", "\x00", "\xE9", "&", "&nbsp;", "<", "<b", `<b c="`, "<b c='", ">", `"`, "<br>", "<script>", "</x>", "<!--", "<![CDATA[", "]]>", "<?php ", "--"}
	return entry[:at] + junk[rng.IntN(len(junk))] + entry[at:]
}

func TestDamageCostsOneEntry(t *testing.T) {
	formats := [][3]string{
		{"<urlset>", "<url><loc>%s</loc><lastmod>2020</lastmod></url>", "</urlset>"},
		{"<sitemapindex>", "<sitemap><lastmod>2020</lastmod><loc><![CDATA[%s]]></loc></sitemap>", "</sitemapindex>"},
		{"<urlset>", `<url><!-- a --><loc>%s</loc><x:link hreflang="de" href="/de"/><v:video><v:title><![CDATA[A]]></v:title></v:video></url>`, "</urlset>"},
		{"<rss><channel>", "<item><title>A</title><link>%s</link></item>", "</channel></rss>"},
		{"<feed>", `<entry><link href="%s"/><title>A</title></entry>`, "</feed>"},
	}
	failures := 0
	for seed := range fixture.Scaled[uint64](3000, 20_000) {
		rng := rand.New(rand.NewPCG(seed, 12))
		format, spoilt := formats[seed%5], rng.IntN(4)
		text, others := format[0], []string{}
		for i := range 4 {
			loc := fmt.Sprint("http://a.test/", i)
			entry := fmt.Sprintf(format[1], loc)
			if i == spoilt {
				entry = damage(rng, entry)
				if !strings.Contains(entry, "a.test") { // nothing is left to lose
					spoilt = -1
				}
			} else {
				others = append(others, loc)
			}
			text += entry + "\n"
		}
		if xml.Unmarshal([]byte(text+format[2]), new(node)) == nil && strings.Count(text, "<![CDATA[") > strings.Count(text, "]]>") && seed%5 == 2 {
			continue // the file is well formed, and a title quotes the next entry
		}
		var got []string
		var last error
		for p, err := range sitemap.ReadPages(strings.NewReader(text + format[2])) {
			last = err
			if err == nil {
				got = append(got, p.Loc)
			}
		}
		kept := slices.DeleteFunc(slices.Clone(got), func(loc string) bool { return !slices.Contains(others, loc) })
		if !slices.Equal(kept, others) || len(got) == len(others) && last == nil && spoilt >= 0 {
			t.Errorf("seed %d: %q, %v\n%q", seed, got, last, text)
			failures++
			if failures == 12 {
				return
			}
		}
	}
}

func TestStrayMarksLoseAndAddNoEntry(t *testing.T) {
	item := func(title, link string) string {
		return "<item><title>" + title + "</title><link>" + link + "</link></item>"
	}
	feed := func(opener string) string {
		return "<rss>" + item("x "+opener+" y", "1") + item("z", "2") + item("w ?> v", "3") + "</rss>"
	}
	const old, live = "<sitemap><loc>old</loc></sitemap>", "<url><loc>1</loc></url>"
	for text, want := range map[string]string{
		feed("<?"): "1 2 3", feed("<?="): "1 2 3", feed("<?why,"): "1 2 3",
		urlset("1") + "<!-- <sitemapindex>" + old + "<!-- note -->" + old + "</sitemapindex> -->":                  "1",
		urlset("1") + "<!-- <sitemapindex><!-- a -->" + old + "<!-- b <!-- c --> -->" + old + "</sitemapindex>-->": "1",
		urlset("1") + "<!-- <sitemapindex>" + old + "<!-- note -->":                                                "1",
		"<!-- <sitemapindex>" + old + "<!-- note -->" + old + "</sitemapindex> -->" + urlset("1"):                  "1",
		"<urlset><!-- " + old + "<!-- note -->" + old + " gone -->" + live + "</urlset>":                           "1",
		"<urlset><!-- lost " + live + "<!-- note --><url><loc>2</loc><t>a --> b</t></url></urlset>":                "1 2",
	} {
		entries, err := readAll(t, strings.NewReader(text))
		if got := strings.Join(locs(entries), " "); got != want || err != nil {
			t.Errorf("%s: %q, %v", text, got, err)
		}
	}
}
