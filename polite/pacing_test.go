package polite_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/polite"
)

func wantDeferred(t *testing.T, err error, d time.Duration) {
	t.Helper()
	equal(t, time.Until(rejection(t, err, polite.ErrDeferred).RetryAt), d)
}

// together runs n calls of f, each begun once the one before is blocked or done.
func together(n int, f func(i int)) (wait func()) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { f(i) })
		synctest.Wait()
	}
	return wg.Wait
}

func TestWaitersMeetNewRules(t *testing.T) {
	for name, c := range map[string]struct {
		file string
		want []float64
	}{
		"closed":       {"Disallow: /", []float64{0}},
		"longer delay": {"Crawl-delay: 1000", []float64{0, 1000, 2000}},
		"slow renewal": {"Crawl-delay: 600", []float64{0, 620, 1220}},
	} {
		inBubble(t, name, func(t *testing.T) {
			s := newSite(nil)
			s.file = func(w http.ResponseWriter, r *http.Request) {
				if time.Since(s.start) == 0 {
					answer(200, rules+"Crawl-delay: 600", "Cache-Control", "max-age=60")(w, r)
					return
				}
				time.Sleep(20 * time.Second)
				answer(200, rules+c.file)(w, r)
			}
			client := s.client(&polite.Transport{MaxWait: time.Hour})
			together(3, func(int) {
				if err := get(client, home); err != nil {
					rejection(t, err, polite.ErrDisallowed)
				}
			})()
			s.wantStarts(t, c.want...)
		})
	}
}

func TestRedirectMayWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 2"))
		wantSent(t, get(s.client(&polite.Transport{MaxWait: -1, MaxPerHost: 1}), home+"?to=/dir/"))
		s.wantStarts(t, 0, 2)
		e := rejection(t, get(s.client(&polite.Transport{MinDelay: 61 * time.Second}), home+"?to=/dir/"), polite.ErrDeferred)
		equal(t, e.URL, home+"dir/")
	})
}

func TestMaxDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 999999999"))
		for _, minDelay := range []time.Duration{0, 30 * time.Second} {
			client := s.client(&polite.Transport{MaxDelay: 10 * time.Second, MinDelay: minDelay})
			wantSent(t, get(client, "http://a.test:81/"))
			wantSent(t, get(client, "http://a.test.:81/"))
		}
		s.wantStarts(t, 0, 10, 10, 40)
	})
}

func TestLongerDelayThatComesNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, cache := newSite(answer(200, rules)), new(polite.Cache)
		wantSent(t, get(s.client(&polite.Transport{Cache: cache, MinDelay: time.Second}), home))
		time.Sleep(time.Minute)
		wantDeferred(t, get(s.client(&polite.Transport{Cache: cache, MinDelay: time.Hour}), home), 59*time.Minute)
	})
}

func TestHoldsOutliveAFullTable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		client := s.client(&polite.Transport{Cache: &polite.Cache{MaxBytes: 8 << 10}})
		for i := range 200 {
			s.page = nil
			if i == 0 || i >= 100 {
				s.page = answer(429, "", "Retry-After", "3600")
			}
			if err := get(client, origin(i)); err != nil {
				t.Error(err)
			}
		}
		for _, i := range []int{0, 100, 110} {
			wantDeferred(t, get(client, origin(i)), time.Hour)
		}
	})
}

func TestHostsWithoutADelayAreDroppedFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, cache := newSite(answer(200, rules)), &polite.Cache{MaxBytes: 8 << 10}
		slow, quick := s.client(&polite.Transport{Cache: cache, MinDelay: time.Hour}), s.client(&polite.Transport{Cache: cache})
		wantSent(t, get(slow, home))
		for i := range 100 {
			time.Sleep(time.Second)
			wantSent(t, get(quick, origin(i)))
		}
		wantDeferred(t, get(slow, home), time.Hour-100*time.Second)
		wantSent(t, get(slow, "http://new.test/"))
	})
}

