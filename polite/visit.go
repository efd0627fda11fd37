package polite

// This file takes one request from its arrival to its start. Every request goes
// round the same loop, with a Pacer or without:
//
//  1. It is checked against the site's rules, which it may have to fetch. Before the
//     first request to a host, any hold is read from the Store (restart.go).
//  2. A Holder, if there is one, adds any hold that the fleet knows of (fleet.go).
//  3. It asks its host for a turn (package pace). It is deferred, or waits in the
//     host's queue and goes back to 1, or starts once any Pacer gives it a turn too.

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/outcome"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/polite/internal/pace"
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

	try      *outcome.Try // nil unless its sender may try again
	reach    guard.Reach
	ownAgent string // the request's User-Agent, or ""

	checked  *robots.Policy // the policy that decision and need came from
	decision robots.Decision
	target   string // that the decision is about
	need     pace.Need
	ticket   pace.Ticket

	// A late answer from the fleet is thrown away only once, or a slow line would stall it.
	askedHoldAgain, keepsTurn bool
}

// admit returns nil once the request has started, as far as its host is concerned. Its ticket must then be Done in the end.
func (v *visit) admit() error {
	if err := v.locate(); err != nil {
		return err
	}
	// Base may need a request of its own, as for a token. That shares the room of the one that waits for it.
	if outer, ok := v.req.Context().Value(watchKey{}).(*watch); ok && outer.host == v.hash {
		v.need.MaxInFlight = 0
	}
	if v.reach != guard.Anywhere && guard.IsInternalHost(v.req.URL) { // no wait would help
		return guard.NewError(v.req)
	}
	next := pace.Again
	defer func() {
		if next != pace.Start {
			v.ticket.Done()
		}
	}()
	for {
		e, err := v.entry()
		if err != nil {
			return err
		}
		if err := v.checkRules(e); err != nil {
			return err
		}
		if next, err = v.advance(); next == pace.Start || err != nil {
			return err
		}
	}
}

// limits returns how long the request may wait.
func (v *visit) limits() pace.Limits {
	ctx := v.req.Context()
	l := pace.Limits{MaxWait: v.t.MaxWait, Silence: v.t.maxSilence()}
	if own, ok := ctx.Value(maxWaitKey{}).(time.Duration); ok {
		l.MaxWait = own
	}
	// A redirect comes just after a request, so one that could not wait a whole delay would never be sent.
	if v.req.Response != nil {
		l.AtLeast = pace.DefaultMaxWait
	}
	l.Deadline, _ = ctx.Deadline()
	return l
}

// entry returns the site's file, once the host knows of any hold in the Store.
func (v *visit) entry() (*entry, error) {
	e, isCurrent := v.cache.last(v.file)
	// The host and the file both note that the hold was read from the Store, since either may outlast the other.
	isRecalled := v.cache.Store == nil || e.recalledFor.Load() == v.hash
	if !isRecalled {
		ctx, asked := v.req.Context(), time.Now()
		if isRecalled = v.ticket.Recall(ctx, v.readHold); !isRecalled && ctx.Err() != nil {
			return nil, request.ContextError(ctx)
		}
		v.discount(asked)
	}
	var err error
	if !isCurrent {
		e, err = v.renewedEntry()
	}
	if err == nil && isRecalled && v.cache.Store != nil {
		e.recalledFor.Store(v.hash)
	}
	return e, err
}

// discount keeps the time since asked from counting as a wait, if the request has yet to see its site's file.
func (v *visit) discount(asked time.Time) {
	if v.checked == nil {
		v.ticket.Excuse(time.Since(asked))
	}
}

// renewedEntry fetches the file, or waits for another's fetch. To cause one, the request
// must wait for the end of any hold, and for room under MaxPerHost.
func (v *visit) renewedEntry() (*entry, error) {
	from := v.t.asCaller(v.reach)
	from.host, from.need = v.hash, pace.Need{MaxInFlight: v.need.MaxInFlight, IsFetch: true}
	for {
		_ = v.syncHold() // a fetch keeps no delay, so it can do without the fleet
		asked := time.Now()
		e, err := v.cache.entry(v.req.Context(), v.file, from)
		v.discount(asked)
		if e != nil || err != nil {
			return e, err
		}
		for next := pace.Again; next == pace.Again && err == nil; {
			next, err = v.await(from.need)
		}
		if err != nil {
			return nil, err
		}
		if v.checked == nil {
			v.ticket.Done() // or its fetch would hold up all the hosts that share its key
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
	name, fallback := cmp.Or(v.ownAgent, t.agent(), defaultAgent), t.agent()
	if strings.Contains(fallback, "__") && agent.IsTraining(agent.Token(fallback)) { // whatever fetches is a crawler, and "*" binds it
		fallback = agent.Any
	}
	group := policy.Group(name, fallback)
	v.checked, v.target = policy, v.readTarget()
	v.decision = group.Explain(v.target)
	// A stray "%" can be sent only as "%25", so a longer rule that forbids "/50%-off" keeps "/50%25-off" from being sent too.
	if v.decision.Allowed && strings.Contains(v.target, "%25") {
		if raw := group.Explain(request.WithStrays(v.target)); !raw.Allowed && len(raw.Rule.Value) > len(v.decision.Rule.Value) {
			v.decision = raw
		}
	}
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
	v.need.Delay = max(delay, t.MinDelay)
	return nil
}

// advance starts the request, or defers it, or waits once.
func (v *visit) advance() (pace.Step, error) {
	if ctx := v.req.Context(); ctx.Err() != nil {
		return pace.Defer, request.ContextError(ctx)
	}
	if v.t.Pacer != nil {
		return v.advanceInFleet()
	}
	return v.await(v.need)
}

// await asks the host once, and returns what happened. The error is a deferral, or the context's.
func (v *visit) await(n pace.Need) (pace.Step, error) {
	ctx := v.req.Context()
	next, d, why := v.ticket.Wait(ctx, n)
	switch {
	case next == pace.Start && d > 0:
		v.observe(Event{Kind: KindWaited, Duration: d})
	case next == pace.Defer:
		return next, v.deferBy(d, Reason(why))
	case next == pace.Again && ctx.Err() != nil:
		return pace.Defer, request.ContextError(ctx)
	}
	return next, nil
}

func (v *visit) deferBy(d time.Duration, why Reason) error {
	return v.reject(time.Now().Add(min(d, maxRetry)), why)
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
