package polite

// This file ends a request whose server has gone silent. Time counts only while the
// caller is waiting for the server, so a slow stream, reader or upload is never cut off.

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/internal/wire"
)

const maxSilence = 2 * time.Minute

// A silenceError is a timeout, as the error of a deadline is. It also counts as a dropped connection.
type silenceError struct{}

func (silenceError) Error() string { return "polite: the server sent nothing for 2 minutes" }
func (silenceError) Timeout() bool { return true }
func (silenceError) Is(target error) bool {
	return target == context.DeadlineExceeded || target == request.ErrDropped || target == wire.ErrNoAnswer
}

// A watch is the context of one request, with the guard's chain and the timer that may end it.
type watch struct {
	context.Context
	host     uint64 // the hash of the host whose room the request has
	chain    guard.Chain
	progress wire.Progress // once it has failed
	cancel   context.CancelCauseFunc
	timer    *time.Timer // nil for a request with a deadline, which is the caller's own limit

	mu         sync.Mutex
	isAnswered bool
}

// newWatch starts the wait for a response.
func newWatch(ctx context.Context, host uint64) *watch {
	w := &watch{host: host}
	w.Context, w.cancel = context.WithCancelCause(ctx)
	if _, hasDeadline := ctx.Deadline(); !hasDeadline {
		w.timer = time.AfterFunc(maxSilence, func() { w.cancel(silenceError{}) })
	}
	return w
}

type watchKey struct{}

func (w *watch) Value(key any) any {
	if key == (watchKey{}) {
		return w
	}
	return w.Context.Value(key)
}

// setWaiting starts the count afresh, or stops it.
func (w *watch) setWaiting(isWaiting bool) {
	switch {
	case w.timer == nil:
	case isWaiting:
		w.timer.Reset(maxSilence)
	default:
		w.timer.Stop()
	}
}

// answered ends the wait for the response's header.
func (w *watch) answered() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.isAnswered = true
	w.setWaiting(false)
}

// explain returns err or, if silence was its cause, an error that says so. HTTP/2 would only say "canceled".
func (w *watch) explain(err error) error {
	if err != nil && err != io.EOF && context.Cause(w.Context) == (silenceError{}) {
		return silenceError{}
	}
	return err
}

// An upload is the body of a request. While it is being read, it is the server that waits.
type upload struct {
	io.ReadCloser
	watch *watch
}

func (u upload) Read(p []byte) (int, error) {
	u.setWaiting(false)
	defer u.setWaiting(true)
	return u.ReadCloser.Read(p)
}

// setWaiting does nothing once the header has come, since the timer then belongs to the response's body.
func (u upload) setWaiting(isWaiting bool) {
	u.watch.mu.Lock()
	defer u.watch.mu.Unlock()
	if !u.watch.isAnswered {
		u.watch.setWaiting(isWaiting)
	}
}
