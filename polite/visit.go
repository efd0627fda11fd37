package polite

// This file takes one request from its arrival to its start, and then learns from
// its outcome. Every request goes round the same loop, with a Pacer or without:
//
//  1. It is checked against the site's rules.
//  2. A Holder, if there is one, adds any hold that the fleet knows of.
//  3. The host says how long it must wait (host.go). It starts, is deferred, or
//     waits in the host's queue and goes back to 1.
//
// A Pacer only adds a wait, for the fleet's turn, when this process would let the
// request start (fleet.go).

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/date"
	"github.com/robots/robots/internal/request"
)

const (
	defaultMaxWait = time.Minute
	redirectWait   = time.Minute // a hop that could not wait would never be sent
)

// A visit is one request on its way to a host.
type visit struct {
	t     *Transport
	cache *Cache
	req   *http.Request
	rest  string // the path and query, if the request's URL cannot hold them as they are
	file  key    // of its robots.txt
	name  string // of its host, for pacing
	hash  uint64 // of name

	checked  *robots.Policy // the last that it was checked against, which gave these two
	decision robots.Decision
	need     need

	waiter         *waiter // nil unless it is in its host's queue
	began, maxEnd  instant // of its waiting
	waited         bool
	turn           fleetTurn
	started        instant
	mayHaveTrouble bool // a success would change how the host is paced
}

// admit returns nil once the request has started, as far as its host is concerned.
func (v *visit) admit() error {
	if err := v.locate(); err != nil {
		return err
	}
	defer func() {
		if v.waiter != nil {
			v.update(func(s *slot, _ instant) { v.leave(s) })
		}
	}()
	for v.started == 0 {
		if err := v.checkRules(); err != nil {
			return err
		}
		if ctx := v.req.Context(); ctx.Err() != nil {
			return request.ContextError(ctx)
		}
		if v.began == 0 { // the first wait for robots.txt does not count
			v.began = v.now()
			v.maxEnd = v.began.add(v.maxWait())
		}
		if err := v.step(); err != nil {
			return err
		}
	}
	return nil
}

func (v *visit) now() instant { return v.cache.hosts.now() }

func (v *visit) update(change func(s *slot, now instant)) { v.cache.hosts.update(v.hash, change) }

// checkRules refuses a request that robots.txt does not allow, and otherwise sets its delay.
func (v *visit) checkRules() error {
	t := v.t
	e, err := v.cache.entry(v.req.Context(), v.file, t.fallback())
	if err != nil {
		return err
	}
	policy := e.serve()
	if policy == v.checked {
		return nil
	}
	group := policy.Group(cmp.Or(v.req.UserAgent(), t.agent(), defaultAgent), t.agent())
	v.checked, v.decision = policy, group.Explain(v.target())
	if !v.decision.Allowed && policy.Err() != nil {
		return v.refuse(e.until, forDelay)
	} else if !v.decision.Allowed {
		return v.refuse(time.Time{}, forDelay)
	}
	delay := group.CrawlDelay()
	if t.MaxDelay > 0 {
		delay = min(delay, t.MaxDelay)
	}
	v.need = need{delay: max(delay, t.MinDelay), maxInFlight: max(t.MaxPerHost, 0)}
	return nil
}

// maxWait returns how long the request may wait in all.
func (v *visit) maxWait() time.Duration {
	ctx := v.req.Context()
	most, ok := ctx.Value(maxWaitKey{}).(time.Duration)
	if !ok {
		most = v.t.MaxWait
	}
	most = cmp.Or(most, defaultMaxWait)
	if v.req.Response != nil {
		most = max(most, redirectWait)
	}
	if deadline, ok := ctx.Deadline(); ok {
		most = min(most, time.Until(deadline)/2) // the rest is for the response
	}
	return max(most, 0)
}

// timeLeft returns how much longer the request may wait.
func (v *visit) timeLeft(now instant) time.Duration { return max(v.maxEnd.since(now), 0) }

// step starts the request, or defers it, or waits once.
func (v *visit) step() error {
	if err := v.syncHold(v.req.Context()); err != nil && v.need.delay > 0 {
		return v.pacerFailed(err)
	}
	needsTurn := v.t.Pacer != nil && v.need.delay > 0
	w, sleep, stays := v.ask(!needsTurn)
	if w.isOver() && needsTurn {
		if isDue, err := v.awaitFleetTurn(); !isDue {
			return err
		}
		w, sleep, stays = v.ask(true)
	}
	switch {
	case w.isOver():
		return nil
	case !stays:
		return v.deferBy(w)
	}
	v.turn.at = 0 // any turn that it had will have passed
	return v.sleep(sleep, v.waiter.wake)
}

