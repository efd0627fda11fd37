package polite_test

// This file is about what each outcome does to its host.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

var errNoConnection = &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}

// holdsAfter gives a host one outcome after another, and returns the hold that each brings, in seconds.
// An outcome is a status, 0 for no connection, or -1 for a deadline.
func holdsAfter(t *testing.T, transport *polite.Transport, outcomes ...int) (holds []float64) {
	transport.Base, transport.MaxWait = fixture.Fake(answer(200, rules)), time.Hour
	transport.Observe = func(e polite.Event) {
		if e.Kind == polite.KindHeld {
			holds[len(holds)-1] = e.Duration.Seconds()
		}
	}
	for _, status := range outcomes {
		done, err := transport.Admit(t.Context(), home)
		if holds = append(holds, 0); err != nil {
			t.Fatal(err)
		}
		if status > 0 {
			done(&http.Response{StatusCode: status}, nil)
		} else {
			done(nil, map[int]error{0: errNoConnection, -1: context.DeadlineExceeded}[status])
		}
	}
	return holds
}

func TestHoldOfEachOutcome(t *testing.T) {
	for name, c := range map[string]struct {
		outcomes []int
		want     []float64
	}{
		"no connection doubles":  {make([]int, 11), []float64{2, 4, 8, 16, 32, 64, 128, 256, 512, 600, 600}},
		"until any status comes": {[]int{0, 0, 200, 0, 0, 429, 0}, []float64{2, 4, 0, 2, 4, 2, 2}},
		"failures never double":  {[]int{408, 507, 520, 530, 599}, []float64{2, 2, 2, 2, 2}},
		"some hold nothing":      {[]int{501, 505, 501, 505, 403, 400}, make([]float64, 6)},
		"500 from the fourth":    {[]int{500, 500, 500, 500, 500, 200, 500}, []float64{0, 0, 0, 2, 2, 0, 0}},
		"500 only in a row":      {[]int{500, 500, 500, 404, 500, 500, 500}, make([]float64, 7)},
		"deadlines are like 500": {[]int{-1, 500, -1, -1}, []float64{0, 0, 0, 2}},
		"500 ends a run of 429s": {[]int{429, 429, 500, 429}, []float64{2, 4, 0, 2}},
	} {
		inBubble(t, name, func(t *testing.T) { equal(t, holdsAfter(t, new(polite.Transport), c.outcomes...), c.want) })
	}
}

func TestHoldForNoConnectionStaysInThisProcess(t *testing.T) {
	for _, backOff := range []func(*http.Response, error) bool{nil, func(_ *http.Response, err error) bool { return err != nil }} {
		synctest.Test(t, func(t *testing.T) {
			st, shared := newStore(), new(fleetPacer)
			transport := &polite.Transport{Cache: &polite.Cache{Store: st, MaxBytes: 1}, Pacer: shared, BackOff: backOff}
			equal(t, holdsAfter(t, transport, make([]int, 8)...)[7], 256)
			client, noWait := &http.Client{Transport: transport}, polite.WithMaxWait(t.Context(), -1)
			for range 2 { // the second time, other hosts have pushed it out of memory
				wantDeferred(t, do(client, newRequest(t, "", home, nil).WithContext(noWait)), 256*time.Second)
				if !shared.held.IsZero() || st.values[homeHoldKey] != nil {
					t.Fatalf("the fleet is held until %v, and the Store has %q", shared.held, st.values[homeHoldKey])
				}
				others := &polite.Transport{Cache: transport.Cache}
				for i := range 20 {
					wantSent(t, others.Hold(t.Context(), fmt.Sprintf("http://%d.test/", i), time.Second))
				}
			}
		})
	}
}

func TestRequestThatIsInvalidOrCancelledHoldsNothing(t *testing.T) {
	for name, spoil := range map[string]func(*http.Request) *http.Request{
		"a bad header": func(r *http.Request) *http.Request { r.Header.Set("A", "\n"); return r },
		"a body that fails": func(r *http.Request) *http.Request {
			r.Method, r.Body = http.MethodPost, io.NopCloser(iotest.ErrReader(io.ErrUnexpectedEOF))
			return r
		},
		"a body that is too short": func(r *http.Request) *http.Request {
			r.Method, r.Body, r.ContentLength = http.MethodPost, io.NopCloser(strings.NewReader("a")), 9
			return r
		},
		"cancelled for a cause": func(r *http.Request) *http.Request {
			ctx, cancel := context.WithCancelCause(r.Context())
			return r.WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { cancel(io.EOF) }}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(answer(200, rules))
			s.page = func(_ http.ResponseWriter, r *http.Request) { io.Copy(io.Discard, r.Body); <-r.Context().Done() }
			transport := &polite.Transport{Base: fixture.Serve(t, s.serve), MaxWait: -1}
			if finish(polite.Do(&http.Client{Transport: transport}, spoil(newRequest(t, "", home, nil)))) == nil {
				t.Error("there was no error")
			}
			_, err := transport.Admit(t.Context(), home)
			wantSent(t, err)
		})
	}
}

func TestErrorReachesTheCallerUnchanged(t *testing.T) {
	own := errors.New("of a type that says nothing")
	base := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return nil, own }}
	transport := &polite.Transport{Base: base, Cache: newSite(answer(200, rules)).cache(), MaxWait: -1}
	equal(t, finish(transport.RoundTrip(newRequest(t, "", home, nil))) == own, true)
	equal(t, rejection(t, finish(transport.RoundTrip(newRequest(t, "", home, nil))), polite.ErrDeferred).Reason, polite.ReasonHold)
}
