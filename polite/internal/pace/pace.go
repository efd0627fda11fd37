// Package pace says when a request to a host may start. It knows nothing of HTTP. Each request takes a
// [Ticket], waits with it, reports how it ended, and is done. Take a host with a delay of 1 s and room for two:
//
//	0 s   A starts. The next turn, which is when another request may start, is one delay later.
//	1 s   B starts. Two are in flight, so the host has no more room.
//	2 s   It is C's turn, but C must wait for room too. Its MaxWait is zero, which makes it
//	      patient: it waits for as long as requests keep ending, however many are ahead of it.
//	5 s   A is refused, and reports that. The host is on hold for 2 s, in which nothing starts.
//	6 s   D comes, with a MaxWait of 1 s. It would have to wait for the hold and for C, so it is deferred.
//	7 s   C starts.
package pace

import (
	"cmp"
	"context"
	"math"
	"time"
)

// DefaultMaxWait is how long a patient request waits for a turn or a hold, while the queue does not move.
const DefaultMaxWait = time.Minute

// Limits say how long a request may wait.
type Limits struct {
	MaxWait  time.Duration // zero is DefaultMaxWait and makes the request patient, and a negative value is no wait
	AtLeast  time.Duration // it may wait so long, whatever MaxWait says
	Deadline time.Time     // if not zero, it may wait for only half the time until then
	Silence  time.Duration // how long a request in flight may take to end, if its server sends nothing
}

// A Ticket is one request's dealings with its host. It is not safe for concurrent use, but any number may be used at once.
type Ticket struct {
	hosts  *Hosts
	host   uint64
	limits Limits

	waiter             *waiter // nil unless it is in its host's queue
	began, started     instant // when it began to wait, and when it stopped
	maxEnd, patientEnd instant // when it must stop, and how far that may be put off while the queue moves
	need               Need    // that it started with
	waited, hasRoom    bool
	wasTroubled        bool // its host had been held lately, and so must hear of a success
}

// Take makes the zero Ticket that of a request which begins to wait now. The host is given by a hash of its name.
func (t *Ticket) Take(hosts *Hosts, host uint64, l Limits) {
	t.hosts, t.host, t.limits, t.began = hosts, host, l, hosts.clock.Now()
	t.Excuse(0)
}

// Excuse keeps d of the time that has passed from counting as a wait.
func (t *Ticket) Excuse(d time.Duration) {
	most := max(cmp.Or(t.limits.MaxWait, DefaultMaxWait), t.limits.AtLeast)
	utmost := most
	if t.limits.MaxWait == 0 {
		utmost = math.MaxInt64
	}
	if !t.limits.Deadline.IsZero() {
		utmost = min(utmost, max(time.Until(t.limits.Deadline)/2, 0)) // the rest is for the response
	}
	t.began = t.began.Add(d)
	t.maxEnd, t.patientEnd = t.began.Add(min(most, utmost)), t.began.Add(utmost)
}

// Allow starts the request if it need not wait, even ahead of the queue, and reports whether it did.
func (t *Ticket) Allow(n Need) (ok bool) {
	t.update(func(h *hostQueue, now instant) {
		if ok = h.waitFor(now, n, 0).isOver(); ok {
			t.start(h, now, n)
		}
	})
	return ok
}

func (t *Ticket) start(h *hostQueue, now instant, n Need) {
	t.release(h, now) // its place in the queue
	h.start(now, n)
	n.Stagger = 0 // it is of no account once the request has started
	t.started, t.need, t.hasRoom, t.wasTroubled = now, n, n.MaxInFlight > 0, h.isTroubled(now)
}

// Done gives up the request's place in the queue, or its room. It may be called more than once.
func (t *Ticket) Done() {
	if t.waiter != nil || t.hasRoom {
		t.update(t.release)
	}
}

func (t *Ticket) release(h *hostQueue, now instant) {
	if t.waiter != nil {
		h.leave(t.waiter)
		t.waiter = nil
	}
	if t.hasRoom {
		t.hasRoom = false
		h.end(now, t.started, t.need)
		h.wakeFirst()
	}
}

// A State is how things stand for a request at its host, the queue aside. A time that is not positive is none.
type State struct {
	Wait, Spare time.Duration // until the next turn and the end of any hold, and how much longer the request may wait
	Hold        time.Duration // how long the host is left alone, if it has just been held
	Shared      time.Duration // how much of its hold other processes may be told
	LearntDelay time.Duration
	HasEased    bool // that delay has just risen
	IsTroubled  bool // the host has been held lately
}

// state is given the length of a hold that the host has just had, or 0.
func (t *Ticket) state(h *hostQueue, now instant, n Need, held time.Duration) State {
	if held > 0 && !h.holdIsGuess {
		held = h.heldUntil.Since(now)
	}
	return State{
		Wait: h.waitFor(now, n, 0).length, Spare: t.maxEnd.Since(now), Hold: held, Shared: h.sharedUntil.Since(now),
		LearntDelay: h.learntDelay(now), IsTroubled: h.isTroubled(now),
	}
}

// Peek returns the State for a request with the given need.
func (t *Ticket) Peek(n Need) (s State) {
	t.update(func(h *hostQueue, now instant) { s = t.state(h, now, n, 0) })
	return s
}

// Hold leaves the host alone for d, which must be positive, unless it is held for longer already.
func (t *Ticket) Hold(d time.Duration) (s State) {
	t.update(func(h *hostQueue, now instant) {
		h.hold(now, now.Add(d))
		s = t.state(h, now, t.need, d)
	})
	return s
}

// Yield notes that another machine has had the turn, so that the next is d off.
func (t *Ticket) Yield(d time.Duration) {
	t.update(func(h *hostQueue, now instant) { h.loseTurn(now, d) })
}

// Recall holds the host for the time that read returns, as from an earlier run, and reports whether that has been
// done. One request calls read for all who ask together. If it fails, they go on, and one calls it again some seconds later.
func (t *Ticket) Recall(ctx context.Context, read func() (hold time.Duration, ok bool)) (isKnown bool) {
	for mayGo := false; !mayGo && ctx.Err() == nil; {
		var others chan struct{} // nil unless another request is calling read
		t.update(func(h *hostQueue, now instant) {
			isKnown, mayGo, others = h.isRecalled, h.isRecalled || now < h.recallAt, h.recalling
			if !mayGo && others == nil {
				h.recalling = make(chan struct{})
			}
		})
		if others != nil {
			select {
			case <-others:
			case <-ctx.Done():
			}
		} else if !mayGo {
			t.recall(ctx, read)
		}
	}
	return isKnown
}

// recall calls read for all. If this request ends first, or read panics, the next request calls it instead.
func (t *Ticket) recall(ctx context.Context, read func() (time.Duration, bool)) {
	var left time.Duration
	var isRead, isDown bool
	asked := t.hosts.clock.Now()
	defer t.update(func(h *hostQueue, now instant) {
		if left > 0 {
			h.hold(now, now.Add(left))
		}
		if isDown { // a read that hangs may take no more than a tenth of the time
			h.recallAt = now.Add(max(5*time.Second, 10*now.Since(asked)))
		}
		close(h.recalling)
		h.isRecalled, h.recalling = isRead, nil
	})
	left, isRead = read()
	isDown = !isRead && ctx.Err() == nil
}
