package polite_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/polite"
)

// httpDate is d after the start of a synctest bubble.
func httpDate(d time.Duration) string {
	return time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC).Add(d).Format(http.TimeFormat)
}

func TestOneEntryPerOrigin(t *testing.T) {
	s := newSite(answer(200, rules))
	c := s.cache()
	for _, step := range []struct {
		url     string
		fetches int
	}{
		{"http://bücher.test/a", 1}, {"http://xn--bcher-kva.test:80/b", 1}, {"HTTP://u:p@BÜCHER.test/%zz", 1},
		{"https://bücher.test/", 2}, {"http://bücher.test:8080/", 3}, {"http://www.bücher.test/", 4},
	} {
		if p, err := c.Get(t.Context(), step.url); err != nil || p.Allowed(agent, "/private") || p.Status() != 200 {
			t.Fatalf("%s: %v", step.url, err)
		}
		s.wantFetches(t, step.fetches)
	}
	equal(t, s.fetches[0].UserAgent(), agent)
	if p, err := c.Get(t.Context(), "a.test/"); err == nil || p.Err() == nil || p.Allowed(agent, "/") {
		t.Errorf("an unusable URL gave %v", err)
	}
}

func TestCancellationStaysWithItsCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(10 * time.Second)
			answer(200, rules)(w, r)
		})
		c := s.cache()
		var wg sync.WaitGroup
		wg.Go(func() {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			p, err := c.Get(ctx, home)
			if !errors.Is(err, context.DeadlineExceeded) || p.Allowed(agent, "/") || time.Since(s.start) != time.Second {
				t.Errorf("after %v the first caller got %v", time.Since(s.start), err)
			}
			if _, err := c.Get(ctx, "http://b.test/"); err == nil {
				t.Error("an ended context fetched")
			}
		})
		synctest.Wait()
		for range 8 {
			wg.Go(func() { equal(t, state(t, c), "rules") })
		}
		wg.Wait()
		equal(t, state(t, c), "rules")
		s.wantFetches(t, 1)
	})
}

func TestFreshness(t *testing.T) {
	const cc = "Cache-Control"
	for name, c := range map[string]struct {
		headers      []string
		maxAge, want time.Duration
	}{
		"unstated":            {nil, 0, day},
		"no-cache":            {[]string{cc, "no-cache"}, 0, time.Hour},
		"no-store":            {[]string{cc, "private, No-Store"}, 0, time.Hour},
		"no-store and more":   {[]string{cc, "no-store, max-age=86400"}, 0, time.Hour},
		"no-cache of a field": {[]string{cc, `no-cache="Set-Cookie"`}, 0, day},
		"Age":                 {[]string{cc, "max-age=600", "Age", "200"}, 0, 400 * time.Second},
		"Age past max-age":    {[]string{cc, "max-age=600", "Age", "9999999999999"}, 0, time.Minute},
		"Age within a week":   {[]string{cc, "max-age=604800", "Age", "90000"}, 0, day},
		"Age and Expires":     {[]string{"Expires", httpDate(time.Hour), "Age", "600"}, 0, 50 * time.Minute},
		"max-age":             {[]string{cc, "public, s-maxage=5, max-age=600"}, 0, 10 * time.Minute},
		"as typed":            {[]string{cc, "public", cc, `Max-Age="600" , private`}, 0, 10 * time.Minute},
		"too short":           {[]string{cc, "max-age=0"}, 0, time.Minute},
		"too long":            {[]string{cc, "max-age=99999999999999999999"}, 0, day},
		"malformed":           {[]string{cc, "max-age=soon"}, 0, day},
		"Expires":             {[]string{"Expires", httpDate(time.Hour)}, 0, time.Hour},
		"Date":                {[]string{cc, "max-age=600", "Date", httpDate(-4 * time.Minute), "Age", "60"}, 0, 6 * time.Minute},
		"Date and Expires":    {[]string{"Expires", httpDate(time.Hour), "Date", httpDate(-time.Hour)}, 0, time.Hour},
		"server's clock":      {[]string{"Expires", httpDate(5 * time.Hour), "Date", httpDate(3 * time.Hour)}, 0, 2 * time.Hour},
		"Expires is far":      {[]string{"Expires", httpDate(99 * day)}, 0, day},
		"Expires is 0":        {[]string{"Expires", "0"}, 0, time.Minute},
		"max-age first":       {[]string{"Expires", httpDate(time.Hour), cc, "max-age=120"}, 0, 2 * time.Minute},
		"MaxAge":              {nil, time.Hour, time.Hour},
		"MaxAge is tiny":      {[]string{cc, "max-age=600"}, time.Second, time.Second},
		"MaxAge not floor":    {[]string{cc, "max-age=600"}, time.Hour, 10 * time.Minute},
		"MaxAge too long":     {nil, 7 * day, day},
	} {
		inBubble(t, name, func(t *testing.T) {
			s := newSite(answer(200, rules, c.headers...))
			cache := s.cache()
			cache.MaxAge = c.maxAge
			equal(t, state(t, cache), "rules")
			s.wantNextFetch(t, cache, c.want)
		})
	}
}

