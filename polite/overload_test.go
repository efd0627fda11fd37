package polite_test

// This file is about failures that may be overload, or one broken page.

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

// refusingWith returns a transport that gives status in place of a 429 from h. For 0, it drops the connection.
func refusingWith(status int, h http.HandlerFunc) http.RoundTripper {
	return roundTripper(func(req *http.Request) (*http.Response, error) {
		resp, err := fixture.Fake(h)(req)
		if err == nil && resp.StatusCode == http.StatusTooManyRequests {
			if status == 0 {
				return nil, io.EOF
			}
			resp.StatusCode = status
		}
		return resp, err
	})
}

func TestLimitThatDoesNotSay429LosesFewPages(t *testing.T) {
	for _, status := range []int{502, 504, 0} {
		for _, workers := range []int{1, 64, 4, 16, 2000}[:fixture.Scaled(2, 5)] {
			for _, rate := range []float64{1, 5, 15} {
				inBubble(t, fmt.Sprint(status, workers, rate), func(t *testing.T) {
					limit, start := &fixture.RateLimit{Rate: rate, Burst: 10, Latency: 30 * time.Millisecond}, time.Now()
					client := &http.Client{Transport: &polite.Transport{Base: refusingWith(status, limit.Around(answer(200, "")))}}
					served, deferred := withWorkers(client, home, workers, 2000)
					slowness := time.Since(start).Seconds() / (2000 / rate)
					t.Logf("%.1f%% were lost, in %.2f times the least time", float64(2000-served)/20, slowness)
					if served <= 1940 || deferred > 0 || slowness > 2 {
						t.Fail()
					}
				})
			}
		}
	}
}

func TestAdjacentBrokenLinksDeferNothing(t *testing.T) {
	for _, workers := range []int{1, 4, 64, 1000} {
		for _, first := range []int{1, 50} {
			inBubble(t, fmt.Sprint(workers, first), func(t *testing.T) {
				s := newSite(answer(200, rules))
				s.page = func(w http.ResponseWriter, r *http.Request) {
					time.Sleep(50 * time.Millisecond)
					if page, _ := strconv.Atoi(r.URL.Path[1:]); page >= first && page < first+10 {
						w.WriteHeader(http.StatusBadGateway)
					}
				}
				served, deferred := withWorkers(s.newClient(), home, workers, 1000)
				equal(t, []int{served, deferred}, []int{990, 0})
				// A crowd meets them out of order, and then they may pass for a limit for a while.
				if took := time.Since(s.start); workers <= 4 && took > 90*time.Second {
					t.Errorf("it took %v", took)
				}
			})
		}
	}
}

func TestOverloadHoldNeverDoubles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		client := s.newClient()
		for _, status := range []int{502, 504, 502, 502, 429, 200} {
			s.page = answer(status, "")
			wantSent(t, get(client, home))
		}
		s.wantStarts(t, 0, 2, 4, 6, 8, 10)
	})
}

func TestCrowdIsNotKeptWaitingForAHostThatIsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		s.page = func(w http.ResponseWriter, _ *http.Request) { time.Sleep(time.Millisecond); w.WriteHeader(502) }
		if _, deferred := atOnce(s.newClient(), 2000); deferred < 1900 || time.Since(s.start) > 62*time.Second {
			t.Errorf("%d were deferred in %v", deferred, time.Since(s.start))
		}
	})
}

func TestErrorThatNoHookSawIsSortedByItsType(t *testing.T) {
	for err, holds := range map[error]bool{
		io.EOF: true, io.ErrUnexpectedEOF: true, fmt.Errorf("broken: %w", syscall.ECONNRESET): true,
		&net.OpError{Op: "write", Err: syscall.EPIPE}:                                          true,
		&net.OpError{Op: "read", Err: os.ErrDeadlineExceeded}:                                  false,
		&net.OpError{Op: "read", Err: net.ErrClosed}:                                           false,
		&net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}:                                    true,
		&net.OpError{Op: "read", Err: syscall.ETIMEDOUT}:                                       true,
		&net.OpError{Op: "readfrom", Err: os.NewSyscallError("wsasend", syscall.Errno(10053))}: true,
		os.NewSyscallError("wsarecv", syscall.Errno(10054)):                                    true,
		errors.New("http2: client connection lost"):                                            false,
		&net.DNSError{Name: "GOAWAY.test"}:                                                     true,
		new(tls.CertificateVerificationError):                                                  false, context.Canceled: false, context.DeadlineExceeded: false,
	} {
		transport := &polite.Transport{Base: fixture.Fake(answer(200, rules)), MaxWait: -1}
		done, _ := transport.Admit(t.Context(), home)
		done(nil, err)
		if _, next := transport.Admit(t.Context(), home); (next != nil) != holds {
			t.Errorf("after %v: %v", err, next)
		}
	}
}

func TestRealServerThatDropsARequestIsHeld(t *testing.T) {
	drops := func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/robots.txt" {
			panic(http.ErrAbortHandler)
		}
	}
	fixture.OnEachNetwork(t, drops, func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		holds := 0
		err := get(&http.Client{Transport: &polite.Transport{Base: base, Observe: func(e polite.Event) {
			if e.Kind == polite.KindHeld {
				holds++
			}
		}}}, n.URL("//a.test/"))
		if err == nil || holds != 1 {
			t.Errorf("%d holds after %v", holds, err)
		}
	})
}
