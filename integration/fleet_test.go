package integration

// Redis keeps real time, which synctest cannot fake. These tests assert only
// lower bounds that no slow machine can break.

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
	"github.com/robots/robots/redisstore"
)

const crawlDelay = 50 * time.Millisecond

// A fleet is three crawlers, one Redis and one site.
type fleet struct {
	t         *testing.T
	addr, dir string // of Redis
	clients   []*http.Client
	fetches   atomic.Int32 // of robots.txt
	pages     atomic.Int32
	deferred  atomic.Int32

	mu    sync.Mutex
	turns []*turn
}

// A turn's slot lies between from and to. Its request reached the site at arrived.
type turn struct{ from, to, arrived time.Time }

type turnKey struct{}

// A witness notes what the Pacer said in the request's turn. It is a Holder too.
type witness struct{ *redisstore.Store }

var _ polite.Holder = witness{}

func (w witness) Reserve(ctx context.Context, key string, gap, maxWait time.Duration) (time.Duration, bool, error) {
	asked := time.Now()
	wait, ok, err := w.Store.Reserve(ctx, key, gap, maxWait)
	if ok {
		*ctx.Value(turnKey{}).(*turn) = turn{from: asked.Add(wait), to: time.Now().Add(wait)}
	}
	return wait, ok, err
}

func newFleet(t *testing.T) *fleet {
	if _, err := exec.LookPath("redis-server"); err != nil && os.Getenv("CI") == "" {
		t.Skip("redis-server is not installed")
	}
	free := httptest.NewServer(nil)
	free.Close()
	f := &fleet{t: t, addr: free.Listener.Addr().String(), dir: t.TempDir()}
	for range 3 {
		shared := redisstore.New(f.redisClient())
		f.clients = append(f.clients, &http.Client{Transport: &polite.Transport{
			UserAgent: "FooBot/1.0", Base: fixture.Fake(f.site), Cache: &polite.Cache{Store: shared}, Pacer: witness{shared},
		}})
	}
	return f
}

func (f *fleet) redisClient() *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: f.addr, ContextTimeoutEnabled: true, DialerRetries: 1, MaxRetries: -1})
	f.t.Cleanup(func() { client.Close() })
	return client
}

// startRedis starts a server that keeps nothing when it is stopped, unless it was told to save.
func (f *fleet) startRedis() (stop func()) {
	host, port, _ := strings.Cut(f.addr, ":")
	cmd := exec.Command("redis-server", "--bind", host, "--port", port, "--save", "", "--dir", f.dir)
	if err := cmd.Start(); err != nil {
		f.t.Fatal(err)
	}
	stop = sync.OnceFunc(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	f.t.Cleanup(stop)
	f.await("Redis to start", func() bool { return f.redisClient().Ping(f.t.Context()).Err() == nil })
	return stop
}

func (f *fleet) await(what string, done func() bool) {
	for start := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			f.t.Fatal("gave up waiting for ", what)
		}
	}
}

func (f *fleet) site(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/robots.txt":
		f.fetches.Add(1)
		if r.URL.Host == "free.test" {
			return
		}
		fmt.Fprintln(w, "User-agent: *\nDisallow: /private\nCrawl-delay:", crawlDelay.Seconds())
	case "/busy":
		w.Header().Set("Retry-After", "7200")
		w.WriteHeader(http.StatusTooManyRequests)
	case "/private":
		f.t.Error("a disallowed request reached the site")
	default:
		turn := r.Context().Value(turnKey{}).(*turn)
		turn.arrived = time.Now()
		f.mu.Lock()
		defer f.mu.Unlock()
		f.turns = append(f.turns, turn)
		f.pages.Add(1)
	}
}

