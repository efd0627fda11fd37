package polite

// This file asks a host what a request is to do next, and makes it wait if it must.

import (
	"time"

	"github.com/robots/robots/internal/request"
)

// A step is what a host tells a request to do.
type step uint8

const (
	stepStart step = iota // it has started
	stepWait              // it sleeps once in the queue, and then meets the rules again
	stepDefer
	stepReady // it need not wait, and keeps its place while it gets robots.txt or a fleet's turn
)

// await asks the host once, and returns what happened. The error is a deferral, or the context's.
func (v *visit) await(n need) (step, error) {
	var next step
	var w wait
	v.update(func(h *hostQueue, now instant) { next, w = v.chooseStep(h, now, n) })
	switch next {
	case stepWait:
		return next, v.sleep(w.length, v.waiter.wake)
	case stepDefer:
		return next, v.deferBy(w)
	}
	return next, nil
}

// chooseStep moves the request into or out of the queue. The wait is how long to sleep or to stay away.
func (v *visit) chooseStep(h *hostQueue, now instant, n need) (step, wait) {
	h.limitNotBefore(now, n)
	// For a patient request, the minute starts afresh each time that the queue moves.
	v.maxEnd = max(v.maxEnd, min(h.moved.add(defaultMaxWait), v.patientEnd))
	w, ahead := h.waitAt(now, n, v.waiter)
	if !w.isOver() && !v.canWait(h, w, now, ahead) {
		h.keepTurn(n) // which may be the very next
		w, ahead = h.waitAt(now, n, v.waiter)
	}
	switch {
	case w.isOver() && !n.isFetch && !n.lacksTurn:
		h.start(now, n)
		v.started, v.wasTroubled = now, h.isTroubled(now)
		v.leave(h)
		return stepStart, w
	case !v.canWait(h, w, now, ahead):
		v.leave(h)
		return stepDefer, h.turnAway(now, n, ahead)
	}
	v.waiter = h.stay(v.waiter)
	if w.isOver() {
		return stepReady, w
	}
	if ahead > 0 || w.length == 0 { // it depends on other requests, which will wake it
		w.length = v.endOfWait(h, w).since(now)
	}
	return stepWait, w
}

// endOfWait returns when the request must give up a wait such as w. If that is only for room,
// a patient request outwaits the limit on silence, or a few silent pages would defer all the rest.
func (v *visit) endOfWait(h *hostQueue, w wait) instant {
	if w.length > 0 {
		return v.maxEnd
	}
	return max(v.maxEnd, min(max(h.moved, h.started).add(v.t.maxSilence()).add(10*time.Second), v.patientEnd))
}

// canWait reports whether w is within what the request has left of its MaxWait.
func (v *visit) canWait(h *hostQueue, w wait, now instant, ahead int) bool {
	end := v.endOfWait(h, w)
	hasTimeLeft := now < end
	// Each start is a little late, so a request whose turn was just within its limit
	// would be turned away at the last moment. It gets a hundredth more, unless its
	// time is up while others are still ahead of it.
	if v.waited && (ahead == 0 || hasTimeLeft) {
		end = end.add(min(end.since(v.began)/100, time.Second))
	}
	return w.length <= max(end.since(now), 0) && (hasTimeLeft || !w.isFull)
}

func (v *visit) leave(h *hostQueue) {
	if v.waiter != nil {
		h.leave(v.waiter)
		v.waiter = nil
	}
}

func (v *visit) leaveQueue() {
	if v.waiter != nil {
		v.update(func(h *hostQueue, _ instant) { v.leave(h) })
	}
}

// sleep waits for d, or until wake, which may be nil, says otherwise.
func (v *visit) sleep(d time.Duration, wake <-chan struct{}) error {
	if d <= 0 {
		return nil
	}
	v.waited = true
	select {
	case <-time.After(d):
	case <-wake:
	case <-v.req.Context().Done():
		return request.ContextError(v.req.Context())
	}
	return nil
}
