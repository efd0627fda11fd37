package main

// This file is the command "sitemap". sitemap_json.go has the form of its JSON.

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/robots/robots/cmd/robots/internal/source"
	"github.com/robots/robots/cmd/robots/internal/urllist"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/input"
	"github.com/robots/robots/internal/login"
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
	start: func(c *console, web http.RoundTripper, flags *flag.FlagSet) func([]string) error {
		l := &lister{console: c, web: web}
		l.who.declareAgent(flags)
		flags.BoolVar(&l.json, "json", false, jsonHelp)
		return l.run
	},
}

// asPages lets output without extensions do without their cost and their limit.
func asPages(entries iter.Seq2[sitemap.Entry, error]) iter.Seq2[sitemap.Page, error] {
	return func(yield func(sitemap.Page, error) bool) {
		entries(func(e sitemap.Entry, err error) bool { return yield(sitemap.Page{Entry: e}, err) })
	}
}

// A lister is one run of "sitemap".
type lister struct {
	*console
	*polite.Transport // so that the walk finds its copy of robots.txt
	web               http.RoundTripper

	who  crawlerFlags
	json bool

	loader *source.Loader
	named  string // the URL that the user gave as a sitemap's, or ""
	pages  int
}

func (l *lister) run(names []string) error {
	if len(names) != 1 {
		return wrongCall(`name one file, URL or "-"`)
	}
	if _, err := l.who.crawlers(l.console, agent.Any); err != nil {
		return err
	}
	l.loader = newLoader(l.console, l.web, l.who.agent, names...)
	l.Transport = &polite.Transport{UserAgent: l.loader.UserAgent(), Base: l.loader.Transport()}
	start := l.readFile
	if urllist.IsURL(names[0]) {
		start = l.locate
	}
	urls, err := start(names[0])
	if err != nil { // a file that is cut short may still have listed some sitemaps
		l.fail(exitFound, err)
	}
	l.walk(urls)
	if l.pages == 0 && l.status != exitOK {
		l.raise(exitError)
	}
	if l.terminal {
		l.note(l.count())
	}
	return nil
}

// walk prints the pages of the sitemaps at urls.
func (l *lister) walk(urls []string) {
	for _, url := range urls {
		l.loader.Logins.Remember(url) // the walk knows them too, but does not fetch the robots.txt that it obeys
	}
	walker := sitemap.Walker{Client: &http.Client{Transport: l}}
	pages := asPages(sitemap.Walk(context.Background(), walker.Client, urls...))
	if l.json {
		pages = walker.Pages(context.Background(), urls...)
	}
	for p, err := range pages {
		switch {
		case l.hasFailed:
			return
		case err == nil:
			l.print(p)
		case errors.Is(err, input.ErrHTML) && isFor(err, l.named):
			l.fail(exitFound, fmt.Errorf("%w; %s", err, adviceForPage(l.named)))
		case errors.Is(err, polite.ErrDisallowed) && l.who.agent == "":
			l.fail(exitFound, fmt.Errorf("%w; if the site admits only some crawlers, name one with -agent, as in -agent Googlebot", err))
		default:
			l.fail(exitFound, err)
		}
	}
}

// isFor reports whether err is a walk's error for the sitemap at rawURL.
func isFor(err error, rawURL string) bool {
	failed := new(url.Error)
	return errors.As(err, &failed) && failed.URL == login.Strip(rawURL)
}

// adviceForPage says where the sitemap may be, given the URL of a page.
func adviceForPage(rawURL string) string {
	site, page, _ := normal.SplitURL(login.Strip(rawURL))
	page, _, _ = strings.Cut(page, "#")
	page, _, _ = strings.Cut(page, "?")
	folder := page
	if path.Ext(page) != "" {
		folder, _ = path.Split(page)
	}
	if guess := strings.TrimSuffix(folder, "/") + "/sitemap.xml"; guess != page {
		return fmt.Sprintf("try %s/, or %s", site, site+guess)
	}
	return fmt.Sprintf("try %s/", site)
}

// locate returns where the walk for a URL starts.
func (l *lister) locate(url string) ([]string, error) {
	origin, err := source.Origin(url)
	if err != nil {
		return nil, err
	}
	_, path, _ := normal.SplitURL(url)
	path, _, _ = strings.Cut(path, "#")
	if path != "" && path != "/" && path != "/robots.txt" {
		l.named = url
		return []string{url}, nil
	}
	policy, _ := l.Policy(context.Background(), url) // the policy has any error
	if err := policy.Err(); err != nil {
		return nil, fmt.Errorf("%s: %w", login.Redact(url), err)
	}
	if policy.Sitemaps() == nil {
		l.note("robots.txt names no sitemap; trying /sitemap.xml")
		return []string{origin + "/sitemap.xml"}, nil
	}
	// The walk reads the Sitemap lines itself. Given their URLs, it would take them
	// for the user's own, and follow them even to an internal address.
	return []string{origin + "/robots.txt"}, nil
}

// readFile prints a file's pages and returns the sitemaps that it lists.
func (l *lister) readFile(name string) (urls []string, err error) {
	r, err := l.loader.Open(name)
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
		case l.hasFailed:
			return nil, nil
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

// RoundTrip brings the output up to date before each wait for a site, and sends nothing if that fails.
func (l *lister) RoundTrip(req *http.Request) (*http.Response, error) {
	if l.progress(l.count()); l.hasFailed {
		return nil, errStopped
	}
	return l.Transport.RoundTrip(req)
}
