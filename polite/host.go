package polite

// This file is the arithmetic of pacing one host. It has no lock, no clock and no
// I/O: each method is told the time.
//
// No turn is written down ahead of time. A host knows when its last request really
// started, and a request that has n others ahead of it is due n delays after the
// next. So a request that starts late moves all the rest back, and one that gives
// up moves them forward.

import (
	"cmp"
	"math"
	"slices"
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

	// What a host has taught lasts for so long after a hold, or for so many times that hold.
	easeLasts, easeLastsHolds = time.Hour, 24

	// A learnt delay loses two thirds in this much time of losing turns to other machines.
	lostTurnsFall = 5 * time.Minute

	maxKeptTurns = 16

	// It takes so many 500s or deadlines in a row to hold a host, and so many failures to take it for down.
	inARow = 4

	// jitter is how late a timer or a message may be when nothing is wrong.
	jitter = 100 * time.Millisecond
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
	// when memory was short. A time is a guess if it may be another host's: see timeTable.
	notBefore                 instant
	delayIsGuess, holdIsGuess bool

	// isUnclear says that the last hold was for what may be overload, and not for a refusal.
	// Broken pages alone may then have taught the delay, so no patient request is deferred for it.
	isUnclear bool
	moved     instant // when the queue last moved on, with nothing in its way that the site had asked for

	room
}

// A need is what one request asks of its host.
type need struct {
	delay       time.Duration // the stated delay: the site's, or MinDelay
	maxInFlight int           // 0 for any number
	isFetch     bool          // it is for robots.txt, which keeps no delay
	isPatient   bool          // it has no MaxWait, and so waits for as long as the queue moves

	// These are for a fleet.
	lacksTurn bool          // it must get one from the Pacer before it starts
	stagger   time.Duration // added to any wait for a delay
}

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
		lasts = max(lasts, easeLastsHolds*min(h.heldUntil.since(h.heldAt), maxRetry))
	}
	return now.since(h.heldUntil) < lasts
}

// waitFor returns the wait of a request that has others ahead of it.
func (h *host) waitFor(now instant, n need, ahead int) wait {
	return h.waitWith(now, n, ahead, h.learntDelay(now))
}

