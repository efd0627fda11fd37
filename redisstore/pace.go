package redisstore

// This file calls reserve.lua, which says how turns are kept, and what happens after a loss of data.

import (
	"context"
	_ "embed"
	"math"
	"strconv"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

// The braces keep the keys of one script call on one node of a cluster.
const (
	hostPrefix = "robots:{pace}:host:" // it is only read
	fleetKey   = "robots:{pace}:fleet"
)

//go:embed reserve.lua
var source string

var script = redis.NewScript(source)

// A memory is what a Store has heard from the server, by which a loss of data shows.
type memory struct {
	mu sync.Mutex

	// These are in microseconds on the server's clock, or 0 for never.
	heard                int64 // when the hash was last written
	lastLoss, lossBefore int64 // when the last two losses were noticed
}

// Reserve finds key's next turn, at least gap after the last one that any
// machine took, and returns how far off it is. It takes the turn, and reports
// ok, unless that is more than maxWait. Only the server's clock is used.
func (s *Store) Reserve(ctx context.Context, key string, gap, maxWait time.Duration) (wait time.Duration, ok bool, err error) {
	return s.run(ctx, key, "reserve", gap, maxWait)
}

// Hold keeps every machine's requests from key for d, unless it is held for longer
// already, and returns how long the hold has left. With a d of 0 it writes nothing.
func (s *Store) Hold(ctx context.Context, key string, d time.Duration) (left time.Duration, err error) {
	left, _, err = s.run(ctx, key, "hold", d, 0)
	return left, err
}

func (s *Store) run(ctx context.Context, key, action string, length, maxWait time.Duration) (wait time.Duration, taken bool, err error) {
	micros := int64(0)
	if length > 0 {
		micros = (length - 1).Microseconds() + 1 // rounded up
	}
	m := &s.memory
	m.mu.Lock()
	heard, lastLoss, lossBefore := m.heard, m.lastLoss, m.lossBefore
	m.mu.Unlock()
	reply, err := script.Run(ctx, s.client, []string{fleetKey},
		key, action, micros, max(maxWait, 0).Microseconds(), heard, lastLoss, lossBefore, hostPrefix+key).StringSlice()
	if err != nil {
		return 0, false, err
	}
	m.mu.Lock()
	m.heard = max(m.heard, number(reply[2]))
	if loss := number(reply[3]); loss > m.lastLoss {
		m.lastLoss, m.lossBefore = loss, m.lastLoss
	}
	m.mu.Unlock()
	return time.Duration(min(number(reply[0]), math.MaxInt64/1000)) * time.Microsecond, reply[1] == "1", nil
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64) // the server wrote it
	return n
}
