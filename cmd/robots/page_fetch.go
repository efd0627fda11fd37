package main

// This file makes the report on a page: it follows its redirects, as robots.txt allows.

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/robots/robots/aipref"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/polite"
)

const (
	maxHosts = 20_000           // that are remembered, which is more than are ever read ahead
	longRun  = 30 * time.Second // for the pages that have been read so far, which may be only as many as the jobs
)

// An inspector makes reports on pages. It is safe for concurrent use.
type inspector struct {
	app       *app
	agent     string // whose rules and tags count
	isPatient bool   // it waits out holds, and tries a refused page again
	polite    *polite.Transport
	notes     chan string // explain long waits

	mu       sync.Mutex // it also guards each Google reading
	readings *readingCache
	loading  map[string]chan struct{}
	hosts    *simplelru.LRU[string, *host]
	isSlow   bool // a Crawl-delay has been noted
}

func (a *app) newInspector(isPatient bool) *inspector {
	in := &inspector{app: a, agent: a.userAgent(), isPatient: isPatient, notes: make(chan string, 16), readings: newReadingCache(), loading: map[string]chan struct{}{}}
	if a.asGoogle && !a.hasAgent {
		in.agent, a.hasAgent = "Googlebot", true
	}
	in.hosts, _ = simplelru.NewLRU[string, *host](maxHosts, nil) // it fails only for a size below 1
	// The inspector gives the verdicts, since polite knows only one reading. So
	// polite is shown a robots.txt that has the site's delay and no rules.
	in.polite = &polite.Transport{UserAgent: a.userAgent(), Cache: &polite.Cache{Client: &http.Client{Transport: in}}}
	in.polite.Observe = func(e polite.Event) {
		if e.Kind == polite.KindHeld && e.Duration >= time.Minute {
			in.note(fmt.Sprintf("%s was refused, so its site is left alone for %v", e.URL, e.Duration.Round(time.Second)))
		}
	}
	if isPatient {
		in.polite.MaxWait = 24 * time.Hour
	}
	return in
}

// note drops text if many others have yet to be printed.
func (in *inspector) note(text string) {
	select {
	case in.notes <- text:
	default:
	}
}

// RoundTrip answers polite's request for a robots.txt.
func (in *inspector) RoundTrip(req *http.Request) (*http.Response, error) {
	delay := in.reading(req.URL.String()).policy.Group(in.app.userAgent()).CrawlDelay()
	text := fmt.Sprintf("User-agent: *\nCrawl-delay: %f\n", delay.Seconds())
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(text))}, nil
}

// reading returns the robots.txt at location, which it fetches once. Other callers wait
// on a channel, since a test's fake clock stands still while anyone waits for a sync.Once.
func (in *inspector) reading(location string) *reading {
	key := in.app.logins.key(strings.TrimSuffix(location, "/robots.txt"))
	in.mu.Lock()
	kept, isKept := in.readings.entries.Get(key)
	loaded, isLoading := in.loading[key]
	if !isKept && !isLoading {
		loaded = make(chan struct{})
		in.loading[key] = loaded
	}
	in.mu.Unlock()
	if isKept {
		return kept.reading
	} else if isLoading {
		<-loaded
		return in.reading(location)
	}
	s, _ := in.app.load(location) // which is a usable URL
	r := in.app.read(s)
	in.mu.Lock()
	defer in.mu.Unlock()
	in.readings.add(key, r, len(s.body), nil)
	delete(in.loading, key)
	close(loaded)
	return r
}

// hostFor returns the host whose robots.txt is at location, and counts one more page for it.
func (in *inspector) hostFor(location string, site *reading) *host {
	in.mu.Lock()
	defer in.mu.Unlock()
	h, ok := in.hosts.Get(location)
	if !ok {
		h = &host{line: make(chan struct{}, 1), gate: make(chan struct{}, 1)}
		if home := strings.TrimSuffix(location, "robots.txt"); site.explain(in.agent, home).Allowed {
			h.home = home
		}
		in.hosts.Add(location, h)
	}
	delay := site.policy.Group(in.app.userAgent()).CrawlDelay()
	if before := h.addPage(); !in.isSlow && float64(before)*delay.Seconds() >= longRun.Seconds() {
		in.isSlow = true
		in.note(fmt.Sprintf("%s has a Crawl-delay, so each of its pages takes %v", location, delay))
	}
	return h
}

// inspect reports on a file or a URL.
func (in *inspector) inspect(ctx context.Context, name string) (pageReport, error) {
	r := pageReport{Page: name, Asked: redact(name), readings: map[string]*reading{}}
	var err error
	if isURL(name) {
		err = in.inspectURL(ctx, &r, name)
	} else {
		err = in.inspectFile(&r)
	}
	if !in.app.asGoogle {
		return r, err
	}
	// Google's reasons come in rising order of weight.
	if r.Index {
		r.judgeCanonicals()
	}
	if r.refresh != "" {
		r.exclude("redirect", "the page redirects to "+r.refresh+", by an instant refresh")
	}
	if r.Status != 0 && r.Status != http.StatusOK {
		r.excludeForStatus()
	}
	if r.Redirects != nil { // whatever becomes of the page that it leads to
		r.exclude("redirect", "the page redirects to "+r.Redirects[0].URL+", with "+request.StatusText(r.Redirects[0].Status))
		return r, nil
	}
	return r, err
}

func (r *pageReport) excludeForStatus() {
	r.exclude(request.StatusText(r.Status), "the page answers "+request.StatusText(r.Status))
}

func (in *inspector) inspectFile(r *pageReport) error {
	file, err := in.app.open(r.Page)
	if err != nil {
		return err
	}
	defer file.Close()
	return r.readPage(in.agent, nil, file)
}

func (in *inspector) inspectURL(ctx context.Context, r *pageReport, url string) error {
	for len(r.Redirects) < request.MaxRedirects {
		location, err := locationOf(url)
		if err != nil {
			return err
		}
		url = resolve(url, "")
		r.Page = redact(url)
		site := in.reading(location)
		in.mu.Lock()
		verdict := newRuling(site.explain(in.agent, url))
		in.mu.Unlock()
		r.Robots, r.readings[location] = &verdict, site
		if !verdict.Allowed {
			r.AI = in.aiAnswers(site, r.Page, nil)
			r.exclude(disallowedKind, neverSeen)
			return nil
		}

		resp, err := in.fetch(ctx, in.hostFor(location, site), url) //nolint:bodyclose // it is in memory
		if err != nil {
			return err
		}
		if next := resp.Header.Get("Location"); next != "" && request.IsRedirect(resp.StatusCode) {
			url = resolve(url, next)
			r.Redirects = append(r.Redirects, redirect{redact(url), resp.StatusCode})
			continue
		}
		r.Status, r.AI = resp.StatusCode, in.aiAnswers(site, r.Page, resp.Header)
		err = r.readPage(in.agent, resp.Header, resp.Body)
		if !request.IsSuccess(r.Status) { // which is an answer, whatever its body
			r.excludeForStatus()
			return nil
		}
		return err
	}
	return fmt.Errorf("%s: %w", r.Asked, request.ErrLoop)
}

const disallowedKind = "closed by robots.txt"

func (in *inspector) aiAnswers(site *reading, url string, header http.Header) *aiAnswers {
	if site.policy.Err() != nil {
		return nil
	}
	s := aipref.Summarize(site.policy.Group(in.agent), url, header)
	return &aiAnswers{s.Train.String(), s.Search.String(), s.Input.String()}
}
