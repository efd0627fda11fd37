package request

// This file tells a connection that the server dropped from other errors.

import (
	"errors"
	"io"
	"net"
	"net/url"
	"slices"
	"strings"
	"syscall"

	"github.com/robots/robots/internal/wire"
)

// ErrDropped is for our own errors that count as a dropped connection.
var ErrDropped = errors.New("the connection was dropped")

var droppedErrors = []error{
	ErrDropped, wire.ErrNoAnswer, io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.ECONNABORTED, syscall.EPIPE,
	syscall.Errno(10053), syscall.Errno(10054), // what Windows has for an abort and a reset
}

// net/http exports none of its errors for this, and quic-go is no dependency. So these go by their text.
var droppedTexts = []string{
	"server closed idle connection",                      // HTTP/1
	"received from peer", "GOAWAY", "http2: client conn", // HTTP/2: one request, all of them, and a lost connection
	"H3_", "(remote)", "stateless reset", "no recent network activity", // HTTP/3, likewise
}

// IsDropped reports whether err means that the server took a request and then hung up or vanished,
// as some do when they are overloaded. A host that is not found, refuses to connect or is too slow has not done that.
func IsDropped(err error) bool {
	if err == nil || errors.As(err, new(*net.DNSError)) {
		return false
	}
	if network := new(net.OpError); errors.As(err, &network) && (network.Op == "read" || network.Op == "write") {
		// The system times a connection out when its peer has vanished. ErrClosed means that we hung up.
		return errors.Is(err, syscall.ETIMEDOUT) || !network.Timeout() && !errors.Is(err, net.ErrClosed)
	}
	for withURL := new(url.Error); errors.As(err, &withURL) && withURL.Err != nil; {
		err = withURL.Err // a URL may hold any text
	}
	text := err.Error()
	return slices.ContainsFunc(droppedErrors, func(dropped error) bool { return errors.Is(err, dropped) }) ||
		slices.ContainsFunc(droppedTexts, func(dropped string) bool { return strings.Contains(text, dropped) })
}
