package polite

// This file keeps the hosts of a Cache, within a bound. No step looks at more than a few.
//
// A host stays whole until others push it out, and for longer if requests wait
// for it or count as in flight. It then shrinks to the ends of its delay and its
// hold, which go to a timeTable. If those have passed, nothing is kept at all.

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	// Whole hosts, the ends of delays and the ends of holds may each take this
	// fraction of MaxBytes, but the last two at least minTimeBytes.
	paceShare    = 8
	minTimeBytes = 128 << 10

	hostBytes = 384 // with what it has taught, and its place in a list and a map
	minHosts  = 8
)

// A hostTable is safe for concurrent use, after a call to init.
type hostTable struct {
	epoch    time.Time
	maxBytes int64        // for each of its three parts
	whole    atomic.Int64 // the number of hosts that are kept whole

	mu   sync.Mutex
	busy map[uint64]*hostQueue // those that were pushed out but must stay whole, by the hash of the name

	// The others are in order of use. Those that were held lately have a list of their
	// own, so that a flood of healthy hosts does not push out what was learnt of them.
	calm, troubled *simplelru.LRU[uint64, *hostQueue]
	delays, holds  timeTable
}

func (t *hostTable) init(maxBytes int64) {
	t.epoch, t.maxBytes, t.busy = time.Now().Add(-1), maxBytes/paceShare, map[uint64]*hostQueue{}
	// These fail only for a size below 1.
	t.calm, _ = simplelru.NewLRU[uint64, *hostQueue](math.MaxInt, nil)
	t.troubled, _ = simplelru.NewLRU[uint64, *hostQueue](math.MaxInt, nil)
}

func (t *hostTable) now() instant { return instant(time.Since(t.epoch)) }

func (t *hostTable) timeOf(i instant) time.Time { return t.epoch.Add(time.Duration(i)) }

func (t *hostTable) bytes() int64 {
	return t.whole.Load()*hostBytes + t.delays.bytes.Load() + t.holds.bytes.Load()
}

// update lets change see and alter a host and its queue.
func (t *hostTable) update(hash uint64, change func(h *hostQueue, now instant)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := t.now()
	h, from := t.find(hash)
	change(h, now)

	to := t.calm
	if h.isTroubled(now) {
		to = t.troubled
	}
	if to != from {
		if from != nil {
			from.Remove(hash)
		}
		delete(t.busy, hash)
		to.Add(hash, h)
		t.shrink(to, now)
	}
}

// find returns a host and its queue, and the list that it is in, if any.
func (t *hostTable) find(hash uint64) (*hostQueue, *simplelru.LRU[uint64, *hostQueue]) {
	for _, list := range [...]*simplelru.LRU[uint64, *hostQueue]{t.calm, t.troubled} {
		if h, ok := list.Get(hash); ok {
			return h, list
		}
	}
	if h := t.busy[hash]; h != nil {
		return h, nil
	}
	h := new(hostQueue)
	h.notBefore, h.delayIsGuess = t.delays.get(hash)
	h.heldUntil, h.holdIsGuess = t.holds.get(hash)
	if !h.holdIsGuess {
		h.sharedUntil = h.heldUntil
	}
	t.whole.Add(1)
	return h, nil
}

// shrink forgets the oldest host of a list that has grown past its half of the room.
func (t *hostTable) shrink(list *simplelru.LRU[uint64, *hostQueue], now instant) {
	if int64(list.Len()) <= max(t.maxBytes/2/hostBytes, minHosts) {
		return
	}
	hash, h, _ := list.RemoveOldest()
	if h.waiters != nil || h.inFlight > 0 {
		t.busy[hash] = h // the end of each request brings it back to a list
		return
	}
	t.whole.Add(-1)
	if end := h.delayEnd(now); end > now {
		t.delays.set(hash, end, max(t.maxBytes, minTimeBytes))
	}
	if h.sharedUntil > now && !h.holdIsGuess { // a guess is still in the table, and must stay one
		t.holds.set(hash, h.sharedUntil, max(t.maxBytes, minTimeBytes))
	}
}

// startFetch counts a fetch of robots.txt as in flight, and returns the function that
// ends it. It returns nil if the host is held or has no room.
func (t *hostTable) startFetch(hash uint64, n need) (end func()) {
	t.update(hash, func(h *hostQueue, now instant) {
		if h.waitFor(now, n, 0).isOver() {
			h.start(now, n)
			end = func() { t.end(hash, n, now) }
		}
	})
	return end
}

// end stops counting a request as in flight. It must be called once for each that starts.
func (t *hostTable) end(hash uint64, n need, started instant) {
	if n.maxInFlight > 0 {
		t.update(hash, func(h *hostQueue, now instant) {
			h.end(now, started, n)
			h.wakeFirst()
		})
	}
}
