package polite_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/polite"
)

func TestObserve(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, st := newSite(answer(200, rules+"Crawl-delay: 2", "ETag", `"1"`)), newStore()
		var events []string
		transport := &polite.Transport{Cache: &polite.Cache{Store: st}}
		transport.Observe = func(e polite.Event) {
			_, _ = transport.Policy(t.Context(), home) // it would hang under a lock
			events = append(events, fmt.Sprint(e.Kind, " ", strings.TrimPrefix(e.URL, home), " ", e.Status, " ", e.Duration, " ", e.Err != nil))
		}
		client := s.client(transport)
		want := func(path string, want ...string) {
			t.Helper()
			events = nil
			_ = get(client, home+path)
			equal(t, events, want)
		}
		want("private", "fetched robots.txt 200 0s false", "disallowed private 0 0s true")
		want("a")
		s.page = answer(429, "", "Retry-After", "600")
		want("b", "waited b 0 2s false", "held b 429 10m0s false")
		want("c", "deferred c 0 10m0s true")

		s.page, s.file = nil, answer(304, "")
		time.Sleep(day)
		want("d", "revalidated robots.txt 304 0s false")
		var kinds []string
		other := s.cacheOn(st)
		other.Observe = func(e polite.Event) { kinds = append(kinds, e.Kind) }
		client = s.client(&polite.Transport{Cache: other, Observe: transport.Observe})
		want("e")
		equal(t, kinds, []string{"loaded"})

		client, s.file, st.fail = s.client(transport), answer(500, ""), func(context.Context) error { return errors.New("down") }
		time.Sleep(29 * day)
		want("f", "store-failed robots.txt 0 0s true", "unreachable robots.txt 500 1m0s true", "stale robots.txt 500 696h0m0s true")
	})
}

func TestLogValue(t *testing.T) {
	e := polite.Event{Kind: "held", URL: "/\x1b", Status: 429, Duration: time.Second, Err: errors.New("a\nb")}
	equal(t, e.LogValue().String(), `[kind=held url=/\x1b status=429 duration=1s error=a\nb]`)
	equal(t, polite.Event{Kind: "a", URL: "b"}.LogValue().String(), "[kind=a url=b]")
}
