package polite

// This file counts the requests in flight to each host, for MaxPerHost.

import (
	"context"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// A seatTable has a place for each request that may be in flight. It knows a host
// only while some request has or wants a seat there.
type seatTable struct {
	mu    sync.Mutex
	hosts map[seatKey]*seats
}

type seatKey struct {
	host  string
	limit int
}

type seats struct {
	taken     chan struct{}
	users     int // who have or want one; guarded by seatTable.mu
	lastTaken atomic.Pointer[time.Time]
}

// take gets a seat within maxWait and returns the function that gives it up. If none
// came free or ctx ended, that is nil, and stuck is how long ago one was last taken.
func (t *seatTable) take(ctx context.Context, k seatKey, maxWait time.Duration) (leave func(), waited bool, stuck time.Duration) {
	s := t.count(k, 1)
	select {
	case s.taken <- struct{}{}:
	default:
		waited = true
		if maxWait <= 0 || !s.await(ctx, maxWait) {
			t.count(k, -1)
			if last := s.lastTaken.Load(); last != nil {
				stuck = time.Since(*last)
			}
			return nil, true, stuck
		}
	}
	now := time.Now()
	s.lastTaken.Store(&now)
	return sync.OnceFunc(func() {
		<-s.taken
		t.count(k, -1)
	}), waited, 0
}

func (s *seats) await(ctx context.Context, maxWait time.Duration) bool {
	select {
	case s.taken <- struct{}{}:
		return true
	case <-time.After(maxWait):
	case <-ctx.Done():
	}
	return false
}

func (t *seatTable) count(k seatKey, change int) *seats {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.hosts == nil {
		t.hosts = map[seatKey]*seats{}
	}
	s := t.hosts[k]
	if s == nil {
		s = &seats{taken: make(chan struct{}, k.limit)}
		t.hosts[k] = s
	}
	s.users += change
	if s.users == 0 {
		delete(t.hosts, k)
	}
	return s
}

// leaveAtEnd calls leave once the body of resp is closed or read to its end.
func leaveAtEnd(resp *http.Response, leave func()) {
	body := &seatedBody{resp.Body, leave}
	writer, isUpgrade := resp.Body.(io.Writer) // as after "101 Switching Protocols"
	switch {
	case resp.Body == nil || resp.Body == http.NoBody:
		leave()
	case isUpgrade:
		resp.Body = struct {
			*seatedBody
			io.Writer
		}{body, writer}
	default:
		resp.Body = body
	}
}

type seatedBody struct {
	io.ReadCloser
	leave func()
}

func (b *seatedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil {
		b.leave()
	}
	return n, err
}

func (b *seatedBody) Close() error {
	defer b.leave()
	return b.ReadCloser.Close()
}
