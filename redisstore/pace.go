package redisstore

// This file calls reserve.lua, which says how turns and holds survive a loss of data.

import (
	"context"
	_ "embed"
	"maps"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

// The braces keep the keys of one script call on one node of a cluster.
const (
	hostPrefix = "robots:{pace}:host:"
	fleetKey   = "robots:{pace}:fleet"
)

// maxHolds bounds the holds that a Store remembers.
const maxHolds = 100_000

//go:embed reserve.lua
var source string

var script = redis.NewScript(source)

// A memory is what a Store has heard from the server. Times are microseconds on its clock.
type memory struct {
	mu          sync.Mutex
	heard       int64
	longestWait int64
	holds       int64            // the number of the last one
	heldUntil   map[string]int64 // by host
	prunedAt    int64
}

// Reserve finds key's next slot, at least gap after the last one that any
// machine took, and returns how far off it is. It takes the slot, and reports
// ok, unless that is more than maxWait. Only the server's clock is used.
func (s *Store) Reserve(ctx context.Context, key string, gap, maxWait time.Duration) (wait time.Duration, ok bool, err error) {
	return s.run(ctx, key, "reserve", gap, maxWait)
}

// Hold keeps every machine's requests from key for d, unless it is held for longer
// already, and returns how long the hold has left. With a d of 0 it only asks.
func (s *Store) Hold(ctx context.Context, key string, d time.Duration) (left time.Duration, err error) {
	left, _, err = s.run(ctx, key, "hold", d, 0)
	return left, err
}

func (s *Store) run(ctx context.Context, key, action string, length, maxWait time.Duration) (wait time.Duration, taken bool, err error) {
	micros := int64(0)
	if length > 0 {
		micros = (length - 1).Microseconds() + 1 // rounded up
	}
	m := s.memory
	m.mu.Lock()
	heard, longestWait, holds, heldUntil := m.heard, m.longestWait, m.holds, m.heldUntil[key]
	m.mu.Unlock()
	reply, err := script.Run(ctx, s.client, []string{hostPrefix + key, fleetKey},
		key, action, micros, max(maxWait, 0).Microseconds(), heard, longestWait, holds, heldUntil).StringSlice()
	if err != nil {
		return 0, false, err
	}
	m.learn(number(reply[2]), number(reply[3]), number(reply[4]), reply[5:])
	return time.Duration(min(number(reply[0]), math.MaxInt64/1000)) * time.Microsecond, reply[1] == "1", nil
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64) // the script wrote it
	return n
}

// learn takes in a reply. Each of log is the end of a hold, a blank and its host.
func (m *memory) learn(now, longestWait, holds int64, log []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.heard, m.longestWait, m.holds = max(m.heard, now), max(m.longestWait, longestWait), max(m.holds, holds)
	if now-m.prunedAt > time.Minute.Microseconds() {
		m.prunedAt = now
		maps.DeleteFunc(m.heldUntil, func(_ string, until int64) bool { return until < now })
	}
	for _, line := range log {
		until, host, _ := strings.Cut(line, " ")
		if number(until) > max(now, m.heldUntil[host]) && len(m.heldUntil) < maxHolds {
			m.heldUntil[host] = number(until)
		}
	}
}
