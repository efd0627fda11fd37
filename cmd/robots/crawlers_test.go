package main

// These tests are of which reading each crawler gets.

import (
	"encoding/binary"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
)

const photos = "User-agent: Googlebot\nDisallow: /photos\n"

func TestReadingFollowsTheCrawler(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "a.test.txt", photos+"User-agent: MJ12bot\nDisallow: /")
	// Google takes the no-break space for a part of the pattern, which then matches nothing.
	const odd = star + "Disallow:\u00A0/\nUser-agent: Googlebot\nUser-agent: Applebot\nDisallow:\u00A0/\n"
	write(t, "odd.txt", odd)
	const closed = "disallowed\t/photos/1\tline 2 (disallow: /photos) for user-agent googlebot\n"
	const columns = " -agents Googlebot-Image,Applebot,FooBot "
	const table = "url\tGooglebot-Image\tApplebot\tFooBot\nhttp://a.test/photos\tdisallowed\tdisallowed\tallowed\n"
	site := fixture.Fake(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, photos) })
	runCasesOn(t, site, []commandCase{
		{"check -file a.test.txt -agent Googlebot-Image /photos/1", "", 1, closed, ""},
		{"check -file a.test.txt -agent Mozilla/5.0(compatible;GOOGLE-InspectionTool/1.0) /photos/1", "", 1, closed, ""},
		{"check -file a.test.txt -agent Applebot /photos/1", "", 1, closed, ""},
		{"check -file a.test.txt -as google /photos/1", "", 1, closed, ""},
		{"check -file a.test.txt -as google -agent * /photos/1", "", 0, "allowed\t/photos/1\tno rule applies\n", ""},
		{"check -file a.test.txt /photos/1", "", 0, "allowed\t/photos/1\tno rule applies\n", ""},
		{"check -file a.test.txt -json -agent Googlebot-News /photos", "", 1,
			`{"target":"/photos","allowed":false,"agent":"googlebot","line":2,"rule":"disallow: /photos"}` + "\n", ""},
		{"check -table" + columns + "http://a.test/photos", "", 1, table, ""},
		{"check -table -dir ." + columns + "http://a.test/photos", "", 1, table, ""},
		{"check -table -dir . -as google http://a.test/photos", "", 1, "url\tGooglebot\nhttp://a.test/photos\tdisallowed\n", ""},
		{"check -table -file odd.txt -agents Googlebot,Storebot-Google,Applebot,NotGoogle,Google2bot /", "", 1,
			"url\tGooglebot\tStorebot-Google\tApplebot\tNotGoogle\tGoogle2bot\n/\tallowed\tallowed\tdisallowed\tdisallowed\tdisallowed\n", ""},

		{"show" + columns + "a.test.txt odd.txt", "", 0,
			"file\tGooglebot-Image\tApplebot\tFooBot\na.test.txt\tpartly closed\tpartly closed\topen\nodd.txt\topen\tclosed\tclosed\n", ""},
		{"show -json -", "User-agent: MJ12bot\nUser-agent: Googlebot2\nDisallow: /", 0, `{"file":"-","agents":[{"agent":"mj12bot","access":"closed"},` +
			`{"agent":"googlebot2","access":"closed"},{"agent":"googlebot","access":"closed"}]}` + "\n", ""},
		{"show -json odd.txt", "", 0, `{"file":"odd.txt","agents":[{"agent":"*","access":"closed"},{"agent":"googlebot","access":"open"},` +
			`{"agent":"applebot","access":"closed"}],"group":"*","rules":[{"line":2,"key":"disallow","value":"/"}]}` + "\n", ""},

		{"check -file a.test.txt -as google -agent MJ12bot /", "", 2, "", `"MJ12bot" to "MJ"`},
		{"check -dir . -table -as google -agents Googlebot,archive.org_bot/1.0 /", "", 2, "", `to "archive"`},
		{"show -as google -agent MJ12bot a.test.txt", "", 2, "", "usage: robots show"},
		{"page -as google -agent MJ12bot http://a.test/", "", 2, "", "usage: robots page"},
	})
}

func TestShowForGoogleLeavesOutWhatGoogleDoesNotUse(t *testing.T) {
	const file = photos + "Crawl-delay: 5\nContent-Signal: search=yes\nLicense: https://a.test/l\nSitemap: https://a.test/s\n"
	const text = "status    local file\ngroup     googlebot\nrules     line 2: disallow: /photos\nsitemaps  https://a.test/s\naccess    googlebot: partly closed\n"
	runCases(t, []commandCase{
		{"show -as google -", file, 0, text, ""},
		{"show -agent Googlebot-Image -", file, 0, text, ""},
		{"show -as google -json -", file, 0, `{"file":"-","agents":[{"agent":"googlebot","access":"partly closed"}],"group":"googlebot",` +
			`"rules":[{"line":2,"key":"disallow","value":"/photos"}],"sitemaps":["https://a.test/s"]}` + "\n", ""},
	})
}

