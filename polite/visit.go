package polite

// This file takes one request from its arrival to its start. Every request goes
// round the same loop, with a Pacer or without:
//
//  1. It is checked against the site's rules, which it may have to fetch. Before the
//     first request to a host, any hold is read from the Store (restart.go).
//  2. A Holder, if there is one, adds any hold that the fleet knows of (fleet.go).
//  3. The host says how long it must wait (host.go). It is deferred, or waits in the
//     host's queue and goes back to 1, or starts once any Pacer gives it a turn (wait.go).

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/request"
)

const (
	defaultMaxWait = time.Minute

	// maxStandstill is how long a patient request waits for room while no request starts or ends.
	maxStandstill = maxSilence + 10*time.Second
)

// A visit is one request on its way to a host.
type visit struct {
	t      *Transport
	cache  *Cache
	req    *http.Request
	rawURL string // as the caller gave it, if the Transport made the request
	file   key    // which robots.txt governs it
	name   string // the host that it is paced as
	hash   uint64 // stands for name in the table of hosts

	reach    guard.Reach
	ownAgent string // the request's User-Agent, or ""

	checked  *robots.Policy // the policy that decision and need came from
	decision robots.Decision
	need     need

	waiter        *waiter // nil unless it is in its host's queue
	began, maxEnd instant // when it began to wait, and when it must stop
	patientEnd    instant // how far maxEnd may be put off while the queue moves
	waited        bool
	started       instant
	wasTroubled   bool // its host had been held lately, and so must hear of a success

	// A late answer from the fleet is thrown away only once, or a slow line would stall it.
	askedHoldAgain, keepsTurn bool
}

// admit returns nil once the request has started, as far as its host is concerned.
func (v *visit) admit() error {
	if err := v.locate(); err != nil {
		return err
	}
	// Base may need a request of its own, as for a token. That shares the room of the one that waits for it.
	if outer, ok := v.req.Context().Value(watchKey{}).(*watch); ok && outer.host == v.hash {
		v.need.maxInFlight = 0
	}
	if v.reach != guard.Anywhere && guard.IsInternalHost(v.req.URL) { // no wait would help
		return guard.NewError(v.req)
	}
	hasStore := v.cache.Store != nil
	if hasStore {
		if err := v.recallHold(); err != nil {
			return err
		}
	}
	defer v.leaveQueue()
	v.setBegan(v.now())
	for {
		e, err := v.entry()
		if err != nil {
			return err
		}
		if hasStore {
			e.recalledFor.Store(v.hash)
		}
		if err := v.checkRules(e); err != nil {
			return err
		}
		if next, err := v.advance(); next == stepStart || err != nil {
			return err
		}
	}
}

func (v *visit) now() instant { return v.cache.hosts.now() }

func (v *visit) update(change func(h *hostQueue, now instant)) { v.cache.hosts.update(v.hash, change) }

// setBegan works out how long the request may wait, counted from the given time.
func (v *visit) setBegan(began instant) {
	ctx := v.req.Context()
	most, ok := ctx.Value(maxWaitKey{}).(time.Duration)
	if !ok {
		most = v.t.MaxWait
	}
	v.need.isPatient = most == 0
	most = max(cmp.Or(most, defaultMaxWait), 0)
	tenths := time.Duration(5) // of the time to a deadline; the rest is for the response
	// A redirect comes just after a request, so one that could not wait a whole delay would never be sent.
	if v.req.Response != nil {
		most, tenths = max(most, defaultMaxWait), 9
	}
	utmost := most
	if v.need.isPatient {
		utmost = math.MaxInt64
	}
	if deadline, ok := ctx.Deadline(); ok {
		utmost = min(utmost, max(time.Until(deadline)/10*tenths, 0))
	}
	v.began, v.maxEnd, v.patientEnd = began, began.add(min(most, utmost)), began.add(utmost)
}

