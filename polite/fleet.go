package polite

// This file adds what other machines know to what this process does. It can only
// make a request wait longer, so a Pacer that is slow or has lost its data cannot
// break a delay or a hold that is known here.

import (
	"context"
	"fmt"
	"time"

	"github.com/robots/robots/internal/request"
)

const (
	pacerRetry = 5 * time.Second // after a Pacer failed

	// holdSlack is how far apart two readings of the same hold may be, for the
	// time that messages take.
	holdSlack = 100 * time.Millisecond

	// minLead is how long before its turn a request wakes, at least, for its last checks.
	minLead = 20 * time.Millisecond
)

// A fleetTurn is the time at which the Pacer lets a request start. Other machines
// count their delay from it, so the request must start then and no later.
type fleetTurn struct {
	at    instant       // 0 if there is none
	delay time.Duration // that it was taken with

	holderTook time.Duration // for its last answer
	missedBy   time.Duration // the turns that passed during checks, in all
}

// awaitFleetTurn takes a turn if the request has none, and waits for it. If the
// turn is far off, it returns a little early and isDue is false, so that the
// rules and holds can be checked again in time. Should those checks make it miss
// the turn, it takes another and allows longer for them.
func (v *visit) awaitFleetTurn() (isDue bool, err error) {
	turn, now := &v.turn, v.now()
	if turn.at >= now && turn.delay >= v.need.delay {
		err = v.sleep(turn.at.since(now), nil)
		return err == nil, err
	}
	if turn.at != 0 {
		turn.missedBy += max(now.since(turn.at), 0)
	}

	ctx, cancel := context.WithTimeout(v.req.Context(), backendTimeout)
	length, ok, err := v.t.Pacer.Reserve(ctx, v.name, v.need.delay, v.timeLeft(now))
	cancel()
	switch {
	case err != nil:
		v.observeFailure(v.req.Context(), err)
		return false, v.pacerFailed(err)
	case !ok:
		return false, v.deferBy(wait{length: max(length, 0), reason: forDelay})
	}
	turn.at, turn.delay = v.now().add(max(length, 0)), v.need.delay
	if lead := minLead + 2*(turn.holderTook+turn.missedBy); length > lead {
		return false, v.sleep(length-lead, nil)
	}
	err = v.sleep(length, nil)
	return err == nil, err
}

// syncHold leaves the longer of the fleet's hold and this process's in both places.
// That is how the fleet learns of one that began while it was down, or that it has lost.
func (v *visit) syncHold(ctx context.Context) error {
	if _, ok := v.t.Pacer.(Holder); !ok {
		return nil
	}
	// A Holder that hangs is not asked again for a while, or it would slow every request.
	asked := v.now()
	if asked < instant(v.t.holderHangs.Load()) {
		return context.DeadlineExceeded
	}
	theirs, err := v.callHolder(ctx, 0)
	if err != nil {
		return err
	}
	var ours time.Duration
	v.update(func(s *slot, now instant) {
		v.turn.holderTook = now.since(asked)
		if !s.holdIsGuess {
			ours = s.heldUntil.since(now)
		}
		if theirs > 0 {
			s.setHost(s.hold(now, theirs))
		}
	})
	if ours-holdSlack > theirs {
		_, err = v.callHolder(ctx, ours)
	}
	return err
}

// callHolder holds the host for d across the fleet, and returns how long it is held there.
func (v *visit) callHolder(ctx context.Context, d time.Duration) (left time.Duration, err error) {
	holder, ok := v.t.Pacer.(Holder)
	if !ok {
		return 0, nil
	}
	timeout := backendTimeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline)/2)
	}
	brief, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	left, err = holder.Hold(brief, v.name, d)
	if err == nil {
		return max(left, 0), nil
	}
	if timeout == backendTimeout && brief.Err() != nil && ctx.Err() == nil {
		v.t.holderHangs.Store(int64(v.now().add(pacerRetry)))
	}
	v.observeFailure(ctx, err)
	return 0, err
}

func (v *visit) observeFailure(ctx context.Context, err error) {
	if ctx.Err() == nil { // or else the Pacer is not to blame
		v.observe(Event{Kind: KindStoreFailed, Err: err})
	}
}

// pacerFailed defers the request for pacerRetry, or for as long as it would wait here anyway.
func (v *visit) pacerFailed(err error) error {
	if ctx := v.req.Context(); ctx.Err() != nil {
		return request.ContextError(ctx)
	}
	var w wait
	v.update(func(s *slot, now instant) { w = s.waitFor(now, v.need, 0) })
	w.length = max(w.length, pacerRetry)
	v.decision.Err = fmt.Errorf("the pacer is unreachable: %w", err)
	return v.deferBy(w)
}
