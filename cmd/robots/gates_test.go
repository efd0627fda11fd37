package main

// These tests are of answers that a script or an audit could take for a pass.

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
)

// oddWeb adds hosts that are named after the status of their robots.txt, and a few more.
func oddWeb(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimSuffix(r.URL.Host, ".test")
	status, err := strconv.Atoi(name)
	switch {
	case err == nil:
		w.WriteHeader(status)
	case name == "loop", name == "cookie" && r.Header.Get("Cookie") == "":
		w.Header().Set("Set-Cookie", "seen=1")
		http.Redirect(w, r, "/robots.txt", http.StatusFound)
	case name == "cookie":
		io.WriteString(w, star+"Disallow: /")
	case name == "zip":
		io.WriteString(w, "\x1F\x8B\n"+star+"Disallow: /a")
	case name == "named":
		io.WriteString(w, "User-agent: Googlebot\nDisallow: /")
	default:
		web(w, r)
	}
}

func TestGates(t *testing.T) {
	inFolder(t)
	write(t, "zip.txt", "\x1F\x8B\n"+star+"Disallow: /a")
	const zipped = "disallowed\thttp://zip.test/a\tline 3 (disallow: /a) for user-agent *\n"
	open := func(host, reason string) string { return "allowed\thttp://" + host + ".test/\t" + reason + "\n" }
	runCasesOn(t, fixture.Fake(oddWeb), []commandCase{
		{"diff https://down.example -", star + "Disallow: /", 2, "", "cannot be told"},
		{"diff -as google - https://down.example", star + "Disallow: /", 2, "", "cannot be told"},

		{"check -as google http://408.test/", "", 0, open("408", "no robots.txt: HTTP 408 Request Timeout"), "HTTP 408"},
		{"check -as google http://202.test/", "", 0, open("202", "no rule applies"), ""},
		{"check -as google http://429.test/", "", 1, "dis" + open("429", "robots.txt is unreachable: HTTP 429 Too Many Requests"), ""},
		{"check -as google http://loop.test/", "", 0, open("loop", "no rule applies"), "loop"},
		{"check -as google http://cookie.test/", "", 0, open("cookie", "no rule applies"), "loop"},
		{"check http://cookie.test/", "", 1, "dis" + open("cookie", "line 2 (disallow: /) for user-agent *"), ""},
		{"check -as google http://zip.test/a", "", 1, zipped, ""},
		{"check -as google -file zip.txt http://zip.test/a", "", 1, zipped, ""},

		{"check -as google http://named.test/", "", 0, open("named", "no rule applies"), "-agent Googlebot"},
		{"check -as google -file http://named.test http://named.test/", "", 0, open("named", "no rule applies"), "-agent Googlebot"},
		{"check -as google -agent * http://named.test/", "", 0, open("named", "no rule applies"), ""},
		{"check -agent a,b http://404.test/", "", 0, open("404", "no robots.txt: HTTP 404 Not Found"), "-agents"},
		{"check -agent Foo/1(a,b) http://410.test/", "", 0, open("410", "no robots.txt: HTTP 410 Gone"), ""},
		{"check -table http://403.test/", "", 0, "url\t*\nhttp://403.test/\tallowed\n", "firewall"},
		{"show -agents a http://406.test", "", 0, "file\ta\nhttp://406.test/robots.txt\topen\n", "HTTP 406"},
		{"diff http://401.test faulty.txt", "", 0, "", "firewall"},

		{"sitemap -", "<urlset><url><loc>=1+1</loc></url><url><loc>@a</loc></url></urlset>", 0, "'=1+1\n'@a\n", ""},
	})
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	inFolder(t)
	const one, two = "https://shop.example/a", "https://shop.example/b,c;d"
	const both = "url\t*\n" + one + "\tallowed\n" + two + "\tallowed\n"
	var cases []commandCase
	for _, list := range []string{
		`"` + one + `"` + "\n" + `"` + two + `"`,
		"URL\n" + one + "\n" + two,
		"Top pages,Clicks\n" + one + ",1\n\"" + two + "\",2\n",
		"Seite;Klicks, gesamt\r\n" + one + ";1,5\r\n;\r\n\r\n\"" + two + "\";2\r\n",
		"ページ\tクリック\r" + one + "\t1\r" + two + "\t2",
		"\"Internal - All\"\n\n\"Address\",\"Title\"\n\"" + one + "\",\"two\nlines\"\n\"" + two + "\",\"a \"\"b\"\"\"",
		"sep=;\nPage report;;\n;;\n#;Referrer;URL\n1;direct;" + one + "\n2;;\"" + two + "\"",
		"\tid\tlink\n\t1\t" + one + "\n\t2\t " + two + " \n",
		"Crawl of https://shop.example/\nurl, size\n" + one + ", 12\" tall\nurl, size\n\"" + two + "\", 1",
		"# url, status\n" + one + "\n" + two,
	} {
		cases = append(cases, commandCase{"check -table", list, 0, both, ""})
	}
	const pdf = "https://shop.example/f.pdf"
	for _, row := range []string{pdf + ";12", pdf + ",1200", pdf + ";A title", pdf + ";"} {
		cases = append(cases, commandCase{"check -table", row, 0, "url\t*\n" + row + "\tallowed\n", "add a header"})
	}
	answer := "allowed\t" + one + "\tno rule applies\n"
	runCases(t, append(cases, []commandCase{
		{"check", "shop.example\n" + one, 2, answer, `add "https://"`},
		{"check -file shop.txt www.shop.example/a", "", 2, "", `add "https://"`},
		{"check", "URL,Status\nshop.example/a,200", 2, "", `add "https://"`},
		{"check", "cart\n" + one, 2, answer, `"cart"`},
		{"check", "URL,Status\n" + one + ",200\n" + two + ",200", 2, answer, "line 3 has more columns"},
		{"check", "URL,Status\n" + one + ",200\n,404", 2, answer, "line 3 has no URL"},
		{"check", "URL,Status\n" + one + ",\"200\n" + two, 2, "", "line 2"},
		{"check", "URL,Status\n" + one + ",\"" + strings.Repeat("200\n", 300_000), 2, "", "1 MiB"},
	}...))
}

func TestNoteIsGivenOnce(t *testing.T) {
	_, stderr, _ := runOn(fixture.Fake(oddWeb), "page http://403.test/a http://403.test/b", "")
	if strings.Count(stderr, "firewall") != 1 {
		t.Error(stderr)
	}
}
