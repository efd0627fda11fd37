package polite_test

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

// web answers every request with the next text, and keeps no log.
func web(text func() (string, error)) http.RoundTripper {
	return fixture.RoundTripper(func(*http.Request) (*http.Response, error) {
		body, err := text()
		if err != nil {
			return nil, err
		}
		return &http.Response{StatusCode: 200, Body: io.NopCloser(strings.NewReader(body))}, nil
	})
}

func origin(i int) string { return fmt.Sprintf("http://host-%d.test/", i) }

func wantHeap(t *testing.T, before, maxBytes int64, least float64) {
	t.Helper()
	share := float64(fixture.Heap()-before) / float64(maxBytes)
	t.Logf("the heap is %.2f of MaxBytes", share)
	if share > 1.5 || share < least {
		t.Errorf("the heap is %.2f of MaxBytes", share)
	}
}

var million = flag.Bool("million", false, "give TestManyOrigins a million origins, and TestManyHosts two million hosts")

// The bubble also proves that no goroutine stays behind: it would never end.
func TestManyOrigins(t *testing.T) {
	maxBytes, totals := int64(1<<20), []int{fixture.Scaled(6000, 20_000)}
	if *million {
		maxBytes, totals = 8<<20, []int{100_000, 1_000_000}
	}
	synctest.Test(t, func(t *testing.T) {
		before := fixture.Heap()
		transport := &polite.Transport{
			UserAgent: agent,
			Base:      web(func() (string, error) { return rules + "Crawl-delay: 30\n", nil }),
			Cache:     &polite.Cache{MaxBytes: maxBytes},
		}
		i := 0
		for _, total := range totals {
			for ; i < total; i++ {
				for _, path := range []string{"private", ""} { // the second builds the index
					err := finish(transport.RoundTrip(newRequest(t, http.MethodGet, origin(i)+path, nil)))
					if (err == nil) != (path == "") {
						t.Fatalf("origin %d, path %q: %v", i, path, err)
					}
				}
			}
			wantHeap(t, before, maxBytes, 0.5)
		}
		runtime.KeepAlive(transport)
	})
}

func TestFootprint(t *testing.T) {
	const maxBytes = 2 << 20
	fill := func(t *testing.T, origins int, least float64, path string, text func() (string, error)) {
		before := fixture.Heap()
		c := &polite.Cache{Client: &http.Client{Transport: web(text)}, MaxBytes: maxBytes}
		for i := range origins {
			p, err := c.Get(t.Context(), origin(i))
			wantSent(t, err)
			p.Allowed(fixture.WorstAgent, path)
			p.Allowed(fixture.WorstAgent, path)
		}
		wantHeap(t, before, maxBytes, least)
		runtime.KeepAlive(c)
	}
	t.Run("empty", func(t *testing.T) { fill(t, 10000, 0.5, "/", func() (string, error) { return "", nil }) })
	t.Run("unreachable", func(t *testing.T) {
		fill(t, 1000, 0.5, "/", func() (string, error) { return "", errors.New(strings.Repeat("x", 2000)) })
	})
	t.Run("real", func(t *testing.T) {
		files, i := fixture.Corpus(t), 0
		fill(t, len(files), 0.3, "/", func() (string, error) { i++; return files[i-1].Text, nil })
	})
	if !*fixture.Full {
		return
	}
	const origins = 60
	for _, w := range fixture.WorstCases(robots.MaxSize / 10) {
		t.Run(w.Name, func(t *testing.T) { fill(t, origins, 0, w.Path, func() (string, error) { return w.Text, nil }) })
	}
}

func TestLeastRecentlyUsedGoesFirst(t *testing.T) {
	s := newSite(answer(200, rules))
	c := s.cache()
	c.MaxBytes = 16 << 10
	for i := range 100 {
		state(t, c)
		_, err := c.Get(t.Context(), origin(i))
		wantSent(t, err)
	}
	s.wantFetches(t, 101)
	_, err := c.Get(t.Context(), origin(0))
	wantSent(t, err)
	s.wantFetches(t, 102)

	c = s.cache()
	c.MaxBytes = 1
	equal(t, []string{state(t, c), state(t, c)}, []string{"rules", "rules"})
	s.wantFetches(t, 103)
}

// An origin that is renewed must be charged once, or it would crowd out the others.
func TestRenewalIsNotChargedTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		c := s.cache()
		c.MaxBytes = 16 << 10
		for range 100 {
			state(t, c)
			time.Sleep(24 * time.Hour)
		}
		for i := range 6 {
			_, err := c.Get(t.Context(), origin(i%2))
			wantSent(t, err)
		}
		s.wantFetches(t, 102)
	})
}

func TestEvictionNeverShortensADelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 30\n"))
		client := s.client(&polite.Transport{Cache: &polite.Cache{MaxBytes: 8 << 10}})
		last := map[int]time.Time{}
		for i := range 1000 {
			host := i * i % 101
			wantSent(t, get(client, origin(host)))
			if gap := time.Since(last[host]); gap < 30*time.Second {
				t.Fatalf("request %d came after %v", i, gap)
			}
			last[host] = time.Now()
			time.Sleep(time.Millisecond)
		}
	})
}
