package integration

// This file runs a fleet of real processes: copies of the test binary, each of
// which fetches the URLs that it is sent and answers with a line.

import (
	"bufio"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/robots/robots/polite"
	"github.com/robots/robots/redisstore"
)

const crawlerEnv = "ROBOTS_TEST_REDIS"

func TestMain(m *testing.M) {
	addr := os.Getenv(crawlerEnv)
	if addr == "" {
		os.Exit(m.Run())
	}
	shared := redisstore.New(redis.NewClient(&redis.Options{Addr: addr}))
	client := &http.Client{Transport: &polite.Transport{UserAgent: "FooBot/1.0", Cache: &polite.Cache{Store: shared}, Pacer: shared}}
	for urls := bufio.NewScanner(os.Stdin); urls.Scan(); {
		resp, err := client.Get(urls.Text())
		var refused *polite.Error
		switch {
		case err == nil:
			resp.Body.Close()
			fmt.Println(resp.StatusCode)
		case errors.As(err, &refused) && refused.Decision.Err == nil:
			fmt.Println("deferred by", time.Until(refused.RetryAt).Round(time.Hour))
		default:
			fmt.Println(err)
		}
	}
}

// startCrawler starts a process, and returns the function that has it fetch a URL.
func (f *fleet) startCrawler() (fetch func(url, want string)) {
	cmd := exec.CommandContext(f.t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), crawlerEnv+"="+f.addr)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(func() { _ = cmd.Wait() })
	answers := bufio.NewScanner(out)
	return func(url, want string) {
		f.t.Helper()
		fmt.Fprintln(in, url)
		if !answers.Scan() || answers.Text() != want {
			f.t.Errorf("%s: %q, want %q", url, answers.Text(), want)
		}
	}
}

func TestProcessesKeepDelaysAndHolds(t *testing.T) {
	site := func(robotsTxt string, status int) string {
		s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/robots.txt" {
				fmt.Fprint(w, robotsTxt)
				return
			}
			w.Header().Set("Retry-After", "7200")
			w.WriteHeader(status)
		}))
		t.Cleanup(s.Close)
		return s.URL
	}
	for _, loss := range []string{"restart", "eviction"} {
		t.Run(loss, func(t *testing.T) {
			f := newFleet(t)
			stopRedis := f.startRedis()
			slow, busy, free := site("User-agent: *\nCrawl-delay: 3600\n", 200), site("", 429), site("", 200)
			first, second, third := f.startCrawler(), f.startCrawler(), f.startCrawler()
			first(slow, "200")
			first(busy, "429")
			second(busy, "deferred by 2h0m0s")
			third(slow, "deferred by 1h0m0s")

			if loss == "restart" {
				stopRedis()
				f.startRedis()
			} else {
				client := f.redisClient()
				client.ConfigSet(t.Context(), "maxmemory-policy", "allkeys-lru")
				client.ConfigSet(t.Context(), "maxmemory", "1")
				f.await("eviction", func() bool { return client.DBSize(t.Context()).Val() == 0 })
				client.ConfigSet(t.Context(), "maxmemory", "0")
			}
			// The second knows of the hold, and brings it back for the third.
			for _, fetch := range []func(url, want string){second, third, first} {
				fetch(busy, "deferred by 2h0m0s")
				fetch(slow, "deferred by 1h0m0s")
				fetch(free, "200")
			}
		})
	}
}
