package polite

// This file decides whether a request is sent, and when.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/ended"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/request"
)

const (
	defaultMaxWait = time.Minute
	pacerRetry     = 5 * time.Second  // after a Pacer failed
	defaultAgent   = "Go-http-client" // what net/http sends unasked
)

// A Transport is an [http.RoundTripper] that sends only what robots.txt allows,
// at the pace it asks for. It checks every method and, under an [http.Client],
// every redirect. A request that it refuses fails with an [*Error].
//
// The zero value works. A Transport is safe for concurrent use, and must not
// be copied or changed after its first request.
type Transport struct {
	// UserAgent is sent where a request has none; "" means the Cache's. The rules
	// are those for the request's own User-Agent if the file names it, and
	// otherwise those for this one.
	UserAgent string

	// Base sends the requests; nil means [http.DefaultTransport].
	Base http.RoundTripper

	// Cache holds the files; nil means one of the Transport's own. If it has no
	// Client or UserAgent, files are fetched with Base and the Transport's agent.
	Cache *Cache

	// Pacer spaces the requests to a host; nil means in memory, together with
	// any other Transport that uses the same Cache.
	Pacer Pacer

	// MinDelay is the least time between the starts of two requests to a host.
	// A longer Crawl-delay wins.
	MinDelay time.Duration

	// MaxWait is how long a request may wait for its turn: 0 means 1 minute, and
	// a negative value never. If the turn lies past that or past the request's
	// deadline, the request is deferred at once and leaves the turn to others.
	MaxWait time.Duration

	own Cache
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	cache, base := cmp.Or(t.Cache, &t.own), t.Base
	if base == nil {
		base = http.DefaultTransport
	}
	agent := cmp.Or(t.UserAgent, cache.UserAgent)
	if !fetchesRobotsTxt(req) {
		if err := t.admit(req, cache, base, agent); err != nil {
			if req.Body != nil {
				req.Body.Close()
			}
			return nil, err
		}
	}
	if agent != "" && req.UserAgent() == "" {
		header := make(http.Header, len(req.Header)+1)
		maps.Copy(header, req.Header)
		header["User-Agent"] = []string{agent}
		req = req.WithContext(req.Context()) // a shallow copy
		req.Header = header
	}
	return base.RoundTrip(req)
}

// fetchesRobotsTxt reports whether req asks for a robots.txt, or is a redirect
// of such a request. Checking one could wait on the very fetch it is part of.
func fetchesRobotsTxt(req *http.Request) bool {
	if request.IsOurs(req) {
		return true
	}
	for req.Response != nil && req.Response.Request != nil {
		req = req.Response.Request
	}
	return req.URL != nil && req.URL.Path == "/robots.txt" && req.URL.RawQuery == "" && req.URL.Opaque == "" &&
		(req.Method == "" || req.Method == http.MethodGet || req.Method == http.MethodHead)
}

// admit returns nil once req may start.
func (t *Transport) admit(req *http.Request, cache *Cache, base http.RoundTripper, agent string) error {
	ctx, u := req.Context(), cmp.Or(req.URL, &url.URL{})
	location, err := robots.Location((&url.URL{Scheme: u.Scheme, Host: u.Host}).String())
	if err != nil {
		return err
	}
	e, err := cache.entry(ctx, key{location, cmp.Or(cache.UserAgent, agent, req.UserAgent())}, base)
	if err != nil {
		return err
	}
	policy := e.serve()
	group := policy.Group(cmp.Or(req.UserAgent(), agent, defaultAgent), agent)
	decision := group.Explain(u.RequestURI())
	var retryAt time.Time
	switch gap := max(group.CrawlDelay(), t.MinDelay); {
	case !decision.Allowed && policy.Err() != nil:
		retryAt = e.until
	case !decision.Allowed:
	case gap == 0:
		return nil
	default:
		site, _, _ := normal.SplitURL(location)
		wait, ok, err := t.reserve(ctx, cache, normal.HostPort(site), gap)
		switch {
		case ctx.Err() != nil:
			return ended.Err(ctx)
		case err != nil:
			decision.Err, wait = fmt.Errorf("the pacer is unreachable: %w", err), pacerRetry
		case ok:
			return sleep(ctx, wait)
		}
		retryAt = time.Now().Add(wait)
	}
	return &Error{URL: u.Redacted(), Decision: decision, RetryAt: retryAt}
}

func (t *Transport) reserve(ctx context.Context, cache *Cache, host string, gap time.Duration) (wait time.Duration, ok bool, err error) {
	if err := ctx.Err(); err != nil {
		return 0, false, err
	}
	maxWait := cmp.Or(t.MaxWait, defaultMaxWait)
	if deadline, has := ctx.Deadline(); has {
		maxWait = min(maxWait, time.Until(deadline)-1) // a turn at the deadline is of no use
	}
	maxWait = max(maxWait, 0)
	if t.Pacer == nil {
		wait, ok = cache.slots.reserve(host, gap, maxWait, cache.maxBytes()/slotShare)
		return wait, ok, nil
	}
	ctx, cancel := context.WithTimeout(ctx, backendTimeout)
	defer cancel()
	return t.Pacer.Reserve(ctx, host, gap, maxWait)
}

func sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return nil
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ended.Err(ctx)
	}
}
