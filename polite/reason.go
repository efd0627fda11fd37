package polite

// This file remembers why each request was deferred, for the text of its Error.
//
// The reason cannot be in the Error. Callers build and compare Errors, so the type
// cannot gain a field, and they take its Decision's Err to mean that something was
// unreachable. So it is kept beside the Error, for as long as that lives.

import (
	"runtime"
	"sync"
	"weak"
)

// A reason is what a request would have had to wait for.
type reason uint8

const (
	forDelay reason = iota
	forLearntDelay
	forHold
	forRequestsInFlight
	forMemory
)

func (r reason) String() string {
	return [...]string{
		forDelay:            "the host's next turn is too far off, because of its delay",
		forLearntDelay:      "the host's next turn is too far off, at the pace learnt from its refusals",
		forHold:             "the host is on hold",
		forRequestsInFlight: "the host has too many requests in flight",
		forMemory:           "memory is short, so the host may have to wait in another's place; raise MaxBytes",
	}[r]
}

// reasons maps a weak.Pointer[Error] to its reason, unless that is forDelay.
var reasons sync.Map

func setReason(e *Error, r reason) {
	if r != forDelay {
		key := weak.Make(e)
		reasons.Store(key, r)
		runtime.AddCleanup(e, func(key weak.Pointer[Error]) { reasons.Delete(key) }, key)
	}
}

func reasonOf(e *Error) reason {
	kept, _ := reasons.Load(weak.Make(e))
	r, _ := kept.(reason)
	return r
}
