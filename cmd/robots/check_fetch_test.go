package main

import (
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
)

func urlList(urls, hosts int) string {
	var b strings.Builder
	for i := range urls {
		fmt.Fprintf(&b, "http://host-%d.test/%d\n", i*hosts/urls, i)
	}
	return b.String()
}

func TestSitesAreFetchedSideBySide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		running, most, fetches := 0, 0, 0
		var stdout, stderr strings.Builder
		list := urlList(1000, 100)
		a := &app{console: newConsole(strings.NewReader(list+list), &stdout, &stderr, true)}
		a.transport = fixture.Fake(func(_ http.ResponseWriter, r *http.Request) {
			mu.Lock()
			running++
			most, fetches = max(most, running), fetches+1
			wait := time.Duration(100+fetches%7*50) * time.Millisecond
			mu.Unlock()
			if r.Host == "host-3.test" {
				<-r.Context().Done()
			} else {
				time.Sleep(wait)
			}
			mu.Lock()
			running--
			mu.Unlock()
		})
		start := time.Now()
		status := a.run(strings.Fields("check -jobs 8 -timeout 5s"))
		var targets strings.Builder
		for line := range strings.Lines(stdout.String()) {
			targets.WriteString(strings.Split(line, "\t")[1] + "\n")
		}
		if targets.String() != list+list || strings.Count(stdout.String(), "disallowed") != 20 || status != 1 {
			t.Errorf("status %d, and the answers are out of order or wrong", status)
		}
		if most != 8 || fetches != 100 || time.Since(start) > 6*time.Second || !strings.Contains(stderr.String(), "checked: 30, fetching:") {
			t.Errorf("%d fetches, %d at once, in %v; progress %.200q", fetches, most, time.Since(start), &stderr)
		}
	})
}

func TestReadAheadIsBounded(t *testing.T) {
	for _, hosts := range []int{1, 100_000} {
		synctest.Test(t, func(t *testing.T) {
			stdin, stall := strings.NewReader(urlList(100_000, hosts)), make(chan struct{})
			closed, broken := io.Pipe()
			closed.Close()
			a := newApp(stdin, broken, io.Discard)
			a.transport = fixture.Fake(func(_ http.ResponseWriter, r *http.Request) {
				if r.Host == "host-0.test" {
					<-stall
				}
			})
			go a.run([]string{"check"})
			synctest.Wait()
			if read := stdin.Size() - int64(stdin.Len()); read > 256<<10 {
				t.Errorf("%d hosts: %d bytes were read", hosts, read)
			}
			close(stall)
		})
	}
}

func TestVersion(t *testing.T) {
	if stdout, _, status := run("version", ""); !strings.HasPrefix(stdout, "robots ") || !strings.Contains(stdout, runtime.Version()) || status != 0 {
		t.Errorf("status %d: %q", status, stdout)
	}
}

// BenchmarkJobs checks 5,000 URLs on 500 hosts that take 200 ms to answer.
func BenchmarkJobs(b *testing.B) {
	transport := fixture.Serve(b, func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(200 * time.Millisecond)
		io.WriteString(w, shop)
	})
	seconds := func(line string) float64 {
		a, start := newApp(strings.NewReader(urlList(5000, 500)), io.Discard, io.Discard), time.Now()
		a.transport = transport
		if a.run(strings.Fields(line)) != exitOK {
			b.Fatal("a URL is disallowed")
		}
		transport.CloseIdleConnections()
		return time.Since(start).Seconds()
	}
	for b.Loop() {
		one, many := seconds("check -jobs 1"), seconds("check")
		b.ReportMetric(many, "s")
		b.ReportMetric(one/many, "x")
	}
}
