// Package redisstore lets a fleet of crawlers share fetched robots.txt files and
// keep one crawl delay between them. Its [Store] is both the Store and the Pacer
// of package polite:
//
//	shared := redisstore.New(redis.NewClient(&redis.Options{Addr: addr, ContextTimeoutEnabled: true}))
//	client := &http.Client{Transport: &polite.Transport{
//		UserAgent: "FooBot/1.0",
//		Cache:     &polite.Cache{Store: shared},
//		Pacer:     shared,
//	}}
//
// It works with Redis 6.2 to 8.8. Its keys start with "robots:", and all expire.
package redisstore

import (
	"context"
	_ "embed"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	filePrefix = "robots:file:"
	// The braces keep the keys of one script call on one node of a cluster.
	slotPrefix = "robots:{pace}:host:"
	fleetKey   = "robots:{pace}:fleet"
)

// A Store keeps files and hosts' turns in Redis. It is safe for concurrent use.
type Store struct {
	client redis.Cmdable

	// What reserve.lua needs to recover from a server that lost its data, in microseconds.
	mu         sync.Mutex
	seen, lead int64
}

// New returns a Store that uses client, which stays the caller's to close.
// Without ContextTimeoutEnabled, the client ignores the deadlines of contexts.
func New(client redis.Cmdable) *Store { return &Store{client: client} }

// Get returns the value for key, or nil, nil if there is none.
func (s *Store) Get(ctx context.Context, key string) ([]byte, error) {
	value, err := s.client.Get(ctx, filePrefix+key).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	return value, err
}

// Set keeps value for ttl.
func (s *Store) Set(ctx context.Context, key string, value []byte, ttl time.Duration) error {
	// To the client, 0 would mean for ever.
	return s.client.Set(ctx, filePrefix+key, value, max(ttl, time.Millisecond)).Err()
}

//go:embed reserve.lua
var reserveSource string

var reserve = redis.NewScript(reserveSource)

// Reserve finds key's next slot, at least gap after the last one that any
// machine took, and returns how far off it is. It takes the slot, and reports
// ok, unless that is more than maxWait. Only the server's clock is used.
func (s *Store) Reserve(ctx context.Context, key string, gap, maxWait time.Duration) (wait time.Duration, ok bool, err error) {
	s.mu.Lock()
	seen, lead := s.seen, s.lead
	s.mu.Unlock()
	gapMicros := (gap - 1).Microseconds() + 1 // rounded up
	reply, err := reserve.Run(ctx, s.client, []string{slotPrefix + key, fleetKey}, gapMicros, max(maxWait, 0).Microseconds(), seen, lead).Int64Slice()
	if err != nil {
		return 0, false, err
	}
	s.mu.Lock()
	s.seen, s.lead = max(s.seen, reply[2]), max(s.lead, reply[3])
	s.mu.Unlock()
	return time.Duration(min(reply[0], math.MaxInt64/1000)) * time.Microsecond, reply[1] == 1, nil
}
