package sitemap_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
	"github.com/robots/robots/sitemap"
)

const home = "http://a.test"

// A site serves texts by path. One that starts with "/" is a redirect.
type site struct {
	files   map[string]string
	fetched []string
	open    int // bodies
}

type body struct {
	io.Reader
	site *site
}

func (b body) Close() error { b.site.open--; return nil }

func (s *site) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	if s.open++; s.open > 1 {
		return nil, errors.New("another body is still open")
	}
	s.fetched = append(s.fetched, req.URL.Path)
	text, ok := s.files[req.URL.Path]
	resp := &http.Response{StatusCode: http.StatusOK, Body: body{strings.NewReader(text), s}, Request: req}
	if !ok {
		resp.StatusCode = http.StatusNotFound
	} else if text[0] == '/' {
		resp.StatusCode, resp.Header = http.StatusFound, http.Header{"Location": {text}}
	}
	return resp, nil
}

func walk(t *testing.T, transport http.RoundTripper, urls ...string) (got []string) {
	for e, err := range sitemap.Walk(t.Context(), &http.Client{Transport: transport}, urls...) {
		var failed *url.Error
		switch {
		case err == nil && !e.IsSitemap:
			got = append(got, e.Loc)
		case errors.As(err, &failed):
			got = append(got, failed.URL+": "+failed.Err.Error())
		default:
			t.Errorf("got %+v, %v", e, err)
		}
	}
	return got
}

func TestWalk(t *testing.T) {
	s := &site{files: map[string]string{
		"/index":     index("/index", "HTTP://A.test:80/index#x", "/sub/index", "/missing", "/cut", "file:///etc/hosts", "/moved", "/list", "/list"),
		"/sub/index": fixture.Gzip(index("/index", "pages")),
		"/sub/pages": urlset(a, "rel"),
		"/cut":       "<urlset><url><loc>" + b + "</loc></url>",
		"/moved":     "/sub/pages",
		"/list":      home + "/c\n",
	}}
	equal(t, walk(t, s, home+"/index", home+"/list", "/relative"), []string{
		a, home + "/sub/rel",
		home + "/missing: sitemap: HTTP 404 Not Found",
		b, home + "/cut: sitemap: line 1: the file is cut short: unexpected EOF",
		"file:///etc/hosts: sitemap: not an http(s) URL",
		home + "/c",
		"/relative: sitemap: not an http(s) URL",
	})
	equal(t, s.fetched, []string{"/index", "/sub/index", "/sub/pages", "/missing", "/cut", "/moved", "/sub/pages", "/list"})
	equal(t, s.open, 0)
}

func TestWalkDepth(t *testing.T) {
	s := &site{files: map[string]string{"/6": a}}
	for i := 1; i <= 5; i++ {
		s.files[fmt.Sprint("/", i)] = index(fmt.Sprint("/", i+1))
	}
	equal(t, walk(t, s, home+"/2"), []string{a})
	equal(t, walk(t, s, home+"/1", home+"/6"), []string{home + "/6: sitemap: indexes are nested deeper than the limit of 5 levels", a})
}

func TestWalkRemembersWithinALimit(t *testing.T) {
	var urls []string
	for i := range 70 {
		urls = append(urls, fmt.Sprintf("%s/%d?%s", home, i, strings.Repeat("a", 1<<19)))
	}
	for _, err := range sitemap.Walk(t.Context(), &http.Client{Transport: &site{files: map[string]string{"/": index(urls...)}}}, home+"/") {
		wantError(t, err, "limit of 64 MiB")
		return
	}
	t.Error("no error")
}

func TestWalkStops(t *testing.T) {
	files := map[string]string{"/index": index("/1", "/missing", "/2"), "/1": urlset(a, b), "/2": urlset(a)}
	for steps := 1; steps <= 3; steps++ {
		s, n := &site{files: files}, 0
		for range sitemap.Walk(t.Context(), &http.Client{Transport: s}, home+"/index", home+"/2") {
			if n++; n == steps {
				break
			}
		}
		equal(t, []int{s.open, len(s.fetched)}, []int{0, 2 + steps/3})
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := &site{files: files}
	var errs []error
	for _, err := range sitemap.Walk(ctx, &http.Client{Transport: s}, home+"/index", home+"/2") {
		cancel()
		errs = append(errs, err)
	}
	if len(errs) != 2 || !errors.Is(errs[1], context.Canceled) || s.open != 0 {
		t.Errorf("got %v with %d bodies open", errs, s.open)
	}
}

func TestWalkGivesUpOnlyOnAStalledServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stalling := fixture.RoundTripper(func(req *http.Request) (*http.Response, error) {
			r, w := io.Pipe()
			context.AfterFunc(req.Context(), func() { w.CloseWithError(context.Cause(req.Context())) })
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(io.MultiReader(strings.NewReader(a+"\n"), r))}, nil
		})
		start := time.Now()
		for _, err := range sitemap.Walk(t.Context(), &http.Client{Transport: stalling}, home) {
			if err == nil {
				time.Sleep(time.Hour)
			} else {
				wantError(t, err, "nothing for 2 minutes")
			}
		}
		equal(t, time.Since(start), time.Hour+2*time.Minute)
	})
}

