package request

// This file tells a connection that the server dropped from other errors.

import (
	"errors"
	"io"
	"net"
	"strings"
	"syscall"
)

// IsDropped reports whether err means that the server took a request and then hung up, as
// some do when they are overloaded. A host that is not found, refuses to connect or is too slow has not done that.
func IsDropped(err error) bool {
	if err == nil {
		return false
	}
	var network *net.OpError
	if errors.As(err, &network) && (network.Op == "read" || network.Op == "write") {
		return !network.Timeout() && !errors.Is(err, net.ErrClosed) // the last means that we hung up
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) {
		return true
	}
	// net/http exports none of these. The last two are how HTTP/2 drops one request, and all of them.
	text := err.Error()
	return strings.Contains(text, "server closed idle connection") || strings.Contains(text, "received from peer") || strings.Contains(text, "GOAWAY")
}
