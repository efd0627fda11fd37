package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/polite"
	"github.com/robots/robots/sitemap"
)

var sitemapCommand = command{
	name:     "sitemap",
	synopsis: "[-agent NAME] [-json] FILE|URL",
	summary:  "List the pages of a sitemap, or of all of a site's.",
	details: `Given a site, it reads the sitemaps that its robots.txt names, or else
/sitemap.xml. Indexes are followed, and every request obeys robots.txt.

Examples:
  robots sitemap https://example.com > pages.txt
  robots sitemap -json sitemap.xml.gz
  robots sitemap https://example.com | robots check -agent FooBot`,
	flags: []string{"agent", "json"},
	run:   (*app).sitemap,
}

// A page is a line of "sitemap -json".
type page struct {
	Loc        string  `json:"loc"`
	LastMod    string  `json:"lastmod,omitempty"`
	ChangeFreq string  `json:"changefreq,omitempty"`
	Priority   float64 `json:"priority"`
}

// A lister prints pages and counts them.
type lister struct {
	*app
	polite   polite.Transport
	pages    int
	reported time.Time
}

func (a *app) sitemap(names []string) error {
	if len(names) != 1 {
		return errOneOperand
	}
	l := &lister{app: a, polite: polite.Transport{Base: a.transport, Cache: a.newCache()}}
	start := l.readFile
	if isURL(names[0]) {
		start = l.locate
	}
	urls, err := start(names[0])
	if err != nil {
		a.fail(exitFound, err)
	}
	for e, err := range sitemap.Walk(context.Background(), &http.Client{Transport: l}, urls...) {
		if err != nil {
			a.fail(exitFound, err)
		} else {
			l.print(e)
		}
	}
	if l.pages == 0 && a.status != exitOK {
		a.raise(exitError)
	}
	if a.terminal {
		a.note(l.count())
	}
	return nil
}

// locate returns the sitemaps that a URL stands for.
func (l *lister) locate(url string) ([]string, error) {
	site, path, _ := normal.SplitURL(url)
	if path, _, _ = strings.Cut(path, "#"); path != "" && path != "/" && path != "/robots.txt" {
		return []string{url}, nil
	}
	policy, _ := l.polite.Cache.Get(context.Background(), url) // the policy has any error
	if err := policy.Err(); err != nil {
		return nil, fmt.Errorf("%s: %w", url, err)
	}
	if urls := policy.Sitemaps(); urls != nil {
		return urls, nil
	}
	l.note("robots.txt names no sitemap; trying /sitemap.xml")
	return []string{site + "/sitemap.xml"}, nil
}

// readFile prints a file's pages and returns the sitemaps that it lists.
func (l *lister) readFile(name string) (urls []string, err error) {
	r, err := l.open(name)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for e, err := range sitemap.Read(r) {
		switch {
		case err != nil:
			return urls, fmt.Errorf("%s: %w", name, err)
		case e.IsSitemap:
			urls = append(urls, e.Loc)
		default:
			l.print(e)
		}
	}
	return urls, nil
}

func (l *lister) print(e sitemap.Entry) {
	if l.pages++; l.json {
		p := page{Loc: e.Loc, ChangeFreq: e.ChangeFreq, Priority: e.Priority}
		if !e.LastMod.IsZero() {
			p.LastMod = e.LastMod.Format(time.RFC3339Nano)
		}
		printJSON(l.console, p)
	} else {
		l.line(e.Loc)
	}
	if time.Since(l.reported) > 100*time.Millisecond {
		l.progress(l.count())
		l.reported = time.Now()
	}
}

func (l *lister) count() string { return fmt.Sprint("pages: ", l.pages) }

// RoundTrip brings the output up to date before each wait for a site.
func (l *lister) RoundTrip(req *http.Request) (*http.Response, error) {
	l.progress(l.count())
	return l.polite.RoundTrip(req)
}
