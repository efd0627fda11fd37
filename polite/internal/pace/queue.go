package pace

// This file is the queue of requests that wait for one host. Only the first sleeps
// for a set time. The others are woken when they become the first, or by a hold.
// Every step takes constant time, since it runs under the lock of all hosts.

import "container/list"

// A hostQueue is a host, with the requests that wait for it in the order that they came.
type hostQueue struct {
	host
	waiters *list.List // of *waiter; nil if there are none
	holds   int        // counts the holds that the waiters must hear of

	isRecalled bool          // its hold from an earlier run is known; see Recall
	recallAt   instant       // if that failed, when to try again
	recalling  chan struct{} // nil unless that is under way, and closed when it ends
}

// A waiter is a request's place in a queue.
type waiter struct {
	element *list.Element
	wake    chan struct{} // says that its wait may have changed
	number  int           // rises along the queue, and skips those who have left
	holds   int           // the queue's count when it last worked out its wait
}

// wake wakes the waiter in e, which may be nil.
func wake(e *list.Element) {
	if e != nil {
		select {
		case e.Value.(*waiter).wake <- struct{}{}:
		default:
		}
	}
}

// ahead returns how many requests come before w, which is nil for a newcomer. It may
// count some that have left, but not after a hold, when each waiter asks in its order.
func (q *hostQueue) ahead(w *waiter) int {
	switch {
	case q.waiters == nil:
		return 0
	case w == nil:
		return q.waiters.Len()
	case w.element.Prev() != nil:
		w.number = w.element.Prev().Value.(*waiter).number + 1
	}
	return min(w.number-q.waiters.Front().Value.(*waiter).number, q.waiters.Len()-1)
}

// waitAt returns the wait of the request at a place, which is nil for a newcomer, and how many must go first.
func (q *hostQueue) waitAt(now instant, n Need, place *waiter) (w wait, ahead int) {
	ahead = q.ahead(place)
	if q.hasKeptTurn(n) {
		ahead = 0
	}
	return q.waitFor(now, n, ahead), ahead
}

// stay keeps w in the queue or, if it is nil, returns a new place at the end.
func (q *hostQueue) stay(w *waiter) *waiter {
	if q.waiters == nil {
		q.waiters = list.New()
	}
	if w == nil {
		w = &waiter{wake: make(chan struct{}, 1)}
		if last := q.waiters.Back(); last != nil {
			w.number = last.Value.(*waiter).number + 1
		}
		w.element = q.waiters.PushBack(w)
	}
	w.holds = q.holds
	q.passOn(w)
	return w
}

// leave takes w out of the queue.
func (q *hostQueue) leave(w *waiter) {
	q.passOn(w)
	if w.element.Prev() == nil {
		wake(w.element.Next())
	}
	q.waiters.Remove(w.element)
	if q.waiters.Len() == 0 {
		q.waiters = nil
	}
}

func (q *hostQueue) wakeFirst() {
	if q.waiters != nil {
		wake(q.waiters.Front())
	}
}

// wakeIfHeldLonger follows a change to a host that was held until the given time. If
// it is held for longer now, some who wait may no longer be able to. They find out in
// order, since each that leaves helps the rest.
func (q *hostQueue) wakeIfHeldLonger(wasUntil instant) {
	if q.heldUntil > wasUntil.Add(Jitter) {
		q.holds++
		q.wakeFirst()
	}
}

// passOn wakes the waiter after w, if it has yet to hear of a hold.
func (q *hostQueue) passOn(w *waiter) {
	if next := w.element.Next(); next != nil && next.Value.(*waiter).holds != q.holds {
		wake(next)
	}
}
