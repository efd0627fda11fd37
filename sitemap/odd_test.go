package sitemap_test

// This file is sitemaps, and servers, that are odd in ways which users have met.

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
	"github.com/robots/robots/sitemap"
)

func TestWalkPassesAFirewallThatWantsAccept(t *testing.T) {
	equal(t, walk(t, fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Accept") != "*/*" {
			w.WriteHeader(http.StatusForbidden)
		}
		io.WriteString(w, urlset(a))
	}), home+"/s.xml"), []string{a})
}

func TestOwnHostLacksOnlyItsScheme(t *testing.T) {
	s := &site{files: map[string]string{
		"/maps/index.xml": "<sitemapindex><sitemap><loc>a.test/maps/s.xml</loc></sitemap><sitemap><loc>A.test/list</loc></sitemap></sitemapindex>",
		"/maps/s.xml":     urlset("a.test/a", "www.a.test/b?c", "a.test:81", "a.test.html", "b.test/a", "me@a.test/a"),
		"/list":           "a.test/c\n",
	}}
	equal(t, walk(t, s, home+"/maps/index.xml"), []string{
		home + "/a", "http://www.a.test/b?c", home + ":81", home + "/maps/a.test.html", home + "/maps/b.test/a", home + "/maps/me@a.test/a", home + "/c"})
}

func TestDatesAsProgramsPrintThem(t *testing.T) {
	for text, want := range map[string]string{
		"2026-03-04 10:00:00 UTC": "2026-03-04T10:00:00Z", "2026-3-4": "2026-03-04T00:00:00Z", "2026-3-14T9:5:7+01:00": "2026-03-14T08:05:07Z",
		"Wed Mar 04 2026 10:00:00 GMT+0100 (CET)": "2026-03-04T09:00:00Z", "2026-03-04 10:00:00.5 +0100 CET": "2026-03-04T09:00:00Z",
		"2026-13-4": "0001-01-01T00:00:00Z", "03/04/2026": "0001-01-01T00:00:00Z",
	} {
		date := "<publication_date>" + text + "</publication_date>"
		for p, err := range sitemap.ReadPages(strings.NewReader("<urlset><url><loc>a</loc><lastmod>" + text + "</lastmod><news>" + date + "</news><video>" + date + "</video></url></urlset>")) {
			wantError(t, err, "")
			for _, got := range []time.Time{p.LastMod, p.News.Published, p.Videos[0].Published} {
				equal(t, got.UTC().Format(time.RFC3339), want)
			}
		}
	}
}

func TestStrayMarksLoseAndAddNoEntry(t *testing.T) {
	item := func(title, link string) string {
		return "<item><title>" + title + "</title><link>" + link + "</link></item>"
	}
	feed := func(opener string) string {
		return "<rss>" + item("x "+opener+" y", "1") + item("z", "2") + item("w ?> v", "3") + "</rss>"
	}
	const old, live = "<sitemap><loc>old</loc></sitemap>", "<url><loc>1</loc></url>"
	for text, want := range map[string]string{
		feed("<?"): "1 2 3", feed("<?="): "1 2 3", feed("<?why,"): "1 2 3",
		urlset("1") + "<!-- <sitemapindex>" + old + "<!-- note -->" + old + "</sitemapindex> -->":                  "1",
		urlset("1") + "<!-- <sitemapindex><!-- a -->" + old + "<!-- b <!-- c --> -->" + old + "</sitemapindex>-->": "1",
		urlset("1") + "<!-- <sitemapindex>" + old + "<!-- note -->":                                                "1",
		"<!-- <sitemapindex>" + old + "<!-- note -->" + old + "</sitemapindex> -->" + urlset("1"):                  "1",
		"<urlset><!-- " + old + "<!-- note -->" + old + " gone -->" + live + "</urlset>":                           "1",
		"<urlset><!-- lost " + live + "<!-- note --><url><loc>2</loc><t>a --> b</t></url></urlset>":                "1 2",
	} {
		entries, err := readAll(t, strings.NewReader(text))
		if got := strings.Join(locs(entries), " "); got != want || err != nil {
			t.Errorf("%s: %q, %v", text, got, err)
		}
	}
}

func TestExtensionsOfOtherVocabulariesAreIgnored(t *testing.T) {
	const extensions = `<x:image><x:loc>i</x:loc></x:image><x:link hreflang="de" href="l"/><x:video><x:title>v</x:title></x:video><x:news><x:title>n</x:title></x:news>` +
		`<i:image><x:loc>i</x:loc><x:other><i:loc>i</i:loc></x:other><i:loc>ours</i:loc></i:image>`
	for p, err := range sitemap.ReadPages(strings.NewReader(`<urlset xmlns:x="urn:other" xmlns:i="https://www.google.com/schemas/sitemap-image/1.1"><url><loc>a</loc>` + extensions + "</url></urlset>")) {
		wantError(t, err, "")
		equal(t, p, sitemap.Page{Entry: sitemap.Entry{Loc: "a", Priority: 0.5}, Images: []sitemap.Image{{Loc: "ours"}}})
	}
}

// Memory that is allocated stands in for time, since resolving a URL copies it.
func TestLongBaseCostsLinearTime(t *testing.T) {
	root := `<urlset xml:base="http://a.test/` + strings.Repeat("a/", 30_000) + `">`
	for repeated, wantErr := range map[string]string{`<a xml:base="b"/>`: "", `<url xml:base="b"><loc>/c</loc></url>`: "xml:base"} {
		var err error
		allocated := fixture.Allocated(func() { _, err = readAll(t, strings.NewReader(root+strings.Repeat(repeated, 2000)+"</urlset>")) })
		wantError(t, err, wantErr)
		if allocated > 300<<20 {
			t.Errorf("%s: %d MiB", repeated, allocated>>20)
		}
	}
}

func TestEveryPartOfABaseCountsTowardsItsLimit(t *testing.T) {
	long := strings.Repeat("a", 60_000)
	for _, base := range []string{"http://" + long + "@a.test/", "http://u:" + long + "@a.test/", long + "://a.test/", "http://a.test/" + strings.Repeat("%2F", 20_000) + "/"} {
		entries, err := readAll(t, strings.NewReader(`<urlset xml:base="`+base+`">`+strings.Repeat("<url><loc>b</loc></url>", 1000)+"</urlset>"))
		wantError(t, err, "xml:base")
		if size := len(strings.Join(locs(entries), "")); size > 20<<20 {
			t.Errorf("%.20s: %d MiB of URLs", base, size>>20)
		}
	}
}

func TestWalkEndsWithItsContextBetweenEntries(t *testing.T) {
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	io.WriteString(z, "<urlset><url><loc>a</loc></url>"+strings.Repeat(`<a xml:base="b"/>`, 200_000))
	z.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	allocated := fixture.Allocated(func() {
		for _, last = range sitemap.Walk(ctx, &http.Client{Transport: &site{files: map[string]string{"/": zipped.String()}}}, home+"/") {
			cancel()
		}
	})
	if !errors.Is(last, context.Canceled) || allocated > 512<<10 {
		t.Errorf("%v, after %d bytes", last, allocated)
	}
}

// A process may be killed at any time, as by the end of a pipe.
func TestTemporaryFileHasNoName(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be removed")
	}
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	s := &site{files: map[string]string{"/": strings.Repeat(a+"\n", 200_000)}}
	for _, err := range sitemap.Walk(t.Context(), &http.Client{Transport: s}, home+"/") {
		if files, _ := os.ReadDir(dir); err != nil || len(files) > 0 || s.open > 0 {
			t.Errorf("%v, with %d files and %d open responses", err, len(files), s.open)
		}
		break
	}
}

func TestLocsOfOneEntryWaitForItsFieldsUpToALimit(t *testing.T) {
	for n, want := range map[int]int{16: 16, 17: 1, 40: 8} {
		entries, err := readAll(t, strings.NewReader("<urlset><url>"+strings.Repeat("<loc>a</loc>", n)+"<lastmod>2020</lastmod></url></urlset>"))
		wantError(t, err, "")
		equal(t, len(entries), n)
		equal(t, len(slices.DeleteFunc(entries, func(e sitemap.Entry) bool { return e.LastMod.IsZero() })), want)
	}
}

// Each hop is deferred, so the client never sees more than one redirect.
func TestEndlessDeferredRedirectsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hops := 0
		got := walk(t, &polite.Transport{MinDelay: 90 * time.Second, Base: fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			if hops++; r.URL.Path != "/robots.txt" && hops < 100 {
				http.Redirect(w, r, r.URL.Path+"x", http.StatusFound)
			}
		})}, home+"/")
		if len(got) != 1 || !strings.Contains(got[0], "MaxWait") || hops < 11 || hops > 14 {
			t.Errorf("%q after %d requests", got, hops)
		}
	})
}

func TestBlankInAQueryIsEscaped(t *testing.T) {
	site := fixture.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			w.Header().Set("Location", "/map?site=my shop")
			w.WriteHeader(http.StatusFound)
		}
		io.WriteString(w, urlset("https://a.test/page"))
	})
	for _, url := range []string{"http://a.test/moved", "http://a.test/map?site=my shop"} {
		equal(t, walk(t, site, url), []string{"https://a.test/page"})
	}
}
