package polite_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

const homeKey = "http://a.test/robots.txt#FooBot%2F1.0"

type store struct {
	mu     sync.Mutex
	values map[string][]byte
	ttl    time.Duration
	fail   func(context.Context) error
}

func newStore() *store {
	return &store{values: map[string][]byte{}, fail: func(context.Context) error { return nil }}
}

func (s *store) Get(ctx context.Context, key string) ([]byte, error) {
	err := s.fail(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.values[key], err
}

func (s *store) Set(ctx context.Context, key string, value []byte, ttl time.Duration) error {
	s.mu.Lock()
	s.values[key], s.ttl = value, ttl
	s.mu.Unlock()
	return s.fail(ctx)
}

func (s *site) cacheOn(st *store) *polite.Cache {
	c := s.cache()
	c.Store = st
	return c
}

func TestStoreIsShared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, st := newSite(answer(200, rules, "ETag", `"1"`)), newStore()
		first, second := s.cacheOn(st), s.cacheOn(st)
		state(t, first)
		time.Sleep(time.Hour)
		equal(t, state(t, second), "rules")
		s.wantFetches(t, 1)
		equal(t, st.ttl, 30*day)

		// One revalidates for all.
		s.file = answer(304, "")
		s.wantNextFetch(t, second, 23*time.Hour)
		equal(t, []string{state(t, first), state(t, s.cacheOn(st))}, []string{"rules", "rules"})
		s.wantFetches(t, 2)

		// Each has its own MaxAge, and each agent its own value.
		short, other := s.cacheOn(st), s.cacheOn(st)
		short.MaxAge, other.UserAgent = time.Minute, "Bar Bot\n"
		s.wantNextFetch(t, short, time.Minute)
		s.file = answer(404, "")
		equal(t, []string{state(t, other), state(t, s.cacheOn(st))}, []string{"open", "rules"})
		equal(t, st.values["http://a.test/robots.txt#Bar+Bot%0A"] != nil, true)

		// A newcomer finds the last good copy during an outage.
		s.file = answer(503, "")
		time.Sleep(29 * day)
		equal(t, []string{state(t, s.cacheOn(st)), state(t, s.cacheOn(st))}, []string{"rules", "rules"})
		time.Sleep(day)
		equal(t, state(t, s.cacheOn(st)), "closed")
	})
}

func TestOlderStoredCopyIsIgnored(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, st := newSite(answer(200, "")), newStore()
		c := s.cacheOn(st)
		state(t, c)
		older := st.values[homeKey]
		s.file = answer(200, rules)
		s.wantNextFetch(t, c, day)
		s.file, st.values[homeKey] = answer(503, ""), older
		s.wantNextFetch(t, c, day)
		equal(t, state(t, c), "rules")
	})
}

func TestStoredBodyIsCapped(t *testing.T) {
	s, st := newSite(answer(200, rules+strings.Repeat("Allow: /public\n", 100_000))), newStore()
	state(t, s.cacheOn(st))
	p, err := s.cacheOn(st).Get(t.Context(), home)
	if size := len(st.values[homeKey]); err != nil || !p.Truncated() || size > robots.MaxSize+1000 {
		t.Errorf("%d bytes stored; truncated %v, error %v", size, p.Truncated(), err)
	}
	s.wantFetches(t, 1)
}

