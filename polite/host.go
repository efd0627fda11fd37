package polite

// This file is the arithmetic of pacing one host. It has no lock, no clock and no
// I/O: each method is told the time, and those that change a host return a new one.
//
// No turn is written down ahead of time. A host knows when its last request really
// started, and a request that has n others ahead of it is due n delays after the
// next. So a request that starts late moves all the rest back, and one that gives
// up moves them forward.

import (
	"cmp"
	"math"
	"time"
)

// An instant is a time, counted from when a Cache was first used. Zero is never.
type instant int64

// add returns t+d for a d that is not negative. It saturates, since a site's
// Crawl-delay can be as long as a Duration allows.
func (t instant) add(d time.Duration) instant { return t + min(instant(d), math.MaxInt64-t) }

func (t instant) since(earlier instant) time.Duration { return time.Duration(t - earlier) }

const (
	// A hold without Retry-After doubles from the first of these to the second.
	firstHold = 2 * time.Second
	maxHold   = 10 * time.Minute

	// maxOldDelay is how long the delay of the last request binds the next, whose
	// own may be shorter. A site must be able to take back an absurd one.
	maxOldDelay = 24 * time.Hour
)

// A host is all that is known of one host's pace. The zero host is free to be asked.
type host struct {
	started instant       // when the last request did
	delay   time.Duration // that it had to keep

	heldAt, heldUntil instant       // the last hold
	backOff           time.Duration // the last hold without Retry-After, until the host recovers
	ease              ease

	// notBefore is all that is left of a delay once memory has been short. A time is
	// a guess if it may be that of another host. See timeTable.
	notBefore                 instant
	delayIsGuess, holdIsGuess bool

	// These count only for requests with a MaxPerHost.
	inFlight int32
	took     time.Duration // the last one to end
	invited  instant       // the last RetryAt given to one that found no room
}

// A need is what one request asks of its host.
type need struct {
	delay       time.Duration // since the last start
	maxInFlight int           // 0 for any number
}

// A wait is what stands between a request and its start.
type wait struct {
	length time.Duration // at least
	isFull bool          // besides, some request in flight must end first
	reason reason
}

func (w wait) isOver() bool { return w.length == 0 && !w.isFull }

// waitFor returns the wait of a request that has others ahead of it.
func (h host) waitFor(now instant, n need, ahead int) wait {
	delay := max(n.delay, h.ease.delayAt(now, h.heldUntil))
	var w wait
	next := now
	notBefore := func(t instant, why reason, isGuess bool) {
		if t > next {
			next, w.reason = t, why
			if isGuess {
				w.reason = forMemory
			}
		}
	}
	notBefore(h.heldUntil, forHold, h.holdIsGuess)
	notBefore(h.notBefore, forDelay, h.delayIsGuess)
	if h.started != 0 {
		notBefore(h.started.add(max(delay, min(h.delay, maxOldDelay))), forDelay, false)
	}
	// Each delay is cut to what cannot overflow. Anyone who waits so long is deferred.
	w.length = next.add(time.Duration(ahead) * min(delay, maxOldDelay, math.MaxInt64/time.Duration(ahead+1))).since(now)
	w.isFull = n.maxInFlight > 0 && int(h.inFlight)+ahead >= n.maxInFlight
	return w
}

// start notes that a request whose wait is over starts now.
func (h host) start(now instant, n need) host {
	h.started, h.delay = now, n.delay
	if n.maxInFlight > 0 {
		h.inFlight++
	}
	return h
}

// end notes that a request with a MaxPerHost is no longer in flight.
func (h host) end(now, started instant) host {
	h.inFlight--
	h.took = now.since(started)
	return h
}

// turnAway returns the wait to tell a request that cannot stay for all of w.
//
// No one knows when a request in flight will end. If the host has been quick, those
// who find it full are asked back one by one, at the rate that it has had room for
// them. If not, they are asked back in a second, or later the longer it has been stuck.
func (h host) turnAway(now instant, n need, w wait) (host, wait) {
	if !w.isFull {
		return h, w
	}
	retry := min(max(now.since(h.started)/10, time.Second), time.Minute)
	if step := h.took / time.Duration(n.maxInFlight); step > 0 && step < time.Second && retry == time.Second {
		h.invited = min(max(h.invited, now).add(step), now.add(time.Minute))
		retry = h.invited.since(now)
	}
	if retry > w.length {
		w.length, w.reason = retry, forRequestsInFlight
	}
	return h, w
}

// hold leaves the host alone for d, unless it is held for longer already.
func (h host) hold(now instant, d time.Duration) host {
	if h.heldUntil <= now {
		h.heldAt, h.ease.delay = now, h.ease.delayAt(now, h.heldUntil) // one that has lapsed does not come back
	}
	if now.add(d) >= h.heldUntil {
		h.heldUntil, h.holdIsGuess = now.add(d), false
	}
	return h
}

// refuse notes that the host turned down a request that started at the given time.
// It is held for retryAfter or, if that is 0, for twice as long as the last time.
func (h host) refuse(now, started instant, retryAfter time.Duration) host {
	if started <= h.heldAt || now < h.heldUntil { // the request was in flight when the hold began
		h.ease = h.ease.refusedAgain(h.delay)
	} else {
		h.ease = h.ease.held(now, h.heldUntil, h.delay)
		if retryAfter == 0 {
			h.backOff = min(max(2*h.backOff, firstHold), maxHold)
		}
	}
	return h.hold(now, cmp.Or(retryAfter, h.backOff, firstHold))
}

// succeed notes any other answer to a request that started at the given time.
func (h host) succeed(now, started instant) host {
	if started > h.heldAt { // or else it says nothing of how the host is now
		h.backOff, h.ease = 0, h.ease.succeeded(now, h.heldUntil)
	}
	return h
}

// isTroubled reports whether the host's next answer may change how it is paced.
func (h host) isTroubled(now instant) bool {
	return h.backOff > 0 || h.ease.delayAt(now, h.heldUntil) > 0 || isSoonAfter(now, h.heldUntil)
}

// delayEnd returns when the last request's delay is over. That and heldUntil are
// all that must be kept of a host that is forgotten.
func (h host) delayEnd(now instant) instant {
	if h.started == 0 {
		return h.notBefore
	}
	return h.started.add(max(h.delay, h.ease.delayAt(now, h.heldUntil)))
}

// limitNotBefore shortens the wait of a host that was forgotten, once a request shows
// what its delay is. Its last request started before now. So a host with a delay of
// 1 s need wait no longer than that, even if it shares a time with one that waits a day.
func (h host) limitNotBefore(now instant, n need) host {
	most := n.delay
	if !h.delayIsGuess {
		most = max(most, maxOldDelay)
	}
	h.notBefore = min(h.notBefore, now.add(most))
	return h
}
