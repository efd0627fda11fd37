package polite

// This file is the first stage of a visit where a Pacer gives out the turns.

import (
	"context"
	"fmt"
	"time"

	"github.com/robots/robots/internal/request"
)

// lapse is how long a request may be kept after its turn came. Other machines
// count their delay from the turn, so past that it must take another.
const lapse = time.Millisecond

func (v *visit) takeSharedTurn(gap time.Duration) (ready bool, err error) {
	ctx := v.req.Context()
	hasTurn := gap <= v.gap && time.Since(v.turn) <= lapse
	held, err := v.shareHold(ctx, 0)
	if err != nil && gap > 0 {
		return false, v.pacerFailed(err)
	}
	held = max(held, v.cache.hosts.reserve(v.host, 0, 0))
	if held > 0 {
		v.turn = time.Time{}
		return false, v.sleep(held, v.patience())
	}
	if hasTurn || gap == 0 {
		return true, nil
	}

	most := v.patience()
	brief, cancel := context.WithTimeout(ctx, backendTimeout)
	wait, ok, err := v.t.Pacer.Reserve(brief, v.host.name, gap, most)
	cancel()
	switch {
	case err != nil:
		v.observeFailure(ctx, err)
		return false, v.pacerFailed(err)
	case !ok:
		return false, &deferral{wait: wait}
	case wait <= 0:
		return true, nil
	}
	err = v.sleep(wait, wait)
	v.turn, v.gap = time.Now(), gap
	return false, err
}

// shareHold holds the host for d across the fleet, and returns how long it is held there.
func (v *visit) shareHold(ctx context.Context, d time.Duration) (left time.Duration, err error) {
	holder, ok := v.t.Pacer.(Holder)
	if !ok {
		return 0, nil
	}
	// A Holder that hangs is not asked again for a while, or it would slow every request.
	if until := v.t.holderHangs.Load(); until != nil && d == 0 && time.Now().Before(*until) {
		return 0, context.DeadlineExceeded
	}
	timeout := backendTimeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline)/2)
	}
	brief, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	left, err = holder.Hold(brief, v.host.name, d)
	if err == nil {
		return left, nil
	}
	if timeout == backendTimeout && brief.Err() != nil && ctx.Err() == nil {
		until := time.Now().Add(pacerRetry)
		v.t.holderHangs.Store(&until)
	}
	v.observeFailure(ctx, err)
	return 0, err
}

func (v *visit) observeFailure(ctx context.Context, err error) {
	if ctx.Err() == nil { // or else the Pacer is not to blame
		v.t.observe(v.req, Event{Kind: KindStoreFailed, Err: err})
	}
}

func (v *visit) pacerFailed(err error) error {
	if v.req.Context().Err() != nil {
		return request.ContextError(v.req.Context())
	}
	return &deferral{pacerRetry, fmt.Errorf("the pacer is unreachable: %w", err)}
}
