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

	"github.com/robots/robots/internal/date"
	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/login"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/polite"
)

const (
	defaultMaxWait = 2 * time.Minute

	// A polite client may keep a request in its queue for maxQueued, which leaves
	// the server the rest of maxStall.
	maxQueued   = time.Minute
	maxStall    = 2 * time.Minute
	minProgress = 1 << 10 // bytes in that time

	firstPause = 2 * time.Second // after a refusal without Retry-After; it doubles
)

var errStall = errors.New("sitemap: the server sent next to nothing for 2 minutes: less than 1 KiB")

// A slowDown is an answer, such as 429, that asks for a later try.
type slowDown struct {
	error
	retryAfter time.Duration
}

// open returns the body at u, and its URL after redirects. It adds the answers that led there
// to chain. It tries again when it is told to, for as long as MaxWait allows.
func (w *walker) open(ctx context.Context, u string, chain *guard.Chain) (io.ReadCloser, *url.URL, error) {
	if !normal.IsHTTP(u) { // a client may know other schemes, such as file
		return nil, nil, errors.New("sitemap: not an http(s) URL")
	}
	if _, err := login.Origin(u); err != nil {
		return nil, nil, fmt.Errorf("sitemap: unusable URL: %w", err)
	}
	client := *cmp.Or(w.Client, http.DefaultClient)
	_, isPolite := client.Transport.(*polite.Transport)
	// Logins travel beside the URLs, so that nothing which is made from those can show them. The URL's own comes first.
	own := new(login.Set)
	own.Remember(u)
	client.Transport = login.Transport{Logins: own, Base: login.Transport{Logins: &w.logins, Base: request.TransportOf(&client)}}
	u = login.Strip(u)

	maxWait := cmp.Or(w.MaxWait, defaultMaxWait)
	end, pause, redirects := time.Now().Add(maxWait), firstPause, 0
	for ledToU := *chain; ; *chain = ledToU {
		// With a place in the host's queue, the request cannot lose its turn to the pages of the caller's loop.
		queued := cmp.Or(min(time.Until(end), maxQueued), -1)
		// A polite client's default also keeps that place while the loop's pages are in flight, however many they are.
		isPatient := isPolite && w.MaxWait == 0 && queued == maxQueued
		if isPatient {
			queued = 0
		}
		body, final, err := get(polite.WithMaxWait(ctx, queued), &client, u, chain, isPatient)
		var due, sleep time.Duration
		var refused *slowDown
		var deferred *polite.Error
		switch {
		case errors.As(err, &refused):
			due, pause = cmp.Or(refused.retryAfter, pause), 2*pause
			sleep = due
		case errors.As(err, &deferred) && !deferred.RetryAt.IsZero():
			// Come back before the turn, to queue for it.
			due = time.Until(deferred.RetryAt)
			sleep = max(due-min(due, maxQueued)/2, min(due, time.Second), time.Millisecond)
			// A redirect may be what was deferred, which is progress.
			if asked, err := request.New(ctx, u); err == nil && asked.URL.String() != deferred.URL && redirects < request.MaxRedirects {
				u, ledToU, end = deferred.URL, *chain, time.Now().Add(maxWait)
				redirects++
			}
		default:
			return body, final, err
		}
		if max(due, sleep) > time.Until(end) {
			return nil, nil, fmt.Errorf("%w; trying again would go past Walker.MaxWait (%v)", err, maxWait)
		}
		select {
		case <-time.After(sleep):
		case <-ctx.Done():
			return nil, nil, request.ContextError(ctx)
		}
	}
}

// get asks for u once. For a patient request, it is the polite client that limits the wait for the header.
func get(ctx context.Context, client *http.Client, u string, chain *guard.Chain, isPatient bool) (io.ReadCloser, *url.URL, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	body := &watched{body: http.NoBody, cancel: cancel, limit: maxStall}
	if client.Timeout > 0 {
		body.limit = math.MaxInt64
	}
	body.timer = time.AfterFunc(body.limit, func() { cancel(errStall) })
	if _, hasDeadline := ctx.Deadline(); isPatient && !hasDeadline {
		body.timer.Stop()
	}
	req, err := request.New(ctx, u)
	var resp *http.Response
	if err == nil {
		resp, _, err = request.Do(client, req, chain, cancel) //nolint:bodyclose // body.Close does
	}
	if err != nil {
		return nil, nil, errors.Join(cmp.Or(errors.Unwrap(err), err), body.Close()) // the caller adds the URL
	}
	body.body = resp.Body
	if request.IsSuccess(resp.StatusCode) {
		final := *cmp.Or(resp.Request, req).URL
		final.User = nil // it is the base for relative URLs
		return download(body), &final, nil
	}
	err = errors.Join(fmt.Errorf("sitemap: %w", request.StatusError(resp.StatusCode)), body.Close())
	if request.SaysSlowDown(resp.StatusCode) {
		err = &slowDown{err, date.RetryAfter(resp.Header)}
	}
	return nil, nil, err
}

// A watched body cancels its request if it is waited for too long without progress.
type watched struct {
	body   io.ReadCloser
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
	return n, err
}

func (w *watched) Close() error {
	w.timer.Stop()
	defer w.cancel(nil)
	return w.body.Close()
}
