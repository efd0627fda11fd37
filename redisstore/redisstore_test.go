package redisstore_test

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"os/exec"
	"regexp"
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

// server starts a Redis on loopback, with any further arguments, and returns a client of it.
func server(t testing.TB, args ...string) *redis.Client {
	if _, err := exec.LookPath("redis-server"); err != nil && os.Getenv("CI") == "" {
		t.Skip("redis-server is not installed")
	}
	port := freePort(t)
	args = append([]string{"--bind", "127.0.0.1", "--port", port, "--dir", t.TempDir()}, args...)
	cmd := exec.CommandContext(t.Context(), "redis-server", args...)
	log, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	client := redis.NewClient(&redis.Options{Addr: "127.0.0.1:" + port})
	t.Cleanup(func() { client.Close(); _ = cmd.Wait() })
	for lines := bufio.NewScanner(log); !strings.Contains(lines.Text(), "Ready to accept"); {
		if !lines.Scan() {
			t.Fatal("redis-server did not start")
		}
	}
	return client
}

// freePort returns one below 55,536, since a cluster's node also listens 10,000 higher.
func freePort(t testing.TB) string {
	for {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		port := free.Addr().(*net.TCPAddr).Port
		bus, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port+10_000))
		free.Close()
		if err == nil {
			bus.Close()
			return strconv.Itoa(port)
		}
	}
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
	if want := []string{"robots:file:k", "robots:{pace}:fleet"}; !slices.Equal(keys, want) {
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

// wantWait checks a wait to the nearest 10 seconds.
func wantWait(t *testing.T, s *redisstore.Store, key string, gap, want time.Duration) {
	t.Helper()
	if wait, _, err := s.Reserve(t.Context(), key, gap, 0); wait.Round(10*time.Second) != want || err != nil {
		t.Errorf("Reserve(%q) = %v, %v; want %v", key, wait, err, want)
	}
}

func TestAfterALossHostsWaitTheirDelay(t *testing.T) {
	for _, loss := range []string{"everything", "since a snapshot", "with a newcomer first"} {
		t.Run(loss, func(t *testing.T) {
			client, ctx := server(t), t.Context()
			s := redisstore.New(client)
			wantTurn(t, s, "a", hour, always, 0, true)
			snapshot := client.Dump(ctx, "robots:{pace}:fleet").Val()
			wantTurn(t, s, "a", hour, always, 1, true)

			must(t, client.FlushAll(ctx).Err())
			switch loss {
			case "since a snapshot":
				must(t, client.Restore(ctx, "robots:{pace}:fleet", 0, snapshot).Err())
			case "with a newcomer first":
				wantTurn(t, redisstore.New(client), "b", hour, always, 0, true)
			}
			wantHold(t, s, "c", 0, 0) // which must not hide the loss
			for range 2 {
				wantWait(t, s, "c", 10*time.Minute, 10*time.Minute)
			}
			wantWait(t, redisstore.New(client), "d", hour, hour)
			wantHold(t, s, "c", 0, 0)
		})
	}
}

func TestLossesThatKeepComingStallNoOne(t *testing.T) {
	client := server(t)
	s := redisstore.New(client)
	wantWait(t, s, "a", hour, 0)
	for i, want := range []time.Duration{hour, 0, 0, 0} {
		must(t, client.FlushAll(t.Context()).Err())
		wantWait(t, s, fmt.Sprint("first", i), hour, want)
		wantWait(t, s, fmt.Sprint("second", i), hour, want)
	}
}

// Under volatile-lru, the hash is all that such a server can evict.
func TestServerFullOfOthersKeysStallsNoNewHost(t *testing.T) {
	client, ctx := server(t, "--maxmemory", "4mb", "--maxmemory-policy", "volatile-lru"), t.Context()
	s := redisstore.New(client)
	wantWait(t, s, "a", hour, 0)
	for i := 0; client.Set(ctx, fmt.Sprint("other", i), make([]byte, 50_000), 0).Err() == nil; i++ {
	}
	must(t, client.ConfigSet(ctx, "maxmemory", "3mb").Err())
	served := 0
	for i := range 100 {
		_, ok, err := s.Reserve(ctx, fmt.Sprint(i), hour, 0)
		must(t, err)
		if ok {
			served++
		}
	}
	if served < 95 {
		t.Errorf("%d of 100 new hosts had a turn", served)
	}
}

func TestAskingAboutAHoldWritesNothing(t *testing.T) {
	client := server(t)
	s := redisstore.New(client)
	changes := func() string {
		return client.InfoMap(t.Context(), "persistence").Item("Persistence", "rdb_changes_since_last_save")
	}
	for hours := range 2 {
		before := changes()
		wantHold(t, s, "a", 0, float64(hours))
		if after := changes(); after != before || after == "" {
			t.Errorf("the count of changes went from %q to %q", before, after)
		}
		wantHold(t, s, "a", hour, 1)
	}
}

func TestSharedServerKeepsEveryFile(t *testing.T) {
	client, ctx := server(t, "--maxmemory", "16mb", "--maxmemory-policy", "allkeys-lru"), t.Context()
	for i := range 1250 { // with the server's own needs, 85% of it
		must(t, client.Set(ctx, fmt.Sprint("other", i), make([]byte, 10_000), 0).Err())
	}
	for i := range 200 {
		must(t, redisstore.New(client).Set(ctx, fmt.Sprint(i), make([]byte, 500), hour))
	}
	if files := len(client.Keys(ctx, "robots:file:*").Val()); files != 200 {
		t.Errorf("%d of 200 files are kept", files)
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
	wantHold(t, second, "b c", 0, 5)
	wantHold(t, second, "d", 0, 0)
}

func TestFullServerGoesOnPacing(t *testing.T) {
	for policy := range strings.FieldsSeq("noeviction allkeys-lru allkeys-lfu allkeys-random volatile-lru volatile-lfu volatile-random volatile-ttl") {
		t.Run(policy, func(t *testing.T) {
			client, ctx := server(t, "--maxmemory", "4mb", "--maxmemory-policy", policy), t.Context()
			s := redisstore.New(client)
			for i := range 400 {
				if err := s.Set(ctx, fmt.Sprint(i), make([]byte, 20_000), 720*hour); policy != "noeviction" {
					must(t, err)
				}
			}
			if files := len(client.Keys(ctx, "robots:file:*").Val()); files > 200 || files == 0 {
				t.Fatalf("%d files are kept", files)
			}
			kept := 0 // the server may evict anything, even between two calls
			for i := range 20 {
				s, key := redisstore.New(client), fmt.Sprint(i)
				_, _, first := s.Reserve(ctx, key, hour, 0)
				_, second := s.Hold(ctx, key, hour)
				_, ok, third := s.Reserve(ctx, key, hour, 0)
				left, fourth := s.Hold(ctx, key, 0)
				must(t, errors.Join(first, second, third, fourth))
				if !ok && left > 0 {
					kept++
				}
			}
			if kept < 15 {
				t.Errorf("%d of 20 hosts kept their turn and their hold", kept)
			}
		})
	}
}

// The rule is the one that docs/fleet.md gives.
func TestACL(t *testing.T) {
	docs, err := os.ReadFile("../docs/fleet.md")
	if err != nil {
		t.Skip("the module is by itself")
	}
	rule := strings.Fields(string(regexp.MustCompile(`(?m)^ACL SETUSER crawler (.*)$`).FindSubmatch(docs)[1]))
	for _, cluster := range []string{"no", "yes"} {
		admin, ctx := server(t, "--cluster-enabled", cluster, "--cluster-announce-ip", "127.0.0.1"), t.Context()
		must(t, admin.ACLSetUser(ctx, "crawler", rule...).Err())
		options := &redis.UniversalOptions{Addrs: []string{admin.Options().Addr}, Username: "crawler", Password: "PASSWORD", DB: 3, ClientName: "crawler"}
		if cluster == "yes" {
			options.IsClusterMode, options.ReadOnly, options.DB = true, true, 0
			must(t, admin.ClusterAddSlotsRange(ctx, 0, 16383).Err())
			for !strings.Contains(admin.ClusterInfo(ctx).Val(), "cluster_state:ok") {
				time.Sleep(50 * time.Millisecond)
			}
		}
		client := redis.NewUniversalClient(options)
		defer client.Close()
		must(t, client.HSet(ctx, "robots:{pace}:fleet", "host idle", "1 1 0").Err())
		s := redisstore.New(client)
		wantTurn(t, s, "a", hour, 0, 0, true)
		wantHold(t, s, "a", hour, 1)
		wantHold(t, s, "a", 0, 1)
		must(t, s.Set(ctx, "k", []byte("file"), hour))
		_, err = s.Get(ctx, "k")
		must(t, err)
		must(t, client.Ping(ctx).Err()) // a Ring drops a server that does not answer this
		if cluster == "yes" {
			must(t, client.Do(ctx, "asking").Err()) // it is sent while a slot moves
		}
		for _, denied := range admin.ACLLog(ctx, 10).Val() {
			if !strings.HasPrefix(denied.Object, "client") { // go-redis tells its version, and does not mind failing
				t.Errorf("%s is not allowed", denied.Object)
			}
		}
	}
}

// Release 3a4e05e has today's keys, but books turns ahead. It may still run on other machines.
func TestSharesAFleetWith3a4e05e(t *testing.T) {
	source, err := exec.Command("git", "show", "3a4e05e:redisstore/reserve.lua").Output()
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("the module is not in a clone")
	}
	must(t, err)
	client := server(t)
	s, heard := redisstore.New(client), "0"
	old := func(key, action string, length time.Duration, hours float64) {
		t.Helper()
		reply, err := client.Eval(t.Context(), string(source), []string{"robots:{pace}:host:" + key, "robots:{pace}:fleet"},
			key, action, length.Microseconds(), always.Microseconds(), heard, 0).StringSlice()
		must(t, err)
		heard = reply[2]
		if wait, _ := time.ParseDuration(reply[0] + "us"); math.Round(wait.Hours()) != hours {
			t.Errorf("3a4e05e waits %v to %s, want %vh", wait, action, hours)
		}
	}
	wantTurn(t, s, "a", hour, 0, 0, true)
	old("a", "reserve", hour, 1)
	wantTurn(t, s, "a", hour, 0, 2, false) // after the turn that it booked
	old("a", "hold", 5*hour, 5)
	wantHold(t, s, "a", 0, 5)
	wantHold(t, s, "a", 7*hour, 7)
	old("a", "hold", 0, 7)
	old("b", "reserve", hour, 0) // neither takes the other's writes for a loss
	wantTurn(t, s, "c", hour, 0, 0, true)

	must(t, client.FlushAll(t.Context()).Err())
	old("d", "reserve", hour, 1)
	wantTurn(t, redisstore.New(client), "e", hour, 0, 1, false)
}

// testdata/v2.lua is the script of release 0db4def, which may still run on other machines.
func TestSharesAFleetWithVersion2(t *testing.T) {
	source, err := os.ReadFile("testdata/v2.lua")
	must(t, err)
	for _, oldIsFirst := range []bool{true, false} {
		client := server(t)
		s, heard, holds := redisstore.New(client), "0", "0"
		old := func(action string, length time.Duration, hours float64) {
			t.Helper()
			reply, err := client.Eval(t.Context(), string(source), []string{"robots:{pace}:host:a", "robots:{pace}:fleet"},
				"a", action, length.Microseconds(), always.Microseconds(), heard, 0, holds, 0).StringSlice()
			must(t, err)
			heard, holds = reply[2], reply[4]
			if wait, _ := time.ParseDuration(reply[0] + "us"); math.Round(wait.Hours()) != hours {
				t.Errorf("version 2 waits %v to %s, want %vh", wait, action, hours)
			}
		}
		if oldIsFirst {
			old("reserve", hour, 0)
		} else {
			wantTurn(t, s, "a", hour, always, 0, true)
		}
		old("hold", 5*hour, 5)
		old("reserve", hour, 1)
		must(t, client.Del(t.Context(), "robots:{pace}:host:a").Err()) // the hash alone is enough
		wantTurn(t, s, "a", hour, always, 2, true)
		wantHold(t, s, "a", 0, 5)
		wantHold(t, s, "a", 7*hour, 7)
		old("hold", 0, 7)
		old("reserve", hour, 3)
	}
}

// testdata/v1.lua is the script of release 37186af, which keeps each host's turn in a key of its own.
func TestTurnsOfVersion1Open(t *testing.T) {
	source, err := os.ReadFile("testdata/v1.lua")
	must(t, err)
	client := server(t)
	for range 2 {
		must(t, client.Eval(t.Context(), string(source), []string{"robots:{pace}:host:a", "robots:{pace}:fleet"},
			hour.Microseconds(), always.Microseconds(), 0, 0).Err())
	}
	s := redisstore.New(client)
	wantTurn(t, s, "a", hour, always, 2, true)
	wantTurn(t, s, "a", hour, always, 3, true) // the old key is still there, and no longer counts
}

func TestFleetWritesNoKeyForEachHost(t *testing.T) {
	client := server(t)
	s := redisstore.New(client)
	for i := range 10 {
		wantTurn(t, s, fmt.Sprint(i), hour, 0, 0, true)
		wantHold(t, s, fmt.Sprint(i), hour, 1)
	}
	if keys := client.Keys(t.Context(), "*").Val(); len(keys) != 1 {
		t.Errorf("the keys are %q", keys)
	}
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
	wantTurn(t, s, "new", 5*hour, 0, 0, true) // no host waits for one that was dropped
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
			_, _, second := s.Reserve(b.Context(), host, time.Second, 0)
			_, third := s.Hold(b.Context(), host, 0)
			if err := errors.Join(first, second, third); err != nil {
				b.Error(err)
			}
		}
	})
	b.ReportMetric(float64(b.N)/(busy()-before), "turns/cpu-s")
}
