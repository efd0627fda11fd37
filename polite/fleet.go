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
)

const pacerRetry = 5 * time.Second // after a Pacer failed

// isLate reports whether an answer took so long that it may be untrue by now.
func isLate(took, delay time.Duration) bool { return took > max(delay/4, jitter) }

// advanceInFleet is advance, for a Transport with a Pacer.
func (v *visit) advanceInFleet() (step, error) {
	holdErr := v.syncHold()
	if holdErr != nil && v.need.delay > 0 {
		return stepDefer, v.pacerFailed(holdErr)
	}
	// A host that was held lately needs a turn even with no delay here, so that one
	// which another machine has learnt spaces this machine's requests too.
	n, delay := v.need, v.need.delay
	v.update(func(h *hostQueue, now instant) {
		delay = max(delay, h.learntDelay(now))
		n.lacksTurn = n.delay > 0 || h.isTroubled(now) && holdErr == nil && !v.pacerHangs()
	})
	// Without this, the machine nearest to the Pacer would win every turn.
	n.stagger = rand.N(min(delay/10, jitter) + 1)
	for {
		next, err := v.await(n)
		if next != stepReady {
			return next, err
		}
		asked := v.now()
		won, err := v.askForTurn(delay)
		if err != nil {
			return stepDefer, err
		}
		if won && v.givesUpTurn(asked, delay) {
			return stepWait, nil
		}
		n.lacksTurn = !won
	}
}

// askForTurn reports whether the request may go. If not, its host knows how long to wait.
// The request is first in its queue, so no other in this process is asking.
func (v *visit) askForTurn(delay time.Duration) (won bool, err error) {
	var length time.Duration
	err = v.callPacer(v.req.Context(), func(ctx context.Context) (err error) {
		length, won, err = v.t.Pacer.Reserve(ctx, v.name, delay, 0)
		return err
	})
	switch {
	case err != nil && (v.need.delay > 0 || v.req.Context().Err() != nil):
		return false, v.pacerFailed(err)
	case err != nil:
		v.keepsTurn = true // there is none to give up, and a learnt delay is still kept here
		return true, nil
	case !won:
		v.update(func(h *hostQueue, now instant) { h.loseTurn(now, max(length, time.Millisecond)) })
		return false, nil
	}
	v.keepsTurn = v.keepsTurn || length > 0 // no wait was asked for, but one that is given is kept
	return true, v.sleep(length, nil)
}

// givesUpTurn reports whether a turn came so late that the other machines count their
// delay from a time that has passed. A request gives one up only if it can wait for the next.
func (v *visit) givesUpTurn(asked instant, delay time.Duration) bool {
	now := v.now()
	if v.keepsTurn || delay == 0 || !isLate(now.since(asked), delay) || now.add(delay).add(jitter) > v.maxEnd {
		return false
	}
	v.keepsTurn = true
	return true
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
	asked := v.now()
	theirs, err := v.callHolder(v.req.Context(), 0)
	if err != nil {
		return err
	}
	if theirs == 0 && isLate(v.now().since(asked), v.need.delay) && !v.askedHoldAgain {
		v.askedHoldAgain = true // one may have begun since
		return v.syncHold()
	}
	var ours time.Duration
	v.update(func(h *hostQueue, now instant) {
		defer h.wakeIfHeldLonger(h.heldUntil)
		ours = h.sharedUntil.since(now)
		switch {
		case theirs == 0:
		case now.since(asked) <= jitter:
			h.hold(now, now.add(theirs))
		default:
			// The time left was read at some point since asking. Counting from the
			// start never lengthens the hold, and the request asks again before it goes.
			h.hold(now, max(asked.add(theirs), now.add(jitter)))
		}
	})
	if ours-jitter > theirs {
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
	asked := v.now()
	brief, cancel := withBackendTimeout(ctx)
	defer cancel()
	err := call(brief)
	if err != nil && ctx.Err() == nil { // or else the Pacer is not to blame
		if v.now().since(asked) >= backendTimeout {
			v.t.pacerHangsUntil.Store(int64(v.now().add(pacerRetry)))
		}
		v.observe(Event{Kind: KindStoreFailed, Err: err})
	}
	return err
}

// pacerHangs reports whether to leave the Pacer alone for now, or it would slow every request.
func (v *visit) pacerHangs() bool { return v.now() < instant(v.t.pacerHangsUntil.Load()) }

// pacerFailed defers the request for pacerRetry, or for as long as it would wait here anyway.
func (v *visit) pacerFailed(err error) error {
	if ctx := v.req.Context(); ctx.Err() != nil {
		return request.ContextError(ctx)
	}
	var w wait
	v.update(func(h *hostQueue, now instant) { w = h.waitFor(now, v.need, 0) })
	w.length, w.reason = max(w.length, pacerRetry), ReasonUnreachable
	v.decision.Err = fmt.Errorf("the pacer is unreachable: %w", err)
	return v.deferBy(w)
}
