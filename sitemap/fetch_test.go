package sitemap_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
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

func TestLargeSitemapLeavesNothingOpen(t *testing.T) {
	text := urlset(a+strings.Repeat("a", 900_000), a+strings.Repeat("b", 900_000), a+strings.Repeat("c", 900_000), b)
	for _, canWrite := range []bool{true, false} {
		dir := t.TempDir()
		t.Setenv("TMPDIR", filepath.Join(dir, map[bool]string{false: "missing"}[canWrite]))
		s, sizes := &site{files: map[string]string{"/": text}}, []int{}
		for e, err := range sitemap.Walk(t.Context(), &http.Client{Transport: s}, home+"/") {
			wantError(t, err, "")
			equal(t, s.open == 0, canWrite)
			sizes = append(sizes, len(e.Loc)-len(a))
		}
		left, _ := os.ReadDir(dir)
		equal(t, append(sizes, s.open, len(left)), []int{900_000, 900_000, 900_000, 0, 0, 0})
	}
}

func TestWalkFloodsNoSiteThatBlocksIt(t *testing.T) {
	fixture.OnEachBlocker(t, 3, func(t *testing.T, b *fixture.Blocker) {
		w := sitemap.Walker{Client: &http.Client{Transport: b}, MaxWait: -1}
		for page, err := range w.Pages(t.Context(), "https://a.test/map") {
			if err == nil {
				t.Errorf("got %v", page)
			}
		}
	})
}
