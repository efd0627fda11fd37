package polite_test

// This file is hosts that share a HostKey.

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/polite"
)

func oneKey(*http.Request) string { return "key" }

// siblings is a site whose hosts are named after their Crawl-delay, as "5.test" is.
func siblings() *site {
	return newSite(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, rules, "Crawl-delay: ", strings.TrimSuffix(r.URL.Hostname(), ".test"))
	})
}

func TestNoSiblingStarves(t *testing.T) {
	for _, hosts := range [][]string{{"0.test", "5.test"}, {"5.test", "0.test"}, {"1.test", "5.test"}, {"0.test", "2.test", "5.test"}, {"4.test", "0.test", "1.test", "5.test", "2.test"}} {
		for _, way := range []string{"never waiting", "waiting a little"} {
			inBubble(t, fmt.Sprint(hosts, way), func(t *testing.T) {
				s := siblings()
				client := s.client(&polite.Transport{HostKey: oneKey, MaxWait: -1})
				if way == "waiting a little" {
					client = s.client(&polite.Transport{HostKey: oneKey, MaxWait: 3 * time.Second})
				}
				var wg sync.WaitGroup
				for i, host := range hosts {
					wg.Go(func() {
						for time.Since(s.start) < 10*time.Minute {
							pause := 2 * time.Second
							if e := new(polite.Error); errors.As(get(client, "http://"+host), &e) {
								pause = time.Until(e.RetryAt)
							}
							time.Sleep(pause + time.Duration(i)*time.Millisecond) // so the first wins every race
						}
					})
				}
				wg.Wait()
				pages := map[string]int{}
				for _, page := range s.pages {
					pages[page.URL.Host]++
				}
				for _, host := range hosts {
					if pages[host] < 15 {
						t.Fatalf("in ten minutes: %v", pages)
					}
				}
			})
		}
	}
}

func TestTurnKeptForASiblingLapses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := siblings()
		client := s.client(&polite.Transport{HostKey: oneKey, MaxWait: -1})
		wantSent(t, get(client, "http://0.test/"))
		wantDeferred(t, get(client, "http://5.test/"), 5*time.Second) // and it never comes back
		wantDeferred(t, get(client, "http://0.test/"), 10*time.Second)
		time.Sleep(10 * time.Second)
		wantSent(t, errors.Join(get(client, "http://0.test/"), get(client, "http://0.test/")))
	})
}

func TestHeldHostIsNotAskedForItsFile(t *testing.T) {
	for _, where := range []string{"here", "in the fleet"} {
		inBubble(t, where, func(t *testing.T) {
			s, shared := newSite(answer(200, rules)), new(fleetPacer)
			transport := &polite.Transport{HostKey: oneKey, Pacer: shared}
			client := s.client(transport)
			if where == "in the fleet" {
				transport = &polite.Transport{HostKey: oneKey, Pacer: shared}
			}
			wantSent(t, transport.Hold(t.Context(), home, time.Hour))
			together(200, func(i int) { wantDeferred(t, get(client, origin(i)), time.Hour) })()
			time.Sleep(time.Hour - 30*time.Second)
			wait := together(3, func(i int) { wantSent(t, get(client, origin(i))) })
			s.wantFetches(t, 0)
			wait()
			s.wantStarts(t, 3600, 3600, 3600)
		})
	}
}

