package polite

// This file paces hosts within one process, in bounded memory. Simply evicting
// a host would let its next request go early. So the table remembers the latest
// slot it has forgotten, and takes that as the last slot of any unknown host.

import (
	"hash/maphash"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	slotShare = 4  // the table may use this fraction of MaxBytes
	slotBytes = 64 // for each host, with the map's spare room
	minSlots  = 16
)

type slotTable struct {
	bytes atomic.Int64

	mu        sync.Mutex
	seed      maphash.Seed
	epoch     time.Time
	last      map[uint64]slot // by hash of the host; a collision only slows both
	sweepAt   int
	forgotten time.Duration // 0 for none
}

// A slot is a request's start, since the epoch, and the gap it asked for.
type slot struct{ start, gap time.Duration }

// next returns the earliest start after s. The gap of s holds too, but no longer
// than the file it came from: a site must be able to take back an absurd one.
func (s slot) next(gap time.Duration) time.Duration {
	return s.start + min(max(gap, min(s.gap, maxFresh)), math.MaxInt64-s.start)
}

func (t *slotTable) reserve(host string, gap, maxWait time.Duration, maxBytes int64) (wait time.Duration, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.last == nil {
		t.seed, t.epoch, t.last = maphash.MakeSeed(), time.Now().Add(-1), map[uint64]slot{}
	}
	now, hash := time.Since(t.epoch), maphash.String(t.seed, host)
	last, known := t.last[hash]
	if !known {
		if len(t.last) >= t.sweepAt {
			t.sweep(now, int(max(min(maxBytes/slotBytes, math.MaxInt32), minSlots)))
		}
		last.start = t.forgotten
	}
	if last.start != 0 {
		wait = max(last.next(gap)-now, 0)
	}
	if wait > maxWait {
		return wait, false
	}
	t.last[hash] = slot{now + wait, gap}
	t.bytes.Store(int64(len(t.last)) * slotBytes)
	return wait, true
}

// sweep drops the hosts whose gap has passed and then, if little room is left,
// those with the oldest slots.
func (t *slotTable) sweep(now time.Duration, capacity int) {
	var starts []time.Duration
	maps.DeleteFunc(t.last, func(_ uint64, s slot) bool {
		passed := now-s.start >= s.gap
		if !passed {
			starts = append(starts, s.start)
		}
		return passed
	})
	if excess := len(starts) - capacity/4*3; excess > 0 {
		slices.Sort(starts)
		t.forgotten = max(t.forgotten, starts[excess-1])
		maps.DeleteFunc(t.last, func(_ uint64, s slot) bool { return s.start <= t.forgotten })
	}
	t.last = maps.Collect(maps.All(t.last)) // a map never shrinks
	t.sweepAt = min(max(2*len(t.last), minSlots), capacity)
}
