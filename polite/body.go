package polite

// This file tells when a response is no longer in flight, for MaxPerHost.

import (
	"io"
	"net/http"

	"github.com/robots/robots/internal/request"
)

// atEnd calls end when the body of resp is closed or read to its end. It may do so more than once.
func atEnd(req *http.Request, resp *http.Response, end func()) {
	body := &watchedBody{resp.Body, end}
	writer, isUpgrade := resp.Body.(io.Writer) // as after "101 Switching Protocols"
	switch {
	case resp.Body == nil || resp.Body == http.NoBody:
		end()
	case resp.ProtoMajor >= 2 && (resp.ContentLength == 0 || req.Method == http.MethodHead || request.HasNoBody(resp.StatusCode)):
		end() // only HTTP/1 uses NoBody
	case isUpgrade:
		resp.Body = upgradedBody{body, writer}
	default:
		resp.Body = body
	}
}

// An upgradedBody is a connection that speaks another protocol from now on.
type upgradedBody struct {
	*watchedBody
	io.Writer
}

func (b upgradedBody) CloseWrite() error {
	if conn, ok := b.Writer.(interface{ CloseWrite() error }); ok {
		return conn.CloseWrite()
	}
	return http.ErrNotSupported
}

type watchedBody struct {
	io.ReadCloser
	end func()
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil {
		b.end()
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.end()
	return b.ReadCloser.Close()
}
