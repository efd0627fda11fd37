package polite

// This file counts a request as in flight to its host.

import (
	"sync/atomic"
	"time"
)

// With MaxPerHost unset, so many requests may be in flight, and each counts for so long
// at most. Without that, a few pages that never answer would take every place.
const (
	defaultMaxPerHost = 8
	maxBriefFlight    = 10 * time.Second
)

// A place is one request's share of its host's bound. A nil place is for a request with no bound.
type place struct {
	hosts   *hostTable
	hash    uint64
	need    need
	started instant

	timer  *time.Timer // nil unless the need is brief
	isLeft atomic.Bool
}

// newPlace returns the place of a request that its host has just let start.
func (t *hostTable) newPlace(hash uint64, n need, started instant) *place {
	if n.maxInFlight == 0 {
		return nil
	}
	p := &place{hosts: t, hash: hash, need: n, started: started}
	if n.isBrief {
		p.timer = time.AfterFunc(maxBriefFlight, p.free)
	}
	return p
}

// leave stops counting the request as in flight. It may be called more than once.
func (p *place) leave() {
	if p == nil {
		return
	}
	if p.timer != nil {
		p.timer.Stop()
	}
	p.free()
}

func (p *place) free() {
	if !p.isLeft.Swap(true) {
		p.hosts.update(p.hash, func(h *hostQueue, now instant) {
			h.end(now, p.started, p.need)
			h.wakeFirst()
		})
	}
}

// startFetch counts a fetch of robots.txt as in flight, and returns the function that
// ends it. It returns nil if the host is held or has no room.
func (t *hostTable) startFetch(hash uint64, n need) (end func()) {
	t.update(hash, func(h *hostQueue, now instant) {
		if h.waitFor(now, n, 0).isOver() {
			h.start(now, n)
			end = t.newPlace(hash, n, now).leave
		}
	})
	return end
}
