package polite

// This file watches a request until its body ends, and ends it if the server goes silent. Time counts
// only while the caller is waiting for the server, so a slow stream, reader or upload is never cut off.

import (
	"cmp"
	"context"
	"io"
	"math"
	"net/http"
	"sync"
	"time"

	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/request"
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
	u.watch.setUploading(true, false)
	n, err := u.ReadCloser.Read(p)
	u.read += int64(n)
	u.watch.setUploading(false, err != nil && (err != io.EOF || u.length > 0 && u.read != u.length))
	return n, err
}

// setUploading does nothing once the header has come, since the timer then belongs to the response's body.
func (w *watch) setUploading(isUploading, isInvalid bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.isAnswered {
		w.isInvalid = w.isInvalid || isInvalid
		w.setWaiting(!isUploading)
	}
}

// watchBody keeps w going while the body of resp is being read. It calls leave, perhaps more
// than once, when the request is no longer in flight: when that body is closed or read to its end.
func watchBody(req *http.Request, resp *http.Response, w *watch, leave func()) {
	body := watchedBody{resp.Body, w, leave}
	writer, isUpgrade := resp.Body.(io.Writer) // as after "101 Switching Protocols"
	switch {
	case resp.Body == nil || resp.Body == http.NoBody:
		body.end()
	case isUpgrade:
		w.timer = nil // the other protocol has its own idea of silence
		resp.Body = upgradedBody{body, writer}
	default:
		resp.Body = body
		// Only HTTP/1 uses NoBody.
		if resp.ProtoMajor >= 2 && (resp.ContentLength == 0 || req.Method == http.MethodHead || request.HasNoBody(resp.StatusCode)) {
			leave()
		}
	}
}

type watchedBody struct {
	io.ReadCloser
	watch *watch
	leave func()
}

func (b watchedBody) Read(p []byte) (int, error) {
	b.watch.setWaiting(true)
	n, err := b.ReadCloser.Read(p)
	b.watch.setWaiting(false)
	if err != nil {
		b.end()
	}
	return n, wire.Explain(b.watch, err)
}

func (b watchedBody) Close() error {
	defer b.end()
	return b.ReadCloser.Close()
}

// end may be called more than once.
func (b watchedBody) end() {
	b.watch.cancel(nil)
	b.leave()
}

// An upgradedBody is a connection that speaks another protocol from now on.
type upgradedBody struct {
	watchedBody
	io.Writer
}

func (b upgradedBody) CloseWrite() error {
	if conn, ok := b.Writer.(interface{ CloseWrite() error }); ok {
		return conn.CloseWrite()
	}
	return http.ErrNotSupported
}
