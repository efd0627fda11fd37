package source

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
)

func TestFileIsFetchedAgainAfterADayAndAnOutageSooner(t *testing.T) {
	for status, want := range map[int][]int{200: {0, 1440}, 404: {0, 1440}, 503: {0, 1, 3, 7, 15, 31, 63, 123, 183}} {
		synctest.Test(t, func(t *testing.T) {
			var minutes []int
			start := time.Now()
			sites := NewSites(&Loader{Web: fixture.Fake(func(w http.ResponseWriter, _ *http.Request) {
				minutes = append(minutes, int(time.Since(start).Minutes()))
				w.WriteHeader(status)
			})}, Ways{Ours: true})
			for range want[len(want)-1] + 1 {
				if _, err := sites.Get(t.Context(), "http://a.test"); err != nil {
					t.Fatal(err)
				}
				time.Sleep(time.Minute)
			}
			if !slices.Equal(minutes, want) {
				t.Errorf("with status %d, it was fetched at %v", status, minutes)
			}
		})
	}
}

func TestCacheStaysWithinItsBound(t *testing.T) {
	c := newCache(10_000)
	for i := range 100 {
		c.add(strings.Repeat("a", i%20), cached{site: &Site{bytes: 1000}})
		if c.bytes > 10_000 || c.hasDropped != (i >= 5) {
			t.Fatalf("after %d sites: %d bytes", i+1, c.bytes)
		}
	}
	if c.entries.Len() != 5 {
		t.Errorf("%d sites are kept", c.entries.Len())
	}
}

func TestLastGoodFileOutlastsAnOutageFor30Days(t *testing.T) {
	const day = 24 * time.Hour
	for status, want := range map[int][]int{
		503: {200, 200, 503},
		403: {200, 200, 403}, // a firewall's, which says nothing of the file
		404: {404, 404, 404},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			sites := NewSites(&Loader{Web: fixture.Fake(func(w http.ResponseWriter, _ *http.Request) {
				if time.Since(start) > 0 {
					w.WriteHeader(status)
				}
			})}, Ways{Ours: true})
			var got []int
			for _, pause := range []time.Duration{day, 28 * day, day, 0} {
				site, err := sites.Get(t.Context(), "http://a.test")
				if err != nil {
					t.Fatal(err)
				}
				got = append(got, site.Ours.Policy.Status())
				time.Sleep(pause)
			}
			if !slices.Equal(got[1:], want) {
				t.Errorf("once the site answers %d, the files that serve have the statuses %v", status, got[1:])
			}
		})
	}
}

func TestRetryAfterIsObeyed(t *testing.T) {
	for retryAfter, want := range map[string][]int{"5400": {0, 90, 180}, "5": {0, 1, 2}, "9999999": {0, 1440, 2880}, "0": {0, 1, 3}} {
		for _, isCrowded := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				var minutes []int
				start := time.Now()
				sites := NewSites(&Loader{Web: fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
					if r.Host == "a.test" {
						minutes = append(minutes, int(time.Since(start).Minutes()))
						w.Header().Set("Retry-After", retryAfter)
						w.WriteHeader(http.StatusTooManyRequests)
					}
				})}, Ways{Google: true})
				if isCrowded && retryAfter != "0" { // the other site pushes this one out
					sites.cache.maxBytes = 1
				}
				for range want[len(want)-1] + 1 {
					for _, origin := range []string{"http://a.test", "http://b.test"} {
						if _, err := sites.Get(t.Context(), origin); err != nil {
							t.Fatal(err)
						}
					}
					time.Sleep(time.Minute)
				}
				if !slices.Equal(minutes, want) {
					t.Errorf("after %q, it was fetched at %v", retryAfter, minutes)
				}
			})
		}
	}
}
