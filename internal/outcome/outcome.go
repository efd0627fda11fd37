// Package outcome sorts the ways in which a request can end, and says which are worth another try.
// A polite Transport, polite.Do, a sitemap's walk and the command all go by it.
//
// An error is sorted by how far its request got, which package wire tells. Where that
// is unknown, as for a browser's request, it is sorted by its type. Its text never counts.
package outcome

import (
	"compress/flate"
	"compress/gzip"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/textproto"
	"syscall"
	"time"

	"github.com/robots/robots/internal/date"
	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/internal/wire"
)

// A Kind is what the end of a request says of its host.
type Kind uint8

const (
	// Nothing is for an error that is not the host's doing, or that another try would only repeat.
	Nothing Kind = iota

	// Served is for any answer that is neither a Refusal nor a Failure, such as 200 or 404.
	Served

	// Refusal is for an answer that asks the crawler to come back later.
	Refusal

	// NoConnection means that the lookup, the dial, a proxy's tunnel or the handshake failed.
	NoConnection

	// Failure means that the server is overloaded or down, or else that just this page is broken.
	Failure
)

// An Outcome is how a request ended.
type Outcome struct {
	Kind Kind

	// IsUnsure marks a 500, and a deadline that has passed. Either is usually about
	// one page, so it takes several in a row to show that the host is in trouble.
	IsUnsure bool

	Status     int           // 0 if there was no answer
	RetryAfter time.Duration // 0 if the answer has none that is valid
}

// MayPass reports whether a later try may well end better.
func (o Outcome) MayPass() bool { return o.Kind >= Refusal }

// MayBeThePage reports whether o may be due to a broken page. A bare 503 may, since some applications answer so.
func (o Outcome) MayBeThePage() bool {
	return o.Kind == Failure || o.Status == http.StatusServiceUnavailable && o.RetryAfter == 0
}

// Of sorts a response, or else an error and how far its request got. Any of them may be zero.
func Of(resp *http.Response, err error, p wire.Progress) Outcome {
	switch {
	case resp != nil:
		return OfStatus(resp.StatusCode, resp.Header)
	case err == nil || p.IsCancelled || IsFinal(err):
		return Outcome{}
	case p.Stage == wire.Sought || p.Stage != wire.Connected && isFromDialing(err):
		return Outcome{Kind: NoConnection, IsUnsure: p.IsLate}
	case p.Stage == wire.Connected || p.IsLate || isFromConnection(err):
		return Outcome{Kind: Failure, IsUnsure: p.IsLate}
	case isTimeout(err):
		return Outcome{Kind: Failure, IsUnsure: true}
	}
	return Outcome{} // the request was invalid, or a wrapper did not like the answer
}

// OfBody sorts an error that came from reading a response's body, under the given context.
func OfBody(ctx context.Context, err error) Outcome {
	p := wire.Ended(ctx, wire.Connected)
	p.IsLate = p.IsLate || isTimeout(err) && !wire.IsSilence(err) // a client's Timeout is in no context here
	return Of(nil, err, p)
}

// OfStatus sorts an answer by its status and its header.
func OfStatus(status int, header http.Header) Outcome {
	o := Outcome{Kind: Served, Status: status}
	// On a page that is gone, a Retry-After is about that page and not its host.
	if status < 400 || request.IsGone(status) {
		return o
	}
	o.RetryAfter = max(date.RetryAfter(header), 0) // some CDNs send a 0 with every failure
	switch {
	case SaysSlowDown(status) || o.RetryAfter > 0:
		o.Kind = Refusal
	case status == http.StatusNotImplemented || status == http.StatusHTTPVersionNotSupported:
	case status == http.StatusRequestTimeout || status/100 == 5:
		o.Kind, o.IsUnsure = Failure, status == http.StatusInternalServerError
	}
	return o
}

// SaysSlowDown reports whether status asks a crawler to come back later. Besides 429
// and 503, some servers have a code of their own for that.
func SaysSlowDown(status int) bool {
	switch status {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable, 420, 430, 509, 529:
		return true
	}
	return false
}

// IsFinal reports whether err is one that another try would only repeat, however far its request got.
func IsFinal(err error) bool {
	isUntrusted := has[*tls.CertificateVerificationError](err) || has[x509.UnknownAuthorityError](err) ||
		has[x509.HostnameError](err) || has[x509.CertificateInvalidError](err)
	isUndecodable := errors.Is(err, gzip.ErrHeader) || errors.Is(err, gzip.ErrChecksum) || has[flate.CorruptInputError](err)
	return isUntrusted || isUndecodable || errors.Is(err, guard.ErrInternal) || errors.Is(err, request.ErrLoop)
}

// IsUnknownName reports whether err says that the host's name does not exist. That is
// final, unless the site has answered before: resolvers say so in an outage too.
func IsUnknownName(err error) bool {
	if err == nil {
		return false
	}
	lookup := new(net.DNSError)
	return errors.As(err, &lookup) && lookup.IsNotFound
}

func isFromDialing(err error) bool {
	if network := new(net.OpError); errors.As(err, &network) {
		return network.Op == "dial" || network.Op == "proxyconnect" || network.Op == "socks connect"
	}
	return has[*net.DNSError](err) || errors.Is(err, syscall.ECONNREFUSED)
}

// isFromConnection reports whether err means that the server hung up, vanished or sent a broken header.
func isFromConnection(err error) bool {
	if network := new(net.OpError); errors.As(err, &network) {
		// The system times a connection out when its peer has vanished. ErrClosed means that we hung up.
		return errors.Is(err, syscall.ETIMEDOUT) || !network.Timeout() && !errors.Is(err, net.ErrClosed)
	}
	return wire.IsSilence(err) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		has[syscall.Errno](err) && !has[*fs.PathError](err) || has[textproto.ProtocolError](err)
}

func isTimeout(err error) bool {
	var network net.Error
	return errors.Is(err, context.DeadlineExceeded) || errors.As(err, &network) && network.Timeout()
}

// has reports whether err is or wraps an error of type E.
func has[E error](err error) bool { return errors.As(err, new(E)) }
