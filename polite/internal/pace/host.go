package pace

// This file is the arithmetic of pacing one host. It has no lock, no clock and no
// I/O: each method is told the time.
//
// No turn is written down ahead of time. A host knows when its last request really
// started, and a request that has n others ahead of it is due n delays after the
// next. So a request that starts late moves all the rest back, and one that gives
// up moves them forward.

import (
	"math"
	"slices"
	"time"

	"github.com/robots/robots/polite/internal/times"
)

type instant = times.Instant

const (
	// A hold without Retry-After doubles from the first of these to the second.
	firstHold = 2 * time.Second
	maxHold   = 10 * time.Minute

	longestHold = 24 * time.Hour // with one

	// maxOldDelay is how long the delay of the last request binds the next, whose
	// own may be shorter. A site must be able to take back an absurd one.
	maxOldDelay = 24 * time.Hour

	// What a host has taught lasts for so long after a hold, or for so many times that hold.
	easeLasts, easeLastsHolds = time.Hour, 24

	// A learnt delay loses two thirds in this much time of losing turns to other machines.
	lostTurnsFall = 5 * time.Minute

	maxKeptTurns = 16

	// It takes so many 500s or deadlines in a row to hold a host, and so many failures to take it for down.
	inARow = 4

	// Jitter is how late a timer or a message may be when nothing is wrong.
	Jitter = 100 * time.Millisecond
)

// A host is all that is known of one host's pace. The zero host is free to be asked.
type host struct {
	started instant       // when the last request started
	delay   time.Duration // the stated delay that it had to keep

	// Hosts that share a key may state different delays, and a quick one could take
	// every turn before a slow one was due. So the next turns are kept for the
	// delays of requests that were deferred, one each, in the order that they came.
	keptFor []time.Duration

	heldAt, heldUntil instant       // the start and the end of the last hold
	sharedUntil       instant       // the end of what a fleet and a Store may hear of: no guess, and no hold for lack of a connection
	backOff           time.Duration // it doubles with each refusal, until the host recovers
	ease              *ease         // nil until the host refuses a request

	missedAt instant // when the hold for lack of a connection last doubled
	misses   uint8   // how often it has, since the last connection

	// These count up to inARow, since the last page that was served.
	unsure   uint8 // 500s and deadlines
	failures uint8 // holds that did not double

	// notBefore is the end of a delay that another machine began, or that was kept
	// when memory was short. A time is a guess if it may be another host's: see package times.
	notBefore                 instant
	delayIsGuess, holdIsGuess bool

	// isUnclear says that the last hold was for what may be overload, and not for a refusal.
	// Broken pages alone may then have taught the delay, so no patient request is deferred for it.
	isUnclear bool
	moved     instant // when the queue last moved on, with nothing in its way that the site had asked for

	// Requests that have no bound are left out of these.
	inFlight int
	took     time.Duration // how long the last one to end was in flight
	invited  instant       // the last time that one which found no room was told to come back
}

// A Need is what one request asks of its host.
type Need struct {
	Delay       time.Duration // between the starts of two requests, as the site or the crawler states it
	MaxInFlight int           // 0 for any number
	IsFetch     bool          // it is for robots.txt, which keeps no delay
	isPatient   bool

	// These are for a fleet.
	LacksTurn bool          // it must get one from the fleet before it starts
	Stagger   time.Duration // added to any wait for a delay
	Pause     time.Duration // to sleep first, whatever the Limits say
}

// A Reason is what a request would have to wait for.
type Reason uint8

// These have the values of polite's reasons, which explain them.
const (
	ReasonDelay Reason = iota + 1
	ReasonLearntDelay
	ReasonHold
	ReasonInFlight
	ReasonMemory
)

// A wait is what stands between a request and its start.
type wait struct {
	length time.Duration // at least
	isFull bool          // besides, some request in flight must end first
	reason Reason
}

func (w wait) isOver() bool { return w.length == 0 && !w.isFull }

// learntDelay returns the delay that the host's refusals have taught, or 0.
func (h *host) learntDelay(now instant) time.Duration {
	if h.ease == nil || !h.isTroubled(now) {
		return 0
	}
	return h.ease.delay
}

