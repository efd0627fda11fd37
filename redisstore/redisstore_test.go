package redisstore_test

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/robots/robots/redisstore"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// server starts a Redis on loopback and returns a client of it.
func server(t testing.TB) *redis.Client {
	if _, err := exec.LookPath("redis-server"); err != nil && os.Getenv("CI") == "" {
		t.Skip("redis-server is not installed")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	free.Close()
	addr := free.Addr().String()
	cmd := exec.CommandContext(t.Context(), "redis-server", "--bind", "127.0.0.1", "--port", addr[len("127.0.0.1:"):], "--dir", t.TempDir())
	log, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	client := redis.NewClient(&redis.Options{Addr: addr})
	t.Cleanup(func() { client.Close(); _ = cmd.Wait() })
	for lines := bufio.NewScanner(log); !strings.Contains(lines.Text(), "Ready to accept"); {
		if !lines.Scan() {
			t.Fatal("redis-server did not start")
		}
	}
	return client
}

func TestValues(t *testing.T) {
	client := server(t)
	s := redisstore.New(client)
	if value, err := s.Get(t.Context(), "k"); value != nil || err != nil {
		t.Errorf("a miss gave %q, %v", value, err)
	}
	must(t, s.Set(t.Context(), "k", []byte("a\x00\xFF\r\n"), time.Hour))
	if value, err := s.Get(t.Context(), "k"); string(value) != "a\x00\xFF\r\n" || err != nil {
		t.Errorf("got %q, %v", value, err)
	}
	wantTurn(t, s, "k", time.Hour, 0, 0, true)
	keys := client.Keys(t.Context(), "*").Val()
	slices.Sort(keys)
	if want := []string{"robots:file:k", "robots:{pace}:fleet", "robots:{pace}:host:k"}; !slices.Equal(keys, want) {
		t.Errorf("the keys are %q", keys)
	}
	for _, key := range keys {
		if ttl := client.TTL(t.Context(), key).Val(); ttl < 50*time.Minute {
			t.Errorf("%s expires in %v", key, ttl)
		}
	}

	client.Close()
	_, getErr := s.Get(t.Context(), "k")
	if _, ok, err := s.Reserve(t.Context(), "new", time.Hour, 0); ok || err == nil || getErr == nil {
		t.Errorf("without a server: Reserve %v, %v; Get %v", ok, err, getErr)
	}
}

// The server's clock cannot be faked, so gaps are hours and waits are rounded to them.
func wantTurn(t *testing.T, s *redisstore.Store, key string, gap, maxWait time.Duration, hours float64, wantOK bool) {
	t.Helper()
	wait, ok, err := s.Reserve(t.Context(), key, gap, maxWait)
	if math.Round(wait.Hours()) != hours || ok != wantOK || err != nil {
		t.Errorf("Reserve = %v, %v, %v; want %vh, %v", wait, ok, err, hours, wantOK)
	}
}

const hour, always = time.Hour, 1000 * time.Hour

func TestReserve(t *testing.T) {
	s := redisstore.New(server(t))
	wantTurn(t, s, "a", hour, 0, 0, true)
	wantTurn(t, s, "a", hour, time.Minute, 1, false)
	wantTurn(t, s, "a", hour, always, 1, true)
	wantTurn(t, s, "b", hour, -1, 0, true)
	wantTurn(t, s, "a", 5*hour, always, 6, true)
	wantTurn(t, s, "a", hour, always, 11, true)

	wantTurn(t, s, "absurd", math.MaxInt64, always, 0, true)
	wantTurn(t, s, "absurd", math.MaxInt64, always, 2562048, false)
	wantTurn(t, s, "absurd", hour, always, 24, true)
}

func TestReserveIsAtomic(t *testing.T) {
	client := server(t)
	hours := make([]int, 50)
	var wg sync.WaitGroup
	for i := range hours {
		wg.Go(func() {
			wait, _, err := redisstore.New(client).Reserve(t.Context(), "a", hour, always)
			if hours[i] = int(math.Round(wait.Hours())); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	slices.Sort(hours)
	for i, h := range hours {
		if h != i {
			t.Fatalf("the turns are %v", hours)
		}
	}
}

func TestLostSlotsAreNotGivenAgain(t *testing.T) {
	for _, loss := range []string{"everything", "since a snapshot", "with a newcomer first"} {
		t.Run(loss, func(t *testing.T) {
			client, ctx := server(t), t.Context()
			s := redisstore.New(client)
			wantTurn(t, s, "a", hour, always, 0, true)
			snapshot := client.Dump(ctx, "robots:{pace}:fleet").Val()
			wantTurn(t, s, "a", hour, always, 1, true)
			wantTurn(t, s, "a", hour, always, 2, true)

			must(t, client.FlushAll(ctx).Err())
			switch loss {
			case "since a snapshot":
				must(t, client.Restore(ctx, "robots:{pace}:fleet", 0, snapshot).Err())
			case "with a newcomer first":
				wantTurn(t, redisstore.New(client), "b", hour, always, 0, true)
			}
			wantTurn(t, s, "a", hour, 0, 3, false)
			wantTurn(t, redisstore.New(client), "a", hour, always, 3, true)
			wantTurn(t, s, "a", hour, always, 4, true)
		})
	}
}

func wantHold(t *testing.T, s *redisstore.Store, key string, d time.Duration, hours float64) {
	t.Helper()
	left, err := s.Hold(t.Context(), key, d)
	if math.Round(left.Hours()) != hours || hours == 0 && left != 0 || err != nil {
		t.Errorf("Hold(%q, %v) = %v, %v; want %vh", key, d, left, err, hours)
	}
}

func TestHold(t *testing.T) {
	client := server(t)
	first, second := redisstore.New(client), redisstore.New(client)
	wantHold(t, first, "a", 0, 0)
	wantHold(t, first, "a", 2*hour, 2)
	wantHold(t, second, "a", hour, 2)
	wantHold(t, second, "a", 3*hour, 3)
	wantHold(t, first, "b c", 5*hour, 5)
	wantTurn(t, second, "d", hour, 0, 0, true)

	// Each brings back holds that it never asked about, and no other host is held.
	must(t, client.FlushAll(t.Context()).Err())
	wantHold(t, first, "a", 0, 3)
	wantHold(t, second, "b c", 0, 5)
	wantHold(t, second, "d", 0, 0)
	wantHold(t, redisstore.New(client), "a", 0, 3)
}

func TestEvictionShortensNothing(t *testing.T) {
	for _, policy := range []string{"allkeys-lru", "volatile-ttl", "allkeys-random"} {
		t.Run(policy, func(t *testing.T) {
			client, ctx := server(t), t.Context()
			must(t, client.ConfigSet(ctx, "maxmemory", "3mb").Err())
			must(t, client.ConfigSet(ctx, "maxmemory-policy", policy).Err())
			s := redisstore.New(client)
			for i := range 50 {
				wantTurn(t, s, fmt.Sprint(i), hour, 0, 0, true)
			}
			wantHold(t, s, "held", 2*hour, 2)
			for i := range 600 {
				must(t, s.Set(ctx, fmt.Sprint(i), make([]byte, 20_000), 720*hour))
			}
			if client.Exists(ctx, "robots:{pace}:host:0", "robots:{pace}:host:1", "robots:{pace}:host:2").Val() == 3 {
				t.Fatal("no turn was evicted")
			}
			for i := range 50 {
				wantTurn(t, s, fmt.Sprint(i), hour, 0, 1, false)
			}
			wantHold(t, s, "held", 0, 2)
		})
	}
}

// testdata/v1.lua is the script of the first release, which may still run on other machines.
func TestSharesAFleetWithVersion1(t *testing.T) {
	source, err := os.ReadFile("testdata/v1.lua")
	must(t, err)
	client := server(t)
	old := func(hours float64) {
		t.Helper()
		reply, err := client.Eval(t.Context(), string(source), []string{"robots:{pace}:host:a", "robots:{pace}:fleet"},
			hour.Microseconds(), always.Microseconds(), 0, 0).Int64Slice()
		must(t, err)
		if got := math.Round(float64(reply[0]) / float64(hour.Microseconds())); got != hours {
			t.Errorf("version 1 waits %vh, want %vh", got, hours)
		}
	}
	s := redisstore.New(client)
	old(0)
	wantTurn(t, s, "a", hour, always, 1, true)
	old(2)
	wantTurn(t, s, "a", hour, always, 3, true)
}

func TestIdleHostsAreDropped(t *testing.T) {
	client, ctx := server(t), t.Context()
	s := redisstore.New(client)
	start := client.Time(ctx).Val().Add(-2 * hour).UnixMicro()
	for i := range 100 {
		must(t, client.HSet(ctx, "robots:{pace}:fleet", fmt.Sprint("host old", i), fmt.Sprint(start, " 1000000 0")).Err())
	}
	for i := range 200 {
		wantTurn(t, s, fmt.Sprint(i), time.Second, 0, 0, true)
	}
	if n := client.HLen(ctx, "robots:{pace}:fleet").Val(); n > 250 || n < 200 {
		t.Errorf("%d fields", n)
	}
	for i := range 100 { // a longer delay still counts from the last turn
		wantTurn(t, s, fmt.Sprint("old", i), 5*hour, 0, 3, false)
	}
}

// BenchmarkTurns reports how many turns one server can give for each second of its
// processor's time. A request that waits for its turn also asks twice for a hold.
func BenchmarkTurns(b *testing.B) {
	client := server(b)
	s := redisstore.New(client)
	busy := func() (seconds float64) {
		cpu := client.InfoMap(b.Context(), "cpu").Val()["CPU"]
		for _, field := range []string{"used_cpu_sys", "used_cpu_user"} {
			n, err := strconv.ParseFloat(cpu[field], 64)
			must(b, err)
			seconds += n
		}
		return seconds
	}
	var n atomic.Int64
	before := busy()
	b.SetParallelism(16)
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			host := fmt.Sprint(n.Add(1) % 10_000)
			_, first := s.Hold(b.Context(), host, 0)
			_, _, second := s.Reserve(b.Context(), host, time.Second, time.Minute)
			_, third := s.Hold(b.Context(), host, 0)
			if err := errors.Join(first, second, third); err != nil {
				b.Error(err)
			}
		}
	})
	b.ReportMetric(float64(b.N)/(busy()-before), "turns/cpu-s")
}
