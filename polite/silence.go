package polite

// This file ends a request whose server has gone silent. Time counts only while the
// caller is waiting for the server, so a slow stream, reader or upload is never cut off.

import (
	"cmp"
	"context"
	"io"
	"math"
	"sync"
	"time"

	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/wire"
)

const defaultMaxSilence, noLimit = 2 * time.Minute, time.Duration(math.MaxInt64)

func (t *Transport) maxSilence() time.Duration {
	if t.MaxSilence < 0 {
		return noLimit
	}
	return cmp.Or(t.MaxSilence, defaultMaxSilence)
}

// A watch is the context of one request, with the guard's chain and the timer that may end it.
type watch struct {
	context.Context
	host   uint64 // the hash of the host whose room the request has, or 0
	chain  guard.Chain
	cancel context.CancelCauseFunc
	timer  *time.Timer // nil if there is no limit
	limit  time.Duration

	progress wire.Progress // once it has failed

	mu         sync.Mutex
	isAnswered bool
	isInvalid  bool // its own body failed, or was not as long as it said
}

// newWatch starts the wait for a response.
func newWatch(ctx context.Context, host uint64, limit time.Duration) *watch {
	w := &watch{host: host, limit: limit}
	w.Context, w.cancel = context.WithCancelCause(ctx)
	if limit != noLimit {
		w.timer = time.AfterFunc(limit, w.giveUp)
	}
	return w
}

type watchKey struct{}

func (w *watch) Value(key any) any {
	if key == (watchKey{}) && w.host != 0 {
		return w
	}
	return w.Context.Value(key)
}

// setWaiting starts the count afresh, or stops it.
func (w *watch) setWaiting(isWaiting bool) {
	switch {
	case w.timer == nil:
	case isWaiting:
		w.timer.Reset(w.limit)
	default:
		w.timer.Stop()
	}
}

// answered ends the wait for the response's header.
func (w *watch) answered() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.isAnswered = true
	w.progress.IsCancelled = w.progress.IsCancelled || w.isInvalid // either way, the host is not to blame
	w.setWaiting(false)
}

// giveUp ends the request for its silence.
func (w *watch) giveUp() {
	length := w.limit.String()
	if w.limit == defaultMaxSilence {
		length = "2 minutes"
	}
	w.cancel(wire.Silence("polite: the server sent nothing for " + length))
}

// An upload is the body of a request. While it is being read, it is the server that waits.
type upload struct {
	io.ReadCloser
	watch        *watch
	length, read int64 // the first is the request's ContentLength
}

func (u *upload) Read(p []byte) (int, error) {
	u.setWaiting(false)
	defer u.setWaiting(true)
	n, err := u.ReadCloser.Read(p)
	u.read += int64(n)
	if err != nil && (err != io.EOF || u.length > 0 && u.read != u.length) {
		u.watch.mu.Lock()
		defer u.watch.mu.Unlock()
		u.watch.isInvalid = true
	}
	return n, err
}

// setWaiting does nothing once the header has come, since the timer then belongs to the response's body.
func (u *upload) setWaiting(isWaiting bool) {
	u.watch.mu.Lock()
	defer u.watch.mu.Unlock()
	if !u.watch.isAnswered {
		u.watch.setWaiting(isWaiting)
	}
}
