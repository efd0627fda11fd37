package polite

// This file is the one place that decides when a host may next be asked. It knows
// nothing of rules. A request passes three stages, and may wait at each:
//
//  1. It takes a turn, one delay after the turn before and not during a hold.
//  2. Once that has come, it takes one of the host's MaxPerHost seats.
//  3. It starts, unless a hold has begun or the request before it was late.
//
// After any wait it returns to the Transport, which checks the rules again.

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/robots/robots/internal/request"
)

const (
	defaultMaxWait = time.Minute
	redirectWait   = time.Minute     // a hop that could not wait would never be sent
	pacerRetry     = 5 * time.Second // after a Pacer failed
)

// A visit is one request on its way to a host.
type visit struct {
	t     *Transport
	cache *Cache
	req   *http.Request
	host  host

	began  time.Time // when it first had to consider waiting
	limit  time.Time // of its waiting
	waited bool

	turn   time.Time     // when its turn came or comes; zero if it has none
	gap    time.Duration // that the turn was taken with
	leave  func()        // gives up its seat; nil if it has none
	ticket ticket
}

// A deferral is the error of a visit that cannot wait so long.
type deferral struct {
	wait  time.Duration
	cause error
}

func (*deferral) Error() string { return ErrDeferred.Error() }

// hostOf returns the one name for all spellings of location's host.
func (c *Cache) hostOf(location string) host {
	_, name, _ := strings.Cut(strings.TrimSuffix(location, "/robots.txt"), "://")
	name = strings.Replace(strings.TrimSuffix(name, "."), ".:", ":", 1)
	return host{name, int(min(max(c.maxBytes()/hostShare/hostBytes, minHosts), math.MaxInt32/4))}
}

// patience returns how much longer v may wait.
func (v *visit) patience() time.Duration {
	if v.began.IsZero() {
		most := cmp.Or(v.t.MaxWait, defaultMaxWait)
		if v.req.Response != nil {
			most = max(most, redirectWait)
		}
		if deadline, ok := v.req.Context().Deadline(); ok {
			most = min(most, time.Until(deadline)/2) // the rest is for the response
		}
		v.began = time.Now()
		v.limit = v.began.Add(most)
		return max(most, 0)
	}
	return max(time.Until(v.limit), 0)
}

// sleep waits for d, or defers the request if that is more than most.
func (v *visit) sleep(d, most time.Duration) error {
	if d > most {
		return &deferral{wait: d}
	}
	v.waited = true
	select {
	case <-time.After(d):
		return nil
	case <-v.req.Context().Done():
		return request.ContextError(v.req.Context())
	}
}

// advance takes v through the stages, up to the end of its first wait.
// It reports whether the request may start now.
func (v *visit) advance(gap time.Duration) (ready bool, err error) {
	if v.req.Context().Err() != nil {
		return false, request.ContextError(v.req.Context())
	}
	stages := [2]func(*visit, time.Duration) (bool, error){(*visit).takeTurn, (*visit).takeSeat}
	if v.t.Pacer != nil {
		stages[0] = (*visit).takeSharedTurn
	}
	if v.t.MaxPerHost > 0 && v.patience() == 0 { // a turn would be wasted if no seat is free
		stages[0], stages[1] = stages[1], stages[0]
	}
	for _, stage := range stages {
		if ready, err := stage(v, gap); !ready {
			return false, err
		}
	}
	return v.start(gap)
}

func (v *visit) takeTurn(gap time.Duration) (ready bool, err error) {
	if !v.turn.IsZero() || gap == 0 && v.t.MaxPerHost <= 0 {
		return true, nil
	}
	most := v.patience()
	wait := v.cache.hosts.reserve(v.host, gap, most)
	if gap > 0 {
		v.turn = time.Now().Add(wait)
	}
	if wait > 0 {
		return false, v.sleep(wait, most)
	}
	return true, nil
}

func (v *visit) takeSeat(gap time.Duration) (ready bool, err error) {
	if v.t.MaxPerHost <= 0 || v.leave != nil {
		return true, nil
	}
	ctx := v.req.Context()
	leave, waited, stuck := v.cache.seats.take(ctx, seatKey{v.host.name, v.t.MaxPerHost}, v.patience())
	v.leave, v.waited = leave, v.waited || waited
	switch {
	case leave != nil:
		return !waited, nil
	case ctx.Err() != nil:
		return false, request.ContextError(ctx)
	}
	// No one knows when a seat will come free. The longer none has, the less it pays to ask.
	retry := min(max(stuck/10, time.Second), time.Minute)
	return false, &deferral{wait: max(v.cache.hosts.reserve(v.host, gap, -1), retry)}
}

func (v *visit) start(gap time.Duration) (ready bool, err error) {
	var late time.Duration
	if v.t.Pacer != nil {
		gap = 0 // the Pacer has seen to it
	} else if !v.turn.IsZero() {
		late = max(time.Since(v.turn), 0)
	}
	ticket, wait, held := v.cache.hosts.start(v.host, gap, late)
	switch {
	case wait == 0:
		v.ticket = ticket
		return true, nil
	case held && gap > 0: // its turn is lost, and it needs one after the hold
		v.turn = time.Time{}
		return false, nil
	case held:
		return false, v.sleep(wait, v.patience())
	}
	// A request that has waited up to its limit is not turned away for a moment more.
	return false, v.sleep(wait, max(v.patience(), min(time.Since(v.began)/100, time.Second)))
}

// finish learns from the response how the host is doing.
func (v *visit) finish(resp *http.Response) {
	if resp.StatusCode != http.StatusTooManyRequests && resp.StatusCode != http.StatusServiceUnavailable {
		if v.ticket.backingOff {
			v.cache.hosts.recovered(v.host, v.ticket)
		}
		return
	}
	left := v.cache.hosts.backOff(v.host, v.ticket, retryAfter(resp.Header))
	_, _ = v.shareHold(context.WithoutCancel(v.req.Context()), left) // Observe hears of a failure
	v.t.observe(v.req, Event{Kind: KindHeld, Status: resp.StatusCode, Duration: left})
}
