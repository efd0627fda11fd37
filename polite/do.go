package polite

// This file waits and tries again, which a Transport never does.

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/robots/robots/internal/date"
	"github.com/robots/robots/internal/request"
)

const (
	maxTries = 5
	maxPause = 5 * time.Minute
)

// Do is client.Do, and also waits and tries again. The client is usually one from [NewClient].
//
//   - It waits out each deferral. It returns one that is over 5 minutes off, or past the deadline of
//     the request's context. After a deferred redirect, it goes on from that redirect.
//   - It sends a GET or HEAD again after a refusal, a 502, a 504 or a dropped connection, and after
//     any response that the Transport's BackOff picks. It sends any other method only once.
//   - After five tries it returns the last error, or the last response with its body unread.
//     An unreachable robots.txt and a deferred redirect count as tries, but waiting for a turn does not.
//   - It gives up at once on a domain that does not exist.
//
// A request that has a body is tried again only if it has a GetBody, as [http.NewRequest] gives most.
// The client's Timeout applies to each try, so use the context to limit them all.
func Do(client *http.Client, req *http.Request) (*http.Response, error) {
	c := &call{client: cmp.Or(client, http.DefaultClient), req: req, body: req.Body, ownReferer: req.Referer()}
	for {
		resp, err := c.send()
		pause, isWorthIt := c.pauseAfter(resp, err)
		if !isWorthIt || c.failures == maxTries || !c.canWait(pause) || !c.prepareNext(err) {
			return resp, err
		}
		if resp != nil {
			resp.Body.Close()
		}
		select {
		case <-time.After(pause):
		case <-req.Context().Done():
			if c.body != nil {
				c.body.Close()
			}
			return nil, &url.Error{Op: "Do", URL: req.URL.Redacted(), Err: request.ContextError(req.Context())}
		}
	}
}

// A call is the state of one Do.
type call struct {
	client     *http.Client
	ownReferer string // the caller's, or ""
	failures   int

	// The next try sends req with this body. It may go on from a redirect that was deferred.
	req    *http.Request
	body   io.ReadCloser
	before []*http.Request // the requests that led to req

	// These are about the last try.
	report   *report
	redirect *http.Request   // the last one, or nil
	via      []*http.Request // the requests that led to that
}

// A report is what a Transport tells Do of one try. It travels in the context, and so through any wrapper.
type report struct {
	heldAfter        atomic.Int32 // the status that held the host, or noStatus; 0 if nothing did
	deferredRedirect atomic.Bool
}

const noStatus = -1

type reportKey struct{}

// reportOf returns the report for a request. For one that Do did not send, no one reads it.
func reportOf(req *http.Request) *report {
	r, _ := req.Context().Value(reportKey{}).(*report)
	return cmp.Or(r, new(report))
}

// send makes one try. It sends a copy, since a client adds its jar's cookies to the request itself.
func (c *call) send() (*http.Response, error) {
	c.report, c.redirect = new(report), nil
	req := c.req.Clone(context.WithValue(c.req.Context(), reportKey{}, c.report))
	req.Body = c.body
	client := *c.client
	client.CheckRedirect = c.checkRedirect
	return client.Do(req)
}

// checkRedirect shows the client's own policy the whole way from the first request, and keeps the redirect.
func (c *call) checkRedirect(next *http.Request, via []*http.Request) error {
	if c.before != nil && c.ownReferer == "" { // net/http would take the deferred redirect's Referer for the caller's
		request.SetReferer(next, via[len(via)-1].URL)
	}
	via = slices.Concat(c.before, via)
	if err := request.CheckRedirect(c.client, next, via); err != nil {
		return err
	}
	c.redirect, c.via = next.Clone(c.req.Context()), via
	c.redirect.Response = nil // it is to wait for its turn as a new request does
	return nil
}

// pauseAfter counts a try that failed. It returns how long to wait before the next, and whether that could help.
func (c *call) pauseAfter(resp *http.Response, err error) (pause time.Duration, isWorthIt bool) {
	if dns := new(net.DNSError); errors.As(err, &dns) && dns.IsNotFound {
		return 0, false
	}
	if unsent := new(Error); errors.As(err, &unsent) {
		if unsent.Reason == ReasonUnreachable || c.report.deferredRedirect.Load() {
			c.failures++
		}
		return time.Until(unsent.RetryAt), !unsent.RetryAt.IsZero()
	}

	c.failures++
	status, retryAfter := noStatus, time.Duration(0)
	if err == nil {
		status, retryAfter = resp.StatusCode, date.RetryAfter(resp.Header)
	}
	isHeld := int(c.report.heldAfter.Load()) == status
	switch {
	case !isRead(c.req.Method):
	case err == nil:
		isWorthIt = isHeld || request.IsRefusal(status, retryAfter) || request.MayBeOverload(status)
	case resp == nil: // or else it was the redirect policy that failed
		isWorthIt = request.IsDropped(err)
	}
	if isHeld {
		return 0, isWorthIt // the next try waits out the hold
	}
	return cmp.Or(retryAfter, firstHold<<(c.failures-1)), isWorthIt
}

func (c *call) canWait(pause time.Duration) bool {
	deadline, hasDeadline := c.req.Context().Deadline()
	return pause <= maxPause && (!hasDeadline || pause < time.Until(deadline))
}

// prepareNext sets the request and the body for a try that follows err. It reports false if that body is gone.
func (c *call) prepareNext(err error) bool {
	if c.redirect != nil && errors.Is(err, ErrDeferred) {
		c.req, c.before = c.redirect, c.via
	}
	c.body = c.req.Body
	if c.body == nil || c.body == http.NoBody {
		return true
	}
	if c.req.GetBody == nil {
		return false
	}
	c.body, err = c.req.GetBody()
	return err == nil
}
