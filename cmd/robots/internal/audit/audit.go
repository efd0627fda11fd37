// Package audit tells whether a search engine may index a page, and why not.
//
// A page is fetched only if robots.txt allows it, at the pace that its host accepts
// (fetch.go and host.go). What it says of itself is then read (tags.go and links.go)
// and judged (report.go). A page may also come from a file (file.go). Many pages are fetched side by side (list.go).
package audit

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/robots/robots/aipref"
	"github.com/robots/robots/cmd/robots/internal/source"
	"github.com/robots/robots/cmd/robots/internal/urllist"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/login"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/polite"
)

// An Auditor makes reports on pages.
type Auditor struct {
	loader  *source.Loader
	crawler source.Crawler // whose rules and tags count
	sites   *source.Sites
	pacer   *polite.Transport
	notes   chan string   // explain long waits
	running chan struct{} // has a value for each job that is taken

	mu     sync.Mutex
	hosts  *simplelru.LRU[string, *host] // by origin
	isSlow bool                          // a site's delay has been noted
}

// New returns an Auditor that answers for crawler. The loader's Timeout, if it has one, also bounds each page.
func New(loader *source.Loader, crawler source.Crawler) *Auditor {
	a := &Auditor{loader: loader, crawler: crawler, sites: source.NewSites(loader, source.WaysOf(crawler)), notes: make(chan string, 16)}
	a.hosts, _ = simplelru.NewLRU[string, *host](maxHosts, nil) // it fails only for a size below 1
	a.pacer = a.newPacer()
	return a
}

// note drops text if many others have yet to be taken.
func (a *Auditor) note(text string) {
	select {
	case a.notes <- text:
	default:
	}
}

// inspect reports on a file or a URL.
func (a *Auditor) inspect(ctx context.Context, name string) Report {
	r := Report{Page: name, Asked: login.Redact(name)}
	var err error
	if urllist.IsURL(name) {
		err = a.follow(ctx, &r, name)
	} else {
		err = a.readFile(&r, name)
	}
	r.judge(err)
	return r
}

// These errors end a series of redirects. A sound one has neither.
var (
	errLoop    = errors.New("ends in a loop")
	errEndless = errors.New("goes on for 10 redirects or more, as a loop does")
)

// follow goes from url through its redirects, and reads the page at their end.
func (a *Auditor) follow(ctx context.Context, r *Report, url string) error {
	var visited []string
	var chain guard.Chain // the user named this URL, but not those that it redirects to
	for url = spelt(url); !slices.Contains(visited, url); {
		if len(visited) == request.MaxRedirects {
			return errEndless
		}
		next, err := a.visit(ctx, r, url, &chain)
		if next == "" {
			return err
		}
		visited, url = append(visited, url), next
	}
	return errLoop // no cookie is kept, so that URL would only answer as it did
}

// visit asks for one URL, if robots.txt allows that. It returns the URL that this redirects to, if any,
// and adds that answer to chain.
func (a *Auditor) visit(ctx context.Context, r *Report, url string, chain *guard.Chain) (next string, err error) {
	ctx = guard.With(ctx, *chain)
	r.Page, r.Robots = login.Redact(url), nil
	origin, err := source.Origin(url)
	if err != nil {
		return "", err
	}
	site, err := a.sites.Get(ctx, origin)
	if err != nil {
		return "", err
	}
	reading := site.For(a.crawler)
	if err := reading.Policy.Err(); err != nil && a.crawler.Ignores == "" { // that stops a crawl for now, but says nothing of the page
		return "", fmt.Errorf("%s: %w", reading.Name, err)
	}
	verdict := source.NewRuling(reading.Explain(a.crawler, url))
	verdict.Reason = a.crawler.Ignores
	r.Robots, r.Notes = &verdict, slices.Concat(r.Notes, []string{reading.Surprise()}, reading.Flaws())
	if !verdict.Allowed {
		r.AI = a.aiAnswers(reading, url, nil)
		r.exclude(KindDisallowed, neverSeen)
		return "", nil
	}

	resp, err := a.fetch(ctx, a.hostAt(origin, reading), url)
	if err != nil {
		return "", err
	}
	if location := resp.Header.Get("Location"); location != "" && request.IsRedirect(resp.StatusCode) {
		next, *chain = resolve(url, location), resp.chain
		r.Redirects = append(r.Redirects, Redirect{login.Redact(next), resp.StatusCode})
		return next, nil
	}
	r.Status, r.AI = resp.StatusCode, a.aiAnswers(reading, url, resp.Header)
	err = r.readPage(a.crawler, resp.Header, resp.body)
	if !request.IsSuccess(r.Status) { // which is an answer, whatever its body
		r.excludeForStatus()
		return "", nil
	}
	return "", err
}

// aiAnswers are for the crawler that the user named, or else for "*". What a site tells Googlebot says nothing of what it tells the rest.
func (a *Auditor) aiAnswers(reading *source.Reading, url string, header http.Header) *AIAnswers {
	whose, group := agent.Any, reading.Policy.Group(agent.Any)
	if a.loader.Agent != "" {
		whose, group = a.crawler.Token(), reading.Group(a.crawler)
	}
	s := aipref.Summarize(group, url, header)
	return &AIAnswers{s.Train.String(), s.Search.String(), s.Input.String(), whose}
}

const (
	maxHosts = 20_000           // that are remembered, which is more than are ever read ahead
	longRun  = 30 * time.Second // for the pages that have been read so far, which may be only as many as the jobs
)

// hostAt returns the host at an origin with the given robots.txt, and counts one more page for it.
func (a *Auditor) hostAt(origin string, reading *source.Reading) *host {
	a.mu.Lock()
	defer a.mu.Unlock()
	h, ok := a.hosts.Get(origin)
	if !ok {
		h = newHost()
		if reading.Explain(a.crawler, origin+"/").Allowed {
			h.home = origin + "/"
		}
		a.hosts.Add(origin, h)
	}
	// The delay is that for the name which the requests are sent under, whoever the verdicts are for.
	delay := request.Delay(reading.Policy.Group(a.loader.UserAgent()))
	before, isChanged := h.addPage(delay)
	if isChanged { // as when a login has brought the real file
		a.pacer.Cache.Forget(origin)
	}
	if !a.isSlow && float64(before)*delay.Seconds() >= longRun.Seconds() {
		a.isSlow = true
		a.note(fmt.Sprintf("%s has a Crawl-delay or Request-rate, so each of its pages takes %v", reading.Name, delay))
	}
	return h
}