// isTroubled reports whether the host was held so lately that its answers still matter.
func (h *host) isTroubled(now instant) bool {
	if h.heldUntil == 0 {
		return false
	}
	lasts := easeLasts
	if h.heldAt != 0 { // a host that was forgotten has only the end of its hold
		lasts = max(lasts, easeLastsHolds*min(h.heldUntil.Since(h.heldAt), longestHold))
	}
	return now.Since(h.heldUntil) < lasts
}

// waitFor returns the wait of a request that has others ahead of it.
func (h *host) waitFor(now instant, n Need, ahead int) wait {
	return h.waitWith(now, n, ahead, h.learntDelay(now))
}

// waitWith is waitFor with a given learnt delay.
func (h *host) waitWith(now instant, n Need, ahead int, learnt time.Duration) wait {
	w := wait{reason: ReasonDelay, isFull: n.MaxInFlight > 0 && h.inFlight+ahead >= n.MaxInFlight}
	delay := max(n.Delay, learnt)
	if learnt > n.Delay {
		w.reason = ReasonLearntDelay
	}
	next, forItsDelay := now, w.reason
	notBefore := func(t instant, why Reason, isGuess bool) {
		if t > next {
			next, w.reason = t, why
			if isGuess {
				w.reason = ReasonMemory
			}
		}
	}
	notBefore(h.heldUntil, ReasonHold, h.holdIsGuess)
	if n.IsFetch {
		w.length = next.Since(now)
		return w
	}
	notBefore(h.notBefore, forItsDelay, h.delayIsGuess)
	if h.started != 0 {
		notBefore(h.started.Add(delay), forItsDelay, false)
		notBefore(h.started.Add(min(h.delay, maxOldDelay)), ReasonDelay, false)
	}
	if h.failures == inARow { // or else a whole roomful would meet each of its brief holds
		notBefore(h.started.Add(firstHold), ReasonLearntDelay, false)
	}
	if len(h.keptFor) > 0 && !h.hasKeptTurn(n) {
		notBefore(h.afterKeptTurn(delay, learnt), forItsDelay, false)
	}
	if next > now && w.reason != ReasonHold {
		next = next.Add(n.Stagger)
	}
	if n.isPatient && h.isUnclear {
		delay = n.Delay
	}
	// Each delay is cut to what cannot overflow. Anyone who waits so long is deferred.
	w.length = next.Add(time.Duration(ahead) * min(delay, maxOldDelay, math.MaxInt64/time.Duration(ahead+1))).Since(now)
	return w
}

// afterKeptTurn returns when a request with the given delay is due, if the next turn is
// kept for another. That one is taken to start on time, whether it comes back or not.
func (h *host) afterKeptTurn(delay, learnt time.Duration) instant {
	theirDelay := min(max(h.keptFor[0], learnt), maxOldDelay)
	lastDelay := min(h.delay, maxOldDelay)
	theirStart := max(h.started.Add(theirDelay), h.started.Add(lastDelay), h.heldUntil, h.notBefore)
	return theirStart.Add(max(theirDelay, delay, Jitter))
}

// keepTurn keeps a turn for a request that cannot wait, if it competes with other delays.
func (h *host) keepTurn(n Need) {
	isRival := h.started != 0 && !n.IsFetch && (n.Delay != h.delay || len(h.keptFor) > 0)
	if isRival && len(h.keptFor) < maxKeptTurns && !slices.Contains(h.keptFor, n.Delay) {
		h.keptFor = append(h.keptFor, n.Delay)
	}
}

// hasKeptTurn reports whether the next turn is kept for a request with this need.
func (h *host) hasKeptTurn(n Need) bool {
	return len(h.keptFor) > 0 && !n.IsFetch && n.Delay == h.keptFor[0]
}

// start notes that a request whose wait is over starts now.
func (h *host) start(now instant, n Need) {
	if !n.IsFetch {
		h.started, h.delay = now, n.Delay
		h.keptFor = slices.Delete(h.keptFor, 0, min(len(h.keptFor), 1)) // it is used, or has lapsed
	}
	if n.MaxInFlight > 0 {
		h.inFlight++
	}
}

