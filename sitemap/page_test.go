package sitemap_test

import (
	"strings"
	"testing"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/sitemap"
)

const extended = `<urlset><url>
<img:image><img:loc>http://a.test/1.png</img:loc><img:title>x</img:title></img:image><image:image><image:loc/></image:image>
<loc>` + a + `</loc>
<image xmlns="urn:image"><loc> /2.png </loc></image>
<xhtml:link rel="alternate" hreflang="de-CH" href="http://a.test/de?a&amp;b&copy=1"/><xhtml:link rel="canonical" href="x"/>
<video:video><video:title>1 < 2 &amp; <b>3</b></video:title><video:description><![CDATA[a\r\nb]]></video:description>
<video:thumbnail_loc>t</video:thumbnail_loc><video:content_loc>c</video:content_loc><video:player_loc a="b">javascript:p</video:player_loc>
<video:duration>90</video:duration><video:publication_date>2020</video:publication_date><video:tvshow><video:title>x</video:title></video:tvshow></video:video>
<video:video><video:duration>-1</video:duration><video:title>\xE9</video:title></video:video>
<n:news><n:publication><n:name>Times</n:name><n:language>en</n:language></n:publication><n:title>Caf&eacute;</n:title><n:publication_date>2020</n:publication_date></n:news>
</url><url><loc>` + b + `</loc></url></urlset>`

func TestReadPages(t *testing.T) {
	year := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	var got []sitemap.Page
	for p, err := range sitemap.ReadPages(strings.NewReader(strings.NewReplacer(`\r\n`, "\r\n", `\xE9`, "\xE9").Replace(extended))) {
		wantError(t, err, "")
		got = append(got, p)
	}
	equal(t, got, []sitemap.Page{{
		Entry:      sitemap.Entry{Loc: a, Priority: 0.5},
		Images:     []sitemap.Image{{Loc: "http://a.test/1.png"}, {Loc: "/2.png"}},
		Alternates: []sitemap.Alternate{{Lang: "de-CH", Loc: "http://a.test/de?a&b&copy=1"}},
		Videos:     []sitemap.Video{{Title: "1 < 2 & 3", Description: "a\nb", Thumbnail: "t", Content: "c", Player: "javascript:p", Duration: 90 * time.Second, Published: year}, {}},
		News:       &sitemap.News{Title: "Café", Publication: "Times", Language: "en", Published: year},
	}, {Entry: sitemap.Entry{Loc: b, Priority: 0.5}}})
}

func TestFeedDates(t *testing.T) {
	for _, text := range []string{
		"<rss><item><pubDate>Wed, 01 Jan 2020 07:00:00 EST</pubDate><link>x</link></item></rss>",
		"<RDF><item><link>x</link><dc:date>2020-01-01T12:00Z</dc:date></item></RDF>",
		`<feed><updated>2021</updated><entry><link href="x"/><updated>2020-01-01T13:00:00+01:00</updated></entry></feed>`,
	} {
		entries, err := readAll(t, strings.NewReader(text))
		wantError(t, err, "")
		equal(t, entries, []sitemap.Entry{{Loc: "x", Priority: 0.5, LastMod: time.Date(2020, 1, 1, 12, 0, 0, 0, time.UTC)}})
	}
}

func TestOnlyReadPagesPaysForExtensions(t *testing.T) {
	for _, item := range []string{"<v:video/>", "<i:image><i:loc>" + a + "</i:loc></i:image>", `<x:link href="` + a + `"/>`} {
		text := "<urlset><url><loc>" + a + "</loc>" + strings.Repeat(item, 70_000) + "</url></urlset>"
		var err error
		if n := fixture.Allocated(func() { _, err = readAll(t, strings.NewReader(text)) }); err != nil || n > 2<<20 && !testing.Short() {
			t.Errorf("%s: Read allocated %d bytes: %v", item, n, err)
		}
		for _, err = range sitemap.ReadPages(strings.NewReader(text)) {
			continue
		}
		wantError(t, err, "extensions are larger than the limit of 1 MiB")
	}
}

func TestExtensionsOfOtherVocabulariesAreIgnored(t *testing.T) {
	const extensions = `<x:image><x:loc>i</x:loc></x:image><x:link hreflang="de" href="l"/><x:video><x:title>v</x:title></x:video><x:news><x:title>n</x:title></x:news>` +
		`<i:image><x:loc>i</x:loc><x:other><i:loc>i</i:loc></x:other><i:loc>ours</i:loc></i:image>`
	for p, err := range sitemap.ReadPages(strings.NewReader(`<urlset xmlns:x="urn:other" xmlns:i="https://www.google.com/schemas/sitemap-image/1.1"><url><loc>a</loc>` + extensions + "</url></urlset>")) {
		wantError(t, err, "")
		equal(t, p, sitemap.Page{Entry: sitemap.Entry{Loc: "a", Priority: 0.5}, Images: []sitemap.Image{{Loc: "ours"}}})
	}
}
