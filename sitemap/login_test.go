package sitemap_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
	"github.com/robots/robots/sitemap"
)

func TestLoginServesItsOriginAloneAndIsNeverShown(t *testing.T) {
	site := fixture.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		user, password, hasLogin := r.BasicAuth()
		if r.Host != "a.test" && hasLogin || strings.Contains(r.Referer(), "s3cret") {
			t.Errorf("%s%s got the password", r.Host, r.URL)
		}
		text, ok := map[string]string{
			"/robots.txt": "Sitemap: /index",
			"/index":      index(home+"/1", "/2", "//b.test/1", "/away?//a.test:8080/1", "//c.test/away?//a.test/3", "/gone"),
			"/1":          urlset("/one"), "/2": urlset("/two"), "/3": urlset("/three"),
		}[r.URL.Path]
		switch {
		case r.Host == "a.test" && user+":"+password != "qa:s3cret":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/away":
			http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
		case !ok:
			w.WriteHeader(http.StatusNotFound)
		default:
			io.WriteString(w, text)
		}
	})
	for _, transport := range []http.RoundTripper{site, &polite.Transport{Base: site}} {
		for _, path := range []string{"/index", "/robots.txt"} {
			var got []string
			w := sitemap.Walker{Client: &http.Client{Transport: transport}}
			for p, err := range w.Pages(t.Context(), "http://qa:s3cret@a.test"+path) {
				if text := fmt.Sprint(p, err); strings.Contains(text, "s3cret") {
					t.Errorf("got %s", text)
				}
				got = append(got, p.Loc)
			}
			equal(t, got, []string{home + "/one", home + "/two", "http://b.test/one", "http://a.test:8080/one", home + "/three", ""})
		}
	}
}

func TestNoErrorOrSourceHoldsAPassword(t *testing.T) {
	s := &site{files: map[string]string{"/pages": urlset("/a")}}
	w := sitemap.Walker{Client: &http.Client{Transport: s}}
	for _, url := range []string{
		"http://qa:s3cret@a.test/pages", "http://qa:s3cret@a.test/gone", "http://qa:s3cret@a.test/%zz", "http://qa:s3cret@a.test:port/",
		"ftp://qa:s3cret@a.test/", "qa:s3cret@a.test/", "http://qa:s3cret/x@a.test/", "http://qa:my s3cret@a.test/", "http://qa:%s3cret@a.test/",
	} {
		text := ""
		for p, err := range w.Pages(t.Context(), url) {
			text += fmt.Sprint(p, err)
		}
		if text == "" || strings.Contains(text, "s3") {
			t.Errorf("%s: %s", url, text)
		}
	}
}

func TestEachURLIsFetchedWithItsOwnLogin(t *testing.T) {
	site := fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
		user, _, _ := r.BasicAuth()
		io.WriteString(w, urlset("/"+user))
	})
	equal(t, walk(t, site, home+"/1", "http://first:pw@a.test/2", "http://second:pw@a.test/3"), []string{home + "/first", home + "/first", home + "/second"})
}
