package polite

// This file is the ways into the Transport. What happens to each request is in visit.go.

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/date"
	"github.com/robots/robots/internal/request"
)

const defaultAgent = "Go-http-client" // what net/http sends unasked

// A Transport is an [http.RoundTripper] that sends only what robots.txt allows,
// at the pace it asks for. It checks every method and, under an [http.Client],
// every redirect. A request that it rejects fails with an [*Error].
//
// A response of 429 or 503 goes to the caller, and nothing is retried. Its host is then
// held, which means left alone. A hold lasts for the Retry-After, up to 24 hours. Without
// one it lasts 2 seconds, and each refusal in a row doubles that, up to 10 minutes.
//
// A host that keeps refusing requests also gets a delay of its own. That delay shrinks
// while pages are served, and is dropped if it does not make refusals rarer.
//
// A crawler that resolves names itself may put an address in a request's URL and the
// name in its Host. The rules and the pace are then those of that name.
//
// The zero value works. A Transport is safe for concurrent use, and must not
// be copied or changed after its first request.
type Transport struct {
	// UserAgent is sent with each request that has none; "" means the Cache's. If a
	// request has its own, and robots.txt names that one, its rules apply instead.
	UserAgent string

	// Base sends the requests; nil means [http.DefaultTransport].
	Base http.RoundTripper

	// Cache holds the files; nil means one of the Transport's own. If it has no
	// Client or UserAgent, files are fetched with Base and the Transport's agent.
	Cache *Cache

	// Pacer, if not nil, shares delays between machines. If it is a [Holder], it shares
	// holds too. Within one process, Transports with the same Cache share both without it.
	Pacer Pacer

	// MinDelay is the least time between the starts of two requests to a host.
	// A longer Crawl-delay wins.
	MinDelay time.Duration

	// MaxWait is how long a request may wait before it is sent. Zero means 1 minute,
	// and a negative value means no wait. A request with a deadline waits for at most half
	// the time that it has left. A request that would wait longer is deferred: usually at
	// once, but under MaxPerHost, with a Pacer or when a hold begins, it may wait first.
	// A redirect may always wait a minute. The time to fetch robots.txt does not count.
	MaxWait time.Duration

	// MaxDelay, if positive, shortens any longer Crawl-delay to this.
	MaxDelay time.Duration

	// MaxPerHost, if positive, bounds the requests in flight to one host, including
	// fetches of robots.txt. A request counts until its body is closed or read to the end.
	// Transports that share a Cache and set MaxPerHost count their requests together.
	MaxPerHost int

	// Exempt, if not nil, picks requests to send unchecked and unpaced, such as
	// those to your own hosts. It is asked again for each redirect.
	Exempt func(*http.Request) bool

	// Observe, if not nil, is told of each [Event]. It is called from many
	// goroutines, under no lock, and the request waits for it.
	Observe func(Event)

	// BackOff, if not nil, says which outcomes hold the host. It is given the response
	// or else the error, and must not read the body. By default they are 429, 503, the
	// 420, 430, 509 and 529 that some servers send for the same, and any other
	// status from 400 up whose Retry-After asks for a wait.
	BackOff func(*http.Response, error) bool

	// HostKey, if not nil, returns the name under which a request is paced, such as its
	// domain or its address; "" means its host. Hosts with the same key share delays,
	// holds and MaxPerHost, but each keeps its own rules.
	HostKey func(*http.Request) string

	own             Cache
	pacerHangsUntil atomic.Int64 // an instant
}

func (t *Transport) cache() *Cache { return cmp.Or(t.Cache, &t.own) }

func (t *Transport) agent() string { return cmp.Or(t.UserAgent, t.cache().UserAgent) }

func (t *Transport) base() http.RoundTripper {
	if t.Base == nil {
		return http.DefaultTransport
	}
	return t.Base
}

func (t *Transport) backsOff(resp *http.Response, err error) bool {
	if t.BackOff != nil {
		return (resp != nil || err != nil) && t.BackOff(resp, err)
	}
	if resp == nil || request.IsSuccess(resp.StatusCode) {
		return false // most answers end here, with their header unread
	}
	return request.IsRefusal(resp.StatusCode, date.RetryAfter(resp.Header))
}

func (t *Transport) isExempt(req *http.Request) bool {
	return fetchesRobotsTxt(req) || t.Exempt != nil && t.Exempt(req)
}

// Policy returns the policy that a request for rawURL would be checked against. It
// fetches the file as that request would, and its results are like those of [Cache.Get].
func (t *Transport) Policy(ctx context.Context, rawURL string) (*robots.Policy, error) {
	return t.cache().policy(ctx, rawURL, cmp.Or(t.cache().UserAgent, t.UserAgent), caller{base: t.base(), observe: t.Observe})
}

// CloseIdleConnections passes the call on to Base, if that has such a method.
func (t *Transport) CloseIdleConnections() {
	(&http.Client{Transport: t.base()}).CloseIdleConnections()
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = mendRedirect(req)
	if t.isExempt(req) {
		return t.send(req)
	}
	v := visit{t: t, req: req}
	if err := v.admit(); err != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, err
	}
	bodyEndsIt := false
	defer func() {
		if !bodyEndsIt {
			v.end()
		}
	}()
	v.observeWait()
	resp, err := t.send(req)
	v.learn(resp, err)
	if err == nil && resp != nil && t.MaxPerHost > 0 {
		bodyEndsIt = true
		kept := v // so that only these requests put their visit on the heap
		atEnd(req, resp, sync.OnceFunc(kept.end))
	}
	return resp, err
}

// Admit checks and waits as RoundTrip would for a GET of rawURL, and sends nothing.
// It is for a crawler that gets its pages another way, such as with a browser.
// Call it for each document, frame and redirect. Check images and scripts with [Transport.Policy].
//
// Unless Admit fails, call done once, when the page has come or failed. Only the
// response's status and header are read, and either argument may be nil.
func (t *Transport) Admit(ctx context.Context, rawURL string) (done func(*http.Response, error), err error) {
	req, rest, err := requestFor(ctx, rawURL)
	if err != nil {
		return nil, err
	}
	if t.isExempt(req) {
		return func(*http.Response, error) {}, nil
	}
	v := visit{t: t, req: req, rest: rest}
	if err := v.admit(); err != nil {
		return nil, err
	}
	v.observeWait()
	var once sync.Once
	return func(resp *http.Response, err error) {
		once.Do(func() {
			defer v.end()
			v.learn(resp, err)
		})
	}, nil
}

// Hold leaves the host of rawURL alone for d, up to 24 hours, as a Retry-After
// would. It never shortens a hold, and does nothing unless d is positive.
//
// It fails for an unusable URL, or if the [Holder] does. The hold then still binds
// this process, which tells the Holder when it next asks about that host.
func (t *Transport) Hold(ctx context.Context, rawURL string, d time.Duration) error {
	req, rest, err := requestFor(ctx, rawURL)
	if err != nil {
		return err
	}
	v := visit{t: t, req: req, rest: rest}
	if err := v.locate(); err != nil || d <= 0 {
		return err
	}
	d = min(d, maxRetry)
	return v.hold(ctx, 0, func(h *host, now instant) time.Duration {
		h.hold(now, now.add(d))
		return d
	})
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