func (f *fleet) get(client *http.Client, url string) error {
	req, err := http.NewRequestWithContext(context.WithValue(f.t.Context(), turnKey{}, new(turn)), http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	resp, err := client.Do(req)
	if err == nil {
		resp.Body.Close()
	}
	return err
}

// crawl runs two workers on each crawler until stop is called.
func (f *fleet) crawl() (stop func()) {
	var stopped atomic.Bool
	var wg sync.WaitGroup
	for _, client := range slices.Concat(f.clients, f.clients) {
		wg.Go(func() {
			for !stopped.Load() {
				if err := f.get(client, "http://a.test/private"); !errors.Is(err, polite.ErrDisallowed) {
					f.t.Errorf("got %v", err)
				}
				if err := f.get(client, "http://a.test/"); errors.Is(err, polite.ErrDeferred) {
					f.deferred.Add(1)
					time.Sleep(10 * time.Millisecond)
				} else if err != nil {
					f.t.Error(err)
				}
			}
		})
	}
	return func() { stopped.Store(true); wg.Wait() }
}

// checkDelay compares slots and not arrivals, since one request that is late
// would make the next look early.
func (f *fleet) checkDelay() {
	const drift = time.Millisecond // between the wall clock and the monotonic one
	for i, a := range f.turns {
		if a.from.IsZero() || a.arrived.Before(a.from) {
			f.t.Errorf("request %d did not wait for its turn", i)
		}
		for j, b := range f.turns[:i] {
			if most := max(a.to.Sub(b.from), b.to.Sub(a.from)); most < crawlDelay-drift {
				f.t.Errorf("requests %d and %d were at most %v apart", j, i, most)
			}
		}
	}
}

func TestFleetSharesFilesAndDelay(t *testing.T) {
	f := newFleet(t)
	f.startRedis()
	if err := f.get(f.clients[0], "http://a.test/"); err != nil {
		t.Fatal(err)
	}
	stop := f.crawl()
	f.await("pages", func() bool { return f.pages.Load() >= 15 })
	stop()
	f.checkDelay()
	if f.fetches.Load() != 1 {
		t.Errorf("%d fetches of robots.txt", f.fetches.Load())
	}
}

// more waits for the crawl to get on.
func (f *fleet) more() {
	want := f.pages.Load() + 12
	f.await("pages", func() bool { return f.pages.Load() >= want })
}

func TestFleetSurvivesARestartAndARollback(t *testing.T) {
	f := newFleet(t)
	stopRedis, stop := f.startRedis(), f.crawl()
	defer f.checkDelay()
	defer stop()

	// It is back at once, while requests still wait for slots that it has lost.
	f.more()
	stopRedis()
	stopRedis = f.startRedis()
	f.more()

	if err := f.redisClient().Save(t.Context()).Err(); err != nil {
		t.Fatal(err)
	}
	f.more()
	stopRedis()
	f.startRedis()
	f.more()
}

func TestFleetGoesOnWhenRedisIsFull(t *testing.T) {
	f := newFleet(t)
	f.startRedis()
	client := f.redisClient()
	client.ConfigSet(t.Context(), "maxmemory", "1") // under noeviction, its default
	if client.Set(t.Context(), "a", "b", 0).Err() == nil {
		t.Fatal("Redis is not full")
	}
	stop := f.crawl()
	f.more()
	stop()
	f.checkDelay()
}

var outage = flag.Duration("outage", 0, "keep Redis down for so long in TestFleetSurvivesAnOutage")

func TestFleetSurvivesAnOutage(t *testing.T) {
	f := newFleet(t)
	stopRedis, stop := f.startRedis(), f.crawl()
	defer f.checkDelay()
	defer stop()
	f.more()
	stopRedis()
	want := f.deferred.Load() + 12
	f.await("deferrals", func() bool { return f.deferred.Load() >= want })
	if err := f.get(f.clients[0], "http://new.test/private"); !errors.Is(err, polite.ErrDisallowed) {
		t.Errorf("a new host without Redis: %v", err)
	}
	if err := f.get(f.clients[0], "http://free.test/busy"); err != nil {
		t.Errorf("a host with no delay, without Redis: %v", err)
	}
	time.Sleep(*outage)
	f.startRedis()
	f.more()

	// The hold began while Redis was down. The machine that knows of it tells the rest.
	f.await("the hold to be shared", func() bool {
		_ = f.get(f.clients[0], "http://free.test/")
		left, _ := redisstore.New(f.redisClient()).Hold(t.Context(), "free.test", 0)
		return left > time.Hour
	})
	newcomer := &http.Client{Transport: &polite.Transport{Base: fixture.Fake(f.site), Pacer: redisstore.New(f.redisClient())}}
	if err := f.get(newcomer, "http://free.test/busy"); !errors.Is(err, polite.ErrDeferred) {
		t.Errorf("the hold was not kept: %v", err)
	}
}

// This is the recipe of docs/fleet.md. Each call stands for another machine, or for the next run.
func fleetClient(addr string) *http.Client {
	shared := redisstore.New(redis.NewClient(&redis.Options{Addr: addr, ContextTimeoutEnabled: true}))
	client := polite.NewClient("FooBot/1.0")
	transport := client.Transport.(*polite.Transport)
	transport.Cache.Store, transport.Pacer = shared, shared
	return client
}

func TestFleetRecipe(t *testing.T) {
	recipe := regexp.MustCompile("(?s)```go\n(.*?)```").FindStringSubmatch(fixture.Read(t, "../docs/fleet.md"))[1]
	if !strings.Contains(strings.ReplaceAll(fixture.Read(t, "fleet_test.go"), "\t", ""), recipe) {
		t.Errorf("no test has this recipe:\n%s", recipe)
	}
	var asked []string
	fixture.SetDefaultTransport(t, fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, r.URL.String()+r.Header.Get("Authorization"))
		if r.URL.Path == "/" && r.URL.Scheme == "https" {
			http.Redirect(w, r, "http://a.test/", http.StatusFound)
		} else if r.URL.Path == "/" {
			w.Header().Set("Retry-After", "5400")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}))
	f := newFleet(t)
	f.startRedis()
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://a.test/", nil)
	req.Header.Set("Authorization", "secret")
	for run, hasPacer := range []bool{true, true, false} {
		client := fleetClient(f.addr)
		if !hasPacer { // so the hold must come from the Store
			client.Transport.(*polite.Transport).Pacer = nil
		}
		resp, err := polite.Do(client, req)
		if err == nil {
			resp.Body.Close()
		}
		if run == 0 && (err != nil || resp.StatusCode != http.StatusTooManyRequests) || run > 0 && !errors.Is(err, polite.ErrDeferred) {
			t.Errorf("got %v", err)
		}
	}
	if want := []string{"https://a.test/robots.txt", "https://a.test/secret", "http://a.test/robots.txt", "http://a.test/"}; !slices.Equal(asked, want) {
		t.Errorf("the site was asked for %q", asked)
	}
}
