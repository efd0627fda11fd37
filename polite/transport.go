package polite

// This file holds each request to the rules. When it may start is for schedule.go.

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/request"
)

const defaultAgent = "Go-http-client" // what net/http sends unasked

// A Transport is an [http.RoundTripper] that sends only what robots.txt allows,
// at the pace it asks for. It checks every method and, under an [http.Client],
// every redirect. A request that it refuses fails with an [*Error].
//
// A response of 429 or 503 goes to the caller, and nothing is retried. Its host is
// then held: left alone for the Retry-After, up to 24 hours, or else for 2 seconds,
// doubling up to 10 minutes until another status comes.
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
	// any other Transport that uses the same Cache. If it is a [Holder], it shares holds too.
	Pacer Pacer

	// MinDelay is the least time between the starts of two requests to a host.
	// A longer Crawl-delay wins.
	MinDelay time.Duration

	// MaxWait is how long a request may wait for its turn, a hold or MaxPerHost: 0
	// means 1 minute, and a negative value never. If its turn lies past that, or
	// past half the time to its deadline, the request is deferred at once and
	// leaves the turn to others. A redirect may always wait a minute, and the wait
	// for robots.txt itself does not count.
	MaxWait time.Duration

	// MaxDelay, if positive, is the most that a Crawl-delay counts for.
	MaxDelay time.Duration

	// MaxPerHost, if positive, bounds the requests in flight to one host. Each
	// counts until its body is closed or read to the end. Transports that have the
	// same Cache and limit count together.
	MaxPerHost int

	// Exempt, if not nil, picks requests to send unchecked and unpaced, such as
	// those to your own hosts. It is asked again for each redirect.
	Exempt func(*http.Request) bool

	// Observe, if not nil, is told of each [Event]. It is called from many
	// goroutines, under no lock, and the request waits for it.
	Observe func(Event)

	own         Cache
	holderHangs atomic.Pointer[time.Time] // until when not to ask it
}

func (t *Transport) cache() *Cache { return cmp.Or(t.Cache, &t.own) }

func (t *Transport) agent() string { return cmp.Or(t.UserAgent, t.cache().UserAgent) }

func (t *Transport) base() http.RoundTripper {
	if t.Base == nil {
		return http.DefaultTransport
	}
	return t.Base
}

func (t *Transport) observe(req *http.Request, e Event) {
	if t.Observe != nil {
		e.URL = req.URL.Redacted()
		t.Observe(e)
	}
}

// Policy returns the policy that a request for rawURL would meet, fetched as for
// that request: through the same Base, and as the same agent. Its results are as
// those of [Cache.Get].
func (t *Transport) Policy(ctx context.Context, rawURL string) (*robots.Policy, error) {
	return t.cache().policy(ctx, rawURL, cmp.Or(t.cache().UserAgent, t.UserAgent), asker{t.base(), t.Observe})
}

// CloseIdleConnections passes the call on to Base, if that has such a method.
func (t *Transport) CloseIdleConnections() {
	(&http.Client{Transport: t.base()}).CloseIdleConnections()
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if fetchesRobotsTxt(req) || t.Exempt != nil && t.Exempt(req) {
		return t.send(req)
	}
	v := &visit{t: t, cache: t.cache(), req: req}
	defer func() {
		if v.leave != nil { // no response took the seat over
			v.leave()
		}
	}()
	if err := t.admit(v); err != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, err
	}
	if v.waited {
		t.observe(req, Event{Kind: KindWaited, Duration: time.Since(v.began)})
	}
	resp, err := t.send(req)
	if err != nil || resp == nil {
		return resp, err
	}
	v.finish(resp)
	if v.leave != nil {
		leaveAtEnd(resp, v.leave)
		v.leave = nil
	}
	return resp, nil
}

func (t *Transport) send(req *http.Request) (*http.Response, error) {
	if t.agent() != "" && req.UserAgent() == "" {
		header := make(http.Header, len(req.Header)+1)
		maps.Copy(header, req.Header)
		header["User-Agent"] = []string{t.agent()}
		req = req.WithContext(req.Context()) // a shallow copy
		req.Header = header
	}
	return t.base().RoundTrip(req)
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

// admit returns nil once the request may start.
func (t *Transport) admit(v *visit) error {
	req, u := v.req, cmp.Or(v.req.URL, &url.URL{})
	location, err := robots.Location((&url.URL{Scheme: u.Scheme, Host: u.Host}).String())
	if err != nil {
		return err
	}
	v.host = v.cache.hostOf(location)
	own := req.UserAgent()
	for {
		e, err := v.cache.entry(req.Context(), key{location, cmp.Or(v.cache.UserAgent, t.UserAgent, own)}, asker{t.base(), t.Observe})
		if err != nil {
			return err
		}
		policy := e.serve()
		group := policy.Group(cmp.Or(own, t.agent(), defaultAgent), t.agent())
		decision := group.Explain(u.RequestURI())
		if !decision.Allowed && policy.Err() != nil {
			return t.refuse(req, decision, e.until)
		} else if !decision.Allowed {
			return t.refuse(req, decision, time.Time{})
		}
		delay := group.CrawlDelay()
		if t.MaxDelay > 0 {
			delay = min(delay, t.MaxDelay)
		}
		ready, err := v.advance(max(delay, t.MinDelay))
		if d, ok := err.(*deferral); ok { //nolint:errorlint // it is never wrapped
			decision.Err = d.cause
			return t.refuse(req, decision, time.Now().Add(min(d.wait, maxRetry)))
		}
		if ready || err != nil {
			return err
		}
	}
}

func (t *Transport) refuse(req *http.Request, decision robots.Decision, retryAt time.Time) error {
	err := &Error{URL: req.URL.Redacted(), Decision: decision, RetryAt: retryAt}
	if retryAt.IsZero() {
		t.observe(req, Event{Kind: KindDisallowed, Err: err})
	} else {
		t.observe(req, Event{Kind: KindDeferred, Duration: time.Until(retryAt), Err: err})
	}
	return err
}