// ask returns the request's wait, and starts it if that is over and it may. Otherwise
// the request stays in the queue if it can afford to, and should ask again after sleep.
func (v *visit) ask(mayStart bool) (w wait, sleep time.Duration, stays bool) {
	v.update(func(s *slot, now instant) {
		ahead, left := s.ahead(v.waiter), v.timeLeft(now)
		s.host = s.limitNotBefore(now, v.need)
		w = s.waitFor(now, v.need, ahead)

		// Each start is a little late, so a request whose turn was just within its
		// limit would be turned away at the last moment. It gets a hundredth more.
		most := left
		if v.waited && (ahead == 0 || left > 0) {
			most += min(v.maxEnd.since(v.began)/100, time.Second, math.MaxInt64-left)
		}
		switch {
		case w.isOver() && mayStart:
			s.host, v.started, v.mayHaveTrouble = s.start(now, v.need), now, s.isTroubled(now)
			v.leave(s)
		case w.length > most || w.isFull && left == 0:
			s.host, w = s.turnAway(now, v.need, w)
			v.leave(s)
		default:
			if v.waiter == nil {
				v.waiter = s.join()
			}
			v.waiter.isStale = false
			s.passOn(ahead + 1)
			stays, sleep = true, left // unless it is woken
			if ahead == 0 && w.length > 0 {
				sleep = w.length
			}
		}
	})
	return w, sleep, stays
}

func (v *visit) leave(s *slot) {
	if v.waiter != nil {
		s.leave(v.waiter)
		v.waiter = nil
	}
}

// sleep waits for d, or until wake, which may be nil, says otherwise.
func (v *visit) sleep(d time.Duration, wake <-chan struct{}) error {
	if d <= 0 {
		return nil
	}
	v.waited = true
	select {
	case <-time.After(d):
	case <-wake:
	case <-v.req.Context().Done():
		return request.ContextError(v.req.Context())
	}
	return nil
}

func (v *visit) deferBy(w wait) error {
	return v.refuse(time.Now().Add(min(w.length, maxRetry)), w.reason)
}

// refuse returns the error for a request that is deferred or, with no retryAt, disallowed.
func (v *visit) refuse(retryAt time.Time, why reason) error {
	err := &Error{URL: v.url(), Decision: v.decision, RetryAt: retryAt}
	if retryAt.IsZero() {
		v.observe(Event{Kind: KindDisallowed, Err: err})
		return err
	}
	setReason(err, why)
	v.observe(Event{Kind: KindDeferred, Duration: time.Until(retryAt), Err: err})
	return err
}

// learn takes in the outcome of the request. Either argument may be nil.
func (v *visit) learn(resp *http.Response, err error) {
	switch {
	case v.t.backsOff(resp, err):
		status, retryAfter := 0, time.Duration(0)
		if resp != nil {
			status, retryAfter = resp.StatusCode, date.RetryAfter(resp.Header)
		}
		// Observe hears of a Holder that fails.
		_ = v.hold(context.WithoutCancel(v.req.Context()), status, func(h host, now instant) host {
			return h.refuse(now, v.started, min(retryAfter, maxRetry))
		})
	case resp != nil && v.mayHaveTrouble:
		v.update(func(s *slot, now instant) {
			s.host = s.succeed(now, v.started)
			s.notifyFirst() // its delay may be shorter now
		})
	}
}

// hold applies a change that holds the host, and tells the fleet and Observe.
func (v *visit) hold(ctx context.Context, status int, change func(h host, now instant) host) error {
	var left time.Duration
	v.update(func(s *slot, now instant) {
		s.setHost(change(s.host, now))
		left = s.heldUntil.since(now)
	})
	_, err := v.callHolder(ctx, left)
	v.observe(Event{Kind: KindHeld, Status: status, Duration: left})
	return err
}

// end stops counting the request as in flight. It must be called once.
func (v *visit) end() {
	if v.need.maxInFlight > 0 {
		v.update(func(s *slot, now instant) {
			s.host = s.end(now, v.started)
			s.notifyFirst()
		})
	}
}

func (v *visit) observeWait() {
	if v.waited {
		v.observe(Event{Kind: KindWaited, Duration: v.started.since(v.began)})
	}
}

func (v *visit) observe(e Event) {
	if v.t.Observe != nil {
		e.URL = v.url()
		v.t.Observe(e)
	}
}
