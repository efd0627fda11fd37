package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
)

func TestShow(t *testing.T) {
	inFolder(t)
	runCases(t, []commandCase{
		{"show https://shop.example", "", 0, `status    HTTP 200 OK
group     *
rules     line 2: disallow: /cart
          line 3: allow: /cart/help
delay     none
sitemaps  https://shop.example/index.xml
AI use    line 4: content-signal: search=yes, ai-train=no
          line 5: content-usage: /blog/ train-ai=n
licenses  line 12: license: https://shop.example/license.xml
rate      none
hours     none
access    *: partly closed
          foobot: closed
`, ""},
		{"show shop.txt -agent foobot", "", 0, `status    local file
group     foobot
rules     line 9: disallow: /
delay     1.5s
sitemaps  https://shop.example/index.xml
AI use    none
licenses  line 12: license: https://shop.example/license.xml
rate      none
hours     none
access    *: partly closed
          foobot: closed
`, ""},
		{"show https://bare.example", "", 0, "status    HTTP 404 Not Found, so everything is allowed\n", ""},
		{"show https://busy.example", "", 1, "status    unreachable, so everything is disallowed: HTTP 429 Too Many Requests\n", ""},
		{"show -json -", "User-agent: *\nRequest-rate: 2/1m\nVisit-time: 0600-0845\nDisallow: /a\nAllow: /a*\nUser-agent: b\nDisallow: /\nAllow: /$", 0,
			`{"file":"-","agents":[{"agent":"*","access":"open"},{"agent":"b","access":"partly closed"}],"group":"*",` +
				`"rules":[{"line":4,"key":"disallow","value":"/a"},{"line":5,"key":"allow","value":"/a*"}],"request_rate":"2 per 1m0s","visit_time":"06:00-08:45 UTC"}` + "\n", ""},
		{"show -json https://busy.example", "", 1, `{"file":"https://busy.example/robots.txt","status":429,"error":"HTTP 429 Too Many Requests"}` + "\n", ""},
		{"show none.txt", "", 2, "", "none.txt"},
		{"show", "", 2, "", "usage: robots show"},
		{"show -agents a http://406.test", "", 0, "file\ta\nhttp://406.test/robots.txt\topen\n", "HTTP 406"},
		{"show -as google -json odd.txt", "", 0, `{"file":"odd.txt","agents":[{"agent":"*","access":"partly closed"},{"agent":"googlebot","access":"partly closed"}],` +
			`"group":"googlebot","rules":[{"line":5,"key":"disallow","value":"/g"}]}` + "\n", ""},
		{"show -agents GPTBot,FooBot/1.0 shop.txt faulty.txt none.txt https://down.example https://bare.example", "", 2,
			"file\tGPTBot\tFooBot/1.0\nshop.txt\tpartly closed\tclosed\nfaulty.txt\topen\topen\nnone.txt\tno answer\tno answer\n" +
				"https://down.example/robots.txt\tunreachable\tunreachable\nhttps://bare.example/robots.txt\topen\topen\n", "none.txt"},
		{"show -agents a -json -", star + "Disallow: /\nAllow: /robots.txt$\nAllow: /a/../b", 0, `{"file":"-","agents":[{"agent":"a","access":"closed"}]}` + "\n", ""},
		{"show -agents a -", star + "Disallow: http://other.example/", 0, "file\ta\n'-\tpartly closed\n", ""},
		{"show https://bare.example https://busy.example", "", 1, "file      https://bare.example/robots.txt\nstatus    HTTP 404 Not Found, so everything is allowed\n\n" +
			"file      https://busy.example/robots.txt\nstatus    unreachable, so everything is disallowed: HTTP 429 Too Many Requests\n", ""},
	})
}

func TestShowKnowsTheAccessOfManyAgents(t *testing.T) {
	var names, shared, own, long strings.Builder
	for i := range 1190 {
		fmt.Fprintf(&names, "User-agent: %s\n", fixture.Word(i, 3))
		fmt.Fprintf(&own, "User-agent: %s\nAllow: /own\n", fixture.Word(i, 3))
	}
	for i := range 2000 {
		fmt.Fprintf(&shared, "Disallow: /%d/*.html\n", i)
		fmt.Fprintf(&long, "Disallow: /*%s*%d\n", strings.Repeat(fixture.Word(i, 3), 70), i)
	}
	for text, want := range map[string]string{
		names.String() + shared.String() + own.String():                        ": partly closed",
		names.String() + shared.String() + "Disallow: /":                       ": closed",
		names.String() + long.String():                                         ": partly closed",
		names.String() + long.String() + "Allow: /" + strings.Repeat("*", 300): ": open",
	} {
		var stdout string
		allocated := fixture.Allocated(func() { stdout, _, _ = run("show -", text) })
		if n := strings.Count(stdout, want+"\n"); n != 1190 || allocated > 100<<20 {
			t.Errorf("%d agents are%s, with %d bytes allocated", n, want, allocated)
		}
	}
}
