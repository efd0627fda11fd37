package pace

// This file keeps the hosts, within a bound. No step looks at more than a few.
//
// A host stays whole until others push it out, and for longer if requests wait
// for it or count as in flight. It then shrinks to the ends of its delay and its
// hold, which go to a times.Table. If those have passed, nothing is kept at all.

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/robots/robots/polite/internal/times"
)

const (
	// Whole hosts, the ends of delays and the ends of holds may each take this
	// fraction of the bound, but the last two at least minTimeBytes.
	paceShare    = 8
	minTimeBytes = 128 << 10

	hostBytes = 384 // with what it has taught, and its place in a list and a map
	minHosts  = 8
)

// Hosts are all those that a crawler knows. They are safe for concurrent use, after a call of Init.
type Hosts struct {
	clock    times.Clock
	maxBytes int64        // for each of its three parts
	whole    atomic.Int64 // the number of hosts that are kept whole

	mu   sync.Mutex
	busy map[uint64]*hostQueue // those that were pushed out but must stay whole, by the hash of the name

	// The others are in order of use. Those that were held lately have a list of their
	// own, so that a flood of healthy hosts does not push out what was learnt of them.
	calm, troubled *simplelru.LRU[uint64, *hostQueue]
	delays, holds  times.Table
}

// Init prepares t to take up to three eighths of maxBytes.
func (t *Hosts) Init(clock times.Clock, maxBytes int64) {
	t.clock, t.maxBytes, t.busy = clock, maxBytes/paceShare, map[uint64]*hostQueue{}
	// These fail only for a size below 1.
	t.calm, _ = simplelru.NewLRU[uint64, *hostQueue](math.MaxInt, nil)
	t.troubled, _ = simplelru.NewLRU[uint64, *hostQueue](math.MaxInt, nil)
}

// Bytes returns the memory that t takes.
func (t *Hosts) Bytes() int64 {
	return t.whole.Load()*hostBytes + t.delays.Bytes() + t.holds.Bytes()
}

// update lets change see and alter the ticket's host and its queue.
func (ticket *Ticket) update(change func(h *hostQueue, now instant)) {
	t, hash := ticket.hosts, ticket.host
	t.mu.Lock()
	defer t.mu.Unlock()
	now := t.clock.Now()
	h, from := t.find(hash)
	wasUntil := h.heldUntil
	change(h, now)
	h.wakeIfHeldLonger(wasUntil)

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
func (t *Hosts) find(hash uint64) (*hostQueue, *simplelru.LRU[uint64, *hostQueue]) {
	for _, list := range [...]*simplelru.LRU[uint64, *hostQueue]{t.calm, t.troubled} {
		if h, ok := list.Get(hash); ok {
			return h, list
		}
	}
	if h := t.busy[hash]; h != nil {
		return h, nil
	}
	h := new(hostQueue)
	h.notBefore, h.delayIsGuess = t.delays.Get(hash)
	h.heldUntil, h.holdIsGuess = t.holds.Get(hash)
	if !h.holdIsGuess {
		h.sharedUntil = h.heldUntil
	}
	t.whole.Add(1)
	return h, nil
}

// shrink forgets the oldest host of a list that has grown past its half of the room.
func (t *Hosts) shrink(list *simplelru.LRU[uint64, *hostQueue], now instant) {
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
		t.delays.Set(hash, end, max(t.maxBytes, minTimeBytes))
	}
	if h.sharedUntil > now && !h.holdIsGuess { // a guess is still in the table, and must stay one
		t.holds.Set(hash, h.sharedUntil, max(t.maxBytes, minTimeBytes))
	}
}
