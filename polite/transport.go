package polite

// This file is the ways into the Transport. What happens to each request is in visit.go.

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/outcome"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/internal/wire"
	"github.com/robots/robots/polite/internal/pace"
)

const (
	defaultAgent      = "Go-http-client" // what net/http sends unasked
	defaultMaxPerHost = 8
)

// A Transport is an [http.RoundTripper] that sends only what robots.txt allows,
// at the pace it asks for. It checks every method and, under an [http.Client],
// every redirect. A request that it rejects fails with an [*Error].
//
// Every response and error goes to the caller, and nothing is retried: see [Do]. Some also hold the host:
//
//   - A refusal is a response that asks the crawler to come back later. It has the status 429 or 503, or
//     the 420, 430, 509 or 529 that some servers send for the same. Any other status from 400 up, except
//     404 and 410, is one too if it has a Retry-After. The hold lasts for the Retry-After, up to 24 hours.
//     Without one it lasts 2 seconds, and each refusal in a row doubles that, up to 10 minutes.
//   - No connection means that the lookup, the dial, a proxy's tunnel or the handshake failed. The hold
//     doubles in the same way. The fault may be this machine's, so no Store or Pacer is told.
//   - A failure is a 408, any other 5xx except 500, 501 and 505, a connection that gave no
//     answer, or silence. It may be due to one broken page, so its hold of 2 seconds never doubles.
//     After four in a row, requests also start 2 seconds apart until a page is served.
//   - A 500, or a deadline that passes after the request has started, holds nothing until it is the
//     fourth in a row. It then counts as a failure, or as no connection if there was none.
//
// A host that keeps refusing requests also gets a delay of its own. That delay shrinks
// while pages are served, and is dropped if it does not make refusals rarer.
//
// When a server hangs up, net/http may send a request again by itself. The Transport
// stops that once the request has been written three times without an answer.
//
// A URL that you name is fetched wherever it points. But a public site cannot redirect a
// request, or its robots.txt, to an internal address such as a private or link-local one.
// The error is then a [robots.ErrInternalAddress]. Through a proxy, only a host that is
// itself such an address, or "localhost", is refused.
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

	// Base sends the requests; nil means the Transport's own copy of [http.DefaultTransport],
	// with any dialer and proxy that were set there before its first request. The copy
	// keeps more idle connections, and drops an HTTP/2 connection that has gone dead.
	// A DefaultTransport of another type is used as it is.
	Base http.RoundTripper

	// Cache holds the files; nil means one of the Transport's own. If it has no
	// Client or UserAgent, files are fetched with Base and the Transport's agent.
	Cache *Cache

	// Pacer, if not nil, shares delays between machines. If it is a [Holder], it shares
	// holds too. Within one process, Transports with the same Cache share both without it.
	Pacer Pacer

	// MinDelay is the least time between the starts of two requests to a host.
	// A longer Crawl-delay or Request-rate wins.
	MinDelay time.Duration

	// MaxWait is how long a request may wait before it is sent, the fetch of robots.txt aside. One that would wait longer
	// is deferred. That is usually at once, but without room, with a Pacer or when a hold begins, it may wait first.
	//
	// If it is positive, no request waits longer, so of a crowd for a slow host the last are deferred. If it is
	// zero, a request waits up to a minute for a turn or a hold, but waits for room as long as others keep ending.
	// The whole crowd is then served. If it is negative, no request waits. Whatever it is, a redirect
	// may wait a minute, and a request with a deadline waits for at most half the time that it has left.
	MaxWait time.Duration

	// MaxSilence is how long the server may send nothing while the caller waits for a header or reads
	// a body. The request then fails with a timeout. Zero means 2 minutes, and a negative value
	// means no limit. A deadline does not lift the limit, since it is often that of a whole run.
	MaxSilence time.Duration

	// MaxDelay, if positive, shortens a site's Crawl-delay or Request-rate to this.
	MaxDelay time.Duration

	// MaxPerHost bounds the requests in flight to one host, including fetches of robots.txt.
	// If it is positive, a request counts until its body is closed or read to the end.
	// Zero means 8, and a request then counts only until its header comes.
	// A negative value means no bound. Transports that share a Cache count together.
	MaxPerHost int

	// PublicOnly keeps every request from internal addresses, even one for a URL that
	// the caller names. Set it if your URLs come from other people's pages.
	// The request is always refused. With no Base, the Transport does not even connect to such an address, unless
	// the Cache has a Client, DefaultTransport is wrapped, or its dialer looks names up by itself, as to cache them.
	PublicOnly bool

	// Exempt, if not nil, picks requests to send unchecked and unpaced, such as
	// those to your own hosts. They may go to internal addresses.
	// It is asked again for each redirect, also for those of robots.txt.
	Exempt func(*http.Request) bool

	// Observe, if not nil, is told of each [Event]. It is called from many
	// goroutines, under no lock, and the request waits for it.
	Observe func(Event)

	// BackOff, if not nil, says which outcomes count as refusals, and no others hold the
	// host at all. It is given the response or else the error, and must not read the body.
	// If it picks no connection, that hold still stays in this process.
	BackOff func(*http.Response, error) bool

	// HostKey, if not nil, returns the name under which a request is paced, such as its
	// domain or its address; "" means its host. Hosts with the same key share delays,
	// holds and MaxPerHost, but each keeps its own rules.
	HostKey func(*http.Request) string

	own       Cache
	ownBase   atomic.Pointer[ownBase]
	pacerHung atomic.Pointer[time.Time] // when a call of the Pacer last ran out of time
}

