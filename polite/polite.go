// Package polite makes an [http.Client] obey robots.txt.
//
//	client := polite.NewClient("FooBot/1.0")
//	resp, err := polite.Do(client, req)
//	if errors.Is(err, polite.ErrDisallowed) { ... } // drop the URL
//
// The client fetches each site's robots.txt, checks every request and redirect against it, and
// keeps its Crawl-delay. It slows down for a site that refuses requests, fails or is down.
// [Do] waits for that, and tries again. The client by itself never does: a request that would
// wait too long fails with [ErrDeferred], so that a crawler can turn to another host.
//
// A [Transport] checks and paces requests, and a [Cache] holds the files. Both work within one
// process. To span machines, give them a [Store] and a [Pacer], such as package redisstore's.
// Make one client and reuse it. Each has its own idle connections, so call CloseIdleConnections on one that you discard.
//
// A request may have to wait for three things. Its turn comes one delay after the start of the host's
// last request. A host has room for 8 requests in flight, by default. And a hold, as after a 429, keeps
// pages from being sent to a host. [Transport.Policy], [Cache.Get] and your own request for /robots.txt wait for none of these.
package polite

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/display"
)

type maxWaitKey struct{}

// WithMaxWait returns a context whose requests may wait for d, whatever their
// [Transport]'s MaxWait is. As there, zero is the default and a negative value means no wait.
func WithMaxWait(ctx context.Context, d time.Duration) context.Context {
	return context.WithValue(ctx, maxWaitKey{}, d)
}

var (
	// ErrDisallowed means that the site's rules forbid the URL: drop it.
	ErrDisallowed = errors.New("polite: disallowed by robots.txt")

	// ErrDeferred means "not now": try the [Error]'s URL again at its RetryAt. It never follows a
	// request that may have changed something. If the redirect after a POST cannot wait, the error is another.
	ErrDeferred = errors.New("polite: request deferred")
)

// An Error is a request that a [Transport] did not send.
type Error struct {
	URL      string          // of the rejected request, which may be a redirect's target
	Decision robots.Decision // zero if robots.txt had yet to be fetched; its Err is set if robots.txt or the Pacer was unreachable
	RetryAt  time.Time       // at most 24 hours off; zero if the URL is disallowed
	Reason   Reason          // why it was deferred; zero if the URL is disallowed
}

// Error names the URL and says why it was not sent. The site's text is escaped, so it is
// safe to print.
func (e *Error) Error() string {
	if e.RetryAt.IsZero() {
		return display.Safe(fmt.Sprintf("polite: robots.txt: %s is %v", e.URL, e.Decision))
	}
	reason := e.Reason.String()
	if e.Decision.Err != nil {
		reason = e.Decision.Err.Error()
	}
	return display.Safe(fmt.Sprintf("polite: %s is deferred until %s: %s", e.URL, e.RetryAt.Format(time.RFC3339), reason))
}

// Unwrap returns [ErrDeferred] if e has a RetryAt, and otherwise [ErrDisallowed].
func (e *Error) Unwrap() error {
	if e.RetryAt.IsZero() {
		return ErrDisallowed
	}
	return ErrDeferred
}

// Is lets [errors.Is] reach the cause in the Decision's Err, too.
func (e *Error) Is(target error) bool {
	return target != ErrDisallowed && target != ErrDeferred && errors.Is(e.Decision.Err, target)
}

// As lets [errors.As] reach the cause in the Decision's Err, such as a [net.DNSError].
func (e *Error) As(target any) bool { return errors.As(e.Decision.Err, target) }

// A Reason is why a request was deferred. It is zero for one that was disallowed.
type Reason uint8

// These are what a deferred request would have had to wait for.
const (
	ReasonDelay       Reason = iota + 1 // the delay that the site or MinDelay states
	ReasonLearntDelay                   // the delay that the host's refusals have taught
	ReasonHold                          // the end of a hold
	ReasonInFlight                      // room among the requests in flight to the host
	ReasonMemory                        // a delay or hold that may be another host's, since MaxBytes is too low
	ReasonUnreachable                   // robots.txt or the Pacer; the Decision's Err has the cause
)

var reasons = [...]string{
	ReasonDelay:       "the host's next turn is too far off, because of its delay",
	ReasonLearntDelay: "the host's next turn is too far off, at the pace learnt from its refusals",
	ReasonHold:        "the host is on hold",
	ReasonInFlight:    "the host has too many requests in flight",
	ReasonMemory:      "memory is short, so the host may have to wait in another's place; raise MaxBytes",
	ReasonUnreachable: "robots.txt or the pacer is unreachable",
}

// String describes r in a few words.
func (r Reason) String() string {
	if r == 0 || int(r) >= len(reasons) {
		return "Reason(" + strconv.Itoa(int(r)) + ")"
	}
	return reasons[r]
}

// A Store keeps fetched files and long holds for other processes, or for the next run.
// It must be safe for concurrent use. An error counts as a miss.
type Store interface {
	// Get returns the value for key, or nil, nil if there is none.
	Get(ctx context.Context, key string) ([]byte, error)

	// Set keeps value for ttl, replacing any other.
	Set(ctx context.Context, key string, value []byte, ttl time.Duration) error
}

// A Pacer hands out the times at which requests to a host may start.
// It must be safe for concurrent use. An error defers the request.
type Pacer interface {
	// Reserve finds key's next turn, at least gap after the last one taken, and
	// returns how far off it is. It takes the turn, and reports ok, unless that
	// is more than maxWait. A [Transport] books nothing ahead: its maxWait is 0.
	Reserve(ctx context.Context, key string, gap, maxWait time.Duration) (wait time.Duration, ok bool, err error)
}

// A Holder shares holds, so that a host which tells one machine to slow down is left
// alone by all. A [Transport] uses its [Pacer] as one, if that has this method too.
// It must be safe for concurrent use.
type Holder interface {
	// Hold keeps requests from key for d, unless it is held for longer already,
	// and returns how long the hold has left. With a d of 0 it only asks.
	Hold(ctx context.Context, key string, d time.Duration) (left time.Duration, err error)
}

// backendTimeout keeps a Store or Pacer that hangs from hanging the crawl.
const backendTimeout = 2 * time.Second

// withBackendTimeout returns the context for one call of those. It leaves half of the time to any deadline.
func withBackendTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	timeout := backendTimeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline)/2)
	}
	return context.WithTimeout(ctx, timeout)
}