func TestRevalidation(t *testing.T) {
	conditions := func(r *http.Request) []string {
		return []string{r.Header.Get("If-None-Match"), r.Header.Get("If-Modified-Since")}
	}
	inBubble(t, "unchanged, then changed", func(t *testing.T) {
		s := newSite(answer(200, rules, "ETag", `"1"`, "Last-Modified", httpDate(-day), "Cache-Control", "max-age=600"))
		c := s.cache()
		state(t, c)
		s.file = answer(304, "")
		s.wantNextFetch(t, c, 10*time.Minute)
		s.file = answer(304, "", "Cache-Control", "max-age=120")
		s.wantNextFetch(t, c, 10*time.Minute)
		equal(t, state(t, c), "rules")
		s.file = answer(200, "")
		s.wantNextFetch(t, c, 2*time.Minute)
		equal(t, state(t, c), "open")
		s.wantNextFetch(t, c, day)
		equal(t, conditions(s.fetches[3]), []string{`"1"`, httpDate(-day)})
		equal(t, conditions(s.fetches[4]), []string{"", ""})
	})
	inBubble(t, "304 unasked", func(t *testing.T) { equal(t, state(t, newSite(answer(304, "")).cache()), "closed") })
	for name, etag := range map[string]string{"control character": "a\x00", "huge": strings.Repeat("a", 5000)} {
		inBubble(t, name, func(t *testing.T) {
			s := newSite(answer(200, rules, "ETag", etag))
			c := s.cache()
			state(t, c)
			s.wantNextFetch(t, c, day)
			equal(t, conditions(s.fetches[1]), []string{"", ""})
		})
	}
	inBubble(t, "304 from another file", func(t *testing.T) {
		s := newSite(answer(200, "", "Last-Modified", httpDate(-day)))
		c := s.cache()
		equal(t, state(t, c), "open")
		s.file = func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Host == "a.test" {
				http.Redirect(w, r, "http://b.test/robots.txt", http.StatusFound)
				return
			}
			http.ServeContent(w, r, "", time.Now().Add(-9*day), strings.NewReader(rules))
		}
		time.Sleep(day)
		equal(t, state(t, c), "rules")
	})
}

func TestOutage(t *testing.T) {
	for name, failure := range map[string]http.HandlerFunc{
		"503": answer(503, ""),
		"429": answer(429, ""),
		"407": answer(407, ""), "408": answer(408, ""), "421": answer(421, ""), "425": answer(425, ""),
		"empty 202": answer(202, ""),
		"challenge": answer(202, challenge),
		"time-out":  func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"still zip": answer(200, "x", "Content-Encoding", "br"),
		"gzip data": answer(200, "\x1F\x8B\x08"),
	} {
		inBubble(t, name, func(t *testing.T) {
			s := newSite(answer(200, rules))
			c := s.cache()
			state(t, c)
			s.file = failure
			equal(t, state(t, s.cache()), "closed")
			time.Sleep(30*day - 31*time.Second - time.Since(s.start))
			equal(t, state(t, c), "rules")
			time.Sleep(31 * time.Second) // within the back-off
			equal(t, state(t, c), "closed")
			s.wantFetches(t, 3)
			s.file = answer(404, "")
			time.Sleep(time.Minute)
			equal(t, state(t, c), "open")
		})
	}
}

func TestBackOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(500, ""))
		c := s.cache()
		state(t, c)
		for seconds := 2 * time.Second; seconds < time.Hour; seconds *= 2 {
			s.wantNextFetch(t, c, seconds)
		}
		for range 70 {
			s.wantNextFetch(t, c, time.Hour)
		}
		s.file = answer(200, rules)
		s.wantNextFetch(t, c, time.Hour)
		s.file = answer(500, "")
		s.wantNextFetch(t, c, day)
		s.wantNextFetch(t, c, time.Minute) // now that a copy serves
		s.wantNextFetch(t, c, 2*time.Minute)
	})
}

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"7200": 2 * time.Hour, "5": time.Minute, "90.5": 91 * time.Second, httpDate(3 * time.Hour): 3 * time.Hour,
		"99999999999": day, httpDate(9 * day): day,
		"0": 2 * time.Second, "-5": 2 * time.Second, "soon": 2 * time.Second, httpDate(-day): 2 * time.Second,
	} {
		inBubble(t, value, func(t *testing.T) {
			s := newSite(answer(429, "", "Retry-After", value))
			c := s.cache()
			e := rejection(t, get(s.client(&polite.Transport{Cache: c}), home), polite.ErrDeferred)
			equal(t, time.Until(e.RetryAt), want)
			equal(t, e.Decision.Err.Error(), "robots.txt is unreachable: HTTP 429 Too Many Requests")
			s.wantNextFetch(t, c, want)
			s.wantStarts(t)
		})
	}
}

