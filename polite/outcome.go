package polite

// This file tells a host how a request ended.

import (
	"context"
	"errors"
	"net/http"

	"github.com/robots/robots/internal/date"
	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/outcome"
	"github.com/robots/robots/internal/wire"
	"github.com/robots/robots/polite/internal/pace"
)

// learn takes in the response, or else the error and how far the request got. Any of them may be zero.
// Unless keepsRoom is set, a request that was served also stops counting as in flight.
func (v *visit) learn(resp *http.Response, err error, p wire.Progress, keepsRoom bool) {
	o := outcome.Of(resp, err, p)
	isThePage := v.try.IsLater() && o.MayBeThePage()
	if v.t.BackOff != nil && (resp != nil || err != nil && !errors.Is(err, guard.ErrInternal)) { // or else the host was never asked
		o = v.askBackOff(o, resp, err)
	}
	if o.Kind == outcome.Nothing {
		return
	}
	state := v.ticket.Report(pace.Outcome{
		Kind: kinds[o.Kind], RetryAfter: o.RetryAfter, URL: [3]string{v.file.scheme, v.file.authority, v.target},
		IsUnsure: o.IsUnsure, IsAnswer: o.Status != 0, IsThePage: isThePage, IsDone: !keepsRoom,
	})
	if o.Kind == outcome.Served {
		return
	}
	v.try.Tell(func(r *outcome.Report) { r.Wait = state.Wait })
	if o.Kind == outcome.NoConnection { // it adds nothing that others may be told
		state.Shared = 0
	}
	if state.Hold > 0 {
		_ = v.announce(context.WithoutCancel(v.req.Context()), o.Status, state) // Observe hears of a Holder that fails
	}
}

var kinds = [...]pace.Kind{outcome.Served: pace.Served, outcome.Refusal: pace.Refusal, outcome.NoConnection: pace.NoConnection, outcome.Failure: pace.Failure}

// askBackOff returns what o counts as, for a Transport that has a BackOff.
func (v *visit) askBackOff(o outcome.Outcome, resp *http.Response, err error) outcome.Outcome {
	isPicked := v.t.BackOff(resp, err)
	switch {
	case isPicked && resp != nil:
		v.try.Tell(func(r *outcome.Report) { r.Picked = o.Status })
		return outcome.Outcome{Kind: outcome.Refusal, Status: o.Status, RetryAfter: date.RetryAfter(resp.Header)}
	case isPicked && o.Kind == outcome.NoConnection: // its hold doubles too, but must not leave this process
		return outcome.Outcome{Kind: outcome.NoConnection}
	case isPicked:
		return outcome.Outcome{Kind: outcome.Refusal}
	case resp != nil:
		return outcome.Outcome{Kind: outcome.Served}
	}
	return outcome.Outcome{}
}

// announce tells the fleet, the Store and Observe of a hold that has begun.
func (v *visit) announce(ctx context.Context, status int, s pace.State) (err error) {
	if s.Shared > 0 {
		_, err = v.callHolder(ctx, s.Shared)
		v.storeHold(ctx, s.Shared)
	}
	v.observe(Event{Kind: KindHeld, Status: status, Duration: s.Hold})
	if s.HasEased {
		v.observe(Event{Kind: KindEased, Status: status, Duration: s.LearntDelay})
	}
	return err
}
