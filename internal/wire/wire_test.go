package wire_test

import (
	"context"
	"net/http"
	"net/http/httptrace"
	"slices"
	"testing"

	"github.com/robots/robots/internal/wire"
)

// HTTP/2 writes and reads in different goroutines, so it may tell of a write after it has told of what came back.
func TestThreeWritesWhenEachIsToldLate(t *testing.T) {
	for place := range 4 {
		ctx, cancel := context.WithCancelCause(t.Context())
		w := new(wire.Watch)
		w.Init(cancel, w.GetConn, w.GotConn)
		hints := func() { _ = w.Trace.Got1xxResponse(http.StatusEarlyHints, nil) }
		hooks := slices.Insert([]func(){w.Trace.GotFirstResponseByte, hints, hints}, place, w.Trace.WroteHeaders)
		writes := 0
		for writes < 100 {
			w.Trace.GotConn(httptrace.GotConnInfo{})
			if ctx.Err() != nil {
				break
			}
			writes++
			for _, hook := range hooks {
				hook()
			}
		}
		if writes != 3 {
			t.Errorf("with each write told after %d other hooks, there were %d writes, want 3", place, writes)
		}
	}
}