func TestEachColumnHasItsOwnReadingOfAStatus(t *testing.T) {
	runCases(t, []commandCase{
		{"check -table -agents Googlebot,a http://408.test/", "", 1, "url\tGooglebot\ta\nhttp://408.test/\tallowed\tunreachable\n", "HTTP 408"},
		{"show -json -agents a,Googlebot http://408.test", "", 1,
			`{"file":"http://408.test/robots.txt","status":408,"error":"HTTP 408 Request Timeout",` +
				`"agents":[{"agent":"a","access":"unreachable"},{"agent":"Googlebot","access":"open"}]}` + "\n", "HTTP 408"},
	})
}

func TestCheckAsGoogle(t *testing.T) {
	inFolder(t)
	write(t, "zip.txt", "\x1F\x8B\n"+star+"Disallow: /a")
	open := func(host, reason string) string { return "allowed\thttp://" + host + ".test/\t" + reason + "\n" }
	runCases(t, []commandCase{
		{"check -as google http://408.test/", "", 0, open("408", "no robots.txt: HTTP 408 Request Timeout"), "HTTP 408"},
		{"check -as google http://202.test/", "", 0, open("202", "no rule applies"), ""},
		{"check -as google -file zip.txt http://zip.test/a", "", 1, "disallowed\thttp://zip.test/a\tline 3 (disallow: /a) for user-agent *\n", ""},
		{"check -as google http://429.test/", "", 1, "dis" + open("429", "robots.txt is unreachable: HTTP 429 Too Many Requests"), ""},
		{"check -as google http://loop.test/", "", 0, open("loop", "no rule applies"), "loop"},
		{"check -as google -file odd.txt /a /robots.txt cart", "", 2, "allowed\t/a\tno rule applies\nallowed\t/robots.txt\tno rule applies\n", "neither a path"},
		{"check -as Google -file - /", fixture.UTF16(star+"Disallow: /", binary.BigEndian), 0, "allowed\t/\tno rule applies\n", "that Google reads"},
		{"check -as google -table -agents AdsBot-Google,a https://shop.example/cart https://down.example/ https://shop.example/", "", 1,
			"url\tAdsBot-Google\ta\nhttps://shop.example/cart\tallowed\tdisallowed\nhttps://down.example/\tunreachable\tunreachable\nhttps://shop.example/\tallowed\tallowed\n", ""},
		{"check -as bing /", "", 2, "", `only other reading is "google"`},
	})
}

func TestAgentIsSent(t *testing.T) {
	for line, want := range map[string]string{"show": "/go-robots ", "show -agent FooBot/1.0": "/FooBot/1.0\n"} {
		if stdout, _, _ := run(line+" https://echo.example", ""); !strings.Contains(stdout, want) {
			t.Errorf("robots %s: got %q, want %q in it", line, stdout, want)
		}
	}
}

func TestEveryFileOfTheCorpus(t *testing.T) {
	for _, f := range fixture.Corpus(t) {
		if testing.Short() && len(f.Text) > 1000 {
			continue
		}
		for _, line := range []string{"check -agent FooBot -file - /", "show -", "show -as google -"} {
			if stdout, stderr, status := run(line, f.Text); status == exitError || stdout == "" || strings.Contains(stdout, ": unknown\n") {
				t.Errorf("%s: robots %s: status %d, %s", f.Name, line, status, stderr)
			}
		}
	}
}

func TestEveryCommandSaysWhyAFetcherIsAllowed(t *testing.T) {
	const why = "Google's user-triggered fetchers generally ignore robots.txt"
	for _, site := range []string{"https://shop.example/cart", "https://down.example/"} {
		for line, want := range map[string]string{
			"check": "allowed\t" + site + "\t" + why + "\n", "check -json": `"reason":"` + why, "check -table": site + "\tallowed\n",
			"show": why, "show -json": `"reason":"` + why, "show -agents Google-Agent": "\topen\n",
			"page": "robots    allowed: " + why, "page -json": `"robots":{"allowed":true,"reason":"` + why,
		} {
			stdout, _, status := runOn(fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/robots.txt" {
					web(w, r)
				}
			}), line+" -agent Google-Agent "+site, "")
			if !strings.Contains(stdout, want) || strings.Contains(stdout, "disallow") || status != exitOK && !strings.HasPrefix(line, "show") {
				t.Errorf("robots %s %s: status %d\n%s", line, site, status, stdout)
			}
		}
	}
}
