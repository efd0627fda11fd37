package polite

// This file tells when a response is no longer in flight, for MaxPerHost.

import (
	"io"
	"net/http"
)

// atEnd calls end when the body of resp is closed or read to its end. It may do so more than once.
func atEnd(resp *http.Response, end func()) {
	body := &watchedBody{resp.Body, end}
	writer, isUpgrade := resp.Body.(io.Writer) // as after "101 Switching Protocols"
	switch {
	case resp.Body == nil || resp.Body == http.NoBody:
		end()
	case isUpgrade:
		resp.Body = struct {
			*watchedBody
			io.Writer
		}{body, writer}
	default:
		resp.Body = body
	}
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
