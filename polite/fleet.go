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
	"time"

	"github.com/robots/robots/internal/request"
)

const pacerRetry = 5 * time.Second // after a Pacer failed

// isLate reports whether an answer took so long that it may be untrue by now.
func isLate(took, delay time.Duration) bool { return took > max(delay/4, jitter) }

// stepInFleet is step, for a Transport with a Pacer.
func (v *visit) stepInFleet() error {
	holdErr := v.syncHold()
	if holdErr != nil && v.need.delay > 0 {
		return v.pacerFailed(holdErr)
	}
	// A host that was held lately needs a turn even with no delay here, so that one
	// which another machine has learnt spaces this machine's requests too.
	delay, needsTurn := v.need.delay, v.need.delay > 0
	v.update(func(h *hostQueue, now instant) {
		delay = max(delay, h.learntDelay(now))
		needsTurn = needsTurn || h.isTroubled(now) && holdErr == nil && !v.pacerHangs()
	})
	if isDue, err := v.await(v.need, !needsTurn); !isDue || !needsTurn {
		return err
	}

	// The request is first in its queue, so no other in this process is asking.
	var length time.Duration
	var ok bool
	asked := v.now()
	err := v.callPacer(v.req.Context(), func(ctx context.Context) (err error) {
		length, ok, err = v.t.Pacer.Reserve(ctx, v.name, delay, 0)
		return err
	})
	switch {
	case err != nil && (v.need.delay > 0 || v.req.Context().Err() != nil):
		return v.pacerFailed(err)
	case err != nil:
		length = 0 // a learnt delay is still kept here
	case !ok:
		v.update(func(h *hostQueue, now instant) { h.loseTurn(now, max(length, time.Millisecond)) })
		_, err = v.await(v.need, false)
		return err
	case delay > 0 && isLate(v.now().since(asked), delay) && !v.gaveUpTurn:
		v.gaveUpTurn = true // the other machines count their delay from a time that has passed
		return nil
	}
	if err := v.sleep(length, nil); err != nil { // no wait was asked for, but one that is given is kept
		return err
	}
	_, err = v.await(v.need, true)
	return err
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
		defer h.announceHold(h.heldUntil)
		if !h.holdIsGuess {
			ours = h.heldUntil.since(now)
		}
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
	timeout := backendTimeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline)/2)
	}
	brief, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := call(brief)
	if err != nil && ctx.Err() == nil { // or else the Pacer is not to blame
		if timeout == backendTimeout && brief.Err() != nil {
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
	w.length = max(w.length, pacerRetry)
	v.decision.Err = fmt.Errorf("the pacer is unreachable: %w", err)
	return v.deferBy(w)
}