func TestBadStoreIsAMiss(t *testing.T) {
	sealed := func(version int, rest string) []byte {
		return fmt.Appendf(nil, "robots/%d %08x\n%s", version, crc32.ChecksumIEEE([]byte(rest)), rest)
	}
	const rest = `{"status":200,"fetched":"2000-01-01T00:00:00Z","expires":"2000-01-02T00:00:00Z"}` + "\n# open\n"
	good := sealed(1, rest)
	for name, c := range map[string]struct {
		value []byte
		fail  func(context.Context) error
		want  string
	}{
		"good":          {good, nil, "open"},
		"junk":          {[]byte("junk"), nil, "rules"},
		"cut":           {good[:len(good)-1], nil, "rules"},
		"altered":       {bytes.Replace(good, []byte("200,"), []byte("404,"), 1), nil, "rules"},
		"later version": {sealed(2, rest), nil, "rules"},
		"no JSON":       {sealed(1, "x\n"), nil, "rules"},
		"no status":     {sealed(1, strings.Replace(rest, "status", "state", 1)), nil, "rules"},
		"gzip data":     {sealed(1, strings.Replace(rest, "# open", "\x1F\x8B", 1)), nil, "rules"},
		"429":           {sealed(1, strings.Replace(rest, "200,", "429,", 1)), nil, "rules"},
		"future":        {sealed(1, strings.ReplaceAll(rest, "2000", "2001")), nil, "rules"},
		"down":          {good, func(context.Context) error { return errors.New("down") }, "rules"},
		"hanging":       {good, func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }, "rules"},
	} {
		inBubble(t, name, func(t *testing.T) {
			st := newStore()
			st.values[homeKey] = c.value
			if c.fail != nil {
				st.fail = c.fail
			}
			equal(t, state(t, newSite(answer(200, rules)).cacheOn(st)), c.want)
		})
	}
}

// Users hold values like this one. The fixture must never change.
func TestVersion1Opens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, st := newSite(answer(304, "")), newStore()
		st.values[homeKey] = []byte(fixture.Read(t, "testdata/v1.bin"))
		c := s.cacheOn(st)
		p, err := c.Get(t.Context(), home)
		wantSent(t, err)
		equal(t, p.Status(), 200)
		equal(t, p.Records("disallow"), []robots.Record{{Line: 2, Key: "disallow", Value: "/private"}, {Line: 3, Key: "disallow", Value: "/caf\xE9"}})
		equal(t, p.Sitemaps(), []string{home + "map.xml"})
		s.wantFetches(t, 0)
		s.wantNextFetch(t, c, time.Hour)
		equal(t, s.fetches[0].Header.Get("If-None-Match"), `"abc"`)
		equal(t, s.fetches[0].Header.Get("If-Modified-Since"), httpDate(-day))
		equal(t, state(t, c), "rules")
	})
}

func TestLostValueIsStoredAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, st := newSite(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("ETag", `"1"`)
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(rules))
		}), newStore()
		c := s.cacheOn(st)
		state(t, c)
		clear(st.values)
		s.wantNextFetch(t, c, day)
		equal(t, state(t, s.cacheOn(st)), "rules")
		s.wantFetches(t, 2)
	})
}

// Release 37186af stored answers that today count as an outage.
func TestStoredStatusThatSaysNothing(t *testing.T) {
	for _, code := range []int{202, 407, 408, 421, 425} {
		inBubble(t, fmt.Sprint(code), func(t *testing.T) {
			s, st := newSite(answer(200, rules)), newStore()
			informed := s.cacheOn(st)
			state(t, informed)
			rest := fmt.Sprintf(`{"status":%d,"fetched":"2000-01-02T00:00:00Z","expires":"2000-01-03T00:00:00Z"}`+"\n", code)
			st.values[homeKey] = fmt.Appendf(nil, "robots/1 %08x\n%s", crc32.ChecksumIEEE([]byte(rest)), rest)
			s.file = answer(503, "")
			time.Sleep(day)
			newcomer := s.cacheOn(st)
			p, _ := newcomer.Get(t.Context(), home)
			equal(t, p.Status(), code)
			s.wantFetches(t, 1)
			equal(t, state(t, informed), "rules")
			time.Sleep(day)
			equal(t, state(t, newcomer), "closed")
		})
	}
}

// Release d3104a7 stored a firewall's challenge as a file.
func TestStoredChallengeServesForAnHourAtMost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, st := newSite(answer(200, rules)), newStore()
		rest := `{"status":202,"fetched":"2000-01-01T00:00:00Z","expires":"2000-01-02T00:00:00Z"}` + "\n" + challenge
		st.values[homeKey] = fmt.Appendf(nil, "robots/1 %08x\n%s", crc32.ChecksumIEEE([]byte(rest)), rest)
		time.Sleep(time.Hour)
		equal(t, state(t, s.cacheOn(st)), "rules")
	})
}