func TestWalkPolitely(t *testing.T) {
	files := map[string]string{
		"/robots.txt": "User-agent: *\nDisallow: /private\nSitemap: /index\n",
		"/index":      index("/private", "/pages.gz"),
		"/pages.gz":   fixture.Gzip(urlset(a)),
	}
	client := &http.Client{Transport: &polite.Transport{Base: fixture.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		io.WriteString(w, files[r.URL.Path])
	})}}
	policy, err := robots.Fetch(t.Context(), client, "FooBot", home)
	wantError(t, err, "")
	var got []string
	for e, err := range sitemap.Walk(t.Context(), client, policy.Sitemaps()...) {
		got = append(got, fmt.Sprint(e.Loc, errors.Is(err, polite.ErrDisallowed)))
	}
	equal(t, got, []string{"true", a + "false"})
}

func TestWalkYieldsOnlyHTTP(t *testing.T) {
	s := &site{files: map[string]string{"/": urlset("javascript:x", a, "file:///etc/hosts", "/%zz", "//b.test/")}}
	equal(t, walk(t, s, home+"/"), []string{a, "http://b.test/", home + `/: sitemap: line 2: "javascript:x" is not an http(s) URL (entries skipped: 3)`})
}

func TestWalker(t *testing.T) {
	s := &site{files: map[string]string{"/index": index("/old", "/list#x"), "/list": urlset("/more.xml", b), "/more.xml": extended}}
	w := sitemap.Walker{Client: &http.Client{Transport: s}, Follow: func(p sitemap.Page) bool {
		return p.IsSitemap && p.Loc != home+"/old" || strings.HasSuffix(p.Loc, ".xml")
	}}
	var got []string
	for p, err := range w.Pages(t.Context(), home+"/index") {
		wantError(t, err, "")
		got = append(got, fmt.Sprint(p.Loc, " ", p.Source, " ", p.Images))
		if p.Videos != nil {
			equal(t, []string{p.Videos[0].Content, p.Videos[0].Player}, []string{home + "/c", ""})
		}
	}
	equal(t, got, []string{b + " " + home + "/list []", a + " " + home + "/more.xml [{http://a.test/1.png} {http://a.test/2.png}]", b + " " + home + "/more.xml []"})
	equal(t, s.fetched, []string{"/index", "/list", "/more.xml"})
}

func TestWalkWaitsForAPoliteClient(t *testing.T) {
	for delay, want := range map[string]int{"90": 2, "121": 0} {
		synctest.Test(t, func(t *testing.T) {
			s := &site{files: map[string]string{
				"/robots.txt": "User-agent: *\nCrawl-delay: " + delay, "/index": index("/1", "/moved"), "/1": a, "/moved": "/2", "/2": b,
			}}
			got := walk(t, &polite.Transport{Base: s, MaxWait: -1}, home+"/index")
			if len(got) != 2 || slices.Equal(got, []string{a, b}) != (want == 2) {
				t.Errorf("with a delay of %s: %q", delay, got)
			}
		})
	}
}

func TestWalkGivesUpOnATrickle(t *testing.T) {
	for size, want := range map[int]string{1: "less than 1 KiB", 300: ""} {
		synctest.Test(t, func(t *testing.T) {
			trickle := fixture.RoundTripper(func(req *http.Request) (*http.Response, error) {
				r, w := io.Pipe()
				context.AfterFunc(req.Context(), func() { w.CloseWithError(context.Cause(req.Context())) })
				go func() {
					for range 100 {
						time.Sleep(20 * time.Second)
						io.WriteString(w, strings.Repeat("\n", size))
					}
					w.Close()
				}()
				return &http.Response{StatusCode: http.StatusOK, Body: r}, nil
			})
			var err error
			for _, err = range sitemap.Walk(t.Context(), &http.Client{Transport: trickle}, home) {
				continue
			}
			wantError(t, err, want)
			time.Sleep(time.Hour)
		})
	}
}

func TestWalkDropsFragments(t *testing.T) {
	var urls []string
	for i := range 20 {
		urls = append(urls, fmt.Sprintf("%s/list?%d#%s", home, i, strings.Repeat("a", 900_000)))
	}
	s := &site{files: map[string]string{"/": index(urls...), "/list": a}}
	before := fixture.Heap()
	for _, err := range sitemap.Walk(t.Context(), &http.Client{Transport: s}, home+"/") {
		if kept := fixture.Heap() - before; err != nil || kept > 4<<20 {
			t.Errorf("%d bytes kept: %v", kept, err)
		}
		break
	}
	runtime.KeepAlive(urls)
}

func TestWalkFromRobotsTxt(t *testing.T) {
	s := &site{files: map[string]string{"/robots.txt": "/moved/file", "/moved/file": "Sitemap: 1\nSitemap: a.test/list\nSitemap: /list", "/5": a, "/list": b}}
	for i := 1; i < 5; i++ {
		s.files[fmt.Sprint("/", i)] = index(fmt.Sprint("/", i+1))
	}
	equal(t, walk(t, s, home+"/robots.txt"), []string{a, b})
	for file, want := range map[string][]string{
		"Disallow: /":                  {home + "/robots.txt: sitemap: this robots.txt has no Sitemap line"},
		fixture.Gzip("Sitemap: /list"): {home + "/robots.txt: robots.txt is unreachable: it is gzip data, not text"},
	} {
		s.files["/robots.txt"] = file
		equal(t, walk(t, s, home+"/robots.txt"), want)
	}
	equal(t, walk(t, new(site), home+"/robots.txt"), []string{home + "/robots.txt: sitemap: HTTP 404 Not Found"})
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
