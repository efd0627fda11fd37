package sitemap_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/sitemap"
)

const (
	a, b = "http://a.test/a", "http://a.test/b"
	ns   = "http://www.sitemaps.org/schemas/sitemap/0.9"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if (err == nil) != (part == "") || err != nil && !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want %q", err, part)
	}
}

func list(root, entry string, locs []string) string {
	var b strings.Builder
	for _, loc := range locs {
		fmt.Fprintf(&b, "<%s><loc>%s</loc></%[1]s>\n", entry, loc)
	}
	return fmt.Sprintf("<%s xmlns=%q>\n%s</%[1]s>\n", root, ns, &b)
}

func urlset(locs ...string) string { return list("urlset", "url", locs) }
func index(locs ...string) string  { return list("sitemapindex", "sitemap", locs) }

func readAll(t *testing.T, r io.Reader) (entries []sitemap.Entry, last error) {
	for e, err := range sitemap.Read(r) {
		if last != nil {
			t.Fatalf("something came after the error %v", last)
		}
		if last = err; err == nil {
			entries = append(entries, e)
		}
	}
	return entries, last
}

func locs(entries []sitemap.Entry) (locs []string) {
	for _, e := range entries {
		locs = append(locs, e.Loc)
	}
	return locs
}

var forms = map[string]struct {
	text string
	want []string
	err  string
}{
	"urlset":           {urlset(a, b), []string{a, b}, ""},
	"empty urlset":     {"<urlset/>", nil, ""},
	"empty file":       {" \n", nil, ""},
	"list":             {"\n" + a + " \r\n\r\n# note\r" + b, []string{a, b}, ""},
	"comment first":    {"\n\n<!-- made -->\n<?xml version='1.0'?><?xml-stylesheet href='s.xsl'?><!DOCTYPE urlset>" + urlset(a), []string{a}, ""},
	"no namespace":     {"<urlset><url><loc>" + a + "</loc></url></urlset>", []string{a}, ""},
	"wrong namespace":  {`<urlset xmlns="x"><url xmlns=""><loc xmlns="">` + a + "</loc></url></urlset>", []string{a}, ""},
	"prefix":           {`<s:urlset xmlns:s="` + ns + `"><s:url><s:loc>` + a + "</s:loc></s:url><s:url><loc>" + b + "</loc></s:url></s:urlset>", []string{a, b}, ""},
	"upper case":       {"<URLSET><URL><LOC>" + a + "</LOC></URL></URLSET>", []string{a}, ""},
	"blanks and CDATA": {urlset("\n\t"+a+" \n", " <![CDATA[ "+b+"?x&amp; ]]>\n", "http://a.<!-- -->test/a"), []string{a, b + "?x&amp;", a}, ""},
	"ampersands":       {urlset(a+"?x=1&copy=2&amp;y=&#51;&", b), []string{a + "?x=1&copy=2&y=3&", b}, ""},
	"extensions": {`<urlset><url><i:image><i:loc>x</i:loc><loc>x</loc></i:image><i:loc>x</i:loc><loc xmlns="urn:image">x</loc><loc>` + a +
		"</loc><i:loc>x</i:loc></url><url><i:loc>" + b + "</i:loc></url><note><loc>x</loc></note></urlset>", []string{a}, "(entries skipped: 2)"},
	"no loc element":  {"<sitemapindex><sitemap>\n" + a + "\n<lastmod>2020</lastmod></sitemap><sitemap/></sitemapindex>", []string{a}, ""},
	"Latin-1":         {`<?xml version="1.0" encoding="ISO-8859-1"?>` + urlset(a+"\xE9"), []string{a + "é"}, ""},
	"Shift JIS":       {`<?xml version="1.0" encoding="Shift_JIS"?>` + urlset(a+"\x8C\xEA"), []string{a + "語"}, ""},
	"declared twice":  {strings.Repeat(`<?xml version="1.0" encoding="latin1"?>`+urlset(a+"\xE9"), 2), []string{a + "é", a + "é"}, ""},
	"false UTF-16":    {`<?xml version="1.0" encoding="utf-16"?>` + urlset(a+"é"), []string{a + "é"}, ""},
	"the mark wins":   {"\uFEFF" + `<?xml version="1.0" encoding="latin1"?>` + urlset(a+"é"), []string{a + "é"}, ""},
	"junk after root": {urlset(a) + "served in 1 < 2 s<script>", []string{a}, ""},

	"HTML":                {"<!DOCTYPE html>\n<html lang=en><body>" + a, nil, "line 2: this is an HTML page"},
	"empty RSS":           {`<?xml version="1.0"?><rss><channel/></rss>`, nil, ""},
	"empty Atom":          {`<feed xmlns="http://www.w3.org/2005/Atom"/>`, nil, ""},
	"other XML":           {"<Error><Code>AccessDenied</Code></Error>", nil, `root element is "Error"`},
	"no element":          {"<!-- -->", nil, "no element"},
	"prose":               {"Not \x1b found\n", nil, `not a sitemap: neither XML nor a list of http(s) URLs, it starts with "Not \x1b found"`},
	"list with junk":      {"\n" + a + "\r\nwww.a.test\nhttp://\n" + b, []string{a, b}, `line 3, "www.a.test", is not an http(s) URL (lines skipped: 2)`},
	"cut in a value":      {urlset(a, b)[:len(urlset(a, b))-25], []string{a}, "cut short"},
	"cut in a tag":        {urlset(a, b)[:len(urlset(a, b))-4], []string{a, b}, "cut short"},
	"unclosed":            {"\n<urlset><url><loc>" + a + "</loc></url>\n<url><loc>" + b + "</url></urlset>", []string{a}, "line 3: an entry's URL is not closed"},
	"emptied entry":       {"<urlset><url></url><url/><url><loc>" + a + "</loc></url></urlset>", []string{a}, "no URL (entries skipped: 1)"},
	"cut after a loc":     {"<urlset><url><loc>" + a + "</loc><lastm", []string{a}, "cut short"},
	"lines end in CR":     {"\r<urlset><url><loc>" + a + "</loc></url>\r<url><loc>" + b + "</url></urlset>", []string{a}, "line 3: an entry's URL is not closed"},
	"lines end in CRLF":   {"\r\n<urlset><url><loc>" + a + "</loc></url>\r\n<url><loc>" + b + "</url></urlset>", []string{a}, "line 3: an entry's URL is not closed"},
	"list with CR":        {"\r\r" + a + "\rjunk\r", []string{a}, `line 4, "junk"`},
	"control character":   {urlset(a+"\x01", b, "\x00"), []string{b}, "line 2: a URL holds a control character (entries skipped: 2)"},
	"HTML's entities":     {urlset(a + "?&eacute;&copy=2;&semi;&nosuch;&#x26;"), []string{a + "?é&copy=2;;&nosuch;&"}, ""},
	"plain notice":        {"Warning: 1 < 2 in map.php\n" + urlset(a), []string{a}, ""},
	"notices between":     {"<urlset>" + strings.Repeat("<br><b>Notice<url><loc>"+a+"</loc></url>", 150) + "</urlset>", slices.Repeat([]string{a}, 150), ""},
	"commented out":       {"<urlset><!-- <url><loc>" + b + "</loc></url> --><url><loc>" + a + "</loc></url></urlset>", []string{a}, ""},
	"one url for all":     {"<urlset><url>" + strings.Repeat("<loc>"+a+"</loc>", 40) + "</url></urlset>", slices.Repeat([]string{a}, 40), ""},
	"url in an extension": {"<urlset><url><logo><url>" + b + "</url></logo><loc>" + a + "</loc></url></urlset>", []string{a}, ""},
	"unclosed field":      {"<urlset><url><lastmod>2020<loc>" + a + "</loc></url></urlset>", []string{a}, ""},
	"RSS 1.0":             {`<rdf:RDF><channel><link>x</link><items><rdf:Seq><rdf:li/></rdf:Seq></items></channel><item><link>` + a + "</link></item></rdf:RDF>", []string{a}, ""},
	"RSS 2.0": {`<rss><channel><image><url>x</url></image><item><guid>` + b + `</guid><atom:link href="x"/><link>` + a + "</link><description>" +
		strings.Repeat("<p>a<br>", 200) + "<![CDATA[</item>]]></description></item><item><guid>7</guid></item></channel></rss>", []string{a}, "no URL"},
	"Atom":            {`<feed><entry><source><link href="x"/></source><link rel='self' href="x"/><link title="a<b" href = '` + a + `?a&copy&amp;'/><link href="x"/></entry></feed>`, []string{a + "?a&copy&"}, ""},
	"undeclared":      {urlset(a, b+"\xE9"), []string{a}, "line 3: the text is not UTF-8"},
	"unknown charset": {`<?xml version="1.0" encoding="x"?>` + urlset(a), nil, `charset "x"`},
}

