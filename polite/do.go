package polite

// This file waits and tries again, which a Transport never does.

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/robots/robots/internal/outcome"
	"github.com/robots/robots/internal/request"
)

const (
	maxPause = 5 * time.Minute

	// maxFilePause is for an unreachable robots.txt that gave no Retry-After.
	// A site that has been down for longer would cost each of its URLs as much again.
	maxFilePause = 30 * time.Second
)

// Do is client.Do, and also waits and tries again. The client is usually one from [NewClient].
//
//   - It waits out each deferral. It returns one that is over 5 minutes off, or past the deadline of
//     the request's context. After a deferred redirect, it goes on from that redirect.
//   - It sends a GET or HEAD up to five times after a refusal, a failure or no connection (see [Transport]),
//     and after any response that the Transport's BackOff picks. After a 500 or the client's
//     Timeout, it stops at the third try. It sends any other method only once.
//   - Between tries it pauses for 2, 4, 8 and 16 seconds, or until the host's hold ends if that is later.
//   - It returns the last error, or the last response with its body unread. It does so too when the next try is too far off.
//   - An unreachable robots.txt counts as a try, and so does a Pacer that fails, but waiting for a turn does not.
//     Unless the site gave a Retry-After, Do waits for such a file only if it is due within 30 seconds.
//   - It gives up at once on a certificate that is not trusted, and on a name that
//     does not exist, unless that site has answered before.
//
// Do reads no body, so a response that is cut short after Do has returned is not tried again.
// A request that has a body is tried again only if it has a GetBody, as [http.NewRequest] gives most.
// The client's Timeout starts afresh for each try and each redirect, so use the context to limit them all.
func Do(client *http.Client, req *http.Request) (*http.Response, error) {
	req = request.Mend(req)
	c := &call{client: cmp.Or(client, http.DefaultClient), req: req, body: req.Body, ownReferer: req.Referer()}
	for {
		resp, err := c.send()
		report := c.try.Take()
		var pause time.Duration
		var again bool
		switch unsent := new(Error); {
		case !errors.As(err, &unsent):
			pause, again = c.afterSending(resp, err, report)
		case unsent.RetryAt.IsZero(): // it is disallowed
		case isRead(c.req.Method) || report.IsUnsent():
			pause, again = c.afterDeferral(unsent, report)
		default:
			// A wrapper may have sent it before, and tried again. This wraps nothing, since a caller who finds a deferral sends it once more.
			err = c.urlError(fmt.Errorf("polite: the %s may have been sent before it was deferred: %s", c.req.Method, unsent.Error()))
		}
		if !again || !c.canWait(pause, resp) || !c.prepareNext(err) {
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
			return nil, c.urlError(request.ContextError(req.Context()))
		}
	}
}

// A call is the state of one Do.
type call struct {
	client     *http.Client
	ownReferer string // the caller's, or ""

	tries       outcome.Tries
	hasFailed   bool // the page itself, and not only its robots.txt
	hasAnswered bool // the site

	// The next try sends req with this body. It may go on from a redirect that was deferred.
	req    *http.Request
	body   io.ReadCloser
	before []*http.Request // the requests that led to req

	// These are about the last try.
	try      *outcome.Try
	began    time.Time       // if it has a deadline
	redirect *http.Request   // the last one, or nil
	via      []*http.Request // the requests that led to that
}

// send makes one try. It sends a copy, since a client adds its jar's cookies to the request itself.
func (c *call) send() (*http.Response, error) {
	ctx, try := outcome.NewTry(c.req.Context(), c.hasFailed)
	c.try, c.redirect = try, nil
	if _, hasDeadline := ctx.Deadline(); hasDeadline {
		c.began = time.Now()
	}
	req := c.req.Clone(ctx)
	req.Body = c.body
	client := *c.client
	client.CheckRedirect = c.checkRedirect
	if _, watches := client.Transport.(*Transport); !watches {
		client.Transport = watchedBase{request.TransportOf(c.client)}
	}
	request.TimeEachRequest(&client)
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
	c.try.Take() // what counts is the report on the last request
	return nil
}

// afterSending counts a try that the Transport did not reject. It returns the pause before the next, and whether that could help.
func (c *call) afterSending(resp *http.Response, err error, report outcome.Report) (pause time.Duration, again bool) {
	c.hasFailed, c.hasAnswered = true, c.hasAnswered || resp != nil || report.HasAnswered
	if !isRead(c.req.Method) || outcome.IsUnknownName(err) && !c.hasAnswered {
		return 0, false
	}
	pause, again = c.tries.After(report.Outcome(resp, err))
	return max(pause, report.Wait), again
}

// afterDeferral is afterSending for a request that was deferred.
func (c *call) afterDeferral(unsent *Error, report outcome.Report) (pause time.Duration, again bool) {
	pause, cause := time.Until(unsent.RetryAt), unsent.Decision.Err
	switch {
	case report.IsUnsent() && unsent.Reason != ReasonUnreachable: // waiting for a turn is no try
		return pause, true
	case outcome.IsFinal(cause) || outcome.IsUnknownName(cause) && !report.HasAnswered:
		return 0, false
	case report.File != nil && report.File.RetryAfter == 0 && pause > maxFilePause:
		return 0, false
	}
	_, again = c.tries.After(outcome.Outcome{Kind: outcome.Failure})
	return pause, again
}

// canWait reports whether the next try may come after pause. To be worth giving up resp,
// which may be nil, it must also have as much time before the deadline as the last one took.
func (c *call) canWait(pause time.Duration, resp *http.Response) bool {
	deadline, hasDeadline := c.req.Context().Deadline()
	if resp != nil {
		deadline = deadline.Add(-time.Since(c.began))
	}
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

func (c *call) urlError(err error) error {
	return &url.Error{Op: "Do", URL: c.req.URL.Redacted(), Err: err}
}
