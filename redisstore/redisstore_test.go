package redisstore_test

import (
	"bufio"
	"math"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/robots/robots/redisstore"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// server starts a Redis on loopback and returns a client of it.
func server(t *testing.T) *redis.Client {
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
