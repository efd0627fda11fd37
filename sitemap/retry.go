package sitemap

// This file tries a sitemap again. It goes by the same outcomes as polite.Do, which cannot take its place:
// Do never reads a body, and so never sees one that is cut, and it has no MaxWait.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/outcome"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/internal/wire"
	"github.com/robots/robots/polite"
)

const (
	defaultMaxWait = 2 * time.Minute

	// Once so many sitemaps in a row have failed for good, their site is probably down,
	// and an index of thousands must not take half a minute for each.
	maxFailedInARow = 3
)

// An attempt is what came of one try.
type attempt struct {
	url      string // the last one that was asked for
	err      error
	outcome  outcome.Outcome
	report   outcome.Report
	wait     time.Duration // before which another try would be of no use
	hasMoved bool          // it got as far as a redirect, from which the next try goes on
}

// persist calls try until that succeeds, or until another try would not help or would go past MaxWait.
// It tells try how much of that time is left. isNamed says that the URL is one of the caller's.
func (w *walker) persist(ctx context.Context, isNamed bool, try func(ctx context.Context, left time.Duration) attempt) error {
	maxWait := cmp.Or(w.MaxWait, defaultMaxWait)
	end := time.Now().Add(maxWait)
	var failures, refusals outcome.Tries
	for {
		tryCtx, _ := outcome.NewTry(ctx, failures+refusals > 0)
		began := time.Now()
		a := try(tryCtx, end.Sub(began))
		hasAnswered := w.noteAnswer(a)
		deferred := deferralIn(a.err)
		isDeferred := deferred != nil
		if a.report.File != nil {
			a.outcome = *a.report.File
		}
		switch {
		case a.err == nil:
			w.failedInARow = 0
			return nil
		case !isDeferred && !a.outcome.MayPass(), outcome.IsFinal(a.err):
			return a.err
		case outcome.IsUnknownName(a.err) && !hasAnswered && !a.report.HasAnswered:
			return a.err
		case a.outcome.Kind == outcome.NoConnection && isNamed && !hasAnswered: // it is most likely mistyped
			return a.err
		case a.outcome.MayPass() && a.outcome.RetryAfter == 0 && w.failedInARow >= maxFailedInARow:
			return a.err
		}

		var due, sleep time.Duration
		again := true
		switch {
		case isDeferred: // come back before the turn, to queue for it
			due = time.Until(deferred.RetryAt)
			sleep = max(due-min(due, maxQueued)/2, min(due, time.Second), time.Millisecond)
			if a.report.File != nil { // there is no queue for an unreachable robots.txt
				sleep = due
			}
		case a.outcome.Kind == outcome.Refusal: // it is tried for as long as MaxWait allows
			sleep, _ = refusals.After(a.outcome)
			sleep = max(cmp.Or(a.outcome.RetryAfter, sleep), a.wait)
		default:
			sleep, again = failures.After(a.outcome)
			sleep = max(sleep, a.wait)
		}
		if a.hasMoved {
			end = time.Now().Add(maxWait)
		} else if w.MaxWait == 0 && !isDeferred && !wire.IsSilence(a.err) {
			end = end.Add(time.Since(began)) // a long download is no wait, and neither is one for room
		}
		if again && max(due, sleep) > time.Until(end) {
			a.err, again = fmt.Errorf("%w; trying again would go past Walker.MaxWait (%v)", a.err, maxWait), false
		}
		if !again {
			w.failedInARow++
			return a.err
		}
		select {
		case <-time.After(sleep):
		case <-ctx.Done():
			return request.ContextError(ctx)
		}
	}
}

// deferralIn returns the deferral that err is, or nil.
func deferralIn(err error) *polite.Error {
	if unsent := new(polite.Error); errors.As(err, &unsent) && !unsent.RetryAt.IsZero() {
		return unsent
	}
	return nil
}

// noteAnswer reports whether the site that a was for has answered in this walk, which a itself may show.
func (w *walker) noteAnswer(a attempt) bool {
	origin, _ := normal.Origin(a.url)
	if a.err == nil || a.outcome.Status != 0 {
		w.answered[strings.Clone(origin)] = true
	}
	return w.answered[origin]
}