func TestForms(t *testing.T) {
	for name, c := range forms {
		t.Run(name, func(t *testing.T) {
			half := len(c.text) / 2
			for _, r := range []io.Reader{
				strings.NewReader(c.text),
				iotest.OneByteReader(strings.NewReader(c.text)),
				strings.NewReader(fixture.Gzip(c.text)),
				strings.NewReader(fixture.Gzip(c.text) + "\n"),
				strings.NewReader(fixture.Gzip(c.text[:half]) + fixture.Gzip("") + fixture.Gzip(c.text[half:]) + "<!-- served from a cache -->"),
			} {
				entries, err := readAll(t, r)
				equal(t, locs(entries), c.want)
				wantError(t, err, c.err)
			}
		})
	}
}

func TestAsPeopleSaveIt(t *testing.T) {
	text := fixture.Read(t, "testdata/shop.xml")
	want := []sitemap.Entry{
		{Loc: "https://shop.example/", LastMod: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), ChangeFreq: "daily", Priority: 1},
		{Loc: "https://shop.example/café?a=1&b=2", LastMod: time.Date(2026, 3, 2, 8, 30, 0, 0, time.UTC), Priority: 0.5},
	}
	for _, saved := range []string{
		text, "\uFEFF" + text, "\uFEFF\uFEFF\r\n" + text,
		strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), strings.ReplaceAll(text, "\n", " \t\n\n"),
		fixture.UTF16(text, binary.LittleEndian), fixture.UTF16(strings.Replace(text, "UTF-8", "UTF-16", 1), binary.BigEndian),
		fixture.Gzip(fixture.UTF16(text, binary.LittleEndian)), text + "\x00\x00\x1A",
	} {
		got, err := readAll(t, strings.NewReader(saved))
		equal(t, got, want)
		wantError(t, err, "")
	}
	got, err := readAll(t, strings.NewReader(fixture.UTF16(a+"é\r\n", binary.LittleEndian)))
	equal(t, got, []sitemap.Entry{{Loc: a + "é", Priority: 0.5}})
	wantError(t, err, "")
}

