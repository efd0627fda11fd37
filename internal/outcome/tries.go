package outcome

// This file is for those who try a request again: how often, how soon, and what a Transport beneath them knows.

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/robots/robots/internal/wire"
)

// FirstPause comes before the second try. Each later pause is twice the one before.
const FirstPause = 2 * time.Second

const (
	maxTries       = 5
	maxUnsureTries = 3 // with more, broken pages would keep a crawl's workers busy
)

// Tries counts those of one request that have failed.
type Tries int

// After counts a try that ended in o. It returns the pause before the next, and whether there is to be one.
func (t *Tries) After(o Outcome) (pause time.Duration, again bool) {
	*t++
	most := Tries(maxTries)
	if o.IsUnsure {
		most = maxUnsureTries
	}
	return max(FirstPause<<min(*t-1, maxTries), o.RetryAfter), o.MayPass() && *t < most
}

// A Try passes between a loop that tries again and a polite Transport. It travels in the
// request's context, since any wrapper may stand between the two. It is safe for concurrent use.
type Try struct {
	isLater bool

	mu     sync.Mutex
	report Report
}

// A Report is what a Transport tells of a try. It is zero if none has seen that try.
type Report struct {
	WasSent     bool // the request left the Transport, perhaps before a wrapper sent it again
	WasDeferred bool
	HasAnswered bool // the site has, if only for its robots.txt

	Progress wire.Progress // of the request, if it failed
	Picked   int           // the status, if the Transport's BackOff took that for a refusal
	File     *Outcome      // of the fetch of robots.txt, if that is unreachable
	Wait     time.Duration // until the host's next turn, or the next fetch of an unreachable robots.txt
}

// IsUnsent reports whether it is certain that the request was deferred before it had been sent at all.
func (r Report) IsUnsent() bool { return r.WasDeferred && !r.WasSent }

type tryKey struct{}

// NewTry returns a Try, and a context that has it. A later try is one whose page has failed before.
func NewTry(ctx context.Context, isLater bool) (context.Context, *Try) {
	t := &Try{isLater: isLater}
	return context.WithValue(ctx, tryKey{}, t), t
}

// TryOf returns the Try in ctx, or nil. The methods that a Transport calls work on nil too.
func TryOf(ctx context.Context) *Try {
	t, _ := ctx.Value(tryKey{}).(*Try)
	return t
}

// IsLater reports whether the page has failed in an earlier try.
func (t *Try) IsLater() bool { return t != nil && t.isLater }

// Tell lets change add to the report.
func (t *Try) Tell(change func(*Report)) {
	if t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		change(&t.report)
	}
}

// Take returns the report, and leaves it empty for any redirect that follows.
func (t *Try) Take() (r Report) {
	t.Tell(func(kept *Report) { r, *kept = *kept, Report{} })
	return r
}

// Outcome is Of for the request that r is about. It honours the Transport's BackOff.
func (r Report) Outcome(resp *http.Response, err error) Outcome {
	if resp != nil && err != nil { // it was the redirect policy that failed
		return Outcome{}
	}
	o := Of(resp, err, r.Progress)
	if r.Picked != 0 && o.Status == r.Picked {
		o.Kind, o.IsUnsure = Refusal, false
	}
	return o
}
