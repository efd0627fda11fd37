package polite_test

import (
	"context"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/polite"
)

func wantReason(t *testing.T, err error, want polite.Reason) {
	t.Helper()
	e := *rejection(t, err, polite.ErrDeferred) // a copy knows it too
	if e.Reason != want || (e.Decision.Err != nil) != (want == polite.ReasonUnreachable) || e.Decision.Err == nil && !strings.HasSuffix(e.Error(), want.String()) {
		t.Errorf("got %v (%d), want %q", &e, e.Reason, want)
	}
}

func TestDeferralSaysWhy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		client := s.client(&polite.Transport{MaxWait: -1, MinDelay: time.Second, MaxPerHost: 1})
		resp, err := client.Get(home)
		wantSent(t, err)
		time.Sleep(time.Second)
		wantReason(t, get(client, home), polite.ReasonInFlight)
		resp.Body.Close()
		wantSent(t, get(client, home))
		wantReason(t, get(client, home), polite.ReasonDelay)
		time.Sleep(time.Second)
		s.page = answer(429, "")
		wantSent(t, get(client, home))
		wantReason(t, get(client, home), polite.ReasonHold)
	})
}

func TestDeferralSaysWhatIsUnreachable(t *testing.T) {
	wantReason(t, get(newSite(answer(503, "")).client(new(polite.Transport)), home), polite.ReasonUnreachable)
	down := pacer(func(context.Context, string, time.Duration, time.Duration) (time.Duration, bool, error) {
		return 0, false, io.EOF
	})
	wantReason(t, get(newSite(answer(200, rules)).client(&polite.Transport{Pacer: down, MinDelay: 1}), home), polite.ReasonUnreachable)
}
