package urllist

import (
	"strings"
	"testing"
)

func TestOtherColumnsWithURLsAreNoted(t *testing.T) {
	runCases(t, []listCase{
		{"Source,Destination\n" + shoes + "," + cart, "", shoes, `the column "Source" is checked, and not "Destination"; choose with -column`},
		{"From;To\n/cart;/shoes", "", "/cart", `not "To"`},
		{"URL,Image,Note\n" + cart + ",,/ a month\n" + shoes + ",https://cdn.test/1.jpg,", "", cart + " | " + shoes, `not "Image";`},
		{"Referrer,URL\n" + shoes + "," + cart, "", cart, `"URL" is checked, and not "Referrer"`},
		{"Id,Title,URL,Next\n,\"\nCart\",/cart,/basket", "", "/cart", `not "Next"`},
	})
	_, told := read("a,b,c\n"+strings.Repeat("https://shop.example/1,https://shop.example/2,/3\n", 50), "")
	if len(told) != 1 || !strings.Contains(told[0], `not "b" or "c"`) {
		t.Error(told)
	}
}

func TestRowThatDoesNotFitGetsNoAnswer(t *testing.T) {
	const first = "URL,Status\n" + cart + ",200\n"
	runCases(t, []listCase{
		{first + "https://shop.example/b,c;d,200", "", cart + " | !https://shop.example/b", "line 3 has more columns"},
		{first + ",404", "", cart + " | !", "line 3 has no URL"},
	})
}

func TestLineBreakInAURLIsDropped(t *testing.T) {
	const both = cart + " | " + shoes
	for _, broken := range []string{"https://shop.example/ca\nrt", "https://shop.example\r\n/cart", "https://shop.\n\nexample/c\rart", "htt\nps://shop.example/cart"} {
		runCases(t, []listCase{
			{"Top pages,Clicks\n\"" + broken + "\",1\n" + shoes + ",2", "", both, "line 2 has a line break in its URL, which is dropped"},
			{"Id;URL\n1;" + shoes + "\n2;\"" + broken + "\"", "", shoes + " | " + cart, "line 3 has a line break in its URL"},
			{"URL\n\"" + broken + "\"\n" + shoes, "", both, `so "` + cart + `" is checked`},
		})
	}
	runCases(t, []listCase{
		{"URL,Clicks,CTR\n\"" + cart + ",a\n/b?from=" + shoes + "\",1,2%", "", cart + ",a/b?from=" + shoes, "line break"},
		{"URL,Clicks\n\"http://a.test/ok\n/cart\",1", "", "http://a.test/ok/cart", "line break"},
		{"URL\n\"http://a.test/ok\n/cart\"", "", "http://a.test/ok/cart", "line break"},
		{"URL,Clicks\n\"" + cart + "\n\",1", "", cart, ""},
		{"URL\n\"" + cart + "\n\"", "", cart, ""},
		{"URL,Clicks\n\"/ca\nrt\",1", "", "/cart", "line break"},
		{"URL,Clicks\n\"" + cart + ",1\n" + shoes + "\",2", "", "!", "remove the stray quote on line 2"},
		{"URL,Clicks\n\"" + cart + ",1\n/shoes\",2", "", "!", "remove the stray quote on line 2"},
		{"URL,Clicks\n\"" + cart + "\n" + shoes + "\",2", "", "!", "remove the stray quote on line 2"},
		{"URL,Clicks\n\"" + cart + ",1\n#N/A\",2", "", cart + ",1#N/A", "lines 2 to 3"},
		{"URL\n\"" + cart + "\n" + shoes + "\"", "", "!\"" + cart + " | " + shoes + "\"", "neither"},
		{"\"https://shop.example/ca\nrt\"", "", "!\"https://shop.example/ca | !rt\"", "neither"}, // quotes mean nothing in a plain list
	})
}
