package polite_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/polite"
)

func wantSilence(t *testing.T, err error) {
	t.Helper()
	if !os.IsTimeout(err) || errors.Is(err, context.Canceled) || !strings.Contains(fmt.Sprint(err), "nothing for 2 minutes") {
		t.Errorf("got %v", err)
	}
}

func TestPageThatNeverAnswersFailsAfterTwoMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 30"))
		client := s.newClient()
		wantSent(t, get(client, home))
		s.page = func(_ http.ResponseWriter, r *http.Request) {
			select {
			case <-r.Context().Done():
			case <-time.After(time.Hour):
			}
		}
		wantSilence(t, get(client, home))
		s.page = nil
		wantSent(t, get(client, home))
		s.wantStarts(t, 0, 30, 152) // the wait for its turn did not count, and the host was held as for a dropped connection
	})
}

func TestDeadlineLiftsNoLimitOnSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		s.page = silentFirst(8)
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		client := s.newClient()
		together(20, func(page int) {
			wantSent(t, finish(polite.Do(client, newRequest(t, "", fmt.Sprint(home, page), nil).WithContext(ctx))))
		})()
		if took := time.Since(s.start); took > 130*time.Second {
			t.Errorf("it took %v", took)
		}
	})
}

func TestMaxSilence(t *testing.T) {
	for limit, isServed := range map[time.Duration]bool{-1: true, 6 * time.Minute: true, 4 * time.Minute: false, time.Second: false} {
		synctest.Test(t, func(t *testing.T) {
			s := newSite(answer(200, rules))
			s.page = after(5*time.Minute, answer(200, ""))
			client := s.client(&polite.Transport{MaxSilence: limit})
			if isServed { // those behind the first eight wait for room for as long
				served, _ := atOnce(client, 20)
				equal(t, served, 20)
			} else if err := get(client, home); !os.IsTimeout(err) || !strings.Contains(err.Error(), limit.String()) || time.Since(s.start) != limit {
				t.Errorf("after %v: %v", time.Since(s.start), err)
			}
		})
	}
}

// dripping returns a body that has a byte after each of pauses.
func dripping(ctx context.Context, pauses ...time.Duration) io.ReadCloser {
	r, w := io.Pipe()
	go func() {
		for _, pause := range pauses {
			select {
			case <-time.After(pause):
				io.WriteString(w, "x")
			case <-ctx.Done():
			}
		}
		w.CloseWithError(ctx.Err())
	}()
	return r
}

func TestSilenceCountsOnlyWhileTheCallerWaits(t *testing.T) {
	const almost = 119 * time.Second
	for name, c := range map[string]struct {
		pauses []time.Duration
		idle   time.Duration // before the caller reads
		isCut  bool
	}{
		"a slow stream":      {pauses: []time.Duration{almost, almost, almost}},
		"a slow caller":      {pauses: []time.Duration{0, almost}, idle: time.Hour},
		"a stream that ends": {pauses: []time.Duration{almost, time.Hour}, isCut: true},
	} {
		inBubble(t, name, func(t *testing.T) {
			start := time.Now()
			client := &http.Client{Transport: &polite.Transport{Cache: newSite(answer(200, rules)).cache(), Base: roundTripper(func(req *http.Request) (*http.Response, error) {
				return &http.Response{StatusCode: http.StatusOK, Body: dripping(req.Context(), c.pauses...), Request: req}, nil
			})}}
			resp, err := client.Get(home)
			if err != nil {
				t.Fatal(err)
			}
			time.Sleep(c.idle)
			body, err := io.ReadAll(resp.Body)
			resp.Body.Close()
			if c.isCut {
				wantSilence(t, err)
				equal(t, time.Since(start), almost+2*time.Minute)
			} else {
				wantSent(t, err)
				equal(t, len(body), len(c.pauses))
			}
			wantSent(t, resp.Request.Context().Err()) // a caller may use it for its next request
		})
	}
}

func TestSlowUploadIsNoSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		s.page = func(_ http.ResponseWriter, r *http.Request) {
			io.Copy(io.Discard, r.Body)
			select {
			case <-r.Context().Done():
			case <-time.After(time.Hour):
			}
		}
		wantSilence(t, do(s.newClient(), newRequest(t, http.MethodPost, home, dripping(t.Context(), time.Minute, 5*time.Minute))))
		equal(t, time.Since(s.start), 8*time.Minute)
	})
}

// A pipe is a body that can be written to, as that of an upgraded connection can.
type pipe struct {
	io.ReadCloser
	io.Writer
}

func TestIdleUpgradeAndLateUploadAreNoSilence(t *testing.T) {
	for _, isUpgrade := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			base := roundTripper(func(req *http.Request) (*http.Response, error) {
				go io.Copy(io.Discard, req.Body) // it goes on after the header has come
				if isUpgrade {
					return &http.Response{StatusCode: 101, Body: pipe{dripping(req.Context(), 2*time.Hour), io.Discard}}, nil
				}
				return &http.Response{StatusCode: 200, Body: dripping(req.Context(), time.Hour)}, nil
			})
			transport := &polite.Transport{Cache: newSite(answer(200, rules)).cache(), Base: base}
			resp, err := transport.RoundTrip(newRequest(t, http.MethodPost, home, dripping(t.Context(), time.Second)))
			if err != nil {
				t.Fatal(err)
			}
			defer resp.Body.Close()
			time.Sleep(time.Hour)
			_, err = io.ReadAll(resp.Body)
			wantSent(t, err)
		})
	}
}
