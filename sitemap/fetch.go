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

	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/polite"
)

const (
	// maxStall leaves room for a polite.Transport to wait its default minute.
	maxStall    = 2 * time.Minute
	minProgress = 1 << 10 // bytes in that time

	maxDeferral  = 2 * time.Minute
	maxDeferrals = 30 // for one sitemap, whose turn others may keep taking
)

var errStall = errors.New("sitemap: the server sent next to nothing for 2 minutes: less than 1 KiB")

// open returns the body at u, and its URL after redirects.
func open(ctx context.Context, client *http.Client, u string) (io.ReadCloser, *url.URL, error) {
	for tries := 0; ; tries++ {
		body, final, err := get(ctx, client, u)
		var refused *polite.Error
		if !errors.As(err, &refused) || refused.RetryAt.IsZero() || time.Until(refused.RetryAt) > maxDeferral || tries == maxDeferrals {
			return body, final, err
		}
		// A redirect may be what was deferred. If not, u still has any password.
		if asked, err := url.Parse(u); err == nil && asked.Redacted() != refused.URL {
			u = refused.URL
		}
		select {
		case <-time.After(time.Until(refused.RetryAt)):
		case <-ctx.Done():
			return nil, nil, request.ContextError(ctx)
		}
	}
}

func get(ctx context.Context, client *http.Client, u string) (io.ReadCloser, *url.URL, error) {
	if !normal.IsHTTP(u) { // a client may know other schemes, such as file
		return nil, nil, errors.New("sitemap: not an http(s) URL")
	}
	ctx, cancel := context.WithCancelCause(ctx)
	body := &watched{body: http.NoBody, cancel: cancel, limit: maxStall}
	if client.Timeout > 0 {
		body.limit = math.MaxInt64
	}
	body.timer = time.AfterFunc(body.limit, func() { cancel(errStall) })
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u, nil)
	var resp *http.Response
	if err == nil {
		resp, err = client.Do(req) //nolint:bodyclose // body.Close does
	}
	if err != nil {
		return nil, nil, errors.Join(cmp.Or(errors.Unwrap(err), err), body.Close()) // the caller adds the URL
	}
	body.body = resp.Body
	if !request.HasFile(resp.StatusCode) {
		return nil, nil, errors.Join(fmt.Errorf("sitemap: %w", request.StatusError(resp.StatusCode)), body.Close())
	}
	return body, cmp.Or(resp.Request, req).URL, nil
}

// A watched body cancels its request if it is waited for too long without
// progress. The time between reads is the caller's, and does not count.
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
