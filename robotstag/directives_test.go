package robotstag_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/robots/robots/robotstag"
)

func TestString(t *testing.T) {
	for content, want := range map[string]string{
		"":                       "",
		"NoFollow noindex index": "noindex, nofollow",
		"none":                   "none, noindex, nofollow",
		"zeta,max-snippet:9, alpha,max-snippet:5,follow":            "follow, max-snippet: 5, alpha, zeta",
		"unavailable_after: Fri, 25 Jun 2027 15:00:00 GMT, noai, x": "noai, x, unavailable_after: fri, 25 jun 2027 15:00:00 gmt",
		"a:b, z, noindex": "noindex, z, a: b", // in a header, "a:" names an agent for all that follows
		"a\x1b[2j":        `a\x1b[2j`,
	} {
		d, err := robotstag.Read("FooBot", nil, strings.NewReader(`<meta name=robots content="`+content+`">`))
		if got := fmt.Sprint(d); got != want || err != nil {
			t.Errorf("%q: got %q, want %q: %v", content, got, want, err)
		}
		again, _ := robotstag.Read("FooBot", http.Header{"X-Robots-Tag": {fmt.Sprint(d)}}, nil)
		if fmt.Sprint(again) != strings.TrimSuffix(want, ", a: b") || !again.UnavailableAfter().Equal(d.UnavailableAfter()) {
			t.Errorf("%q comes back from a header as %q", want, fmt.Sprint(again))
		}
	}
}
