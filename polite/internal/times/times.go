// Package times keeps one time for each of any number of keys, in bounded memory. It is
// for what must not be lost when a host or a file is dropped, such as the end of a hold.
//
// A key's hash picks a bucket, which has room for 64 keys. When there are more,
// the earliest time moves to one of the bucket's shared cells, which keeps the
// latest time that it was given. A key that the bucket lacks reads its cell. So an
// answer is never too early, and is too late only for the few keys that share a cell.
package times

import (
	"hash/maphash"
	"math"
	"slices"
	"sync/atomic"
	"time"
	"unsafe"
)

// An Instant is a time in 8 bytes, counted from the start of a Clock. Zero is never.
type Instant int64

// Add returns t+d for a d that is not negative. It saturates, since a site's
// Crawl-delay can be as long as a Duration allows.
func (t Instant) Add(d time.Duration) Instant { return t + min(Instant(d), math.MaxInt64-t) }

// Since returns the time from earlier to t.
func (t Instant) Since(earlier Instant) time.Duration { return time.Duration(t - earlier) }

// A Clock counts from its Start, which must be in the past.
type Clock struct{ Start time.Time }

// Now returns the present.
func (c Clock) Now() Instant { return Instant(time.Since(c.Start)) }

var seed = maphash.MakeSeed()

// Hash stands for a name. Two names with one hash, if there ever are any, only slow each other.
func Hash(name string) uint64 { return maphash.String(seed, name) }

// A Table is safe for concurrent use only in Bytes. Its zero value is empty.
type Table struct {
	buckets []*bucket // each made when it is first needed
	bytes   atomic.Int64
}

type bucket struct {
	hashes [64]uint64
	times  [64]Instant
	shared [128]Instant
}

const bucketBytes = int64(unsafe.Sizeof(bucket{}) + unsafe.Sizeof(&bucket{}))

func (b *bucket) cell(hash uint64) *Instant { return &b.shared[hash>>32%uint64(len(b.shared))] }

// Get returns the time that was set for hash, or else a guess that is no earlier.
func (t *Table) Get(hash uint64) (at Instant, isGuess bool) {
	if t.buckets == nil {
		return 0, false
	}
	b := t.buckets[hash%uint64(len(t.buckets))]
	if b == nil {
		return 0, false
	}
	if i := slices.Index(b.hashes[:], hash); i >= 0 {
		return b.times[i], false
	}
	return *b.cell(hash), *b.cell(hash) != 0
}

// Set keeps a time for hash. The first call says how large the table may become.
func (t *Table) Set(hash uint64, at Instant, maxBytes int64) {
	if t.buckets == nil {
		t.buckets = make([]*bucket, min(max(maxBytes/bucketBytes, 1), maxBuckets))
		t.bytes.Store(int64(len(t.buckets)) * int64(unsafe.Sizeof(&bucket{})))
	}
	place := &t.buckets[hash%uint64(len(t.buckets))]
	if *place == nil {
		*place = new(bucket)
		t.bytes.Add(int64(unsafe.Sizeof(bucket{})))
	}
	b := *place
	i := slices.Index(b.hashes[:], hash)
	if i < 0 {
		i = slices.Index(b.times[:], slices.Min(b.times[:]))
		cell := b.cell(b.hashes[i])
		*cell = max(*cell, b.times[i])
	}
	b.hashes[i], b.times[i] = hash, at
}

// Extend is Set, unless the time for hash is later already.
func (t *Table) Extend(hash uint64, at Instant, maxBytes int64) {
	was, _ := t.Get(hash)
	t.Set(hash, max(at, was), maxBytes)
}

// Bytes returns the memory that t takes.
func (t *Table) Bytes() int64 { return t.bytes.Load() }

// maxBuckets keeps a MaxBytes that is meant as "no limit" from being taken at its word.
const maxBuckets = 1 << 18
