package polite

// This file keeps one time for each of any number of keys, in bounded memory. It is
// for what must not be lost when a host or a file is dropped, such as the end of a hold.
//
// A key's hash picks a bucket, which has room for 64 keys. When there are more,
// the earliest time moves to one of the bucket's shared cells, which keeps the
// latest time that it was given. A key that the bucket lacks reads its cell. So an
// answer is never too early, and is too late only for the few keys that share a cell.

import (
	"hash/maphash"
	"slices"
	"sync/atomic"
	"unsafe"
)

var seed = maphash.MakeSeed()

// hashOf stands for a name. Two names with one hash, if there ever are any, only slow each other.
func hashOf(name string) uint64 { return maphash.String(seed, name) }

// A timeTable is safe for concurrent use only in its size. Its zero value is empty.
type timeTable struct {
	buckets []*bucket // each made when it is first needed
	bytes   atomic.Int64
}

type bucket struct {
	hashes [64]uint64
	times  [64]instant
	shared [128]instant
}

const bucketBytes = int64(unsafe.Sizeof(bucket{}) + unsafe.Sizeof(&bucket{}))

func (b *bucket) cell(hash uint64) *instant { return &b.shared[hash>>32%uint64(len(b.shared))] }

// get returns the time that was set for hash, or else a guess that is no earlier.
func (t *timeTable) get(hash uint64) (at instant, isGuess bool) {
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

// set keeps a time for hash. The first call says how large the table may become.
func (t *timeTable) set(hash uint64, at instant, maxBytes int64) {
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

// extend is set, unless the time for hash is later already.
func (t *timeTable) extend(hash uint64, at instant, maxBytes int64) {
	was, _ := t.get(hash)
	t.set(hash, max(at, was), maxBytes)
}

// maxBuckets keeps a MaxBytes that is meant as "no limit" from being taken at its word.
const maxBuckets = 1 << 18
