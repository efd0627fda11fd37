package polite

// This file watches the body of a response, for silence and for its end.

import (
	"io"
	"net/http"

	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/internal/wire"
)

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
