// Package redisstore lets a fleet of crawlers share fetched robots.txt files and
// keep one crawl delay and one back-off between them. Its [Store] is the Store, the
// Pacer and the Holder of package polite:
//
//	shared := redisstore.New(redis.NewClient(&redis.Options{Addr: addr, ContextTimeoutEnabled: true}))
//	client := polite.NewClient("FooBot/1.0")
//	transport := client.Transport.(*polite.Transport)
//	transport.Cache.Store, transport.Pacer = shared, shared
//
// It works with Redis 6.2 to 8.8. Its keys start with "robots:", and all expire.
package redisstore

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
)

const filePrefix = "robots:file:"

// A Store keeps files, and hosts' turns and holds, in Redis. It is safe for concurrent use.
type Store struct {
	client redis.Cmdable
	memory memory
}

// New returns a Store that uses client, which stays the caller's to close.
// Without ContextTimeoutEnabled, the client ignores the deadlines of contexts.
func New(client redis.Cmdable) *Store {
	return &Store{client: client}
}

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
