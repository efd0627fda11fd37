package polite

// This file counts a host's requests in flight. Like host.go, it has no lock and no clock.
//
// With MaxPerHost set, a request counts until its body ends. Otherwise it is brief: it
// counts until its header comes, and for 10 seconds at most. Without that last limit,
// a few pages that never answer would take every place.

import (
	"math"
	"slices"
	"time"
)

const (
	defaultMaxPerHost = 8
	maxBriefFlight    = 10 * time.Second
)

// A room is the requests in flight to one host. Those that have no bound are left out.
type room struct {
	lasting int
	brief   []instant // when each started, in order

	took    time.Duration // how long the last one to end was in flight
	invited instant       // the last RetryAt given to one that found no room
}

func (r *room) inFlight() int { return r.lasting + len(r.brief) }

func (r *room) enter(now instant, n need) {
	if n.isBrief {
		r.brief = append(r.brief, now)
	} else if n.maxInFlight > 0 {
		r.lasting++
	}
}

// exit takes out a request that has a bound, and started at the given time.
func (r *room) exit(now, started instant, n need) {
	r.took = now.since(started)
	if !n.isBrief {
		r.lasting--
	} else if i := slices.Index(r.brief, started); i >= 0 { // or else it has lapsed
		r.brief = slices.Delete(r.brief, i, i+1)
	}
}

// nextLapse returns when the oldest brief request stops counting, if it has not ended by then.
func (r *room) nextLapse() instant {
	if len(r.brief) == 0 {
		return math.MaxInt64
	}
	return r.brief[0].add(maxBriefFlight)
}

// askBack returns when a request that found no room should come back. No one knows when a request
// in flight will end. If the host has been quick, such requests are asked back one by one, at the rate
// that it has had room for them. If not, they are asked back in a second, or later the longer it has been stuck.
func (r *room) askBack(now instant, stuck time.Duration, n need) time.Duration {
	retry := min(max(stuck/10, time.Second), time.Minute)
	step := r.took / time.Duration(n.maxInFlight)
	if step == 0 || step >= time.Second || retry > time.Second {
		return retry
	}
	r.invited = max(r.invited, now).add(step)
	r.invited = min(max(r.invited, now.add(jitter)), now.add(time.Minute)) // any sooner, and the caller would spin
	return r.invited.since(now)
}