func TestForget(t *testing.T) {
	inBubble(t, "asks the site, for every agent and past the Store", func(t *testing.T) {
		s, st := newSite(answer(200, rules)), newStore()
		c := &polite.Cache{Store: st}
		client := s.client(&polite.Transport{Cache: c})
		rejection(t, get(client, home+"private"), polite.ErrDisallowed)
		s.file = answer(404, "")
		c.Forget("http://b.test/")
		c.Forget("no URL")
		rejection(t, get(client, home+"private"), polite.ErrDisallowed)
		c.Forget("HTTP://A.test:80/x")
		wantSent(t, get(client, home+"private"))
		wantSent(t, get(client, home+"private"))
		s.wantFetches(t, 2)

		s.file = answer(200, rules)
		other := s.cacheOn(st)
		other.Forget(home)
		equal(t, state(t, other), "rules")
	})
	inBubble(t, "the old copy covers an outage", func(t *testing.T) {
		s := newSite(answer(200, rules))
		c := s.cacheOn(newStore())
		state(t, c)
		s.file = answer(503, "")
		c.Forget(home)
		equal(t, state(t, c), "rules")
		s.wantFetches(t, 2)
		s.wantNextFetch(t, c, time.Minute)
	})
	inBubble(t, "during a fetch", func(t *testing.T) {
		s := newSite(func(http.ResponseWriter, *http.Request) { time.Sleep(time.Second) })
		c := s.cache()
		go state(t, c)
		synctest.Wait()
		s.file = answer(200, rules)
		c.Forget(home)
		equal(t, state(t, c), "rules")
	})
}

func TestAbandonedFetchesAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var running atomic.Int32
		s := newSite(func(w http.ResponseWriter, r *http.Request) {
			running.Add(1)
			defer running.Add(-1)
			select {
			case <-r.Context().Done():
			case <-time.After(20 * time.Second):
				answer(200, rules)(w, r)
			}
		})
		c := s.cache()
		for range 2 { // the second round finds the places free again
			n := len(s.fetches)
			for i := range 500 {
				ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
				_, _ = c.Get(ctx, origin(n+i))
				cancel()
				if i < 10 { // joining one and leaving it again takes no second place
					ctx, cancel = context.WithTimeout(t.Context(), time.Millisecond)
					_, _ = c.Get(ctx, origin(n+i))
					cancel()
				}
			}
			synctest.Wait()
			equal(t, running.Load(), 32)
			time.Sleep(time.Minute)
		}
		for i, fetches := range map[int]int{0: 0, 499: 1} { // one that finished is kept; one that was cut off is no outage
			n := len(s.fetches)
			if p, _ := c.Get(t.Context(), origin(i)); p.Err() != nil || len(s.fetches) != n+fetches {
				t.Errorf("origin %d: %v", i, p.Err())
			}
		}
	})
}

func TestPanicReachesACaller(t *testing.T) {
	for _, where := range []string{"Base", "Store", "Observe"} {
		inBubble(t, where, func(t *testing.T) {
			broken := where
			fail := func(in string) {
				time.Sleep(time.Second)
				if in == broken {
					panic("broken")
				}
			}
			s, st := newSite(func(http.ResponseWriter, *http.Request) { fail("Base") }), newStore()
			st.fail = func(context.Context) error { fail("Store"); return nil }
			c := s.cacheOn(st)
			var last polite.Event
			c.Observe = func(e polite.Event) { last = e; fail("Observe") }
			results := make(chan string)
			for range 2 {
				go func() {
					defer func() {
						if value := recover(); value != nil {
							results <- fmt.Sprint(value)
						}
					}()
					results <- state(t, c)
				}()
			}
			got := []string{<-results, <-results}
			slices.Sort(got)
			if got[0] != "broken" || !strings.HasPrefix(got[1], "polite: panic while fetching robots.txt: broken") {
				t.Errorf("the callers got %q", got)
			}
			equal(t, last.Kind == polite.KindUnreachable, where != "Observe")
			broken = ""
			equal(t, state(t, c), "open")
		})
	}
}

const challenge = "<!DOCTYPE html>\n<html><script>\nsend(navigator.userAgent)\n</script>Checking your user-agent: please wait</html>"

func TestFileThatComesWith202IsAFile(t *testing.T) {
	equal(t, state(t, newSite(answer(202, "\uFEFF# ours\r\n"+rules)).cache()), "rules")
}
