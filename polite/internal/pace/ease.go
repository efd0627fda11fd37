package pace

// This file finds a pace that a host will accept, when it has a limit that it does
// not state. A site that fails now and then brings holds too, and the two differ in
// that slowing down helps only the first. So a delay is always on trial:
//
//  1. Watching. Three or four refusals give the host a delay: the pace that it has
//     just kept, holds included. They must be close together, unless their holds are long.
//     Refusals that are far apart count too if they are evenly spaced, as a burst makes them.
//  2. Seeking. That is too slow, so it falls quickly, but lasts for about as many
//     pages as the host served between its refusals. Two more show where the limit is.
//  3. Keeping. The delay rises halfway back to the pace and falls slowly, so that the
//     next hold comes late enough to cost little. A refusal that comes while the delay
//     is still long is a doubt that it helps, and at the third the host is only watched.

import (
	"cmp"
	"math"
	"slices"
	"time"
)

const (
	firstEase = 250 * time.Millisecond // where no page was served, so no pace is known
	minEase   = time.Millisecond
	maxEase   = time.Minute
)

// These were chosen by their score in internal/sites.
const (
	refusalsToSeek, refusalsToKeep, maxDoubts = 3, 2, 3
	evenRunsToSeek                            = 4 // a burst lets as many pages pass after each hold

	recentPages  = 48              // a refusal counts for a third after so many pages,
	longHold     = 3 * time.Second // unless it cost this much
	longestBurst = 128             // pages that a limit may let pass, after which the least delay is not needed

	leastRise, wellAbove = 1.2, 1.1 // times the delay that was too short
	quickestFall         = 0.1      // of the delay, for one page
	slowPages, slowHolds = 50, 10   // a slow fall takes off a fifth in the time of so many pages and holds
	pastWeight           = 0.9      // in the pace, of all that came before the last run
)

type phase uint8

const (
	watching phase = iota
	seeking
	keeping
)

// An ease is what a host's answers have taught. The zero ease knows nothing.
// Refusals with no page served between them, as in an outage, are one run.
type ease struct {
	phase    phase
	delay    time.Duration
	tooShort time.Duration // the delay at the last refusal that raised it

	refusals float64 // since the phase began
	doubts   int
	urls     [4]uint32 // hashes of the last URLs refused, and not served since

	held     time.Duration // for the last run
	served   int           // pages, since that run began
	spacing  int           // pages, between the last two runs
	hasRisen bool          // the delay, in that run
	evenRuns int           // in a row, with about the same spacing; negative once a trial has failed

	pace           time.Duration // for a page; it leaves out any time that the crawler was idle
	seconds, pages float64       // spent on delays and holds, and served in that time
}

// noteRefusal takes in a refusal that added hold to the host's hold, and reports
// whether the delay rose. The request had kept the stated delay, and isNew says
// that it was not in flight when the hold began.
func (e *ease) noteRefusal(url uint32, stated, hold time.Duration, isNew bool) (rose bool) {
	defer func() { e.seconds, e.held = e.seconds+hold.Seconds(), e.held+hold }()
	if slices.Contains(e.urls[:], url) {
		return false // the page may be broken
	}
	copy(e.urls[1:], e.urls[:])
	e.urls[0] = url
	if isNew && e.served > 0 {
		e.beginRun()
	}
	if e.hasRisen {
		return false
	}
	e.refusals++
	kept, pace := max(e.delay, stated), cmp.Or(e.pace, firstEase)
	switch e.phase {
	case watching:
		e.watch(kept, pace)
	case seeking:
		e.seek(kept, pace)
	case keeping:
		e.keep(kept, pace)
	}
	return e.hasRisen
}

// watch takes in a refusal in the first phase. The request had kept a delay of kept.
func (e *ease) watch(kept, pace time.Duration) {
	if e.refusals >= refusalsToSeek || e.evenRuns >= evenRunsToSeek {
		e.phase = seeking
		e.raise(kept, pace)
	}
}

// seek takes in a refusal in the second phase.
func (e *ease) seek(kept, pace time.Duration) {
	if e.refusals >= refusalsToKeep {
		e.phase = keeping
		e.raise(kept, halfway(kept, pace))
	}
}

// keep takes in a refusal in the third phase.
func (e *ease) keep(kept, pace time.Duration) {
	switch {
	case float64(kept) <= wellAbove*float64(e.tooShort): // the limit is where it was
		e.doubts = 0
		e.raise(kept, halfway(kept, pace))
	case kept <= pace/2: // a burst hides a limit, which is then found in steps
		e.raise(kept, halfway(kept, pace))
	case e.doubts+1 < maxDoubts:
		e.doubts++
		e.raise(kept, pace)
	default:
		e.dropDelay()
		e.evenRuns = -1 // even spacing has proved to be no sign of a limit on this host
	}
}

// halfway returns the geometric mean: halfway from 1 ms to 100 ms is 10 ms.
func halfway(a, b time.Duration) time.Duration {
	return time.Duration(math.Sqrt(float64(a) * float64(b)))
}

func (e *ease) raise(tooShort, to time.Duration) {
	next := max(float64(to), leastRise*float64(tooShort))
	e.tooShort, e.delay = tooShort, time.Duration(min(next, float64(maxEase)))
	e.refusals, e.hasRisen = 0, true
}

func (e *ease) dropDelay() { e.phase, e.delay, e.refusals, e.doubts = watching, 0, 0, 0 }

// beginRun works out the pace and the spacing of what came since the last run began.
func (e *ease) beginRun() {
	// One page is added, since the pace of the first few may be far too slow, and that takes long to undo.
	e.pace = time.Duration(min(e.seconds/(e.pages+1), maxEase.Seconds()) * float64(time.Second))
	e.seconds, e.pages = pastWeight*e.seconds, pastWeight*e.pages
	change := e.served - e.spacing
	isEven := max(change, -change) <= e.spacing/5
	if isEven && e.evenRuns >= 0 {
		e.evenRuns++
	} else {
		e.evenRuns = min(e.evenRuns, 0)
	}
	e.spacing, e.held, e.served, e.hasRisen = e.served, 0, 0, false
}

// noteSuccess takes in an answer that was no refusal.
func (e *ease) noteSuccess(url uint32, stated time.Duration) {
	if i := slices.Index(e.urls[:], url); i >= 0 {
		e.urls[i] = 0
	}
	e.served++
	e.seconds, e.pages = e.seconds+max(e.delay, stated).Seconds(), e.pages+1
	switch e.phase {
	case watching:
		if e.held < longHold { // rare refusals with short holds cost less than a trial
			e.refusals -= e.refusals / recentPages
		}
	case seeking:
		e.shorten(2 / float64(e.spacing+1))
	case keeping:
		e.shorten(e.slowFall())
	}
}

// slowFall returns the share of the delay that a page takes off while it is being kept.
// The fall gains speed, so that a limit which has been lifted is soon left behind. It
// is also faster while the delay is far above the limit.
func (e *ease) slowFall() float64 {
	step := 1 / (slowPages + slowHolds*e.held.Seconds()/e.delay.Seconds())
	excess := max(math.Log(float64(e.delay)/float64(e.tooShort)/leastRise), 0)
	return step * (step*float64(e.served)/2 + 2.5*excess)
}

func (e *ease) shorten(share float64) {
	next := e.delay - time.Duration(min(share, quickestFall)*float64(e.delay))
	if next >= minEase {
		e.delay = next
	} else if e.phase != watching && e.served > longestBurst+4*e.spacing { // the fall itself takes a few spacings
		e.dropDelay()
	}
}
