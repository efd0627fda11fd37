package main

import (
	"encoding/binary"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/robots/robots/internal/fixture"
)

func TestPage(t *testing.T) {
	const hidden = "<html><!-- <meta name=robots content=nofollow> -->\n<meta name=robots content='NoIndex, max-snippet:5'>\n<meta name=FooBot content=noai>"
	site := fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/robots.txt", "/missing":
			web(w, r)
		case "/cart":
			t.Error("a disallowed page was fetched")
		case "/moved":
			http.Redirect(w, r, "/cart", http.StatusFound)
		case "/hidden":
			w.Header()["X-Robots-Tag"] = []string{"BarBot: none", "noarchive"}
			w.Header().Set("Content-Signal", "ai-input=yes")
			io.WriteString(w, hidden)
		}
	})
	for _, c := range []commandCase{
		{"page https://shop.example/hidden", "", 1, `page      https://shop.example/hidden
robots    allowed: no rule applies
status    HTTP 200 OK
says      noarchive, from the X-Robots-Tag header
          noindex, from the meta tag on line 2
          max-snippet: 5, from the meta tag on line 2
index     no: the page says noindex
AI use    train: no, search: yes, input: yes
`, ""},
		{"page https://shop.example/moved", "", 1, `page      https://shop.example/cart
robots    disallowed by line 2 (disallow: /cart)
index     no: ` + neverSeen + "\nAI use    train: no, search: no, input: no\n", ""},
		{"page -json https://shop.example/cart/help", "", 0, `{"page":"https://shop.example/cart/help","robots":{"allowed":true,"line":3,"rule":"allow: /cart/help"},` +
			`"status":200,"index":true,"follow":true,"ai":{"train":"no","search":"yes","input":"unsaid"}}` + "\n", ""},
		{"page -json https://bare.example/missing", "", 1, `{"page":"https://bare.example/missing","robots":{"allowed":true},"status":404,"index":false,"follow":true,` +
			`"reason":"the page answers HTTP 404 Not Found","ai":{"train":"unsaid","search":"unsaid","input":"unsaid"}}` + "\n", ""},
		{"page https://down.example/", "", 1, "page      https://down.example/\nrobots    disallowed: robots.txt is unreachable: HTTP 503 Service Unavailable\nindex     no: " + neverSeen + "\n", ""},
		{"page -agent FooBot -", "<meta name=foobot content=nofollow>", 0, "page      -\nsays      nofollow, from the meta tag on line 1\nindex     yes\n", ""},
		{"page -", fixture.UTF16(hidden, binary.LittleEndian), 1, "page      -\nsays      noindex, from a meta tag\nindex     no: the page says noindex\n", ""},
		{"page -", "<html>\r<head>\r\n\n<meta name=robots content=nofollow>", 0, "page      -\nsays      nofollow, from the meta tag on line 4\nindex     yes\n", ""},
		{"page -", "\x1F\x8B", 2, "", "gzip"},
		{"page ftp://shop.example/", "", 2, "", "unusable URL"},
		{"page", "", 2, "", "usage: robots page"},
	} {
		var stdout, stderr strings.Builder
		a := newApp(strings.NewReader(c.stdin), &stdout, &stderr)
		a.transport = site
		status := a.run(strings.Fields(c.line))
		if diff := cmp.Diff(c.stdout, stdout.String()); diff != "" || status != c.status || !strings.Contains(stderr.String(), c.stderr) {
			t.Errorf("robots %s: status %d, stderr %q\n%s", c.line, status, &stderr, diff)
		}
	}
}
