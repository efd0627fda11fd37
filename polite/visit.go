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
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/outcome"
	"github.com/robots/robots/internal/request"
)

const defaultMaxWait = time.Minute

// A visit is one request on its way to a host.
type visit struct {
	t      *Transport
	cache  *Cache
	req    *http.Request
	rawURL string // as the caller gave it, if the Transport made the request
	file   key    // which robots.txt governs it
	name   string // the host that it is paced as
	hash   uint64 // stands for name in the table of hosts

	try      *outcome.Try // nil unless its sender may try again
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
	defer v.leaveQueue()
	v.setBegan(v.now())
	for {
		e, err := v.entry()
		if err != nil {
			return err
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
	// A redirect comes just after a request, so one that could not wait a whole delay would never be sent.
	if v.req.Response != nil {
		most = max(most, defaultMaxWait)
	}
	utmost := most
	if v.need.isPatient {
		utmost = math.MaxInt64
	}
	if deadline, ok := ctx.Deadline(); ok {
		utmost = min(utmost, max(time.Until(deadline)/2, 0)) // the rest is for the response
	}
	v.began, v.maxEnd, v.patientEnd = began, began.add(min(most, utmost)), began.add(utmost)
}

// entry returns the site's file, once the host knows of any hold in the Store.
func (v *visit) entry() (*entry, error) {
	e, isCurrent := v.cache.last(v.file)
	// The host and the file both note that the hold was read from the Store, since either may outlast the other.
	isRecalled := v.cache.Store == nil || e.recalledFor.Load() == v.hash
	var err error
	if !isRecalled {
		asked := v.now()
		isRecalled, err = v.recallHold()
		v.discount(asked)
	}
	if err == nil && !isCurrent {
		e, err = v.renewedEntry()
	}
	if err == nil && isRecalled && v.cache.Store != nil {
		e.recalledFor.Store(v.hash)
	}
	return e, err
}

// discount keeps the time since asked from counting as a wait, if the request has yet to see its site's file.
func (v *visit) discount(asked instant) {
	if v.checked == nil {
		v.setBegan(v.began.add(v.now().since(asked)))
	}
}

// renewedEntry fetches the file, or waits for another's fetch. To cause one, the request
// must wait for the end of any hold, and for room under MaxPerHost.
func (v *visit) renewedEntry() (*entry, error) {
	ctx, hosts, hash := v.req.Context(), &v.cache.hosts, v.hash
	fetch := need{maxInFlight: v.need.maxInFlight, isFetch: true}
	from := v.t.asCaller(v.reach)
	from.mayFetch = func() func() { return hosts.startFetch(hash, fetch) }
	for {
		_ = v.syncHold() // a fetch keeps no delay, so it can do without the fleet
		asked := v.now()
		e, err := v.cache.entry(ctx, v.file, from)
		v.discount(asked)
		if e != nil || err != nil {
			return e, err
		}
		for next := stepWait; next == stepWait && err == nil; {
			next, err = v.await(fetch)
		}
		if err != nil {
			return nil, err
		}
		if v.checked == nil {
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
	name := cmp.Or(v.ownAgent, t.agent(), defaultAgent)
	fallback := t.agent()
	if strings.Contains(fallback, "__") && agent.IsTraining(agent.Token(fallback)) { // whatever fetches is a crawler, and "*" binds it
		fallback = agent.Any
	}
	group := policy.Group(name, fallback)
	v.checked, v.decision = policy, explain(group, v.target())
	if !v.decision.Allowed && policy.Err() != nil {
		e.tellOutage(v.try)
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
	v.try.Tell(func(r *outcome.Report) { r.WasDeferred = true })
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
