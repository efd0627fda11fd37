package main

// These tests are of a staging site behind a password.

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/robots/robots/internal/fixture"
)

const staging = "http://qa:s3cret@stage.test"

func stagingSite(t *testing.T) http.RoundTripper {
	return fixture.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		user, password, hasLogin := r.BasicAuth()
		if r.Host != "stage.test" && hasLogin || strings.Contains(r.Referer(), "s3cret") {
			t.Errorf("%s%s got the password", r.Host, r.URL)
		}
		text, ok := map[string]string{
			"/robots.txt": star + "Disallow: /cart\nSitemap: /index.xml",
			"/index.xml": "<sitemapindex><sitemap><loc>http://stage.test/map.xml</loc></sitemap><sitemap><loc>//other.test/map.xml</loc></sitemap>" +
				"<sitemap><loc>/away?//stage.test:8080/map.xml</loc></sitemap><sitemap><loc>/gone.xml</loc></sitemap></sitemapindex>",
			"/map.xml": "<urlset><url><loc>/shoes</loc></url></urlset>",
			"/shoes":   "<html><link rel=canonical href=/boots>",
		}[r.URL.Path]
		switch {
		case r.Host == "stage.test" && user+":"+password != "qa:s3cret":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/away":
			http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
		case !ok:
			w.WriteHeader(http.StatusNotFound)
		default:
			io.WriteString(w, text)
		}
	})
}

func TestLoginServesItsOriginAlone(t *testing.T) {
	const listed = "http://stage.test/shoes\nhttp://other.test/shoes\nhttp://stage.test:8080/shoes\n"
	for _, c := range []struct{ line, stdin, want string }{
		{"sitemap " + staging, "", listed},
		{"sitemap " + staging + "/index.xml", "", listed},
		{"sitemap -json " + staging + "/map.xml", "", `"loc":"http://stage.test/shoes"`},
		{"sitemap -", "<sitemapindex><sitemap><loc>" + staging + "/index.xml</loc></sitemap></sitemapindex>", listed},
		{"page " + staging + "/cart", "", "disallowed by line 2"},
		{"page -json " + staging + "/shoes", "", `"status":200`},
		{"page " + staging + "/away?http://other.test/shoes", "", "HTTP 200"},
		{"page " + staging + "/away?http://stage.test/shoes", "", "HTTP 200"},
		{"page -list - " + staging + "/shoes", "http://stage.test/shoes\nhttp://other.test/shoes", "\thttp://stage.test/shoes\tthe page names"},
		{"page -jobs 1 -list -", "http://stage.test/a\n" + staging + "/shoes\nhttp://stage.test/cart", "/cart\trobots.txt: disallowed by line 2"},
		{"show " + staging, "", "disallow: /cart"},
		{"lint " + staging, "", "relative-sitemap"},
		{"diff " + staging + " -", "", "opens /cart"},
		{"check -file " + staging + " /cart", "", "disallowed"},
	} {
		stdout, stderr, _ := runOn(stagingSite(t), c.line, c.stdin)
		if !strings.Contains(stdout, c.want) || strings.Contains(stdout+stderr, "s3cret") {
			t.Errorf("robots %s:\n%s%s", c.line, stdout, stderr)
		}
	}
}

func TestCheckLogsIn(t *testing.T) {
	for _, line := range []string{"check -jobs 1", "check -jobs 1 -as google"} {
		stdout, _, _ := runOn(stagingSite(t), line, "http://stage.test/\nhttp://other.test/\n"+staging+"/cart\nhttp://stage.test/cart")
		if !strings.Contains(stdout, "\ndisallowed\thttp://qa:xxxxx@stage.test/cart\t") || !strings.Contains(stdout, "\ndisallowed\thttp://stage.test/cart\t") {
			t.Errorf("robots %s:\n%s", line, stdout)
		}
	}
}

func TestNoFailurePrintsThePassword(t *testing.T) {
	down := fixture.RoundTripper(func(req *http.Request) (*http.Response, error) {
		if req.URL.Path == "/robots.txt" && req.URL.Host == "stage.test" {
			return fixture.Fake(web)(req)
		}
		return nil, io.ErrUnexpectedEOF
	})
	for _, url := range []string{
		staging + "/a", staging + "/%zz", staging + ":port/", "http://qa:s3cret@down.test", "ftp://qa:s3cret@stage.test/",
		"http://qa:s3cret/x@stage.test/", "http://qa:s3cret#@stage.test/", "http://qa:my s3cret@stage.test/", "http://qa:%s3cret@stage.test/", "http://qa:a@s3cret@stage.test/a",
		"http://qa:#s3cret@stage.test/", "qa:s3cret@stage.test/a", "//qa:s3cret@stage.test/a", "https//qa:s3cret@stage.test", "http://qa:12 s3cret@stage.test/",
		staging + "/cafe\u0301", staging + "/caf\xE9", staging + "/a,200", "http://qa:s3cret" + strings.Repeat("x", 300) + "@stage.test/\xE9",
	} {
		for _, line := range []string{
			"sitemap URL", "page URL", "page URL URL", "page -json -list -", "show -agents a URL", "lint URL", "diff URL URL", "URL",
			"check URL", "check", "check -json URL", "check -table -agents a,Googlebot URL", "check -dir . URL", "check -file - URL", "check -file URL /",
			"check -dir URL /", "check -column x", "page -list URL", "show -json URL", "new -sitemap URL", "new URL",
		} {
			var out strings.Builder
			a := newApp(strings.NewReader(url), &out, &out)
			a.transport = down
			synctest.Test(t, func(*testing.T) { // some commands wait and try again
				a.run(strings.Split(strings.NewReplacer(" ", "\t", "URL", url).Replace(line), "\t"))
			})
			if strings.Contains(out.String(), "s3") {
				t.Errorf("robots %s, with %s:\n%s", line, url, &out)
			}
		}
	}
}