func (t *Transport) cache() *Cache { return cmp.Or(t.Cache, &t.own) }

func (t *Transport) agent() string { return cmp.Or(t.UserAgent, t.cache().UserAgent) }

// bound returns how many requests may be in flight to a host, or 0 for any number.
func (t *Transport) bound() int { return max(cmp.Or(t.MaxPerHost, defaultMaxPerHost), 0) }

func (t *Transport) isExempt(req *http.Request) bool { return t.Exempt != nil && t.Exempt(req) }

// Policy returns the policy that a request for rawURL would be checked against. It
// fetches the file as that request would, and its results are like those of [Cache.Get].
// Under PublicOnly, it also fails if the file would have to come from an internal address.
func (t *Transport) Policy(ctx context.Context, rawURL string) (*robots.Policy, error) {
	return t.cache().policy(ctx, rawURL, cmp.Or(t.cache().UserAgent, t.UserAgent), func() caller {
		var reach guard.Reach
		if v, err := t.visitOf(ctx, rawURL); err == nil {
			reach = v.reach
		}
		return t.asCaller(reach)
	})
}

func (t *Transport) asCaller(reach guard.Reach) caller {
	return caller{base: t.base(), observe: t.Observe, chain: guard.Chain{Reach: reach, Exempt: t.Exempt}}
}

// CloseIdleConnections passes the call on to Base, if that has such a method.
func (t *Transport) CloseIdleConnections() {
	(&http.Client{Transport: t.base()}).CloseIdleConnections()
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = request.Mend(req)
	t.lendExempt(req.Context())
	v := visit{t: t, req: req, ownAgent: req.UserAgent(), reach: t.reachOf(req)}
	if try := outcome.TryOf(req.Context()); try != nil && !request.IsOurs(req) { // a fetch of robots.txt has the context of its page
		v.try = try
	}
	if isExempt := t.isExempt(req); isExempt || fetchesRobotsTxt(req) {
		resp, w, err := v.send(isExempt)
		if err == nil && resp != nil {
			watchBody(req, resp, w, func() {})
		}
		return resp, err
	}

	v.need.MaxInFlight = t.bound()
	if err := v.admit(); err != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, err
	}
	defer v.ticket.Done()
	resp, w, err := v.send(false)
	v.learn(resp, err, w.progress, t.MaxPerHost > 0)
	if err != nil || resp == nil {
		return resp, err
	}
	end := func() {}
	if t.MaxPerHost > 0 {
		kept := v.ticket // the body takes it over, and only such a ticket goes on the heap
		end, v.ticket = sync.OnceFunc(kept.Done), pace.Ticket{}
	}
	watchBody(req, resp, w, end)
	return resp, nil
}

// Admit checks and waits as RoundTrip would for a GET of rawURL, and sends nothing.
// It is for a crawler that gets its pages another way, such as with a browser.
// Call it for each document, frame and redirect. Check images and scripts with [Transport.Policy].
//
// Unless Admit fails, call done once, when the page has come or failed. Only the
// response's status and header are read, and either argument may be nil.
//
// Admit keeps no bound on requests in flight unless MaxPerHost is set. It cannot see your
// connections, so PublicOnly guards only against a host that is itself an internal address,
// and guards the fetch of robots.txt.
func (t *Transport) Admit(ctx context.Context, rawURL string) (done func(*http.Response, error), err error) {
	unchecked := func(*http.Response, error) {}
	v, err := t.visitOf(ctx, rawURL)
	if err != nil {
		// Exempt may still pick what has no robots.txt, such as a browser's "about:blank".
		if other, otherErr := http.NewRequestWithContext(ctx, http.MethodGet, rawURL, nil); otherErr == nil && t.isExempt(other) {
			return unchecked, nil
		}
		return nil, err
	}
	if t.isExempt(v.req) || fetchesRobotsTxt(v.req) {
		return unchecked, nil
	}
	v.need.MaxInFlight = max(t.MaxPerHost, 0)
	if err := v.admit(); err != nil {
		return nil, err
	}
	var once sync.Once
	return func(resp *http.Response, err error) {
		once.Do(func() {
			defer v.ticket.Done()
			v.learn(resp, err, wire.Progress{}, false)
		})
	}, nil
}

// Hold leaves the host of rawURL alone for d, up to 24 hours, as a Retry-After
// would. It never shortens a hold, and does nothing unless d is positive.
//
// A hold of a minute or more also goes to the Cache's Store, if it has one.
//
// It fails for an unusable URL, or if the [Holder] does. The hold then still binds
// this process, which tells the Holder when it next asks about that host.
func (t *Transport) Hold(ctx context.Context, rawURL string, d time.Duration) error {
	v, err := t.visitOf(ctx, rawURL)
	if err != nil {
		return err
	}
	if err := v.locate(); err != nil || d <= 0 {
		return err
	}
	return v.announce(ctx, 0, v.ticket.Hold(min(d, maxRetry)))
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
	return req.URL != nil && req.URL.Path == "/robots.txt" && req.URL.RawQuery == "" && req.URL.Opaque == "" && isRead(req.Method)
}
