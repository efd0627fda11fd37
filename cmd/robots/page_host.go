package main

// This file asks a host for pages at the pace that it accepts, and tries again when it refuses.
//
// A refusal may be a rate limit, a broken page or a host that is down. So a page that
// was refused has the host to itself for its other tries. After two refusals in a row, the
// host is asked for a witness: a page that it has served, or else its home page. If it
// serves that, the page may be broken. If it serves nothing for 2 minutes, it is given up.

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/robots/robots/internal/date"
	"github.com/robots/robots/internal/markup"
	"github.com/robots/robots/internal/request"
)

const (
	maxTries    = 6 // for each status, so that a limit does not use up those of a broken page
	pageTimeout = 2 * time.Minute

	// A host is given up after so long and so many refusals, which on a slow host include those of its witnesses.
	downAfter, downRefusals = 2 * time.Minute, 5
)

// A host is what a run has seen of one origin.
type host struct {
	home string // its home page, if robots.txt allows that

	// Only the page that holds gate may wait for a turn. New pages first queue for line,
	// so that one which was refused need not wait behind them all.
	line, gate chan struct{}

	mu     sync.Mutex
	pages  int    // that were asked for
	served string // the last page that it served

	refusals    int       // in a row
	status      int       // of the last
	first, last time.Time // first is since any that had a Retry-After, or zero

	// In a broken section, a hold for each 503 would take hours. So while the last page
	// that had to be tried again proved broken, only a witness's 503 holds the host.
	hasBrokenPages bool
}

func isRefusal(resp *http.Response) bool {
	isGone := resp.StatusCode == http.StatusNotFound || resp.StatusCode == http.StatusGone // some caches add a Retry-After even to these
	return !isGone && request.IsRefusal(resp.StatusCode, date.RetryAfter(resp.Header))
}

// fetch returns the answer for a page. An inspector that is not patient takes the first.
func (in *inspector) fetch(ctx context.Context, h *host, page string) (*http.Response, error) {
	h.line <- struct{}{}
	h.gate <- struct{}{}
	<-h.line
	openGate := sync.OnceFunc(func() { <-h.gate })
	resp, err := in.try(ctx, h, page, openGate)
	openGate()
	if err != nil || !in.isPatient || !isRefusal(resp) {
		return resp, err
	}

	h.gate <- struct{}{}
	defer func() { <-h.gate }()
	for tries := map[int]int{resp.StatusCode: 1}; tries[resp.StatusCode] < maxTries; tries[resp.StatusCode]++ {
		if resp, err = in.try(ctx, h, page, nil); err != nil || !isRefusal(resp) {
			h.noteRetried(false)
			return resp, err
		}
	}
	h.noteRetried(resp.StatusCode == http.StatusServiceUnavailable)
	if resp.StatusCode != http.StatusServiceUnavailable && request.SaysSlowDown(resp.StatusCode) { // it says nothing of the page
		return nil, fmt.Errorf("%s: the site keeps answering %s", page, request.StatusText(resp.StatusCode))
	}
	return resp, nil
}

// try sends one request for page, after any witnesses. It calls onStart, if not nil, once its wait is over.
func (in *inspector) try(ctx context.Context, h *host, page string, onStart func()) (*http.Response, error) {
	// A witness is served twice, to show that the host accepts two requests at this pace.
	for served := 0; ; {
		witness, err := h.witness(served > 0)
		if err != nil {
			return nil, err
		}
		if witness == "" || served == 2 {
			return in.send(ctx, h, page, false, onStart)
		}
		resp, err := in.send(ctx, h, witness, true, nil)
		if err != nil || date.RetryAfter(resp.Header) > 0 {
			served = 2 // it tells nothing, and asking again might never end
		} else if !isRefusal(resp) {
			served++
		}
	}
}

// send waits for the host's pace, and tells the host and polite how the request ended.
func (in *inspector) send(ctx context.Context, h *host, page string, isWitness bool, onStart func()) (*http.Response, error) {
	done, err := in.polite.Admit(ctx, page)
	if err != nil {
		return nil, err
	}
	if onStart != nil {
		onStart()
	}
	resp, err := in.get(ctx, page)
	if err != nil {
		done(nil, err)
		return nil, &url.Error{Op: "Get", URL: page, Err: err}
	}
	if h.noteAnswer(page, resp, isWitness) {
		done(resp, nil)
	} else {
		done(nil, nil)
	}
	return resp, nil
}

// get returns a response with its body in memory. It follows no redirect.
func (in *inspector) get(ctx context.Context, page string) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(in.app.timeout, pageTimeout))
	defer cancel()
	req, err := newRequest(ctx, page)
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{"User-Agent": {in.app.userAgent()}, "Accept": {"*/*"}}
	resp, err := in.app.logins.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, markup.MaxPage))
	if err != nil && request.IsSuccess(resp.StatusCode) { // any other status is an answer by itself
		return nil, err
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

// witness returns the URL to ask for before a page, or "" for none. It fails once the host is given up.
func (h *host) witness(isWanted bool) (string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.pages == 1 || h.refusals < 2 && !isWanted: // a page that is alone holds up no other
		return "", nil
	case h.refusals >= downRefusals && !h.first.IsZero() && h.last.Sub(h.first) >= downAfter:
		return "", fmt.Errorf("the host was given up, since it refused every request for 2 minutes, with %s", request.StatusText(h.status))
	case h.refusals%2 == 1: // either of them may be broken too
		return cmp.Or(h.home, h.served), nil
	}
	return cmp.Or(h.served, h.home), nil
}

// noteAnswer reports whether resp says something of the host's pace, and not just of a broken page.
func (h *host) noteAnswer(page string, resp *http.Response, isWitness bool) (isForPace bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !isRefusal(resp) {
		h.refusals, h.first = 0, time.Time{}
		if h.served == "" || request.IsSuccess(resp.StatusCode) {
			h.served = page
		}
		return true
	}
	saysWhen := date.RetryAfter(resp.Header) > 0
	h.refusals++
	h.status, h.last = resp.StatusCode, time.Now()
	if saysWhen {
		h.first = time.Time{}
	} else if h.first.IsZero() {
		h.first = h.last
	}
	if isWitness {
		h.hasBrokenPages = false
	}
	return !h.hasBrokenPages || saysWhen || resp.StatusCode != http.StatusServiceUnavailable
}

func (h *host) noteRetried(isBroken bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.hasBrokenPages = isBroken && h.served != ""
}

// addPage returns how many pages were asked for before this one.
func (h *host) addPage() (before int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pages++
	return h.pages - 1
}
