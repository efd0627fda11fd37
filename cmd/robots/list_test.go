package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
)

// These tests are of lists: plain ones, and those from a spreadsheet, a shop or another crawler.

func TestNoRowIsLost(t *testing.T) {
	inFolder(t)
	const ok, cart = "https://shop.example/ok", "https://shop.example/cart"
	var cases []commandCase
	for _, header := range []string{"URL,Clicks", "Landing,Clicks", "Report,\n\nLanding,Clicks", "# Pages\nLanding,Clicks"} {
		for _, cell := range []string{"www.shop.example/private", "#N/A", "#REF!", "(not set)", "home", "?", ""} {
			for _, source := range []string{"", " -file shop.txt", " -dir ."} {
				want := "url\t*\n" + cell + "\tno answer\n" + ok + "\tallowed\n"
				cases = append(cases, commandCase{"check -table" + source, header + "\n" + cell + ",9\n" + ok + ",1", 2, want, "robots: "})
			}
		}
	}
	const table = "check -table -file shop.txt"
	runCases(t, append(cases, []commandCase{
		{table, "Landing page\n#N/A\n/a\n#REF!", 2, "url\t*\n#N/A\tno answer\n/a\tallowed\n#REF!\tno answer\n", `"#REF!" is neither`},
		{table, "URL,Referrer\nwww.shop.example/a," + ok, 2, "url\t*\nwww.shop.example/a\tno answer\n", `add "https://"`},
		{table, "Pages, last week\nURL,Clicks\n/a,1", 0, "url\t*\n/a\tallowed\n", ""},
		{table, "Pages, last week\nURL;Clicks\n/a;1", 0, "url\t*\n/a\tallowed\n", ""},
		{table, "Property,shop,\nLanding,Clicks,Kind\n/a,1,x", 0, "url\t*\n/a\tallowed\n", ""},
		{table, "status,request.url\n200,/a", 0, "url\t*\n/a\tallowed\n", ""},
		{table, "Page,Landing\nHome," + ok, 0, "url\t*\n" + ok + "\tallowed\n", ""},
		{table, "Property,shop\nDays,28\n\nLanding,Clicks\n/a,1", 0, "url\t*\n/a\tallowed\n", ""},
		{table, "www.shop.example/a,9\n/cart,1", 2, "url\t*\nwww.shop.example/a,9\tno answer\n/cart,1\tdisallowed\n", "add a header"},
		{table, "Id,Title,URL,Next\n,\"\nCart\",/cart,/basket", 1, "url\t*\n/cart\tdisallowed\n", `not "Next"`},
		{"check -json -file shop.txt", "URL,Clicks\n#N/A,1", 2, "", "#N/A"},
		{"check -file shop.txt #top", "", 2, "", "neither a path"},
		{"page -list -", "URL,Clicks\nwww.shop.example/a,9\n" + cart + ",1", 2,
			"no answer\twww.shop.example/a\t\"www.shop.example/a\": it does not start with \"http://\" or \"https://\"; add \"https://\" before it\n" +
				"not indexable\t" + cart + "\trobots.txt: disallowed by line 2 (disallow: /cart)\n", "no answer: 1"},
	}...))
}

func TestStrayQuoteSwallowsNoRowInSilence(t *testing.T) {
	inFolder(t)
	for _, c := range []struct {
		list         string
		rows, status int
		note         string
	}{
		{"\"junk\n" + strings.Repeat("/0123456789\n", 200_000), 200_001, 2, "junk"},
		{"\"/a\n" + strings.Repeat("/0123456789\n", 200_000), 200_001, 2, "/a"},
		{"\"junk\n/a\n/b\"\n/c", 4, 2, "junk"},
		{"Title,URL\n\"open,/a\n" + strings.Repeat("x,/0123456789\n", 200_000), 200_001, 2, "line 2 has a quote that is not closed"},
		{"URL,Title\n\"/a,x\n/cart,x\n/b\",x", 1, 2, "line 2 has a line break"},
		{"Title,URL\n\"open,/a\nx,/b\n\"next\",/c", 3, 2, "line 2 has a quote that is not closed"},
		{"Title,URL\n\"open,/a\n" + strings.Repeat("x,/cart\n", 500) + "shoe 12\",/b\nx,/c", 2, 0, "lines 2 to 503"},
	} {
		stdout, stderr, status := run("check -table -file shop.txt", c.list)
		if rows := strings.Count(stdout, "\n") - 1; rows != c.rows || status != c.status || !strings.Contains(stderr, c.note) {
			t.Errorf("%.40q: %d rows, status %d, %.200s", c.list, rows, status, stderr)
		}
	}
}

func TestEmptyListDoesNotPass(t *testing.T) {
	inFolder(t)
	for _, list := range []string{"", "\n# none\n", "URL\n", "URL,Status\n,\n"} {
		for _, line := range []string{
			"check", "check -json", "check -file shop.txt", "check -dir . -table", "check https://shop.example/ -",
			"page -list -", "page -json -list - https://shop.example/",
		} {
			if _, stderr, status := run(line, list); status != exitError || !strings.Contains(stderr, "no URLs") {
				t.Errorf("robots %s < %q: status %d, %s", line, list, status, stderr)
			}
		}
	}
}

// A gauge counts lines and notes the greatest heap.
type gauge struct {
	lines, next int
	peak        int64
}

func (g *gauge) Write(p []byte) (int, error) {
	if g.lines += bytes.Count(p, []byte("\n")); g.lines >= g.next {
		g.peak, g.next = max(g.peak, fixture.Heap()), g.next+100_000
	}
	return len(p), nil
}