// entry returns the site's file. To cause a fetch, the request must wait for the end
// of any hold, and for room under MaxPerHost.
func (v *visit) entry() (*entry, error) {
	e, isCurrent := v.cache.last(v.file)
	if isCurrent {
		return e, nil
	}
	ctx, hosts, hash := v.req.Context(), &v.cache.hosts, v.hash
	fetch := need{maxInFlight: v.need.maxInFlight, isFetch: true}
	from := v.t.asCaller(v.reach)
	from.mayFetch = func() func() { return hosts.startFetch(hash, fetch) }
	isNew := v.checked == nil
	for {
		_ = v.syncHold() // a fetch keeps no delay, so it can do without the fleet
		asked := v.now()
		e, err := v.cache.entry(ctx, v.file, from)
		if isNew { // the first wait for robots.txt itself does not count
			v.setBegan(v.began.add(v.now().since(asked)))
		}
		if e != nil || err != nil {
			return e, err
		}
		for next := stepWait; next == stepWait && err == nil; {
			next, err = v.await(fetch)
		}
		if err != nil {
			return nil, err
		}
		if isNew {
			v.leaveQueue() // or its fetch would hold up all the hosts that share its key
		}
	}
}

// checkRules rejects a request that e does not allow, and otherwise sets its delay.
func (v *visit) checkRules(e *entry) error {
	policy := e.serve()
	if policy == v.checked {
		return nil
	}
	t := v.t
	group := policy.Group(cmp.Or(v.ownAgent, t.agent(), defaultAgent), t.agent())
	v.checked, v.decision = policy, explain(group, v.target())
	if !v.decision.Allowed && policy.Err() != nil {
		return v.reject(e.until, ReasonUnreachable)
	} else if !v.decision.Allowed {
		return v.reject(time.Time{}, 0)
	}
	delay := request.Delay(group)
	if t.MaxDelay > 0 {
		delay = min(delay, t.MaxDelay)
	}
	v.need.delay = max(delay, t.MinDelay)
	return nil
}

// explain returns the verdict on target. A stray "%" can be sent only as "%25",
// so a longer rule that forbids "/50%-off" keeps "/50%25-off" from being sent too.
func explain(group robots.Group, target string) robots.Decision {
	asSent := group.Explain(target)
	if asSent.Allowed && strings.Contains(target, "%25") {
		asListed := group.Explain(request.WithStrays(target))
		if !asListed.Allowed && len(asListed.Rule.Value) > len(asSent.Rule.Value) {
			return asListed
		}
	}
	return asSent
}

// advance starts the request, or defers it, or waits once.
func (v *visit) advance() (step, error) {
	if ctx := v.req.Context(); ctx.Err() != nil {
		return stepDefer, request.ContextError(ctx)
	}
	if v.t.Pacer != nil {
		return v.advanceInFleet()
	}
	return v.await(v.need)
}

func (v *visit) deferBy(w wait) error {
	return v.reject(time.Now().Add(min(w.length, maxRetry)), w.reason)
}

// reject returns the error for a request that is deferred or, with no retryAt, disallowed.
func (v *visit) reject(retryAt time.Time, why Reason) error {
	err := &Error{URL: v.url(), Decision: v.decision, RetryAt: retryAt, Reason: why}
	if retryAt.IsZero() {
		v.observe(Event{Kind: KindDisallowed, Err: err})
		return err
	}
	v.keepGuarded(retryAt)
	v.observe(Event{Kind: KindDeferred, Duration: time.Until(retryAt), Err: err})
	if method := changingMethodBefore(v.req); method != "" {
		// This wraps nothing, since a caller who finds a deferral sends the request again.
		return fmt.Errorf("polite: the %s was sent, but its redirect was not followed: %s", method, err.Error())
	}
	if v.req.Response != nil {
		reportOf(v.req).deferredRedirect.Store(true)
	}
	return err
}

// changingMethodBefore returns the method of a request that led to req and may have changed something, or "".
func changingMethodBefore(req *http.Request) string {
	for req.Response != nil && req.Response.Request != nil {
		req = req.Response.Request
		if !isRead(req.Method) && req.Method != http.MethodOptions && req.Method != http.MethodTrace { // RFC 9110 section 9.2.1
			return req.Method
		}
	}
	return ""
}

func isRead(method string) bool {
	return method == "" || method == http.MethodGet || method == http.MethodHead
}

func (v *visit) observe(e Event) {
	if v.t.Observe != nil {
		e.URL = v.url()
		v.t.Observe(e)
	}
}

func (v *visit) observeWait() {
	if v.waited {
		v.observe(Event{Kind: KindWaited, Duration: v.started.since(v.began)})
	}
}