func TestFields(t *testing.T) {
	read := func(field, value string) sitemap.Entry {
		entries, err := readAll(t, strings.NewReader(fmt.Sprintf("<urlset><url><%s> %s </%[1]s><loc>x</loc></url></urlset>", field, value)))
		if err != nil || len(entries) != 1 {
			t.Fatalf("%s %q: %v, %v", field, value, entries, err)
		}
		return entries[0]
	}
	const none = "0001-01-01T00:00:00Z"
	for value, want := range map[string]string{
		"2020": "2020-01-01T00:00:00Z", "2020-05": "2020-05-01T00:00:00Z", "2020-05-06": "2020-05-06T00:00:00Z",
		"2020-05-06T07:08+01:00": "2020-05-06T07:08:00+01:00", "2020-05-06T07:08Z": "2020-05-06T07:08:00Z",
		"2020-05-06T07:08:09-05:30": "2020-05-06T07:08:09-05:30", "2020-05-06T07:08:09.25Z": "2020-05-06T07:08:09.25Z",
		"2020-05-06 07:08:09": "2020-05-06T07:08:09Z", "2020-05-06 07:08": "2020-05-06T07:08:00Z", "2020-05-06t07:08:09z": "2020-05-06T07:08:09Z",
		"2020-05-06 07:08:09 +0200": "2020-05-06T07:08:09+02:00", "2020-05-06T07:08:09+02": "2020-05-06T07:08:09+02:00",
		"2020-05-06+02:00": "2020-05-06T00:00:00+02:00",
		"":                 none, "yesterday": none, "01/02/2020": none, "2020-13-01": none, "0000-00-00 00:00:00": none, "1588748889": none,
	} {
		equal(t, read("lastmod", value).LastMod.Format(time.RFC3339Nano), want)
	}
	for value, want := range map[string]float64{"0": 0, "1.0": 1, ".8": 0.8, "0,8": 0.8, "": 0.5, "high": 0.5, "2": 0.5, "-1": 0.5, "NaN": 0.5} {
		equal(t, read("priority", value).Priority, want)
	}
	for value, want := range map[string]string{"Weekly": "weekly", "never": "never", "often": ""} {
		equal(t, read("changefreq", value).ChangeFreq, want)
	}
	equal(t, read("x:priority", "1"), sitemap.Entry{Loc: "x", Priority: 0.5})
}