func TestCheckStreamsInConstantMemory(t *testing.T) {
	inFolder(t)
	n := 100_000
	if *fixture.Full {
		n = 1_000_000
	}
	for line, form := range map[string][2]string{
		"check": {"", "%s\n"}, "check -json -file shop.txt": {"", "%s\n\n"}, "check -dir .": {"Title,URL\n", "\"two\nlines\",%s\n"},
	} {
		stdin, feed := io.Pipe()
		go func() {
			w := bufio.NewWriter(feed)
			w.WriteString(form[0])
			for i := range n {
				fmt.Fprintf(w, form[1], fmt.Sprint("https://shop.example/cart/", i))
			}
			feed.CloseWithError(w.Flush())
		}()
		var g gauge
		before := fixture.Heap()
		if status := newApp(stdin, &g, io.Discard).run(strings.Fields(line)); status != 1 || g.lines != n || g.peak-before > 1<<20 {
			t.Errorf("robots %s: status %d, %d lines, and the heap grew by %d bytes", line, status, g.lines, g.peak-before)
		}
	}
}

func TestExports(t *testing.T) {
	inFolder(t)
	const (
		cart, shoes = "https://shop.example/cart", "https://shop.example/shoes"
		closed      = "url\t*\n" + cart + "\tdisallowed\n"
		open        = "url\t*\n" + shoes + "\tallowed\n"
		both        = closed + shoes + "\tallowed\n"
		redirects   = "Source,Destination\n" + shoes + "," + cart + "\n"
	)
	runCases(t, []commandCase{
		{"check -table", redirects, 0, open, `the column "Source" is checked, and not "Destination"; choose with -column`},
		{"check -table -file shop.txt", "From;To\n/cart;/shoes", 1, "url\t*\n/cart\tdisallowed\n", `not "To"`},
		{"check -table", "URL,Image,Note\n" + cart + ",,/ a month\n" + shoes + ",https://cdn.test/1.jpg,", 1, both, `not "Image";`},
		{"check -table", "Referrer,URL\n" + shoes + "," + cart, 1, closed, `"URL" is checked, and not "Referrer"`},
		{"check -table -column destination", redirects, 1, closed, ""},
		{"check -table -column Ziel", "Report\n\nZiel\n" + cart, 1, closed, ""},
		{"check -table -column b", "#id,a,b\n1," + shoes + "," + cart, 1, closed, ""},
		{"check -column Target", redirects, 2, "", `no column is named "Target"`},
		{"check -column URL", cart, 2, "", `no column is named "URL"`},
		{"page -list -", redirects, 1, "not indexable\t" + shoes + "\tthe page answers HTTP 404 Not Found\n", "-column"},
		{"page -column DESTINATION -list -", redirects, 1, "not indexable\t" + cart + "\trobots.txt: disallowed by line 2 (disallow: /cart)\n", "closed by"},

		{"check -table", "Order,Landing\n#1001," + cart + "\n#1002," + shoes, 1, both, ""},
		{"check -table", "# from, " + shoes + "\nOrder,URL\n1," + cart + "\n#1002," + shoes, 1, both, ""},
		{"check", "#1001," + cart, 2, "", "add a header"},
		{"check -table", "# old, " + shoes + "\n#" + shoes + "\n" + cart, 1, closed, ""},

		{"check -file edited.txt", "URL,Title\n/caf\xE9,x", 2, "", "save it as CSV UTF-8"},
		{"check -file edited.txt", "/caf\xE9", 2, "", "line 1"},
		{"check -file edited.txt", "/cafe\u0301", 0, "allowed\t/cafe\u0301\tno rule applies\n", "another URL"},
		{"check -file edited.txt", "a,b\n/cafe\u0301,/b", 0, "allowed\t/cafe\u0301\tno rule applies\n", "another URL"},
		{"check -table", "URL,Caf\xE9\n" + cart + ",caf\xE9", 1, closed, ""},

		{"check -table", "Title\tURL\n12\" shoe\t" + cart + "\n\"Best\" shoe, 9\"\t" + shoes, 1, both, ""},
		{"check -table", "Title,Where\n\"two\n\nlines\"," + cart + "\n\"a \"\"b\"\"\nc\"," + shoes, 1, both, ""},
		{"check -table", "id;\"Long\ntitle\";Where\n1;\"see\n" + shoes + "\nlink\n\";" + cart, 1, closed, "lines 3 to 6"},
		{"check -table", "Title,URL\n\"open," + cart + "\n\"next\"," + shoes, 2, "url\t*\n\tno answer\n" + shoes + "\tallowed\n", "line 2"},
		{"check -table", "Landing page\n" + cart + "\n" + shoes, 1, both, ""},
		{"check -table", "\"Page path + query string\"\n" + cart, 1, closed, ""},
		{"check", "about-page\n" + shoes, 2, "allowed\t" + shoes + "\tno rule applies\n", "about-page"},
	})
}

func TestOtherColumnsAreNotedOnce(t *testing.T) {
	_, stderr, _ := run("check", "a,b,c\n"+strings.Repeat("https://shop.example/1,https://shop.example/2,/3\n", 50))
	if strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, `not "b" or "c"`) {
		t.Error(stderr)
	}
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
		{"check", "URL,Status\n" + one + ",\"200\n" + one, 2, answer, "line 2"},
		{"check", "URL,Status\n" + one + ",\"" + strings.Repeat("200\n", 300_000), 2, "", "1 MiB"},
	}...))
}
