package audit

// This file asks a host for a page at the pace that it accepts, and tries again when it refuses or fails.
// host.go says how a broken page is told from a rate limit, and from a host that is down.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/robots/robots/internal/date"
	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/login"
	"github.com/robots/robots/internal/markup"
	"github.com/robots/robots/internal/outcome"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/internal/wire"
	"github.com/robots/robots/polite"
)

const (
	maxTries    = 6 // for each status, so that a limit does not use up those of a broken page
	pageTimeout = 2 * time.Minute
)

// An answer is a response that has been read and closed.
type answer struct {
	*http.Response
	body  []byte      // nil if it can hold no tags
	chain guard.Chain // for a redirect to go on from
}

func kindOf(resp *http.Response) outcome.Kind {
	return outcome.OfStatus(resp.StatusCode, resp.Header).Kind
}

func isRefusal(resp *http.Response) bool { return kindOf(resp) == outcome.Refusal }

// newPacer returns a Transport that only keeps delays and holds. It cannot give the
// verdicts, since it knows only one reading, and so it is never shown a site's real file.
func (a *Auditor) newPacer() *polite.Transport {
	return &polite.Transport{
		Cache:   &polite.Cache{Client: &http.Client{Transport: delayOnly{}}},
		MaxWait: 24 * time.Hour, // the longest hold, so that no page is ever deferred for one
		// Anything else may be a broken page, which must hold up no other.
		BackOff: func(resp *http.Response, _ error) bool { return resp != nil && isRefusal(resp) },
		Observe: func(e polite.Event) {
			if e.Kind == polite.KindHeld && e.Duration >= time.Minute {
				a.note(fmt.Sprintf("%s was refused, so its site is left alone for %v", e.URL, e.Duration.Round(time.Second)))
			}
		},
	}
}

// delayOnly answers the pacer's request for a robots.txt, with no rules and the delay that its context has.
type delayOnly struct{}

type delayKey struct{}

func (delayOnly) RoundTrip(req *http.Request) (*http.Response, error) {
	delay, _ := req.Context().Value(delayKey{}).(time.Duration)
	text := fmt.Sprintf("User-agent: *\nCrawl-delay: %f\n", delay.Seconds())
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(text))}, nil
}

// A failure is the error of a request that got no answer or a cut one, from a host that could be reached.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// marked returns err, as a failure if that is its outcome. A page that took all the time it may is none.
func marked(err error, o outcome.Outcome) error {
	if o.Kind == outcome.Failure && !o.IsUnsure {
		return failure{err}
	}
	return err
}

// fetch returns the answer for a page. One that fails is tried only once more, since a broken page is what an owner is looking for.
func (a *Auditor) fetch(ctx context.Context, h *host, page string) (*answer, error) {
	resp, err := a.outlastRefusals(ctx, h, page)
	if errors.As(err, new(failure)) || err == nil && kindOf(resp.Response) == outcome.Failure {
		a.pause(ctx, outcome.FirstPause)
		return a.outlastRefusals(ctx, h, page)
	}
	return resp, err
}

// outlastRefusals asks for a page until the host no longer refuses it, or it has had its tries.
func (a *Auditor) outlastRefusals(ctx context.Context, h *host, page string) (*answer, error) {
	resp, err := a.firstTry(ctx, h, page)
	if err != nil || !isRefusal(resp.Response) {
		return resp, err
	}

	// Other tries have the host to themselves, or other pages could be what uses up its limit.
	h.takeGate()
	defer h.openGate()
	tries := map[int]int{resp.StatusCode: 1}
	for tries[resp.StatusCode] < maxTries {
		resp, err = a.laterTry(ctx, h, page)
		if err != nil || !isRefusal(resp.Response) {
			h.noteRetried(false)
			return resp, err
		}
		tries[resp.StatusCode]++
	}

	// A 503 that never ends is the page's own answer. A 429 says nothing of the page.
	isBroken := resp.StatusCode == http.StatusServiceUnavailable
	h.noteRetried(isBroken)
	if !isBroken && outcome.SaysSlowDown(resp.StatusCode) {
		return nil, fmt.Errorf("%s: the site keeps answering %s", login.Redact(page), request.StatusText(resp.StatusCode))
	}
	return resp, nil
}

// firstTry sends one request for page, after any that test the host. It lets the next
// page wait for its turn as soon as it has started, so the two may overlap.
func (a *Auditor) firstTry(ctx context.Context, h *host, page string) (*answer, error) {
	err := h.takeGateInLine(func() error { return a.probe(ctx, h) })
	openGate := sync.OnceFunc(h.openGate)
	defer openGate()
	if err != nil {
		return nil, err
	}
	return a.send(ctx, h, page, false, openGate)
}

// laterTry is firstTry for a page that has the gate, and keeps it.
func (a *Auditor) laterTry(ctx context.Context, h *host, page string) (*answer, error) {
	if err := a.probe(ctx, h); err != nil {
		return nil, err
	}
	return a.send(ctx, h, page, false, func() {})
}

// probe asks a host that keeps refusing for a page that is known to be sound, until it has served
// two. That shows that it accepts requests at this pace. It fails once the host is given up.
func (a *Auditor) probe(ctx context.Context, h *host) error {
	for served := 0; ; {
		sound, err := h.soundPage(served > 0)
		if err != nil || sound == "" || served == 2 {
			return err
		}
		resp, err := a.send(ctx, h, sound, true, func() {})
		if err != nil || date.RetryAfter(resp.Header) > 0 {
			served = 2 // it tells nothing, and asking again might never end
		} else if !isRefusal(resp.Response) {
			served++
		}
	}
}

// send waits for the host's pace, and then calls onStart. It tells the host and the pacer how the request ended.
func (a *Auditor) send(ctx context.Context, h *host, page string, isProbe bool, onStart func()) (*answer, error) {
	done, err := a.pacer.Admit(context.WithValue(ctx, delayKey{}, h.statedDelay()), page)
	if err != nil {
		return nil, err
	}
	onStart()
	resp, err := a.get(ctx, page)
	if err != nil {
		done(nil, err)
		return nil, &url.Error{Op: "Get", URL: login.Redact(page), Err: err}
	}
	if h.noteAnswer(page, resp.Response, isProbe) {
		done(resp.Response, nil)
	} else {
		done(nil, nil) // a broken page is no reason for a hold
	}
	return resp, nil
}

// get sends one request. It follows no redirect, since each must be judged first.
func (a *Auditor) get(ctx context.Context, page string) (*answer, error) {
	ctx, stop := context.WithTimeout(ctx, cmp.Or(a.loader.Timeout, pageTimeout))
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	req, err := request.New(ctx, page)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", a.loader.UserAgent())
	chain, progress := guard.From(ctx), new(wire.Progress)
	resp, err := guard.Transport{Base: a.loader.Transport(), Chain: &chain, Cancel: cancel, Progress: progress}.RoundTrip(req)
	if err != nil {
		return nil, marked(err, outcome.Of(nil, err, *progress))
	}
	defer resp.Body.Close()
	var body []byte
	if markup.MayHaveTags(resp.Header) { // a video may be large and slow
		body, err = io.ReadAll(io.LimitReader(resp.Body, markup.MaxPage+1)) // the last byte shows that it is cut
	}
	if err != nil && request.IsSuccess(resp.StatusCode) { // any other status is an answer by itself
		return nil, marked(err, outcome.OfBody(ctx, err))
	}
	return &answer{resp, body, chain}, nil
}
