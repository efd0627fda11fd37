package pace

// This file chooses between starting, waiting and deferring.

import (
	"context"
	"time"
)

// A Step is what a host tells a request to do.
type Step uint8

// These are the steps.
const (
	Start Step = iota // it has its turn and its room
	Again             // it has slept in the queue, and should check its rules before it asks again
	Defer             // it would wait longer than it may
	Ready             // nothing here is in its way, and it keeps its place while it gets robots.txt or a fleet's turn
)

// Wait asks for a turn, and sleeps once if that is not yet due. If ctx ends meanwhile, the step is Again.
// With Start, d is how long the request has waited. With Defer, it is how long to stay away.
func (t *Ticket) Wait(ctx context.Context, n Need) (next Step, d time.Duration, why Reason) {
	if t.sleep(ctx, n.Pause, nil); n.Pause > 0 && ctx.Err() != nil {
		return Again, 0, 0
	}
	var w wait
	n.isPatient = t.limits.MaxWait == 0
	t.update(func(h *hostQueue, now instant) { next, w = t.chooseStep(h, now, n) })
	if next == Again {
		t.sleep(ctx, w.length, t.waiter.wake)
	} else if next == Start && t.waited {
		w.length = t.started.Since(t.began)
	}
	return next, w.length, w.reason
}

// chooseStep moves the request into or out of the queue. The wait is how long to sleep or to stay away.
func (t *Ticket) chooseStep(h *hostQueue, now instant, n Need) (Step, wait) {
	h.limitNotBefore(now, n)
	// For a patient request, the minute starts afresh each time that the queue moves.
	t.maxEnd = max(t.maxEnd, min(h.moved.Add(DefaultMaxWait), t.patientEnd))
	w, ahead := h.waitAt(now, n, t.waiter)
	if !w.isOver() && !t.canWait(h, w, now, ahead) {
		h.keepTurn(n) // which may be the very next
		w, ahead = h.waitAt(now, n, t.waiter)
	}
	switch {
	case w.isOver() && !n.IsFetch && !n.LacksTurn:
		t.start(h, now, n)
		return Start, w
	case !t.canWait(h, w, now, ahead):
		t.release(h, now)
		return Defer, h.turnAway(now, n, ahead)
	}
	t.waiter = h.stay(t.waiter)
	if w.isOver() {
		return Ready, w
	}
	if ahead > 0 || w.length == 0 { // it depends on other requests, which will wake it
		w.length = t.endOfWait(h, w).Since(now)
	}
	return Again, w
}

// endOfWait returns when the request must give up a wait such as w. If that is only for room,
// a patient request outwaits the limit on silence, or a few silent pages would defer all the rest.
func (t *Ticket) endOfWait(h *hostQueue, w wait) instant {
	if w.length > 0 {
		return t.maxEnd
	}
	return max(t.maxEnd, min(max(h.moved, h.started).Add(t.limits.Silence).Add(10*time.Second), t.patientEnd))
}

// canWait reports whether w is within what the request has left of its MaxWait.
func (t *Ticket) canWait(h *hostQueue, w wait, now instant, ahead int) bool {
	end := t.endOfWait(h, w)
	hasTimeLeft := now < end
	// Each start is a little late, so a request whose turn was just within its limit
	// would be turned away at the last moment. It gets a hundredth more, unless its
	// time is up while others are still ahead of it.
	if t.waited && (ahead == 0 || hasTimeLeft) {
		end = end.Add(min(end.Since(t.began)/100, time.Second))
	}
	return w.length <= max(end.Since(now), 0) && (hasTimeLeft || !w.isFull)
}

// sleep waits for d, or until ctx ends or wake, which may be nil, says otherwise.
func (t *Ticket) sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) {
	if d > 0 {
		t.waited = true
		select {
		case <-time.After(d):
		case <-wake:
		case <-ctx.Done():
		}
	}
}
