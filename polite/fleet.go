package polite

// This file adds what other machines know to what this process does. It can only
// make a request wait longer, so a Pacer that is slow or has lost its data cannot
// break a delay or a hold that is known here.
//
// Nothing is booked ahead. A request asks for a turn only when it is ready to start.
// Told to wait, it sleeps, and then meets the rules and the holds again.

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/polite/internal/pace"
)

const pacerRetry = 5 * time.Second // after a Pacer failed

// isLate reports whether an answer took so long that it may be untrue by now.
func isLate(took, delay time.Duration) bool { return took > max(delay/4, pace.Jitter) }

// advanceInFleet is advance, for a Transport with a Pacer.
func (v *visit) advanceInFleet() (pace.Step, error) {
	holdErr := v.syncHold()
	if holdErr != nil && v.need.Delay > 0 {
		return pace.Defer, v.pacerFailed(holdErr)
	}
	// A host that was held lately needs a turn even with no delay here, so that one
	// which another machine has learnt spaces this machine's requests too.
	n, state := v.need, v.ticket.Peek(v.need)
	delay := max(n.Delay, state.LearntDelay)
	n.LacksTurn = n.Delay > 0 || state.IsTroubled && holdErr == nil && !v.pacerHangs()
	// Without this, the machine nearest to the Pacer would win every turn.
	n.Stagger = rand.N(min(delay/10, pace.Jitter) + 1)
	for {
		next, err := v.await(n)
		if next != pace.Ready {
			return next, err
		}
		asked := time.Now()
		var pause time.Duration
		var won bool
		// The request is first in its queue, so no other in this process is asking.
		err = v.callPacer(v.req.Context(), func(ctx context.Context) (err error) {
			pause, won, err = v.t.Pacer.Reserve(ctx, v.name, delay, 0)
			return err
		})
		switch {
		case err != nil && (n.Delay > 0 || v.req.Context().Err() != nil):
			return pace.Defer, v.pacerFailed(err)
		case err != nil: // there is no turn to give up, and a learnt delay is still kept here
			v.keepsTurn, n.LacksTurn = true, false
		case !won:
			v.ticket.Yield(max(pause, time.Millisecond))
		case pause > 0: // no wait was asked for, but one that is given is kept
			v.keepsTurn, n.LacksTurn, n.Pause = true, false, pause
		case !v.keepsTurn && delay > 0 && isLate(time.Since(asked), delay) && delay <= v.ticket.Peek(n).Spare-pace.Jitter:
			// The other machines count their delay from a time that has passed, and this request can wait for the next turn.
			v.keepsTurn = true
			return pace.Again, nil
		default:
			n.LacksTurn = false
		}
	}
}

// syncHold leaves the longer of the fleet's hold and this process's in both places.
// That is how the fleet learns of one that began while it was down, or that it has lost.
func (v *visit) syncHold() error {
	if _, ok := v.t.Pacer.(Holder); !ok {
		return nil
	}
	if v.pacerHangs() {
		return context.DeadlineExceeded
	}
	asked := time.Now()
	theirs, err := v.callHolder(v.req.Context(), 0)
	if err != nil {
		return err
	}
	if theirs == 0 && isLate(time.Since(asked), v.need.Delay) && !v.askedHoldAgain {
		v.askedHoldAgain = true // one may have begun since
		return v.syncHold()
	}
	if took := time.Since(asked); theirs > 0 && took > pace.Jitter {
		// The time left was read at some point since asking. Counting from the
		// start never lengthens the hold, and the request asks again before it goes.
		v.ticket.Hold(max(theirs-took, pace.Jitter))
	} else if theirs > 0 {
		v.ticket.Hold(theirs)
	}
	if ours := v.ticket.Peek(v.need).Shared; ours-pace.Jitter > theirs {
		_, err = v.callHolder(v.req.Context(), ours)
	}
	return err
}

// callHolder holds the host for d across the fleet, and returns how long it is held there.
func (v *visit) callHolder(ctx context.Context, d time.Duration) (left time.Duration, err error) {
	if holder, ok := v.t.Pacer.(Holder); ok {
		err = v.callPacer(ctx, func(ctx context.Context) (err error) {
			left, err = holder.Hold(ctx, v.name, d)
			return err
		})
	}
	return max(left, 0), err
}

// callPacer gives call a time limit, and reports its failure.
func (v *visit) callPacer(ctx context.Context, call func(context.Context) error) error {
	asked := time.Now()
	brief, cancel := withBackendTimeout(ctx)
	defer cancel()
	err := call(brief)
	if err != nil && ctx.Err() == nil { // or else the Pacer is not to blame
		if ended := time.Now(); ended.Sub(asked) >= backendTimeout {
			v.t.pacerHung.Store(&ended)
		}
		v.observe(Event{Kind: KindStoreFailed, Err: err})
	}
	return err
}

// pacerHangs reports whether to leave the Pacer alone for now, or it would slow every request.
func (v *visit) pacerHangs() bool {
	hung := v.t.pacerHung.Load()
	return hung != nil && time.Since(*hung) < pacerRetry
}

// pacerFailed defers the request for pacerRetry, or for as long as it would wait here anyway.
func (v *visit) pacerFailed(err error) error {
	if ctx := v.req.Context(); ctx.Err() != nil {
		return request.ContextError(ctx)
	}
	v.decision.Err = fmt.Errorf("the pacer is unreachable: %w", err)
	return v.deferBy(max(v.ticket.Peek(v.need).Wait, pacerRetry), ReasonUnreachable)
}
