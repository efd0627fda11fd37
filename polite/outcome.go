package polite

// This file tells a host how a request ended.

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/robots/robots/internal/date"
	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/outcome"
	"github.com/robots/robots/internal/wire"
)

// learn takes in the response, or else the error and how far the request got. Any of them may be zero.
// Unless keepsRoom is set, a request that was served also stops counting as in flight.
func (v *visit) learn(resp *http.Response, err error, p wire.Progress, keepsRoom bool) {
	o := outcome.Of(resp, err, p)
	isThePage := v.try.IsLater() && o.MayBeThePage()
	if v.t.BackOff != nil && (resp != nil || err != nil && !errors.Is(err, guard.ErrInternal)) { // or else the host was never asked
		o = v.askBackOff(o, resp, err)
	}
	switch o.Kind {
	case outcome.Nothing:
	case outcome.Served:
		v.learnSuccess(keepsRoom)
	default:
		v.learnFailure(o, isThePage)
	}
}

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

func (v *visit) learnSuccess(keepsRoom bool) {
	var url uint32
	if v.wasTroubled {
		url = v.urlHash()
	}
	v.update(func(h *hostQueue, now instant) {
		h.unsure, h.failures, h.misses = 0, 0, 0
		if v.wasTroubled {
			h.noteSuccess(now, v.started, url)
		}
		if !keepsRoom && v.need.maxInFlight > 0 {
			h.end(now, v.started, v.need)
			v.need.maxInFlight = 0
		}
		h.wakeFirst() // there may be room now, or a shorter delay
	})
}

// learnFailure holds the host, if o calls for that. With isThePage, it is a page that has failed before.
func (v *visit) learnFailure(o outcome.Outcome, isThePage bool) {
	var isHeld bool
	var held hold
	var next, eased time.Duration
	url := v.urlHash()
	v.update(func(h *hostQueue, now instant) {
		defer h.wakeIfHeldLonger(h.heldUntil)
		var length time.Duration
		var rose bool
		if o.Kind != outcome.NoConnection {
			h.misses = 0
		}
		switch {
		case o.IsUnsure && !h.noteUnsure(isThePage):
			if o.Status != 0 {
				h.recover(v.started)
			}
		case o.Kind == outcome.NoConnection:
			length = h.noteNoConnection(now, v.started)
		case isThePage:
			length = h.noteBrokenPage(now, v.started)
		case o.Kind == outcome.Refusal:
			length, rose = h.noteRefusal(now, v.started, url, min(o.RetryAfter, maxRetry))
		default:
			length, rose = h.noteOverload(now, v.started, url)
		}
		if rose {
			eased = h.ease.delay
		}
		isHeld, held, next = length > 0, h.holdAfter(now, length), h.waitFor(now, v.need, 0).length
	})
	v.try.Tell(func(r *outcome.Report) { r.Wait = next })
	if o.Kind == outcome.NoConnection {
		held.shared = 0
	}
	if isHeld {
		_ = v.announce(context.WithoutCancel(v.req.Context()), o.Status, held) // Observe hears of a Holder that fails
	}
	if eased > 0 {
		v.observe(Event{Kind: KindEased, Status: o.Status, Duration: eased})
	}
}

// urlHash stands for the request's URL. It is never 0.
func (v *visit) urlHash() uint32 { return uint32(hashOf(v.file.location()+v.target())) | 1 }

// announce tells the fleet, the Store and Observe of a hold that has begun.
func (v *visit) announce(ctx context.Context, status int, held hold) (err error) {
	if held.shared > 0 {
		_, err = v.callHolder(ctx, held.shared)
		v.storeHold(ctx, held.shared)
	}
	v.observe(Event{Kind: KindHeld, Status: status, Duration: held.left})
	return err
}

// end stops counting the request as in flight, unless learn has done so. It must be called once.
func (v *visit) end() { v.cache.hosts.end(v.hash, v.need, v.started) }
