package polite_test

import (
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

func TestDenialKeepsAGoodCopy(t *testing.T) {
	for _, status := range []int{400, 401, 403, 406, 430, 451} {
		inBubble(t, fmt.Sprint(status), func(t *testing.T) {
			s, st := newSite(answer(200, rules)), newStore()
			c := s.cacheOn(st)
			state(t, c)
			s.file = answer(status, "")
			s.wantNextFetch(t, c, day)
			equal(t, []string{state(t, c), state(t, s.cacheOn(st))}, []string{"rules", "rules"})

			time.Sleep(30 * day)
			equal(t, state(t, c), "open")
			s.wantNextFetch(t, c, time.Hour)
			s.file = answer(500, "")
			time.Sleep(time.Hour)
			equal(t, state(t, c), "closed")
		})
	}
}

// crowd evicts all that c holds.
func crowd(t *testing.T, c *polite.Cache) {
	for i := range 100 {
		_, _ = c.Get(t.Context(), origin(i))
	}
}

func TestForgetOutlivesEviction(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		c := s.cacheOn(newStore())
		c.MaxBytes = 32 << 10
		state(t, c)
		c.Forget(home)
		crowd(t, c)
		time.Sleep(time.Hour)
		s.file = answer(404, "")
		equal(t, state(t, c), "open")

		crowd(t, c) // the Store's copy is now from after Forget, and will do
		s.file = answer(200, rules)
		equal(t, state(t, c), "open")
	})
}

func TestRetryAfterOutlivesEviction(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(429, "", "Retry-After", "7200"))
		c := s.cache()
		c.MaxBytes = 32 << 10
		state(t, c)
		s.file = answer(200, rules)
		for range 2 {
			crowd(t, c)
			wantDeferred(t, get(s.client(&polite.Transport{Cache: c}), home), 2*time.Hour)
		}
		s.wantNextFetch(t, c, 2*time.Hour)
	})
}

func TestRequestWithItsOwnHost(t *testing.T) {
	s := newSite(func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "User-agent: *\nDisallow: /%s\n", r.Host) })
	base, addresses := fixture.Serve(t, s.serve), map[string]int{}
	transport := &polite.Transport{MinDelay: time.Hour, Cache: &polite.Cache{Store: newStore()}, Base: fixture.RoundTripper(func(r *http.Request) (*http.Response, error) {
		addresses[r.URL.Host+r.URL.Path]++
		return base.RoundTrip(r)
	})}
	as := func(host, url string) error {
		req := newRequest(t, http.MethodGet, url, nil)
		req.Host = host
		return do(&http.Client{Transport: transport}, req)
	}
	rejection(t, as("a.test", "http://server1.test/a.test"), polite.ErrDisallowed)
	rejection(t, as("b.test", "http://server1.test/b.test"), polite.ErrDisallowed)
	wantSent(t, as("a.test", "http://server1.test/b.test"))
	wantSent(t, as("b.test", "http://server1.test/a.test"))
	rejection(t, as("A.test:80", "http://server2.test/"), polite.ErrDeferred)
	transport.Cache.Forget(home)
	rejection(t, as("a.test", "http://server1.test/"), polite.ErrDeferred)
	equal(t, addresses, map[string]int{"server1.test/robots.txt": 3, "server2.test/robots.txt": 1, "server1.test/a.test": 1, "server1.test/b.test": 1})
}

func TestMissingFileReplacesAGoodCopy(t *testing.T) {
	for _, status := range []int{404, 410} {
		synctest.Test(t, func(t *testing.T) {
			s := newSite(answer(200, rules))
			c := s.cache()
			state(t, c)
			s.file = answer(status, "")
			s.wantNextFetch(t, c, day)
			equal(t, state(t, c), "open")
			s.wantNextFetch(t, c, day)
		})
	}
}

func TestFetchKeepsOnlyItsOwnCookies(t *testing.T) {
	s := newSite(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Host == "c.test":
			answer(302, "", "Location", "http://a.test/robots.txt", "Set-Cookie", "step=2")(w, r)
		case r.Header.Get("Cookie") == "":
			answer(302, "", "Location", "/robots.txt", "Set-Cookie", "step=1")(w, r)
		case r.Header.Get("Cookie") == "step=1":
			answer(302, "", "Location", "/robots.txt", "Set-Cookie", "step=2")(w, r)
		default:
			answer(200, rules)(w, r)
		}
	})
	client := &http.Client{Transport: &polite.Transport{Base: fixture.Serve(t, s.serve)}}
	for _, host := range []string{"a.test", "c.test"} {
		req := newRequest(t, http.MethodGet, "http://user:secret@"+host+"/private", nil)
		req.Header.Set("Cookie", "session=1")
		rejection(t, do(client, req), polite.ErrDisallowed)
	}
	var sent []string
	for _, r := range s.fetches {
		sent = append(sent, r.Header.Get("Cookie")+r.Header.Get("Authorization"))
	}
	equal(t, sent, []string{"", "step=1", "step=2", "", "", "step=1", "step=2"})
}

func TestCookiesOfAFetchBelongToItsHost(t *testing.T) {
	s := newSite(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Cookie") == "" {
			answer(302, "", "Location", "/robots.txt", "Set-Cookie", "step=1; Domain=a.test")(w, r)
			return
		}
		answer(200, rules)(w, r)
	})
	req := newRequest(t, http.MethodGet, "http://address.test/private", nil)
	req.Host = "www.a.test"
	rejection(t, do(&http.Client{Transport: &polite.Transport{Base: fixture.Serve(t, s.serve)}}, req), polite.ErrDisallowed)
}

func TestRedirectWithABlankInItsQuery(t *testing.T) {
	client := &http.Client{Transport: &polite.Transport{Base: fixture.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/f" {
			answer(200, rules)(w, r)
			return
		}
		answer(302, "", "Location", "/f?site=my shop")(w, r)
	})}}
	rejection(t, get(client, home+"private"), polite.ErrDisallowed)
	resp, err := client.Get(home)
	wantSent(t, finish(resp, err))
	equal(t, resp.Status+" "+resp.Request.URL.RequestURI(), "200 OK /f?site=my%20shop")
}
