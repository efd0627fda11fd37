package polite_test

// This file is about the holds that a Store keeps for the next run.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

const homeHoldKey = "hold#a.test"

// run returns the client of a process that has just started.
func (s *site) run(st polite.Store) (*http.Client, *polite.Transport) {
	transport := &polite.Transport{Cache: &polite.Cache{Store: st}}
	return s.client(transport), transport
}

func getAfterRestart(s *site, st polite.Store, url string) error {
	client, _ := s.run(st)
	return get(client, url)
}

func TestRestartBreaksNoLongHold(t *testing.T) {
	for name, maxAge := range map[string]string{"with a fresh file": "86400", "with a stale file": "60"} {
		inBubble(t, name, func(t *testing.T) {
			s, st := newSite(answer(200, rules, "Cache-Control", "max-age="+maxAge)), newStore()
			s.page = answer(429, "", "Retry-After", "5400")
			wantSent(t, getAfterRestart(s, st, home))
			equal(t, st.ttl, 90*time.Minute)
			s.page = nil
			time.Sleep(30 * time.Minute)
			client, _ := s.run(st)
			together(20, func(int) { wantDeferred(t, get(client, "https://A.test./other"), time.Hour) })()
			wantReason(t, getAfterRestart(s, st, home), polite.ReasonHold)
			s.wantFetches(t, 1)
			wantSent(t, getAfterRestart(s, st, "http://b.test/"))
			time.Sleep(time.Hour)
			wantSent(t, getAfterRestart(s, st, home))
			s.wantStarts(t, 0, 1800, 5400)
		})
	}
}

func TestRestartBreaksNoRetryAfterOnRobotsTxt(t *testing.T) {
	for _, hasFile := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			s, st := newSite(answer(200, rules)), newStore()
			if hasFile {
				wantSent(t, getAfterRestart(s, st, home))
				time.Sleep(day)
			}
			s.file = answer(503, "", "Retry-After", "5400")
			_ = getAfterRestart(s, st, home)
			before := len(s.fetches)
			s.file = answer(200, rules)
			time.Sleep(30 * time.Minute)
			if err := getAfterRestart(s, st, home); hasFile { // the last good file serves, as it would with no restart
				wantSent(t, err)
			} else {
				wantDeferred(t, err, time.Hour)
			}
			c := s.cacheOn(st)
			state(t, c)
			s.wantFetches(t, before)
			s.wantNextFetch(t, c, time.Hour)
		})
	}
}

func TestRetryAfterOnRobotsTxtIsOverOnceTheSiteHasAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, st := newSite(answer(503, "", "Retry-After", "86400")), newStore()
		c := s.cacheOn(st)
		equal(t, state(t, c), "closed")
		time.Sleep(time.Minute)
		s.file = answer(200, rules, "Cache-Control", "max-age=60")
		c.Forget(home)
		equal(t, state(t, c), "rules")
		time.Sleep(time.Hour)
		s.file = answer(200, "")
		equal(t, state(t, s.cacheOn(st)), "open") // after a restart
	})
}

func TestStoredHoldIsReadHoweverTheFileCame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, st := newSite(answer(200, rules)), newStore()
		byFolder := func(r *http.Request) string { return r.URL.Path }
		_, transport := s.run(st)
		transport.HostKey = byFolder
		wantSent(t, transport.Hold(t.Context(), home+"shop", time.Hour))

		client, transport := s.run(st)
		transport.HostKey = byFolder
		_, err := transport.Policy(t.Context(), home)
		wantSent(t, errors.Join(err, get(client, home+"blog")))
		wantDeferred(t, get(client, home+"shop"), time.Hour)

		_, transport = s.run(st)
		transport.HostKey = byFolder
		_, err = transport.Admit(t.Context(), "http://b.test/shop")
		wantDeferred(t, err, time.Hour)
	})
}

func TestOnlyLongHoldsAreStoredAndNoneIsShortened(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, st := newSite(answer(200, rules)), newStore()
		hold := func(d time.Duration) {
			_, transport := s.run(st)
			wantSent(t, transport.Hold(t.Context(), home, d))
		}
		hold(59 * time.Second)
		equal(t, len(st.values), 0)
		hold(time.Minute)
		equal(t, len(st.values), 1)
		hold(5 * time.Hour)
		hold(time.Hour)
		wantDeferred(t, getAfterRestart(s, st, home), 5*time.Hour)
	})
}

func TestHoldsThatAreStoredTogetherLeaveTheLongest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, st := newSite(answer(200, rules)), newStore()
		_, transport := s.run(slowToSet{st})
		together(2, func(i int) { wantSent(t, transport.Hold(t.Context(), home, time.Duration(1+i)*time.Hour)) })()
		e := rejection(t, getAfterRestart(s, st, home), polite.ErrDeferred)
		equal(t, e.RetryAt.Sub(s.start), 2*time.Hour)
	})
}

// slowToSet takes longer to set a value of under 90 minutes.
type slowToSet struct{ *store }

func (s slowToSet) Set(ctx context.Context, key string, value []byte, ttl time.Duration) error {
	if ttl < 90*time.Minute {
		time.Sleep(time.Second)
	}
	return s.store.Set(ctx, key, value, ttl)
}

func TestWarmRequestNeverTouchesTheStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		s, st := newSite(answer(200, rules)), newStore()
		st.fail = func(context.Context) error { calls.Add(1); time.Sleep(time.Millisecond); return nil }
		client, transport := s.run(st)
		transport.Cache.MaxBytes = 1 << 20 // for more files than whole hosts
		together(100, func(int) { wantSent(t, get(client, home)) })()
		equal(t, calls.Load(), 4) // the host's hold, the file, its Retry-After, and the new file
		for i := range 250 {
			wantSent(t, get(client, origin(i)))
		}
		calls.Store(0)
		s.page = answer(429, "")
		wantSent(t, errors.Join(get(client, home), get(client, home)))
		equal(t, calls.Load(), 0)
	})
}

func TestBadHoldIsAMiss(t *testing.T) {
	sealed := func(version int, since, until string) []byte {
		rest := fmt.Sprintf(`{"since":"%sT00:00:00Z","until":"%sT01:00:00Z"}`+"\n", since, until)
		return fmt.Appendf(nil, "robots-hold/%d %08x\n%s", version, crc32.ChecksumIEEE([]byte(rest)), rest)
	}
	const today = "2000-01-01"
	good := sealed(1, today, today)
	for name, c := range map[string]struct {
		value []byte
		fail  func(context.Context) error
		want  time.Duration
	}{
		"good":           {good, nil, time.Hour},
		"for years":      {sealed(1, today, "9999-01-01"), nil, day},
		"for years, old": {sealed(1, "1999-12-31", "9999-01-01"), nil, 0},
		"future":         {sealed(1, "2001-01-01", "2001-01-01"), nil, 0},
		"junk":           {[]byte("junk"), nil, 0},
		"a file":         {[]byte(fixture.Read(t, "testdata/v1.bin")), nil, 0},
		"cut":            {good[:len(good)-1], nil, 0},
		"altered":        {bytes.Replace(good, []byte("T01"), []byte("T02"), 1), nil, 0},
		"later version":  {sealed(2, today, today), nil, 0},
		"no date":        {sealed(1, today, "soon"), nil, 0},
		"down":           {good, func(context.Context) error { return errors.New("down") }, 0},
		"hanging":        {good, func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }, 0},
	} {
		for _, key := range []string{homeHoldKey, "hold#" + homeKey} {
			inBubble(t, name, func(t *testing.T) {
				st := newStore()
				st.values[key] = c.value
				if c.fail != nil {
					st.fail = c.fail
				}
				if err := getAfterRestart(newSite(answer(200, rules)), st, home); c.want == 0 {
					wantSent(t, err)
				} else {
					wantDeferred(t, err, c.want)
				}
			})
		}
	}
}

func TestHoldThatCouldNotBeReadIsReadAgain(t *testing.T) {
	for name, crowd := range map[string]int{"one by one": 1, "all in the queue": 50} {
		inBubble(t, name, func(t *testing.T) {
			s, st := newSite(answer(200, rules+"Crawl-delay: 1")), newStore()
			_, before := s.run(st)
			wantSent(t, before.Hold(t.Context(), home, day))
			var reads atomic.Int32
			st.fail = func(context.Context) error { return map[int32]error{1: errors.New("down")}[reads.Add(1)] }
			client, _ := s.run(st)
			served, deferred := withWorkers(client, home, crowd, 50)
			if served > 6 || served+deferred != 50 {
				t.Errorf("%d pages were served, and %d deferred", served, deferred)
			}
		})
	}
}

func TestStoreThatHangsForGoodTakesLittleOfACrawl(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, st := newSite(answer(200, rules)), newStore()
		s.page, st.fail = after(time.Second, answer(200, "")), func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
		client, _ := s.run(st)
		if served, _ := withWorkers(client, home, 1, 200); served != 200 || time.Since(s.start) > 230*time.Second {
			t.Errorf("%d pages took %v", served, time.Since(s.start))
		}
	})
}

func TestStoreThatHangsLeavesHalfOfATimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, st := newSite(answer(200, rules)), newStore()
		client, transport := s.run(st)
		_, err := transport.Policy(t.Context(), home) // so that only the hold is left to read
		st.fail = func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
		client.Timeout = time.Second
		wantSent(t, errors.Join(err, get(client, home)))
		s.wantStarts(t, 0.5)
	})
}

func TestCallerWhoLeavesLosesNoStoredHold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, st := newSite(answer(200, rules)), newStore()
		st.values[homeHoldKey] = []byte(fixture.Read(t, "testdata/hold-v1.bin"))
		st.fail = func(ctx context.Context) error { time.Sleep(time.Second); return ctx.Err() }
		client, _ := s.run(st)
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Millisecond, cancel)
		wait := together(1, func(int) { _ = do(client, newRequest(t, "", home, nil).WithContext(ctx)) })
		wantReason(t, get(client, home), polite.ReasonHold)
		wait()
	})
}

// Users hold values like this one. The fixture must never change.
func TestHoldOfVersion1Opens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, st := newSite(answer(200, rules)), newStore()
		st.values[homeHoldKey] = []byte(fixture.Read(t, "testdata/hold-v1.bin"))
		wantDeferred(t, getAfterRestart(s, st, home), time.Hour)
		s.wantFetches(t, 0)
	})
}
