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