func TestMaxPerHostBoundsFetches(t *testing.T) {
	for _, most := range []int{1, 3} {
		inBubble(t, fmt.Sprint(most), func(t *testing.T) {
			var mu sync.Mutex
			running, peak := 0, 0
			count := func(n int) {
				mu.Lock()
				defer mu.Unlock()
				running += n
				peak = max(peak, running)
			}
			s := newSite(func(http.ResponseWriter, *http.Request) {
				count(1)
				time.Sleep(100 * time.Millisecond)
				count(-1)
			})
			client := s.client(&polite.Transport{HostKey: oneKey, MaxPerHost: most})
			together(400, func(i int) { wantSent(t, get(client, origin(i%200))) })()
			s.wantFetches(t, 200)
			equal(t, peak, most)
			if took, least := time.Since(s.start), 20*time.Second/time.Duration(most); took > least*11/10 {
				t.Errorf("it took %v, and needs %v", took, least)
			}
		})
	}
	inBubble(t, "those who want one file share its fetch, however short their MaxWait", func(t *testing.T) {
		s := newSite(func(w http.ResponseWriter, r *http.Request) { time.Sleep(time.Second); answer(200, rules)(w, r) })
		client := s.client(&polite.Transport{MaxPerHost: 1, MaxWait: -1})
		together(3, func(int) {
			rejection(t, get(client, home+"private"), polite.ErrDisallowed)
		})()
	})
	inBubble(t, "a fetch that its caller has left still counts", func(t *testing.T) {
		s := newSite(func(http.ResponseWriter, *http.Request) { time.Sleep(10 * time.Second) })
		client := s.client(&polite.Transport{HostKey: oneKey, MaxPerHost: 1, MaxWait: -1})
		client.Timeout = time.Second
		equal(t, get(client, origin(1)) != nil, true)
		wantReason(t, get(client, origin(2)), polite.ReasonInFlight)
		time.Sleep(9 * time.Second)
		synctest.Wait()
		wantSent(t, get(client, origin(1)))
	})
}

func TestFirstFetchDoesNotCountAsWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(10 * time.Second)
			answer(200, rules+"Crawl-delay: 2")(w, r)
		})
		client := s.client(&polite.Transport{MaxWait: 3 * time.Second})
		together(2, func(int) { wantSent(t, get(client, home)) })()
		s.wantStarts(t, 10, 12)
	})
}

func TestSiblingsAreAskedBackInTheFuture(t *testing.T) {
	for _, maxWait := range []time.Duration{-1, time.Second, 10 * time.Second, time.Minute} {
		for _, perHost := range []int{0, 2} {
			inBubble(t, fmt.Sprint(maxWait, perHost), func(t *testing.T) {
				s, rng := siblings(), rand.New(rand.NewPCG(1, 28))
				s.page = func(http.ResponseWriter, *http.Request) { time.Sleep(300 * time.Millisecond) }
				client := s.client(&polite.Transport{HostKey: oneKey, MaxWait: maxWait, MaxPerHost: perHost})
				together(30, func(i int) {
					url := fmt.Sprintf("http://%d.test:%d/", []int{0, 1, 2, 5, 10, 30}[rng.IntN(6)], 1000+i)
					for pages := 0; pages < 5; {
						if !sleepIfDeferred(t, get(client, url)) {
							pages++
						}
					}
				})()
				if took := time.Since(s.start); took > 150*30*time.Second {
					t.Errorf("150 pages took %v", took)
				}
			})
		}
	}
}

func TestHostKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, "User-agent: *\nDisallow: /%s\nCrawl-delay: %d", r.URL.Host, len(r.URL.Host)-7)
		})
		transport := &polite.Transport{HostKey: func(r *http.Request) string {
			if strings.HasSuffix(r.URL.Host, ".b.test") {
				return "b.test"
			}
			return ""
		}}
		client := s.client(transport)
		for _, url := range []string{"http://xxxxx.b.test/", "http://y.b.test/xxxxx.b.test", "http://z.b.test/", home, "http://c.test/"} {
			wantSent(t, get(client, url))
		}
		rejection(t, get(client, "http://y.b.test/y.b.test"), polite.ErrDisallowed)
		s.wantStarts(t, 0, 5, 6, 6, 6)
		wantSent(t, transport.Hold(t.Context(), "http://new.b.test/", time.Hour))
		wantDeferred(t, get(client, "http://y.b.test/"), time.Hour)
	})
}
