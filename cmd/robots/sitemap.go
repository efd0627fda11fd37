package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"strings"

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

// asPages lets output without extensions do without their cost and their limit.
func asPages(entries iter.Seq2[sitemap.Entry, error]) iter.Seq2[sitemap.Page, error] {
	return func(yield func(sitemap.Page, error) bool) {
		entries(func(e sitemap.Entry, err error) bool { return yield(sitemap.Page{Entry: e}, err) })
	}
}

// A lister prints pages and counts them.
type lister struct {
	*app
	polite polite.Transport
	pages  int
}

func (a *app) sitemap(names []string) error {
	if len(names) != 1 {
		return wrongCall(`name one file, URL or "-"`)
	}
	l := &lister{app: a, polite: polite.Transport{Base: &a.logins, Cache: a.newCache()}}
	start := l.readFile
	if isURL(names[0]) {
		start = l.locate
	}
	urls, err := start(names[0])
	if err != nil {
		a.fail(exitFound, err)
	}
	for i, url := range urls { // or the password would be in each relative URL
		a.logins.remember(url)
		urls[i] = login.ReplaceAllString(url, "$1")
	}
	walker := sitemap.Walker{Client: &http.Client{Transport: l}}
	pages := asPages(sitemap.Walk(context.Background(), walker.Client, urls...))
	if a.json {
		pages = walker.Pages(context.Background(), urls...)
	}
	for e, err := range pages {
		switch {
		case err == nil:
			l.print(e)
		case errors.Is(err, polite.ErrDisallowed) && !a.hasAgent:
			a.fail(exitFound, fmt.Errorf("%w; if the site admits only some crawlers, name one with -agent, as in -agent Googlebot", err))
		default:
			a.fail(exitFound, err)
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
	if _, err := locationOf(url); err != nil {
		return nil, err
	}
	site, path, _ := normal.SplitURL(url)
	path, _, _ = strings.Cut(path, "#")
	if path != "" && path != "/" && path != "/robots.txt" {
		return []string{url}, nil
	}
	policy, _ := l.polite.Policy(context.Background(), url) // the policy has any error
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
	pages := asPages(sitemap.Read(r))
	if l.json {
		pages = sitemap.ReadPages(r)
	}
	for e, err := range pages {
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

func (l *lister) print(p sitemap.Page) {
	l.pages++
	if l.json {
		printJSON(l.console, newPage(p))
	} else {
		l.row(p.Loc)
	}
	if l.progressNow() {
		l.progress(l.count())
	}
}

func (l *lister) count() string { return fmt.Sprint("pages: ", l.pages) }

// RoundTrip brings the output up to date before each wait for a site.
func (l *lister) RoundTrip(req *http.Request) (*http.Response, error) {
	l.progress(l.count())
	return l.polite.RoundTrip(req)
}