func TestOutsideSamples(t *testing.T) {
	const com = "http://www.example.com/"
	samples := map[string]struct {
		count int
		last  string
	}{
		"atom.xml":             {1, "http://example.org/2003/12/13/atom03.html"},
		"feed.rss":             {3, "https://www.example.com/foo?q=a&l=fr"},
		"sitemap-images.xml":   {1, com + "images/some_image_landing_page.html"},
		"sitemap-links.xml":    {3, com + "schweiz-deutsch/"},
		"sitemap-with-bom.txt": {2, "http://www.domain.com/page2.html"},
		"sitemap.badns.xml":    {2, com + "2"},
		"sitemap.index.xml":    {15, "https://example.com/sitemap.jss?portalCode=10570&lang=en"},
		"sitemap.ns.xml":       {2, com + "2"},
		"sitemap.txt":          {2, "http://www.domain.com/page2.html"},
		"sitemap.txt.gz":       {5, com + "catalog?item=83&desc=vacation_usa"},
		"xmlSitemap.gz":        {5, com + "catalog?item=83&desc=vacation_usa"},
	}
	dir := fixture.Outside(t, "sitemaps")
	files, err := os.ReadDir(dir)
	wantError(t, err, "")
	for _, f := range files {
		entries, err := readAll(t, strings.NewReader(fixture.Read(t, filepath.Join(dir, f.Name()))))
		want, known := samples[f.Name()]
		skips := f.Name() == "feed.rss" // one item has only a guid that is no permalink
		if (err != nil) != skips || len(entries) == 0 || known && (len(entries) != want.count || entries[len(entries)-1].Loc != want.last) {
			t.Errorf("%s: %q, %v", f.Name(), locs(entries), err)
		}
		for _, e := range entries {
			if !strings.HasPrefix(e.Loc, "http") || known && e.IsSitemap != strings.Contains(f.Name(), "index") {
				t.Errorf("%s: %+v", f.Name(), e)
			}
		}
	}
}

func TestReadErrors(t *testing.T) {
	broken := errors.New("broken")
	for text, want := range map[string][]string{
		"": nil, a + "\n" + b: {a}, "<urlset><url><loc>" + a + "</loc></url><url><loc>" + b: {a}, urlset(a): {a}, fixture.Gzip(a + "\n"): {a},
	} {
		entries, err := readAll(t, io.MultiReader(strings.NewReader(text), iotest.ErrReader(broken)))
		if equal(t, locs(entries), want); !errors.Is(err, broken) {
			t.Errorf("%q: %v", text, err)
		}
	}
	for _, text := range []string{a + "\n" + b, urlset(a, b)} {
		whole := fixture.Gzip(text)
		for n := 2; n < len(whole); n++ {
			entries, err := readAll(t, strings.NewReader(whole[:n]))
			if equal(t, strings.Join(locs(entries), " "), strings.Join([]string{a, b}[:len(entries)], " ")); err == nil {
				t.Errorf("no error for %d of %d bytes", n, len(whole))
			}
		}
	}
}

func TestBreak(t *testing.T) {
	for _, text := range []string{"junk\n" + a + "\n" + b, urlset(a, b) + "<"} {
		for e, err := range sitemap.Read(strings.NewReader(text)) {
			equal(t, e.Loc, a)
			wantError(t, err, "")
			break
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range forms {
		f.Add(c.text)
	}
	f.Add(fixture.Gzip(urlset(a)))
	f.Add(extended)
	f.Add(fixture.Read(f, "testdata/shop.xml"))
	f.Fuzz(func(t *testing.T, text string) {
		entries, err := readAll(t, strings.NewReader(text))
		for _, e := range entries {
			if e.Loc == "" || e.Loc != strings.TrimSpace(e.Loc) || !(e.Priority >= 0 && e.Priority <= 1) {
				t.Errorf("bad entry %+v", e)
			}
		}
		if err != nil && strings.ContainsFunc(err.Error(), func(r rune) bool { return r < ' ' }) {
			t.Errorf("a control character in %q", err)
		}
		var pages []sitemap.Entry
		for p, err := range sitemap.ReadPages(strings.NewReader(text)) {
			if err == nil {
				pages = append(pages, p.Entry)
			}
		}
		if len(text) < 1<<16 && !strings.HasPrefix(text, "\x1F\x8B") { // so within the limit on extensions
			equal(t, pages, entries)
		}
		again, againErr := readAll(t, iotest.OneByteReader(strings.NewReader(text)))
		equal(t, again, entries)
		equal(t, againErr == nil, err == nil)
	})
}

func TestDatesAsProgramsPrintThem(t *testing.T) {
	for text, want := range map[string]string{
		"2026-03-04 10:00:00 UTC": "2026-03-04T10:00:00Z", "2026-3-4": "2026-03-04T00:00:00Z", "2026-3-14T9:5:7+01:00": "2026-03-14T08:05:07Z",
		"Wed Mar 04 2026 10:00:00 GMT+0100 (CET)": "2026-03-04T09:00:00Z", "2026-03-04 10:00:00.5 +0100 CET": "2026-03-04T09:00:00Z",
		"2026-13-4": "0001-01-01T00:00:00Z", "03/04/2026": "0001-01-01T00:00:00Z",
	} {
		date := "<publication_date>" + text + "</publication_date>"
		for p, err := range sitemap.ReadPages(strings.NewReader("<urlset><url><loc>a</loc><lastmod>" + text + "</lastmod><news>" + date + "</news><video>" + date + "</video></url></urlset>")) {
			wantError(t, err, "")
			for _, got := range []time.Time{p.LastMod, p.News.Published, p.Videos[0].Published} {
				equal(t, got.UTC().Format(time.RFC3339), want)
			}
		}
	}
}
