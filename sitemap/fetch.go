package sitemap

// This file opens one sitemap over HTTP.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"time"

	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/login"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/outcome"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/internal/wire"
	"github.com/robots/robots/polite"
)

const (
	// A polite client may keep a request in its queue for maxQueued, which leaves
	// the server the rest of maxStall.
	maxQueued   = time.Minute
	maxStall    = 2 * time.Minute
	minProgress = 1 << 10 // bytes in that time
)

const errStall = wire.Silence("sitemap: the server sent next to nothing for 2 minutes: less than 1 KiB")

// A file is a response that has been downloaded.
type file struct {
	body *stored
	url  *url.URL // after redirects, and with no login: it is the base for relative URLs
}

// open returns the file at u, and adds the answers that led there to chain. If every
// try is cut short, it returns the longest of them, whose body ends in the error.
func (w *walker) open(ctx context.Context, u string, chain *guard.Chain, isNamed bool) (*file, error) {
	if !normal.IsHTTP(u) { // a client may know other schemes, such as file
		return nil, errors.New("sitemap: not an http(s) URL")
	}
	if _, err := login.Origin(u); err != nil {
		return nil, fmt.Errorf("sitemap: unusable URL: %w", err)
	}
	f := w.newFetch(u, *chain)
	err := w.persist(ctx, isNamed, f.try)
	if f.best == nil {
		return nil, err
	}
	*chain = f.ledToBest
	return f.best, nil
}

// A fetch is the tries of one sitemap.
type fetch struct {
	client       http.Client
	mayBePatient bool

	// The next try is for url. That may be a redirect which was deferred.
	url    string
	ledTo  guard.Chain
	from   *http.Response // that gave the redirect, or nil
	moves  int
	latest *http.Request // the last try's last redirect, or nil

	best      *file
	ledToBest guard.Chain
}

func (w *walker) newFetch(u string, chain guard.Chain) *fetch {
	given := cmp.Or(w.Client, http.DefaultClient)
	f := &fetch{client: *given, url: login.Strip(u), ledTo: chain}
	if t, ok := given.Transport.(*polite.Transport); ok {
		f.mayBePatient = w.MaxWait == 0 && t.MaxSilence >= 0
	}
	// Logins travel beside the URLs, so that nothing which is made from those can show them. The URL's own comes first.
	own := new(login.Set)
	own.Remember(u)
	f.client.Transport = login.Transport{Logins: own, Base: login.Transport{Logins: &w.logins, Base: request.TransportOf(given)}}
	f.client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		f.latest = next
		return request.CheckRedirect(given, next, via)
	}
	return f
}

// try asks for the sitemap once, and may wait for what is left of MaxWait.
func (f *fetch) try(ctx context.Context, left time.Duration) attempt {
	// With a place in the host's queue, the request cannot lose its turn to the pages of the caller's loop.
	queued := cmp.Or(min(left, maxQueued), -1)
	// A polite client's default also keeps that place while the loop's pages are in flight, however many they are.
	isPatient := f.mayBePatient && queued == maxQueued
	if isPatient {
		queued = 0
	}
	chain := f.ledTo
	a := f.get(polite.WithMaxWait(ctx, queued), &chain, isPatient)
	// A redirect may be what was deferred, also one that a wrapper was following.
	if deferred := deferralIn(a.err); deferred != nil && (f.latest != nil || deferred.URL != a.url) && f.moves < request.MaxRedirects {
		f.url, f.ledTo, f.moves, a.hasMoved = deferred.URL, chain, f.moves+1, true
		if f.latest != nil {
			f.from = f.latest.Response
		}
	}
	return a
}

// get sends the request, and downloads the file. For a patient request, it is the polite client that limits the wait for the header.
func (f *fetch) get(ctx context.Context, chain *guard.Chain, isPatient bool) (a attempt) {
	watchedCtx, cancel := context.WithCancelCause(ctx)
	body := &watched{body: http.NoBody, ctx: watchedCtx, cancel: cancel, limit: maxStall}
	if f.client.Timeout > 0 {
		body.limit = math.MaxInt64
	}
	body.timer = time.AfterFunc(body.limit, func() { cancel(errStall) })
	if isPatient {
		body.timer.Stop()
	}
	req, err := request.New(watchedCtx, f.url)
	if err != nil {
		return attempt{err: errors.Join(err, body.Close())}
	}
	req.Response, f.latest = f.from, nil
	resp, progress, err := request.Do(&f.client, req, chain, cancel) //nolint:bodyclose // body.Close does
	a.url, a.report = login.Strip(cmp.Or(f.latest, req).URL.String()), outcome.TryOf(ctx).Take()
	a.report.Progress = progress
	a.outcome = a.report.Outcome(resp, err)
	if err != nil {
		a.err = errors.Join(cmp.Or(errors.Unwrap(err), err), body.Close()) // the caller adds the URL
		return a
	}
	body.body = resp.Body
	if !request.IsSuccess(resp.StatusCode) {
		a.err = errors.Join(fmt.Errorf("sitemap: %w", request.StatusError(resp.StatusCode)), body.Close())
		return a
	}

	final := *cmp.Or(resp.Request, req).URL
	final.User = nil
	got := &file{download(body), &final}
	if a.err = got.body.cut; a.err != nil {
		a.outcome = outcome.OfBody(ctx, a.err)
		a.outcome.Status = resp.StatusCode
	}
	if f.best == nil || a.err == nil || got.body.size > f.best.body.size {
		got, f.best, f.ledToBest = f.best, got, *chain
	}
	if got != nil {
		_ = got.body.Close() // it was never read, so nothing is lost
	}
	return a
}

// A watched body cancels its request if it is waited for too long without progress.
type watched struct {
	body   io.ReadCloser
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	limit  time.Duration

	waited time.Duration // since the last progress
	bytes  int           // in that time
}

func (w *watched) Read(p []byte) (int, error) {
	start := time.Now()
	w.timer.Reset(w.limit - w.waited)
	n, err := w.body.Read(p)
	w.timer.Stop()
	w.waited, w.bytes = w.waited+time.Since(start), w.bytes+n
	if w.bytes >= minProgress {
		w.waited, w.bytes = 0, 0
	}
	return n, wire.Explain(w.ctx, err)
}

func (w *watched) Close() error {
	w.timer.Stop()
	defer w.cancel(nil)
	return w.body.Close()
}
