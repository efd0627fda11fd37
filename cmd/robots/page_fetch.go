package main

// This file fetches a page and its redirects, as robots.txt allows and at the site's pace.

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/aipref"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/polite"
)

// An inspector makes reports on pages. It is safe for concurrent use.
type inspector struct {
	app    *app
	polite *polite.Transport
	client *http.Client

	maxTries int // of a page that the site refuses

	mu       sync.Mutex // it also guards each Google reading
	readings *readingCache
	loading  map[string]func() *reading
}

// newInspector returns one that, if it is patient, waits out holds and tries a refused page again.
func (a *app) newInspector(isPatient bool) *inspector {
	in := &inspector{app: a, maxTries: 1, readings: newReadingCache(), loading: map[string]func() *reading{}}
	// The inspector gives the verdicts, since polite knows only one reading. So
	// polite is shown a robots.txt that has the site's delay and no rules.
	in.polite = &polite.Transport{UserAgent: a.userAgent(), Cache: &polite.Cache{Client: &http.Client{Transport: in}}}
	if isPatient {
		in.maxTries, in.polite.MaxWait = 6, 24*time.Hour
	}
	in.client = &http.Client{Transport: a.transport, Timeout: 4 * request.Timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return in
}

// RoundTrip answers polite's request for a robots.txt.
func (in *inspector) RoundTrip(req *http.Request) (*http.Response, error) {
	delay := in.reading(req.URL.String()).policy.Group(in.app.userAgent()).CrawlDelay()
	text := fmt.Sprintf("User-agent: *\nCrawl-delay: %f\n", delay.Seconds())
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(text))}, nil
}

// reading returns the robots.txt at location, which it fetches once.
func (in *inspector) reading(location string) *reading {
	in.mu.Lock()
	if kept, ok := in.readings.entries.Get(location); ok {
		in.mu.Unlock()
		return kept.reading
	}
	if in.loading[location] == nil {
		in.loading[location] = sync.OnceValue(func() *reading {
			s, _ := in.app.load(location) // which is a usable URL
			r := in.app.read(s)
			in.mu.Lock()
			defer in.mu.Unlock()
			delete(in.loading, location)
			in.readings.add(location, r, len(s.body), nil)
			return r
		})
	}
	load := in.loading[location]
	in.mu.Unlock()
	return load()
}

// inspect reports on a file or a URL.
func (in *inspector) inspect(ctx context.Context, name string) (pageReport, error) {
	r := pageReport{Page: name, Asked: name, readings: map[string]*reading{}}
	var err error
	if isURL(name) {
		err = in.inspectURL(ctx, &r)
	} else {
		err = in.inspectFile(&r)
	}
	if !in.app.asGoogle {
		return r, err
	}
	// Google's reasons come in rising order of weight.
	if r.Index && r.Canonical != "" && r.Status != 0 {
		r.exclude("another URL is canonical", "the page names "+r.Canonical+" as canonical, which Google takes as a strong hint")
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
	return r.readPage(in.app.agent, nil, file)
}

func (in *inspector) inspectURL(ctx context.Context, r *pageReport) error {
	for url := r.Page; len(r.Redirects) < request.MaxRedirects; {
		location, err := robots.Location(url)
		if err != nil {
			return err
		}
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return err
		}
		req.Header = http.Header{"User-Agent": {in.app.userAgent()}, "Accept": {"*/*"}}
		r.Page = req.URL.Redacted()
		if r.Redirects == nil && req.URL.User != nil {
			r.Asked = r.Page // less its password
		}
		site := in.reading(location)
		in.mu.Lock()
		verdict := newRuling(site.explain(in.app.userAgent(), r.Page))
		in.mu.Unlock()
		r.Robots, r.readings[location] = &verdict, site
		if !verdict.Allowed {
			r.AI = in.aiAnswers(site, r.Page, nil)
			r.exclude(disallowedKind, neverSeen)
			return nil
		}

		resp, err := in.fetch(req)
		if err != nil {
			return err
		}
		if next, err := resp.Location(); err == nil && request.IsRedirect(resp.StatusCode) {
			resp.Body.Close()
			url, r.Redirects = next.String(), append(r.Redirects, redirect{next.Redacted(), resp.StatusCode})
			continue
		}
		r.Status, r.AI = resp.StatusCode, in.aiAnswers(site, r.Page, resp.Header)
		err = r.readPage(in.app.agent, resp.Header, resp.Body)
		resp.Body.Close()
		if !request.IsSuccess(r.Status) {
			r.excludeForStatus()
		}
		return err
	}
	return fmt.Errorf("%s: %w", r.Asked, request.ErrLoop)
}

const disallowedKind = "closed by robots.txt"

// fetch sends req when the site's pace allows, and again if the site says to slow down.
func (in *inspector) fetch(req *http.Request) (*http.Response, error) {
	tries := map[int]int{} // by status, so that a limit does not use up those of a broken page
	for {
		done, err := in.polite.Admit(req.Context(), req.URL.String())
		if err != nil {
			return nil, err
		}
		resp, err := request.Do(in.client, req)
		done(resp, err)
		if err != nil {
			return nil, err
		}
		resp.Request = req
		tries[resp.StatusCode]++
		isLast := tries[resp.StatusCode] == in.maxTries
		isRefusal := in.maxTries > 1 && request.SaysSlowDown(resp.StatusCode)
		if !isRefusal || isLast && resp.StatusCode == http.StatusServiceUnavailable { // a page may be broken
			return resp, nil
		}
		resp.Body.Close()
		if isLast {
			return nil, fmt.Errorf("%s: the site keeps answering %s", req.URL.Redacted(), request.StatusText(resp.StatusCode))
		}
	}
}

func (in *inspector) aiAnswers(site *reading, url string, header http.Header) *aiAnswers {
	if site.policy.Err() != nil {
		return nil
	}
	s := aipref.Summarize(site.policy.Group(in.app.userAgent()), url, header)
	return &aiAnswers{s.Train.String(), s.Search.String(), s.Input.String()}
}