func TestPacing(t *testing.T) {
	for name, c := range map[string]struct {
		file     string
		minDelay time.Duration
		want     []float64
	}{
		"none":                   {"", 0, []float64{0, 0, 0}},
		"Crawl-delay":            {"Crawl-delay: 2.5", time.Second, []float64{0, 2.5, 5}},
		"MinDelay":               {"Crawl-delay: 2", 3 * time.Second, []float64{0, 3, 6}},
		"Request-rate":           {"Request-rate: 1/10s\nCrawl-delay: 2", 0, []float64{0, 10, 20}},
		"a shorter Request-rate": {"Request-rate: 60/1m\nCrawl-delay: 2", 0, []float64{0, 2, 4}},
		"the first valid rate":   {"Request-rate: 1/9 0800-0900\nRequest-rate: 2/8\nRequest-rate: 1/7", 0, []float64{0, 4, 8}},
		"another agent's rate":   {"User-agent: BarBot\nRequest-rate: 1/9\nUser-agent: FooBot", 0, []float64{0, 0, 0}},
		"another agent's":        {"User-agent: BarBot\nCrawl-delay: 9\nUser-agent: FooBot", 0, []float64{0, 0, 0}},
	} {
		inBubble(t, name, func(t *testing.T) {
			s := newSite(answer(200, rules+c.file))
			client := s.client(&polite.Transport{MinDelay: c.minDelay})
			var wg sync.WaitGroup
			for _, url := range []string{home, "https://a.test/", "http://A.test:80/"} {
				wg.Go(func() { wantSent(t, get(client, url)) })
			}
			wg.Wait()
			s.wantStarts(t, c.want...)
		})
	}
	inBubble(t, "hops count, rejections and other hosts do not", func(t *testing.T) {
		s := newSite(answer(200, rules))
		client := s.client(&polite.Transport{MinDelay: time.Second})
		rejection(t, get(client, home+"private"), polite.ErrDisallowed)
		wantSent(t, get(client, home+"?to=/b"))
		wantSent(t, get(client, "http://b.test/"))
		s.wantStarts(t, 0, 1, 1)
	})
	inBubble(t, "the longer of two gaps", func(t *testing.T) {
		s := newSite(answer(200, rules))
		cache := s.cache()
		quick, slow := s.client(&polite.Transport{Cache: cache, MinDelay: time.Second}), s.client(&polite.Transport{Cache: cache, MinDelay: 10 * time.Second})
		for _, client := range []*http.Client{quick, slow, quick, quick} {
			wantSent(t, get(client, home))
		}
		s.wantStarts(t, 0, 10, 20, 21)
	})
}

func TestFarTurnIsDeferredAndNotTaken(t *testing.T) {
	for name, c := range map[string]struct{ maxWait, timeout, delay time.Duration }{
		"default MaxWait":  {0, 0, 61 * time.Second},
		"MaxWait":          {5 * time.Second, 0, 6 * time.Second},
		"never wait":       {-1, 0, time.Second},
		"half the Timeout": {0, 5 * time.Second, 2501 * time.Millisecond},
	} {
		inBubble(t, name, func(t *testing.T) {
			s := newSite(answer(200, fmt.Sprint(rules, "Crawl-delay: ", c.delay.Seconds())))
			client := s.client(&polite.Transport{MaxWait: c.maxWait})
			client.Timeout = c.timeout
			wantSent(t, get(client, home))
			for range 3 {
				e := rejection(t, get(client, home), polite.ErrDeferred)
				equal(t, []time.Duration{time.Since(s.start), time.Until(e.RetryAt)}, []time.Duration{0, c.delay})
				equal(t, e.Decision.Allowed, true)
			}
			time.Sleep(c.delay)
			wantSent(t, get(client, home))
			s.wantStarts(t, 0, c.delay.Seconds())
		})
	}
}

func TestAbsurdDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 1e99"))
		client := s.client(&polite.Transport{})
		wantSent(t, get(client, home))
		time.Sleep(2 * day)
		if e := rejection(t, get(client, home), polite.ErrDeferred); time.Until(e.RetryAt) != day {
			t.Errorf("RetryAt is %v off", time.Until(e.RetryAt))
		}
		s.file = answer(200, rules+"Crawl-delay: 1")
		time.Sleep(day)
		wantSent(t, get(client, home))
	})
}
