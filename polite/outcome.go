package polite

// This file tells a host how a request ended.

import (
	"context"
	"net/http"
	"time"

	"github.com/robots/robots/internal/date"
)

// learn takes in the outcome of the request. Either argument may be nil.
func (v *visit) learn(resp *http.Response, err error) {
	switch {
	case v.t.backsOff(resp, err):
		v.learnRefusal(resp)
	case resp != nil && v.wasTroubled:
		url := v.urlHash()
		v.update(func(h *hostQueue, _ instant) {
			h.noteSuccess(v.started, url)
			h.wakeFirst() // its delay may be shorter now
		})
	}
}

func (v *visit) learnRefusal(resp *http.Response) {
	var status int
	var retryAfter, eased time.Duration
	if resp != nil {
		status, retryAfter = resp.StatusCode, min(date.RetryAfter(resp.Header), maxRetry)
	}
	url := v.urlHash()
	// Observe hears of a Holder that fails.
	_ = v.hold(context.WithoutCancel(v.req.Context()), status, func(h *host, now instant) time.Duration {
		length, rose := h.noteRefusal(now, v.started, url, retryAfter)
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
func (v *visit) urlHash() uint32 { return uint32(hashOf(v.file.location+v.target())) | 1 }

// hold applies a change that holds the host for the length that it returns, and tells the fleet and Observe.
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
	v.observe(Event{Kind: KindHeld, Status: status, Duration: left})
	return err
}

// end stops counting the request as in flight. It must be called once.
func (v *visit) end() { v.cache.hosts.end(v.hash, v.need, v.started) }
