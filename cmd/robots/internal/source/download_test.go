package source

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
)

const star = "User-agent: *\n"

// oddWeb has hosts that are named after the status of their robots.txt, or after what it does.
func oddWeb(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimSuffix(r.URL.Host, ".test")
	status, notStatus := strconv.Atoi(name)
	hops, _ := strconv.Atoi(strings.TrimSuffix(name, "-hops"))
	switch {
	case notStatus == nil:
		w.WriteHeader(status)
	case name == "loop", name == "cookie" && r.Header.Get("Cookie") == "", len(r.URL.RawQuery) < hops:
		if hops == 0 {
			w.Header().Set("Set-Cookie", "seen=1")
		}
		http.Redirect(w, r, "/robots.txt?x"+r.URL.RawQuery, http.StatusFound)
	case name == "zip":
		io.WriteString(w, "\x1F\x8B\n"+star+"Disallow: /")
	default:
		io.WriteString(w, star+"Disallow: /")
	}
}

func crawler(t *testing.T, name string) Crawler {
	c, err := NewCrawler(name, false)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// verdict returns "allowed", "unreachable", or the line that disallows.
func verdict(site *Site, c Crawler, target string) string {
	switch d := site.For(c).Explain(c, target); {
	case d.Allowed:
		return "allowed"
	case d.Err != nil:
		return "unreachable"
	default:
		return fmt.Sprint("line ", d.Rule.Line)
	}
}

func TestEachReadingFetchesAsItsCrawlerDoes(t *testing.T) {
	google, ours := crawler(t, "Googlebot"), crawler(t, "a")
	for host, want := range map[string]struct{ google, ours, surprise string }{
		"202": {"allowed", "unreachable", ""}, "408": {"allowed", "unreachable", "HTTP 408"}, "429": {"unreachable", "unreachable", ""},
		"loop": {"allowed", "unreachable", "loop"}, "cookie": {"allowed", "line 2", "loop"}, "zip": {"line 3", "unreachable", ""},
		"5-hops": {"line 2", "line 2", ""}, "6-hops": {"allowed", "line 2", "loop"},
	} {
		for _, ways := range []Ways{{Ours: true, Google: true}, {Ours: true}, {Google: true}} {
			fetches := 0
			loader := &Loader{Web: fixture.Fake(func(w http.ResponseWriter, r *http.Request) { fetches++; oddWeb(w, r) })}
			site, err := loader.Site(t.Context(), "http://"+host+".test/", ways)
			if err != nil {
				t.Fatal(err)
			}
			if ways.Ours && verdict(site, ours, "/") != want.ours {
				t.Errorf("%s, %+v: in our reading, %s", host, ways, verdict(site, ours, "/"))
			}
			if ways.Google {
				got, surprise := verdict(site, google, "/"), site.Google.Surprise()
				if got != want.google || !strings.Contains(surprise, want.surprise) || (surprise == "") != (want.surprise == "") {
					t.Errorf("%s, %+v: in Google's reading, %s and %q", host, ways, got, surprise)
				}
			}
			if host == "408" && fetches != 1 {
				t.Errorf("%+v took %d fetches, though two readings should share one", ways, fetches)
			}
		}
	}
}
