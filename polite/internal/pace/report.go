package pace

// This file is what a host learns from the end of a request.

import (
	"cmp"
	"time"

	"github.com/robots/robots/polite/internal/times"
)

// A Kind is how a request ended.
type Kind uint8

// The comment on polite.Transport explains these.
const (
	Served Kind = iota
	Refusal
	NoConnection
	Failure
)

// An Outcome is how a request ended.
type Outcome struct {
	Kind       Kind
	RetryAfter time.Duration
	URL        [3]string // in any three parts, which spares joining them

	IsUnsure  bool // it counts only if several come in a row
	IsAnswer  bool // the server sent a status
	IsThePage bool // its page has failed before, and may well be broken
	IsDone    bool // the request needs its room no longer; if it was Served, this spares Done a second look at the host
}

// Report tells the host of the Outcome of a request that has started. The State has a Hold only if that began or renewed one.
func (t *Ticket) Report(o Outcome) (s State) {
	var url uint32
	if o.Kind != Served || t.wasTroubled {
		url = uint32(times.Hash(o.URL[0]+o.URL[1]+o.URL[2])) | 1 // it is never 0
	}
	t.update(func(h *hostQueue, now instant) {
		if o.Kind != NoConnection {
			h.misses = 0
		}
		if o.Kind != Served {
			length, rose := h.noteTrouble(now, t.started, url, o)
			s = t.state(h, now, t.need, length)
			s.HasEased = rose
			return
		}
		if h.unsure, h.failures = 0, 0; t.wasTroubled {
			h.noteSuccess(now, t.started, url)
		}
		if o.IsDone {
			t.release(h, now)
		}
		h.wakeFirst() // its delay may be shorter now
	})
	return s
}

// noteTrouble holds the host, if o calls for that. It returns the length of that hold, and whether the learnt delay rose.
func (h *host) noteTrouble(now, started instant, url uint32, o Outcome) (length time.Duration, rose bool) {
	if o.IsUnsure && !o.IsThePage {
		h.unsure = min(h.unsure+1, inARow)
	}
	if o.IsUnsure && h.unsure < inARow {
		if o.IsAnswer {
			h.recover(started)
		}
		return 0, false
	}
	// Behind so slow a request, the queue's time went on waiting for room. A brief hold must not end its wait.
	if now.Since(started) >= DefaultMaxWait/2 {
		h.moved = now
	}
	switch {
	case o.Kind == NoConnection: // the fault may be this machine's, so the hold stays here, and teaches no delay that a fleet would get
		if h.misses == 0 || started > h.missedAt && firstHold<<(h.misses-1) < maxHold {
			h.misses, h.missedAt = h.misses+1, now
		}
		length = min(firstHold<<(h.misses-1), maxHold)
		h.holdHere(now, now.Add(length))
		return length, false
	case o.IsThePage: // it says nothing new of the host
		h.failures = min(h.failures+1, inARow)
		h.hold(now, now.Add(firstHold))
		return firstHold, false
	case o.Kind == Refusal:
		return h.noteRefusal(now, started, url, min(o.RetryAfter, longestHold))
	}
	return h.noteOverload(now, started, url)
}

// noteRefusal is noteTrouble for a host that turned down a request for url, which started at the given time.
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
	h.hold(now, now.Add(length))
	if h.ease == nil {
		h.ease = new(ease)
	}
	return h.ease.noteRefusal(url, h.delay, h.heldUntil.Since(wasUntil), isNew)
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
