package audit

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
)

func TestFileThatIsNoPageGetsNoAnswer(t *testing.T) {
	const urlset = `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>https://a.test/</loc></url></urlset>`
	for command, files := range map[string][]string{
		`"robots page -list -"`: {
			"https://a.test/\nhttps://b.test/", "URL;Status\nhttps://a.test/;200", "# pages\n\n/a\n/b\n", "https://a.test/",
			"Top pages,Clicks\n", "www.a.test/b\nwww.a.test/c",
			"Report\n\nTitle,Address\n<b>Shoes</b>,https://a.test/\n", "URL,Clicks\n#N/A,1\nhttps://a.test/,2\nwww.a.test/b,3",
			strings.Repeat("https://a.test/page\n", 200_000),
		},
		`"robots sitemap - | robots page -list -"`: {
			urlset, "\n<?xml version='1.0'?><?xml-stylesheet href='a.xsl'?><!-- <html> -->" + urlset, "<s:sitemapindex xmlns:s='x'>",
			"<rss><channel><title>a</title>", "<feed><link href='/a'/>", "<rdf:RDF>", "<br />\n<b>Warning</b>: x<br />\n" + urlset, "Notice: x\n" + urlset,
		},
		`"robots show -"`: {star + "Disallow: /", "# <b>ours</b>\nHost: a.test\nuser-agent: *", "Sitemap: https://a.test/map.xml", "Disallow: /a"},
	} {
		for _, text := range files {
			for _, saved := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), fixture.UTF16(text, binary.LittleEndian), fixture.Gzip(text)} {
				if r := (run{stdin: saved}).one(t, nil, "-"); !strings.Contains(r.Error, command) || r.Index {
					t.Errorf("%.100q: %s", saved, summary(r))
				}
			}
		}
	}
}

func TestFragmentOfHTMLIsAPage(t *testing.T) {
	for _, text := range []string{
		"", "Hello", "My page", "a.test", "<p>Hello", "<meta name=robots content=nofollow>", "See https://a.test/ for more", "https://a.test/\n<meta name=robots content=nofollow>",
		"<pre>\n" + star + "Disallow: /\n</pre>", "An example:\n<pre>\n" + star + "</pre>", "<ul>\nhttps://a.test/\nhttps://b.test/\nhttps://c.test/\n</ul>",
		"<?xml version='1.0'?><html xmlns='http://www.w3.org/1999/xhtml'><urlset>", "<!-- <urlset> --><p>", "<svg><metadata><rdf:RDF>",
		"---\ntitle: Shoes\nurl: /shoes\n---\n<h1>Shoes</h1>", "https://a.test/ is <b>ours</b>",
	} {
		if r := (run{stdin: text}).one(t, nil, "-"); !r.Index {
			t.Errorf("%q: %s", text, summary(r))
		}
	}
}

func TestEmptyFileNamedRobotsTxtIsNoPage(t *testing.T) {
	name := filepath.Join(t.TempDir(), "robots.txt")
	if err := os.WriteFile(name, []byte("# all are welcome\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if r := (run{}).one(t, nil, name); !strings.Contains(r.Error, "robots show") {
		t.Error(summary(r))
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
