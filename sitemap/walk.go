package sitemap

// This file follows indexes over HTTP, depth first.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/robots/robots/internal/ended"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/status"
)

const (
	maxLevels = 5
	maxKnown  = 64 << 20 // bytes for remembering sitemaps: some 250,000 URLs
	knownCost = 96       // bytes for each, besides its URL

	// maxStall leaves room for a polite.Transport to wait its default minute.
	maxStall = 2 * time.Minute
)

var (
	errLevels = errors.New("sitemap: indexes are nested deeper than the limit of 5 levels")
	errKnown  = errors.New("sitemap: the URLs of the sitemaps listed exceed the limit of 64 MiB")
	errStall  = errors.New("sitemap: the server sent nothing for 2 minutes")
)

// Walk yields the pages of the sitemaps at urls. It follows indexes, up to 5
// levels in all, and reads each sitemap once. A relative Loc is resolved.
//
// A sitemap that fails yields a [*url.Error] with its URL, and the walk goes on.
// If ctx ends, the walk yields that error and stops. Breaking out of the loop
// closes what is open.
//
// A nil client means [http.DefaultClient]. Its Timeout includes the time that
// the loop spends on a sitemap's pages; without one, a server that sends nothing
// for 2 minutes is given up.
func Walk(ctx context.Context, client *http.Client, urls ...string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		w := walker{client: cmp.Or(client, http.DefaultClient), yield: yield, known: map[string]bool{}}
		w.walk(ctx, urls, 1)
	}
}

type walker struct {
	client  *http.Client
	yield   func(Entry, error) bool
	stopped bool

	known map[string]bool // by identity: true once read, false while only listed
	bytes int             // of known
}

func (w *walker) walk(ctx context.Context, urls []string, level int) {
	for _, u := range urls {
		if w.stopped {
			return
		}
		var children []string
		var err error
		switch id := identity(u); {
		case w.known[id]:
			continue
		case level > maxLevels:
			delete(w.known, id) // a shallower index may list it too
			err = errLevels
		default:
			w.known[id] = true
			children, err = w.visit(ctx, u)
		}
		if w.stopped {
			return
		}
		if ctx.Err() != nil {
			w.stopped, err = true, ended.Err(ctx)
		}
		if err != nil && !w.yield(Entry{}, &url.Error{Op: "Get", URL: u, Err: err}) {
			w.stopped = true
		}
		w.walk(ctx, children, level+1)
	}
}

// identity is the same for the spellings of a URL's origin, and for any fragment.
func identity(u string) string {
	u, _, _ = strings.Cut(u, "#")
	origin, err := normal.Origin(u)
	if site, rest, _ := normal.SplitURL(u); err == nil && origin != site {
		return origin + rest
	}
	return u
}

// visit yields a sitemap's pages and returns the new sitemaps that it lists.
// They wait so that one response is open at a time.
func (w *walker) visit(ctx context.Context, u string) (children []string, err error) {
	body, final, err := w.open(ctx, u)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	if id := identity(final.String()); id != identity(u) && w.bytes <= maxKnown {
		if w.known[id] {
			return nil, nil // a redirect to one already read
		}
		w.known[id], w.bytes = true, w.bytes+len(id)+knownCost
	}
	for e, err := range Read(body) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return children, err
		}
		if !normal.IsHTTP(e.Loc) {
			if resolved, err := final.Parse(e.Loc); err == nil {
				e.Loc = resolved.String()
			}
		}
		if !e.IsSitemap {
			if w.stopped = !w.yield(e, nil); w.stopped {
				break
			}
			continue
		}
		id := identity(e.Loc)
		if _, listed := w.known[id]; listed {
			continue
		}
		if w.bytes += 2*len(id) + knownCost; w.bytes > maxKnown {
			return children, errKnown
		}
		w.known[id], children = false, append(children, e.Loc)
	}
	return children, nil
}

// open returns the body at u, and its URL after redirects.
func (w *walker) open(ctx context.Context, u string) (io.ReadCloser, *url.URL, error) {
	if !normal.IsHTTP(u) { // a client may know other schemes, such as file
		return nil, nil, errors.New("sitemap: not an http(s) URL")
	}
	ctx, cancel := context.WithCancelCause(ctx)
	body := &watched{body: http.NoBody, cancel: cancel, limit: max(maxStall, w.client.Timeout)}
	body.timer = time.AfterFunc(body.limit, func() { cancel(errStall) })
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u, nil)
	var resp *http.Response
	if err == nil {
		resp, err = w.client.Do(req) //nolint:bodyclose // body.Close does
	}
	if err == nil {
		if body.body = resp.Body; resp.StatusCode/100 == 2 {
			return body, cmp.Or(resp.Request, req).URL, nil
		}
		err = fmt.Errorf("sitemap: %w", status.Error(resp.StatusCode))
	} else {
		err = cmp.Or(errors.Unwrap(err), err) // the caller adds the URL
	}
	return nil, nil, errors.Join(err, body.Close())
}

// A watched body cancels its request if one Read takes too long. The time
// between reads is the caller's, and does not count.
type watched struct {
	body   io.ReadCloser
	cancel context.CancelCauseFunc
	timer  *time.Timer
	limit  time.Duration
}

func (w *watched) Read(p []byte) (int, error) {
	w.timer.Reset(w.limit)
	defer w.timer.Stop()
	return w.body.Read(p)
}

func (w *watched) Close() error {
	w.timer.Stop()
	defer w.cancel(nil)
	return w.body.Close()
}