// waitWith is waitFor with a given learnt delay.
func (h *host) waitWith(now instant, n need, ahead int, learnt time.Duration) wait {
	w := wait{reason: ReasonDelay, isFull: n.maxInFlight > 0 && h.inFlight+ahead >= n.maxInFlight}
	delay := max(n.delay, learnt)
	if learnt > n.delay {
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
	if n.isFetch {
		w.length = next.since(now)
		return w
	}
	notBefore(h.notBefore, forItsDelay, h.delayIsGuess)
	if h.started != 0 {
		notBefore(h.started.add(delay), forItsDelay, false)
		notBefore(h.started.add(min(h.delay, maxOldDelay)), ReasonDelay, false)
	}
	if h.failures == inARow { // or else a whole roomful would meet each of its brief holds
		notBefore(h.started.add(firstHold), ReasonLearntDelay, false)
	}
	if len(h.keptFor) > 0 && !h.hasKeptTurn(n) {
		notBefore(h.afterKeptTurn(delay, learnt), forItsDelay, false)
	}
	if next > now && w.reason != ReasonHold {
		next = next.add(n.stagger)
	}
	if n.isPatient && h.isUnclear {
		delay = n.delay
	}
	// Each delay is cut to what cannot overflow. Anyone who waits so long is deferred.
	w.length = next.add(time.Duration(ahead) * min(delay, maxOldDelay, math.MaxInt64/time.Duration(ahead+1))).since(now)
	return w
}

// afterKeptTurn returns when a request with the given delay is due, if the next turn is
// kept for another. That one is taken to start on time, whether it comes back or not.
func (h *host) afterKeptTurn(delay, learnt time.Duration) instant {
	theirDelay := min(max(h.keptFor[0], learnt), maxOldDelay)
	lastDelay := min(h.delay, maxOldDelay)
	theirStart := max(h.started.add(theirDelay), h.started.add(lastDelay), h.heldUntil, h.notBefore)
	return theirStart.add(max(theirDelay, delay, jitter))
}

// keepTurn keeps a turn for a request that cannot wait, if it competes with other delays.
func (h *host) keepTurn(n need) {
	isRival := h.started != 0 && !n.isFetch && (n.delay != h.delay || len(h.keptFor) > 0)
	if isRival && len(h.keptFor) < maxKeptTurns && !slices.Contains(h.keptFor, n.delay) {
		h.keptFor = append(h.keptFor, n.delay)
	}
}

// hasKeptTurn reports whether the next turn is kept for a request with this need.
func (h *host) hasKeptTurn(n need) bool {
	return len(h.keptFor) > 0 && !n.isFetch && n.delay == h.keptFor[0]
}

// start notes that a request whose wait is over starts now.
func (h *host) start(now instant, n need) {
	if !n.isFetch {
		h.started, h.delay = now, n.delay
		h.keptFor = slices.Delete(h.keptFor, 0, min(len(h.keptFor), 1)) // it is used, or has lapsed
	}
	if n.maxInFlight > 0 {
		h.inFlight++
	}
}

// end notes that a request which started at the given time is no longer in flight.
func (h *host) end(now, started instant, n need) {
	h.inFlight, h.took = h.inFlight-1, now.since(started)
	if h.waitFor(now, n, 0).length == 0 {
		h.moved = now
	}
}

// turnAway returns the wait to tell a request that cannot stay for all of its own.
func (h *host) turnAway(now instant, n need, ahead int) wait {
	// A turn that is kept comes however many wait. But if only the queue stands in the
	// request's way, leaving that out would ask it back at once.
	if !n.isFetch && slices.Contains(h.keptFor, n.delay) && !h.waitFor(now, n, 0).isOver() {
		ahead = 0
	}
	w := h.waitFor(now, n, ahead)
	// A learnt delay may soon shrink, so it is not multiplied by all of a long queue.
	if stated := h.waitWith(now, n, ahead, 0); w.length-maxEase > stated.length {
		w.length = stated.length + maxEase
	}
	if ahead > 0 || w.reason == ReasonMemory { // it is a guess, on which the caller must not spin
		w.length = max(w.length, jitter)
	}
	if !w.isFull {
		return w
	}
	var stuck time.Duration
	if h.started != 0 {
		stuck = now.since(h.started)
	}
	if retry := h.askBack(now, stuck, n); retry > w.length {
		w.length, w.reason = retry, ReasonInFlight
	}
	return w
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

// A hold is how long a host is left alone, and how much of that other processes may be told.
type hold struct{ left, shared time.Duration }

// holdAfter returns the host's hold, just after it was given one of the given length.
func (h *host) holdAfter(now instant, length time.Duration) hold {
	if !h.holdIsGuess {
		length = h.heldUntil.since(now)
	}
	return hold{length, h.sharedUntil.since(now)}
}

// noteUnsure counts a 500 or a deadline, unless its page has failed before. It reports whether so many have come in a row that they count.
func (h *host) noteUnsure(isThePage bool) bool {
	if !isThePage && h.unsure < inARow {
		h.unsure++
	}
	return h.unsure == inARow
}

// noteNoConnection holds a host that could not be reached, and returns the length of that hold.
// The fault may be this machine's own, so the hold stays here, and teaches no delay that a Pacer would pass on.
func (h *host) noteNoConnection(now, started instant) time.Duration {
	if h.misses == 0 || started > h.missedAt && firstHold<<(h.misses-1) < maxHold {
		h.misses, h.missedAt = h.misses+1, now
	}
	length := min(firstHold<<(h.misses-1), maxHold)
	h.holdHere(now, now.add(length))
	h.moveIfSlow(now, started)
	return length
}

// noteBrokenPage holds a host briefly for a page that has failed again. That says nothing new of the host.
func (h *host) noteBrokenPage(now, started instant) time.Duration {
	h.failures = min(h.failures+1, inARow)
	h.hold(now, now.add(firstHold))
	h.moveIfSlow(now, started)
	return firstHold
}

// moveIfSlow follows a hold. Behind a slow request, the queue's time went on waiting for room, and a brief hold must not end its wait.
func (h *host) moveIfSlow(now, started instant) {
	if now.since(started) >= defaultMaxWait/2 {
		h.moved = now
	}
}

// noteRefusal holds a host that turned down a request for url, which started at the
// given time. It returns the length of the hold, and whether the host's learnt delay rose.
func (h *host) noteRefusal(now, started instant, url uint32, retryAfter time.Duration) (length time.Duration, rose bool) {
	if h.isNews(now, started) {
		h.backOff = min(max(2*h.backOff, firstHold), maxHold)
	}
	length = cmp.Or(h.backOff, firstHold)
	if retryAfter > 0 {
		length = max(retryAfter, length/4) // some sites say "1" for the rest of an hourly quota
	}
	h.isUnclear = false
	return length, h.holdAndEase(now, started, url, length)
}

// noteOverload is noteRefusal for a failure that may be one broken page. Its hold never
// doubles, or a few broken links in a row would close the host for minutes.
func (h *host) noteOverload(now, started instant, url uint32) (length time.Duration, rose bool) {
	h.isUnclear, h.failures = true, min(h.failures+1, inARow)
	return firstHold, h.holdAndEase(now, started, url, firstHold)
}

// isNews reports whether a request that fails now started after the last hold, and was not in flight when that began.
func (h *host) isNews(now, started instant) bool { return started > h.heldAt && now >= h.heldUntil }

func (h *host) holdAndEase(now, started instant, url uint32, length time.Duration) (rose bool) {
	isNew, wasUntil := h.isNews(now, started), max(now, h.heldUntil)
	h.hold(now, now.add(length))
	h.moveIfSlow(now, started)
	if h.ease == nil {
		h.ease = new(ease)
	}
	return h.ease.noteRefusal(url, h.delay, h.heldUntil.since(wasUntil), isNew)
}

// noteSuccess notes any other answer to a request that started at the given time.
func (h *host) noteSuccess(now, started instant, url uint32) {
	if h.isUnclear && h.learntDelay(now) > h.delay {
		h.moved = now
	}
	h.recover(started)
	if h.ease != nil {
		h.ease.noteSuccess(url, h.delay)
	}
}

// recover starts the doubling of holds afresh, after an answer that was no refusal.
func (h *host) recover(started instant) {
	// A request from before the first hold says nothing of how the host is now.
	if started > h.heldAt || h.backOff > firstHold {
		h.backOff = 0
	}
}

// loseTurn notes that the Pacer's next turn is so far off, because another machine has had
// one. That shortens a learnt delay a little, or the machine with the longest would starve.
func (h *host) loseTurn(now instant, wait time.Duration) {
	h.notBefore, h.delayIsGuess = now.add(wait), false
	if now.since(h.heldUntil) > firstHold {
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
	return max(h.started.add(max(h.delay, h.learntDelay(now))), end)
}

// limitNotBefore shortens the wait of a host that was forgotten, once a request shows
// what its delay is. Its last request started before now. So a host with a delay of
// 1 s need wait no longer than that, even if it shares a time with one that waits a day.
func (h *host) limitNotBefore(now instant, n need) {
	most := n.delay
	if !h.delayIsGuess {
		most = max(most, maxOldDelay)
	}
	if !n.isFetch {
		h.notBefore = min(h.notBefore, now.add(most))
	}
}
