package main

// These tests are of lists that come from a spreadsheet, a shop or another crawler.

import (
	"strings"
	"testing"
)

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
		{"check -table", "id;\"Long\ntitle\";Where\n1;\"see\n" + shoes + "\nlink\n\";" + cart, 1, closed, ""},
		{"check -table", "Title,URL\n\"open," + cart + "\n\"next\"," + shoes, 2, "url\t*\n\tno answer\n", "line 2"},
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
