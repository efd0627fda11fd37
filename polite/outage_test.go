package polite_test

// These tests crawl a site that has a bad time, through Do. They give the table in docs/performance.md.

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

func TestOutages(t *testing.T) {
	for _, tr := range fixture.Troubles {
		for _, workers := range []int{1, 8, 500} {
			worst := tr.Worst(t, workers, doWithin(tr.Timeout))
			isSlow := tr.Most.Took > 0 && worst.Took > tr.Most.Took && (tr.TimedWith == 0 || tr.TimedWith == workers)
			t.Logf("%s, %d workers, at worst: %+v", tr.Name, workers, worst)
			if worst.Lost > tr.Most.Lost || tr.Most.WhileDown > 0 && worst.WhileDown > tr.Most.WhileDown || isSlow {
				t.Errorf("that is more than %+v", tr.Most)
			}
		}
	}
}

func doWithin(timeout time.Duration) fixture.NewGet {
	return func(base *http.Transport) func(*http.Request) (*http.Response, error) {
		client := &http.Client{Transport: &polite.Transport{Base: base}, Timeout: timeout}
		return func(req *http.Request) (*http.Response, error) { return polite.Do(client, req) }
	}
}

func TestFirstSecondCostsTwo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := fixture.Outage{Fault: fixture.Refuses, Lasts: time.Second}.Crawl(t, 1, 1, doWithin(0))
		equal(t, got, fixture.Crawl{WhileDown: 1, Took: 2210 * time.Millisecond})
	})
}

func TestRestartOnNginx(t *testing.T) {
	for _, isHTTP2 := range []bool{false, true} {
		const pages = 2000
		halfway := make(chan struct{})
		var asked atomic.Int32
		app := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			if time.Sleep(10 * time.Millisecond); asked.Add(1) == pages/2 {
				close(halfway)
			}
		}))
		defer app.Close()
		nginx := fixture.StartNginx(t, isHTTP2, "", "location / { proxy_pass "+app.URL+"; }", map[string]string{})
		fixture.SetDefaultTransport(t, trustingAll())
		served, start := make(chan int, 1), time.Now()
		go func() { served <- doAtOnce(t, polite.NewClient(agent), nginx.URL, pages) }()
		<-halfway
		nginx.Stop()
		time.Sleep(5 * time.Second)
		nginx.Start()
		equal(t, <-served, pages)
		t.Logf("with HTTP/2 %v, it took %v", isHTTP2, time.Since(start))
	}
}
