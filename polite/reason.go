package polite

import "strconv"

// A Reason is why a request was deferred. It is zero for one that was disallowed.
type Reason uint8

// These are what a deferred request would have had to wait for.
const (
	ReasonDelay       Reason = iota + 1 // the delay that the site or MinDelay states
	ReasonLearntDelay                   // the delay that the host's refusals have taught
	ReasonHold                          // the end of a hold
	ReasonInFlight                      // room among the requests in flight to the host
	ReasonMemory                        // a delay or hold that may be another host's, since MaxBytes is too low
	ReasonUnreachable                   // robots.txt or the Pacer; the Decision's Err has the cause
)

// String describes r in a few words.
func (r Reason) String() string {
	switch r {
	case ReasonDelay:
		return "the host's next turn is too far off, because of its delay"
	case ReasonLearntDelay:
		return "the host's next turn is too far off, at the pace learnt from its refusals"
	case ReasonHold:
		return "the host is on hold"
	case ReasonInFlight:
		return "the host has too many requests in flight"
	case ReasonMemory:
		return "memory is short, so the host may have to wait in another's place; raise MaxBytes"
	case ReasonUnreachable:
		return "robots.txt or the pacer is unreachable"
	}
	return "Reason(" + strconv.Itoa(int(r)) + ")"
}
