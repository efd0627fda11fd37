package polite

// This file keeps the hosts of a Cache, within a bound, and the queue of requests
// that wait for each. No step looks at more than a few hosts.
//
// A host stays whole while requests wait for it or count as in flight, and after
// that until others push it out. It then shrinks to the ends of its delay and its
// hold, which go to a timeTable. If those have passed, nothing is kept at all.

import (
	"math"
	"slices"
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

	slotBytes = 256 // with its place in a list and a map
	minSlots  = 8
)

// A hostTable is safe for concurrent use, after a call to init.
type hostTable struct {
	epoch    time.Time
	maxBytes int64 // for each of its three parts
	slots    atomic.Int64

	mu   sync.Mutex
	busy map[uint64]*slot // by the hash of the name, as are the rest

	// The others are in order of use. Those that were held lately have a list of their
	// own, so that a flood of healthy hosts does not push out what was learnt of them.
	calm, troubled *simplelru.LRU[uint64, *slot]
	delays, holds  timeTable
}

// A slot is a host, with the requests that wait for it in the order that they came.
type slot struct {
	host
	queue []*waiter
}

// A waiter is a request's place in a queue.
type waiter struct {
	wake    chan struct{} // says that its wait may have changed
	isStale bool          // a hold has begun since it last worked out its wait
}

func (w *waiter) notify() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (t *hostTable) init(maxBytes int64) {
	t.epoch, t.maxBytes, t.busy = time.Now().Add(-1), maxBytes/paceShare, map[uint64]*slot{}
	// These fail only for a size below 1.
	t.calm, _ = simplelru.NewLRU[uint64, *slot](math.MaxInt, nil)
	t.troubled, _ = simplelru.NewLRU[uint64, *slot](math.MaxInt, nil)
}

func (t *hostTable) now() instant { return instant(time.Since(t.epoch)) }

func (t *hostTable) timeOf(i instant) time.Time { return t.epoch.Add(time.Duration(i)) }

func (t *hostTable) bytes() int64 {
	return t.slots.Load()*slotBytes + t.delays.bytes.Load() + t.holds.bytes.Load()
}

// update lets change see and alter the slot of a host.
func (t *hostTable) update(hash uint64, change func(s *slot, now instant)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := t.now()
	s, from := t.find(hash)
	change(s, now)

	to := t.calm
	if len(s.queue) > 0 || s.inFlight > 0 {
		to = nil
	} else if s.isTroubled(now) {
		to = t.troubled
	}
	if from != nil && from != to {
		from.Remove(hash)
	}
	if to == nil {
		t.busy[hash] = s
	} else if to != from {
		delete(t.busy, hash)
		to.Add(hash, s)
		t.shrink(to, now)
	}
}

// find returns the slot of a host, and the list that it is in, if any.
func (t *hostTable) find(hash uint64) (*slot, *simplelru.LRU[uint64, *slot]) {
	for _, list := range [...]*simplelru.LRU[uint64, *slot]{t.calm, t.troubled} {
		if s, ok := list.Get(hash); ok {
			return s, list
		}
	}
	if s := t.busy[hash]; s != nil {
		return s, nil
	}
	s := new(slot)
	s.notBefore, s.delayIsGuess = t.delays.get(hash)
	s.heldUntil, s.holdIsGuess = t.holds.get(hash)
	t.slots.Add(1)
	return s, nil
}

// shrink forgets the oldest host of a list that has grown past its half of the room.
func (t *hostTable) shrink(list *simplelru.LRU[uint64, *slot], now instant) {
	if int64(list.Len()) <= max(t.maxBytes/2/slotBytes, minSlots) {
		return
	}
	hash, s, _ := list.RemoveOldest()
	t.slots.Add(-1)
	if end := s.delayEnd(now); end > now {
		t.delays.set(hash, end, max(t.maxBytes, minTimeBytes))
	}
	if s.heldUntil > now {
		t.holds.set(hash, s.heldUntil, max(t.maxBytes, minTimeBytes))
	}
}

// ahead returns how many requests come before w, which is nil for a newcomer.
func (s *slot) ahead(w *waiter) int {
	if w == nil {
		return len(s.queue)
	}
	return slices.Index(s.queue, w)
}

// join returns a new place at the end of the queue.
func (s *slot) join() *waiter {
	w := &waiter{wake: make(chan struct{}, 1)}
	s.queue = append(s.queue, w)
	return w
}

// leave takes w out of the queue.
func (s *slot) leave(w *waiter) {
	if i := s.ahead(w); i > 0 {
		s.queue = slices.Delete(s.queue, i, i+1)
		s.passOn(i)
	} else {
		s.queue[0], s.queue = nil, s.queue[1:]
		s.notifyFirst()
	}
	if len(s.queue) == 0 {
		s.queue = nil
	}
}

func (s *slot) notifyFirst() {
	if len(s.queue) > 0 {
		s.queue[0].notify()
	}
}

// setHost replaces the host. If that holds it for longer, some who wait may no
// longer be able to. They find out in order, since each that leaves helps the rest.
func (s *slot) setHost(h host) {
	if h.heldUntil > s.heldUntil.add(holdSlack) {
		for _, w := range s.queue {
			w.isStale = true
		}
		s.notifyFirst()
	}
	s.host = h
}

// passOn wakes the waiter at a place in the queue, if it has yet to hear of a hold.
func (s *slot) passOn(place int) {
	if place < len(s.queue) && s.queue[place].isStale {
		s.queue[place].notify()
	}
}
