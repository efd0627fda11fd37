package polite

// This file tells a host how a request ended.

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/robots/robots/internal/date"
	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/request"
)

// An outcome is what the end of a request says of its host.
type outcome uint8

const (
	saysNothing outcome = iota
	isServed
	isRefused
	mayBeOverload // or else the page is broken
)

// outcomeOf sorts a response, or else an error. Either may be nil.
func (t *Transport) outcomeOf(resp *http.Response, err error) outcome {
	switch {
	case resp == nil && (err == nil || errors.Is(err, guard.ErrInternal)): // the host was never asked
		return saysNothing
	case t.BackOff != nil:
		if t.BackOff(resp, err) {
			return isRefused
		}
	case resp == nil:
		if request.IsDropped(err) {
			return mayBeOverload
		}
	case request.IsSuccess(resp.StatusCode): // most answers end here, with their header unread
	case request.IsRefusal(resp.StatusCode, date.RetryAfter(resp.Header)):
		return isRefused
	case request.MayBeOverload(resp.StatusCode):
		return mayBeOverload
	}
	if resp == nil {
		return saysNothing
	}
	return isServed
}

// learn takes in the outcome of the request. Either argument may be nil.
func (v *visit) learn(resp *http.Response, err error) {
	switch o := v.t.outcomeOf(resp, err); {
	case o == isRefused || o == mayBeOverload:
		v.learnFailure(o, resp)
	case o == isServed && v.wasTroubled:
		url := v.urlHash()
		v.update(func(h *hostQueue, now instant) {
			h.noteSuccess(now, v.started, url)
			h.wakeFirst() // its delay may be shorter now
		})
	}
}

func (v *visit) learnFailure(o outcome, resp *http.Response) {
	var status int
	var retryAfter, eased time.Duration
	if resp != nil {
		status, retryAfter = resp.StatusCode, min(date.RetryAfter(resp.Header), maxRetry)
	}
	reportOf(v.req).heldAfter.Store(int32(cmp.Or(status, noStatus)))
	url := v.urlHash()
	// Observe hears of a Holder that fails.
	_ = v.hold(context.WithoutCancel(v.req.Context()), status, func(h *host, now instant) (length time.Duration) {
		var rose bool
		if o == isRefused {
			length, rose = h.noteRefusal(now, v.started, url, retryAfter)
		} else {
			length, rose = h.noteOverload(now, v.started, url)
		}
		if rose {
			eased = h.ease.delay
		}
		return length
	})
	if eased > 0 {
		v.observe(Event{Kind: KindEased, Status: status, Duration: eased})
	}
}

// urlHash stands for the request's URL. It is never 0.
func (v *visit) urlHash() uint32 { return uint32(hashOf(v.file.location()+v.target())) | 1 }

// hold applies a change that holds the host for the length that it returns, and tells the fleet, the Store and Observe.
func (v *visit) hold(ctx context.Context, status int, change func(h *host, now instant) time.Duration) error {
	var left time.Duration
	v.update(func(h *hostQueue, now instant) {
		defer h.wakeIfHeldLonger(h.heldUntil)
		left = change(&h.host, now)
		if !h.holdIsGuess { // a guess must not spread
			left = h.heldUntil.since(now)
		}
	})
	_, err := v.callHolder(ctx, left)
	v.storeHold(ctx, left)
	v.observe(Event{Kind: KindHeld, Status: status, Duration: left})
	return err
}

// end stops counting the request as in flight. It must be called once.
func (v *visit) end() { v.cache.hosts.end(v.hash, v.need, v.started) }
