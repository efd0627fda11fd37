package polite

// This file is a host's room for requests in flight, and when to ask back one that finds none.
// Like host.go, it has no lock and no clock.

import "time"

const defaultMaxPerHost = 8

// A room is the requests in flight to one host. Those that have no bound are left out.
type room struct {
	inFlight int
	took     time.Duration // how long the last one to end was in flight
	invited  instant       // the last RetryAt given to one that found no room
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