// end notes that a request which started at the given time is no longer in flight.
func (h *host) end(now, started instant, n Need) {
	h.inFlight, h.took = h.inFlight-1, now.Since(started)
	if h.waitFor(now, n, 0).length == 0 {
		h.moved = now
	}
}

// turnAway returns the wait to tell a request that cannot stay for all of its own.
func (h *host) turnAway(now instant, n Need, ahead int) wait {
	// A turn that is kept comes however many wait. But if only the queue stands in the
	// request's way, leaving that out would ask it back at once.
	if !n.IsFetch && slices.Contains(h.keptFor, n.Delay) && !h.waitFor(now, n, 0).isOver() {
		ahead = 0
	}
	w := h.waitFor(now, n, ahead)
	// A learnt delay may soon shrink, so it is not multiplied by all of a long queue.
	if stated := h.waitWith(now, n, ahead, 0); w.length-maxEase > stated.length {
		w.length = stated.length + maxEase
	}
	if ahead > 0 || w.reason == ReasonMemory { // it is a guess, on which the caller must not spin
		w.length = max(w.length, Jitter)
	}
	if !w.isFull {
		return w
	}
	var stuck time.Duration
	if h.started != 0 {
		stuck = now.Since(h.started)
	}
	if retry := h.askBack(now, stuck, n); retry > w.length {
		w.length, w.reason = retry, ReasonInFlight
	}
	return w
}

// askBack returns when a request that found no room should come back. No one knows when a request
// in flight will end. If the host has been quick, such requests are asked back one by one, at the rate
// that it has had room for them. If not, they are asked back in a second, or later the longer it has been stuck.
func (h *host) askBack(now instant, stuck time.Duration, n Need) time.Duration {
	retry := min(max(stuck/10, time.Second), time.Minute)
	step := h.took / time.Duration(n.MaxInFlight)
	if step == 0 || step >= time.Second || retry > time.Second {
		return retry
	}
	h.invited = max(h.invited, now).Add(step)
	h.invited = min(max(h.invited, now.Add(Jitter)), now.Add(time.Minute)) // any sooner, and the caller would spin
	return h.invited.Since(now)
}

// hold leaves the host alone until the given time, unless it is held for longer already.
func (h *host) hold(now, until instant) {
	h.holdHere(now, until)
	h.sharedUntil = max(h.sharedUntil, until)
}

// holdHere is hold, for this process only.
func (h *host) holdHere(now, until instant) {
	if !h.isTroubled(now) {
		h.ease = nil // what has lapsed does not come back
	}
	if h.heldUntil <= now {
		h.heldAt = now
	}
	if until >= h.heldUntil {
		h.heldUntil, h.holdIsGuess = until, false
	}
}

// loseTurn notes that the Pacer's next turn is so far off, because another machine has had
// one. That shortens a learnt delay a little, or the machine with the longest would starve.
func (h *host) loseTurn(now instant, wait time.Duration) {
	h.notBefore, h.delayIsGuess = now.Add(wait), false
	if now.Since(h.heldUntil) > firstHold {
		h.backOff = 0 // the others have brought no new hold, so the host has recovered
	}
	if h.ease != nil {
		h.ease.shorten(wait.Seconds() / lostTurnsFall.Seconds())
	}
}

// delayEnd returns when the last request's delay is over. That and sharedUntil are
// all that must be kept of a host that is forgotten.
func (h *host) delayEnd(now instant) instant {
	end := h.notBefore
	if h.heldUntil > h.sharedUntil && !h.holdIsGuess { // as a delay, this hold cannot spread later
		end = max(end, h.heldUntil)
	}
	if h.started == 0 {
		return end
	}
	return max(h.started.Add(max(h.delay, h.learntDelay(now))), end)
}

// limitNotBefore shortens the wait of a host that was forgotten, once a request shows
// what its delay is. Its last request started before now. So a host with a delay of
// 1 s need wait no longer than that, even if it shares a time with one that waits a day.
func (h *host) limitNotBefore(now instant, n Need) {
	most := n.Delay
	if !h.delayIsGuess {
		most = max(most, maxOldDelay)
	}
	if !n.IsFetch {
		h.notBefore = min(h.notBefore, now.Add(most))
	}
}
