package urllist

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestQuotes(t *testing.T) {
	const both = cart + " | " + shoes
	runCases(t, []listCase{
		{"Title\tURL\n12\" shoe\t" + cart + "\n\"Best\" shoe, 9\"\t" + shoes, "", both, ""},
		{"Title,Where\n\"two\n\nlines\"," + cart + "\n\"a \"\"b\"\"\nc\"," + shoes, "", both, ""},
		{"id;\"Long\ntitle\";Where\n1;\"see\n" + shoes + "\nlink\n\";" + cart, "", cart, "lines 3 to 6"},
		{"Title,URL\n\"open," + cart + "\n\"next\"," + shoes, "", "! | " + shoes, "line 2"},
		{"URL,Status\n" + cart + ",\"200\n" + cart, "", "! | " + cart, "line 2"},
	})
}

func TestStrayQuoteSwallowsNoRowInSilence(t *testing.T) {
	for _, c := range []struct {
		list         string
		rows, usable int
		told         string
	}{
		{"\"junk\n" + strings.Repeat("/0123456789\n", 200_000), 200_001, 200_000, "junk"},
		{"\"/a\n" + strings.Repeat("/0123456789\n", 200_000), 200_001, 200_000, "/a"},
		{"\"junk\n/a\n/b\"\n/c", 4, 3, "junk"},
		{"Title,URL\n\"open,/a\n" + strings.Repeat("x,/0123456789\n", 200_000), 200_001, 200_000, "line 2 has a quote that is not closed"},
		{"URL,Title\n\"/a,x\n/cart,x\n/b\",x", 1, 0, "line 2 has a line break"},
		{"Title,URL\n\"open,/a\nx,/b\n\"next\",/c", 3, 2, "line 2 has a quote that is not closed"},
		{"Title,URL\n\"open,/a\n" + strings.Repeat("x,/cart\n", 500) + "shoe 12\",/b\nx,/c", 2, 2, "lines 2 to 503"},
		{"URL,Status\n" + cart + ",\"" + strings.Repeat("200\n", 300_000), 300_000, 0, "1 MiB"},
	} {
		targets, told := read(c.list, "")
		rows := len(targets)
		usable := len(slices.DeleteFunc(targets, func(text string) bool { return strings.HasPrefix(text, "!") }))
		if rows != c.rows || usable != c.usable || !strings.Contains(strings.Join(told, "\n"), c.told) {
			t.Errorf("%.40q: %d rows, of which %d are usable: %.200q", c.list, rows, usable, fmt.Sprint(told))
		}
	}
}
