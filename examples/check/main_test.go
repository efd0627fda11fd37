package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
)

func Example() {
	if err := run(os.Stdout, nil); err != nil {
		panic(err)
	}
	// Output:
	// /shoes             allowed: no rule applies
	// /shoes?sort=price  disallowed by line 4 (disallow: /*?sort=) for user-agent *
	// /account/orders    disallowed by line 2 (disallow: /account/) for user-agent *
	// /account/help      allowed by line 3 (allow: /account/help) for user-agent *
	// /manual.pdf        disallowed by line 5 (disallow: /*.pdf$) for user-agent *
}

func TestRealURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		io.WriteString(w, "User-agent: ExampleBot\nDisallow: /a\n")
	}))
	defer server.Close()
	var out strings.Builder
	err := run(&out, []string{server.URL + "/a", "no-url"})
	if want := server.URL + "/a disallowed by line 2 (disallow: /a) for user-agent examplebot\n"; out.String() != want || err == nil {
		t.Errorf("got %q, %v; want %q and an error", out.String(), err, want)
	}
}
