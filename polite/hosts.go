package polite

// This file remembers each host's delay and back-off, in bounded memory.
//
// Simply dropping a host would let its next request go early. So the table keeps
// the latest start and hold among those it has dropped, and assumes them of any
// host that it does not know. It drops hosts only when it is full.

import (
	"cmp"
	"hash/maphash"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	hostShare = 4   // the table may use this fraction of MaxBytes
	hostBytes = 128 // for each host, with the map's spare room
	minHosts  = 16

	firstHold = 2 * time.Second // for a response without Retry-After
	maxHold   = 10 * time.Minute
)

// A hostTable is safe for concurrent use. Its times count from its epoch, and 0 is never.
type hostTable struct {
	bytes atomic.Int64

	mu      sync.Mutex
	seed    maphash.Seed
	epoch   time.Time
	hosts   map[uint64]hostState // by hash of the name; a collision only slows both
	dropped hostState
	holds   uint64 // begun so far
}

type hostState struct {
	turn time.Duration // the last one given out, which may lie ahead
	gap  time.Duration // that it asked for
	sent time.Duration // when the last request really started

	heldUntil time.Duration
	backOff   time.Duration // the last hold without Retry-After, until the host recovers
	hold      uint64        // the number of its last hold
}

// after returns start plus gap, or 0 for never. A site's gap can be as long as a Duration allows.
func after(start, gap time.Duration) time.Duration {
	if start == 0 {
		return 0
	}
	return start + min(gap, math.MaxInt64-start)
}

// update lets change see and alter the state of a host.
func (t *hostTable) update(h host, change func(s hostState, now time.Duration) hostState) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.hosts == nil {
		t.seed, t.epoch, t.hosts = maphash.MakeSeed(), time.Now().Add(-1), map[uint64]hostState{}
	}
	now, hash := time.Since(t.epoch), maphash.String(t.seed, h.name)
	s, known := t.hosts[hash]
	if !known {
		s = t.dropped
		if len(t.hosts) >= h.capacity {
			t.shrink(h.capacity * 3 / 4)
		}
		t.bytes.Store(int64(len(t.hosts)+1) * hostBytes)
	}
	t.hosts[hash] = change(s, now)
}

// A host is a name in a table that may hold capacity of them.
type host struct {
	name     string
	capacity int
}

// shrink drops the hosts that have least to lose, until at most keep are left.
func (t *hostTable) shrink(keep int) {
	type candidate struct {
		hash  uint64
		until time.Duration
	}
	all := make([]candidate, 0, len(t.hosts))
	for hash, s := range t.hosts {
		if s.gap == 0 { // it has no delay to keep
			s.turn = 0
		}
		all = append(all, candidate{hash, max(s.turn, s.heldUntil)})
	}
	slices.SortFunc(all, func(a, b candidate) int { return cmp.Compare(b.until, a.until) })
	kept := make(map[uint64]hostState, keep) // a map never shrinks
	for i, c := range all {
		s := t.hosts[c.hash]
		if i < keep {
			kept[c.hash] = s
			continue
		}
		t.dropped.heldUntil = max(t.dropped.heldUntil, s.heldUntil)
		if s.gap > 0 {
			t.dropped.turn, t.dropped.sent = max(t.dropped.turn, s.turn), max(t.dropped.sent, s.sent)
		}
	}
	t.hosts = kept
}

// reserve returns the wait for the host's next turn, and takes that unless it is
// more than maxWait. With no gap, it only tells how long the host is held.
func (t *hostTable) reserve(h host, gap, maxWait time.Duration) (wait time.Duration) {
	t.update(h, func(s hostState, now time.Duration) hostState {
		wait = max(s.heldUntil-now, 0)
		if gap == 0 {
			return s
		}
		// The last turn's gap holds too, but no longer than the file it came from:
		// a site must be able to take back an absurd one.
		wait = max(wait, after(s.turn, max(gap, min(s.gap, maxFresh)))-now)
		if wait <= maxWait {
			s.turn, s.gap = after(now, wait), gap
		}
		return s
	})
	return wait
}

// A ticket ties a response to what was known when its request started.
type ticket struct {
	holds      uint64
	backingOff bool
}

// start lets a request start now, or else says how long it must still wait and
// whether a hold is why. Its turn came late ago: something may have kept it, or
// the request before it, and the gap counts from real starts.
func (t *hostTable) start(h host, gap, late time.Duration) (tk ticket, wait time.Duration, held bool) {
	t.update(h, func(s hostState, now time.Duration) hostState {
		free := after(s.sent, gap)
		wait, held = max(max(free, s.heldUntil)-now, 0), s.heldUntil > now
		if wait == 0 {
			tk = ticket{t.holds, s.backOff > 0}
			// The time that the host stood idle for this request puts off all later turns.
			s.turn, s.sent = max(s.turn+min(late, now-free), now), now
			s.gap = max(s.gap, gap)
		}
		return s
	})
	return tk, wait, held
}

// backOff holds a host that answered 429 or 503, for retryAfter unless that is 0.
// It returns how long the hold has left.
func (t *hostTable) backOff(h host, tk ticket, retryAfter time.Duration) (left time.Duration) {
	t.update(h, func(s hostState, now time.Duration) hostState {
		if s.hold <= tk.holds { // or else the request was in flight when the hold began
			t.holds++
			s.hold = t.holds
			if retryAfter == 0 {
				s.backOff = min(max(2*s.backOff, firstHold), maxHold)
			}
		}
		s.heldUntil = max(s.heldUntil, now+cmp.Or(retryAfter, s.backOff, firstHold))
		left = s.heldUntil - now
		return s
	})
	return left
}

// recovered ends the doubling for a host that gave any other status.
func (t *hostTable) recovered(h host, tk ticket) {
	t.update(h, func(s hostState, _ time.Duration) hostState {
		if s.hold <= tk.holds {
			s.backOff = 0
		}
		return s
	})
}
