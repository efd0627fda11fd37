// Package wire follows a request onto its connections, through package httptrace and so
// under any wrapper. It tells how far the request got, and can keep it from being written.
//
// When a server hangs up, net/http may send the request again by itself. Over HTTP/1 it does
// so once for each idle connection. Over HTTP/2 it never stops after a GOAWAY, or after the
// reset with which nginx blocks a crawler. A Watch allows three writes without an answer.
package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"sync"
	"time"
)

// maxWrites leaves room for an idle connection or two that the server had closed.
const maxWrites = 3

var errResent = fmt.Errorf("the server gave no answer to a request that was sent %d times", maxWrites)

// A Silence is the error, and the cause for its context, of a request that we end because the server has gone quiet.
// It is a timeout, as the error of a deadline is.
type Silence string

func (s Silence) Error() string { return string(s) }

// Timeout reports true, for package os.
func (Silence) Timeout() bool { return true }

// Is reports whether target is the error of a deadline.
func (Silence) Is(target error) bool { return target == context.DeadlineExceeded }

// IsSilence reports whether err is or wraps a Silence.
func IsSilence(err error) bool { return errors.As(err, new(Silence)) }

// Explain returns err or, if a Silence has ended ctx, that. HTTP/2 would only say "canceled".
func Explain(ctx context.Context, err error) error {
	if err != nil && err != io.EOF && IsSilence(context.Cause(ctx)) {
		return context.Cause(ctx)
	}
	return err
}

// A Stage is how far a request got with its last connection.
type Stage uint8

// These are the stages, in their order.
const (
	Unseen    Stage = iota // the transport sought no connection, or does not tell of them
	Sought                 // the lookup, the dial, a proxy's tunnel or the handshake had begun
	Connected              // it had a connection
	Answered               // an answer had begun to come
)

// A Progress is how far a request got, and whether it was its caller who ended it.
type Progress struct {
	Stage       Stage
	IsLate      bool // its deadline had passed
	IsCancelled bool
}

// Ended returns the Progress of a request with the given context, which ends now at stage.
func Ended(ctx context.Context, stage Stage) Progress {
	// The clock decides, since an http.Client has a timer of its own that may fire before the context's.
	deadline, hasDeadline := ctx.Deadline()
	return Progress{
		Stage:       stage,
		IsLate:      hasDeadline && !time.Now().Before(deadline),
		IsCancelled: ctx.Err() == context.Canceled && context.Cause(ctx) != errResent && !IsSilence(context.Cause(ctx)),
	}
}

// A Watch follows one request, and any redirects that its transport follows by itself.
// It is safe for concurrent use, after a call of Init.
type Watch struct {
	Trace  httptrace.ClientTrace // for the request's context
	cancel context.CancelCauseFunc

	mu           sync.Mutex
	stage        Stage
	writes       uint8    // since the last answer
	writesBefore uint8    // before that answer
	isStopped    bool     // for too many writes
	forbidden    net.Conn // an HTTP/2 connection to which the request must not be written
}

// Init sets the hooks in w.Trace. It is given the function that ends the request's context.
// It is also given two of the hooks, which must be or call w.GetConn and w.GotConn.
func (w *Watch) Init(cancel context.CancelCauseFunc, onGetConn func(string), onGotConn func(httptrace.GotConnInfo)) {
	w.cancel = cancel
	w.Trace.GetConn, w.Trace.GotConn = onGetConn, onGotConn
	w.Trace.WroteHeaders, w.Trace.GotFirstResponseByte, w.Trace.Got1xxResponse = w.wroteHeaders, w.gotFirstByte, w.got1xx
}

// GetConn notes that a connection is sought. It stops a request that has been written too often.
func (w *Watch) GetConn(string) { w.advance(Sought, nil) }

// GotConn notes that a connection was got. It too stops such a request, since HTTP/2 may skip GetConn.
func (w *Watch) GotConn(info httptrace.GotConnInfo) { w.advance(Connected, info.Conn) }

func (w *Watch) advance(to Stage, conn net.Conn) {
	w.mu.Lock()
	isStopped := w.isStopped || w.writes >= maxWrites
	if w.isStopped = isStopped; !isStopped {
		w.stage = to
	}
	w.mu.Unlock()
	if isStopped {
		w.Stop(errResent, conn)
	}
}

func (w *Watch) wroteHeaders() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.writes = min(w.writes+1, maxWrites)
}

func (w *Watch) gotFirstByte() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stage, w.writes, w.writesBefore = Answered, 0, w.writes
}

// got1xx takes back what gotFirstByte did, since early hints are no answer and a reset may still follow.
func (w *Watch) got1xx(code int, _ textproto.MIMEHeader) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if code != http.StatusSwitchingProtocols {
		// HTTP/2 may have told of the last write only since the first byte, so the two counts are added.
		w.stage, w.writes, w.writesBefore = Connected, min(w.writesBefore+w.writes, maxWrites), 0
	}
	return nil
}

// End is for a request with the given context that has failed with err. It returns how far
// that got, and err or, if it was we who ended the request, an error that says why.
func (w *Watch) End(ctx context.Context, err error) (Progress, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.isStopped {
		err = errResent
	}
	return Ended(ctx, w.stage), Explain(ctx, err)
}
