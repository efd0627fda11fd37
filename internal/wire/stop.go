package wire

// This file keeps a request from being written to a connection that it has been given.

import (
	"crypto/tls"
	"net"
	"strings"
)

// Stop ends the request with cause, and keeps it from being written to conn, which may be nil.
func (w *Watch) Stop(cause error, conn net.Conn) {
	w.cancel(cause)
	switch {
	case conn == nil:
	case isQUIC(conn): // HTTP/3 writes no request whose context has ended, and quic-go panics if its connection is closed
	case isHTTP2(conn): // nor does HTTP/2, and its connection may be carrying others' requests
		w.mu.Lock()
		defer w.mu.Unlock()
		w.forbidden, w.Trace.WroteHeaderField = conn, w.WroteHeaderField
	default:
		_ = conn.Close() // HTTP/1 writes a request even if its context has ended
	}
}

// WroteHeaderField closes a forbidden HTTP/2 connection if the header is being put together
// after all, as when a wrapper has given the request another context. The hook costs
// every request some time, so Init leaves it out. Stop sets it, but a wrapper may have copied the hooks by then.
func (w *Watch) WroteHeaderField(string, []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.forbidden != nil {
		_ = w.forbidden.Close() // it is closed even if this fails
	}
}

func isQUIC(conn net.Conn) bool {
	remote := conn.RemoteAddr()
	return remote != nil && strings.HasPrefix(remote.Network(), "udp")
}

func isHTTP2(conn net.Conn) bool {
	secure, ok := conn.(interface{ ConnectionState() tls.ConnectionState })
	return ok && secure.ConnectionState().NegotiatedProtocol == "h2"
}
