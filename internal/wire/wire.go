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
	"net"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"sync"
	"time"
)

// maxWrites leaves room for an idle connection or two that the server had closed.
const maxWrites = 3

// ErrNoAnswer is what each of our own errors is, if it ends a request because the server does not answer.
var ErrNoAnswer = errors.New("the server gave no answer")

var errResent = fmt.Errorf("%w to a request that was sent %d times", ErrNoAnswer, maxWrites)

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
		IsCancelled: ctx.Err() == context.Canceled && !errors.Is(context.Cause(ctx), ErrNoAnswer),
	}
}

// A Watch follows one request, and any redirects that its transport follows by itself.
// It is safe for concurrent use, after a call of Init.
type Watch struct {
	Trace  httptrace.ClientTrace // for the request's context
	cancel context.CancelCauseFunc

	mu           sync.Mutex
	stage        Stage
	writes       int      // since the last answer
	writesBefore int      // before that answer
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
	w.writes++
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
		w.stage, w.writes = Connected, w.writesBefore
	}
	return nil
}

// End is for a request with the given context that has failed with err. It returns how far
// that got, and err or, if w stopped the request, an error that says why.
func (w *Watch) End(ctx context.Context, err error) (Progress, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.isStopped {
		err = errResent
	}
	return Ended(ctx, w.stage), err
}
