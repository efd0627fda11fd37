package audit

import (
	"encoding/binary"
	"os"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
)

func TestFileThatIsNoPageGetsNoAnswer(t *testing.T) {
	const advice = `- is not a page of HTML; for a list of URLs use "robots page -list -", for a sitemap "robots sitemap - | robots page -list -", and for a robots.txt "robots show -"`
	const urlset = `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>https://a.test/</loc></url></urlset>`
	for kind, files := range map[string][]string{
		"a list": {
			"https://a.test/\nhttps://b.test/", "URL;Status\nhttps://a.test/;200", "# pages\n\n/a\n/b\n", "https://a.test/",
			"Top pages,Clicks\n", "www.a.test/b\nwww.a.test/c",
			"Report\n\nAddress,Title\nhttps://a.test/,<b>Shoes</b>\n", "URL,Clicks\n#N/A,1\nhttps://a.test/,2\nwww.a.test/b,3",
			strings.Repeat("https://a.test/page\n", 200_000),
		},
		"a sitemap": {
			urlset, "\n<?xml version='1.0'?><?xml-stylesheet href='a.xsl'?><!-- <html> -->" + urlset, "<s:sitemapindex xmlns:s='x'>",
			"<rss><channel><title>a</title>", "<feed><link href='/a'/>", "<rdf:RDF>", "<br />\n<b>Warning</b>: x<br />\n" + urlset, "Notice: x\n" + urlset,
		},
		"another file": {
			"", " \n", "Hello", "See https://a.test/ for more", "https://a.test/ is <b>ours</b>", "<https://a.test/>", `{"html": "<p>Hello"}`, "Name,Price\nShoes,3",
			"%PDF-1.4\n<x:xmpmeta xmlns:x='a'>\n", "PK\x03\x04\x14\x00\n<worksheet>", "\x89PNG\r\n\x1A\n\x00\x00\n<x:xmpmeta>",
		},
		"a robots.txt": {star + "Disallow: /", "# <b>ours</b>\nHost: a.test\nuser-agent: *", "Sitemap: https://a.test/map.xml", "Disallow: /a"},
	} {
		for _, text := range files {
			for _, saved := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), fixture.UTF16(text, binary.LittleEndian), fixture.Gzip(text)} {
				if r := (run{stdin: saved}).one(t, nil, "-"); r.Error != advice || r.Index {
					t.Errorf("%s, %.100q: %s", kind, saved, summary(r))
				}
			}
		}
	}
}

func TestFragmentOfHTMLIsAPage(t *testing.T) {
	for _, text := range []string{
		"<p>Hello", "<meta name=robots content=nofollow>", "  <P\nclass=a>", "<!DOCTYPE html>Hello", "BMW\r\t<h1>", "<html>\x00", "https://a.test/\n<meta name=robots content=nofollow>",
		"<pre>\n" + star + "Disallow: /\n</pre>", "An example:\n<pre>\n" + star + "</pre>", "<ul>\nhttps://a.test/\nhttps://b.test/\nhttps://c.test/\n</ul>",
		"<?xml version='1.0'?><html xmlns='http://www.w3.org/1999/xhtml'><urlset>", "<!-- <urlset> --><p>", "<svg><metadata><rdf:RDF>",
		"---\ntitle: Shoes\nurl: /shoes\n---\n<h1>Shoes</h1>", "---\nsitemap: false\n---\n<h1>Shoes</h1>",
	} {
		for _, saved := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), fixture.UTF16(text, binary.LittleEndian)} {
			if r := (run{stdin: saved}).one(t, nil, "-"); !r.Index {
				t.Errorf("%q: %s", saved, summary(r))
			}
		}
	}
}

func TestAdviceQuotesANameForTheShell(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, want := range map[string]string{"robots.txt": "robots.txt", "my pages (1).csv": "'my pages (1).csv'", "it's $HOME": `'it'\''s $HOME'`, "-a.txt": "./-a.txt"} {
		if err := os.WriteFile(name, []byte("# all are welcome\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if r := (run{}).one(t, nil, name); !strings.Contains(r.Error, `"robots show `+want+`"`) {
			t.Error(summary(r))
		}
	}
}

func TestPageThatIsCutSaysSo(t *testing.T) {
	for size, isCut := range map[int]bool{2 << 20: false, 2<<20 + 1: true} {
		text := "<p>" + strings.Repeat("a", size-3)
		for _, r := range []Report{run{stdin: text}.one(t, nil, "-"), run{}.one(t, onePage(text), "http://a.test/")} {
			if !r.Index || strings.Contains(r.Reason, "cut at 2 MiB") != isCut {
				t.Errorf("%d bytes: %s", size, summary(r))
			}
		}
	}
}

func TestRealFilesAreNoPages(t *testing.T) {
	for _, f := range fixture.Corpus(t) {
		isPlain := !strings.Contains(f.Text, "<") && strings.Contains(strings.ToLower(f.Text), "\nuser-agent:")
		isHTML := strings.HasPrefix(strings.ToLower(strings.TrimSpace(f.Text)), "<!doctype html")
		if r := (run{stdin: f.Text}).one(t, nil, "-"); isPlain && !strings.Contains(r.Error, "robots show") || isHTML && r.Error != "" {
			t.Errorf("%s: %s", f.Name, summary(r))
		}
	}
}
