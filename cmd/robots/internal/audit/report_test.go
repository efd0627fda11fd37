package audit

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/robots/robots/internal/fixture"
)

func TestWhatGoogleWillIndex(t *testing.T) {
	with := func(path, name, value string) string {
		return "http://a.test" + path + "?" + url.Values{name: {value}}.Encode()
	}
	cases := [][3]string{
		{"http://a.test/", "i", ""},
		{"http://open.test/", "i", ""},
		{"http://closed.test/", "x", "disallowed by line 4"},
		{"http://a.test/cart", "x", "disallowed by line 3"},
		{"http://a.test/404", "x", "HTTP 404"},
		{"http://a.test/203", "x", "HTTP 203"},
		{"http://a.test/503", "x", "HTTP 503"},
		{"http://a.test/429", "?", "HTTP 429"},
		{with("/301", "Location", "/"), "x", "redirects to http://a.test/"},
		{with("/302", "Location", "/cart"), "x", "redirects to http://a.test/cart"},
		{with("/307", "Location", "#loop"), "x", "redirects"},
		{with("/", "X-Robots-Tag", "googlebot: noindex"), "x", "noindex"},
		{with("/", "html", "<meta name=googlebot content=none><link rel=canonical href=/c>"), "x", "noindex"},
		{with("/", "html", `<meta http-equiv=Refresh content="0; URL='/new'">`), "x", "redirects to http://a.test/new"},
		{with("/", "Refresh", "0;url=/new"), "x", "redirects to http://a.test/new"},
		{with("/", "html", `<meta http-equiv=refresh content="5; url=/new"><meta http-equiv=refresh content=0>`), "i", ""},
		{with("/", "html", `<noscript><meta http-equiv=refresh content="0; url=/no-js"></noscript>`), "i", ""},
		{with("/", "html", `<base href=/b/><link rel="Canonical" href=" c ">`), "x", "http://a.test/b/c as canonical"},
		{with("/", "html", `<link rel=canonical href="#top"><!-- <link rel=canonical href=/c> --><link rel=next href=/c>`), "i", ""},
		{with("/", "Link", `</a,b>; rel=preload, </c>; title="x"; rel="alternate canonical"`), "x", "http://a.test/c as canonical, which Google takes as a strong hint"},
		{with("/", "Link", `</canonical>; rel=next; title=canonical`), "i", ""},
	}
	synctest.Test(t, func(t *testing.T) {
		list := ""
		for _, c := range cases {
			list += c[0] + "\n"
		}
		reports, _ := run{agent: "Googlebot"}.all(t, fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/cart" || r.Host == "closed.test" && r.URL.Path != "/robots.txt" || r.UserAgent() != "Googlebot" {
				t.Errorf("%s was fetched as %s", r.URL, r.UserAgent())
			}
			shopPages(w, r)
		}), list)
		redirects := 0
		for i, c := range cases {
			r := reports[i]
			if got := fmt.Sprint(summary(r), r.Robots); !strings.HasPrefix(got, c[1]) || r.Asked != c[0] || !strings.Contains(got, c[2]) {
				t.Errorf("got %q, want %q", got, c)
			}
			if r.Kind == "redirect" {
				redirects++
			}
		}
		if redirects != 5 {
			t.Errorf("%d pages count as redirects", redirects)
		}
	})
}

func TestReasonSaysHowARedirectEnds(t *testing.T) {
	site := fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
		to := map[string]string{"/a": "/b", "/b": "/a#x", "/twice": "/301?Location=/410", "/talks/": "10:30-talk"}[r.URL.Path]
		switch {
		case r.Host == "down.example":
			w.WriteHeader(http.StatusServiceUnavailable)
		case strings.HasPrefix(r.URL.Path, "/more"):
			http.Redirect(w, r, r.URL.Path+"e", http.StatusFound)
		case to != "":
			w.Header().Set("Location", to)
			w.WriteHeader(http.StatusFound)
		default:
			shopPages(w, r)
		}
	})
	for path, want := range map[string]string{
		"/301?Location=/":                                             "to http://a.test/, with HTTP 301 Moved Permanently, and that ends in HTTP 200 OK",
		"/301?Location=/?X-Robots-Tag=noindex":                        "and that ends in HTTP 200 OK, but that page says noindex",
		"/301?Location=/?X-Robots-Tag=unavailable_after:1999-01-01":   "200 OK, but that page is past its unavailable_after",
		"/301?Location=/301?Location=/?Link=</c>%25253Brel=canonical": "in HTTP 200 OK, but that page names http://a.test/c as canonical, which Google takes as a strong hint",
		"/301?Location=/?Refresh=0,/new":                              "200 OK, but that page redirects to http://a.test/new, by an instant refresh",
		"/301?Location=/?html=%251F%258B":                             "200 OK, but that page gets no answer: http://a.test/?html=%1F%8B: the page is gzip data, not text",
		"/301?Location=/?html=<body><link%2Brel=canonical%2Bhref=/c>": "and that ends in HTTP 200 OK",
		"/301?Location=/404?X-Robots-Tag=noindex":                     "and that ends in HTTP 404 Not Found",
		"/301?Location=/404":                                          "and that ends in HTTP 404 Not Found",
		"/twice":                                                      "and that ends at http://a.test/410, in HTTP 410 Gone",
		"/301?Location=/cart":                                         "and that ends in a URL that robots.txt disallows",
		"/a":                                                          "and that ends in a loop",
		"/more":                                                       "and that goes on for 10 redirects or more, as a loop does",
		"/talks/":                                                     "to http://a.test/talks/10:30-talk, with HTTP 302 Found, and that ends in HTTP 200 OK",
		"/301?Location=https://down.example/":                         "and that ends in no answer: https://down.example/robots.txt: robots.txt is unreachable: HTTP 503 Service Unavailable",
		"/301?Location=mailto:a":                                      `and that ends in no answer: mailto:a is an unusable URL: it does not start with "http://" or "https://"`,
	} {
		if got := summary(run{}.one(t, site, "http://a.test"+path)); got[0] != 'x' || !strings.HasSuffix(got, want) {
			t.Errorf("%s: %s", path, got)
		}
	}
}
