package redisstore_test

import (
	"net"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/robots/robots/redisstore"
)

// cluster starts three nodes, of which the first has every slot.
func cluster(t *testing.T) (nodes []*redis.Client) {
	ctx := t.Context()
	for range 3 {
		node := server(t, "--cluster-enabled", "yes", "--cluster-announce-ip", "127.0.0.1")
		nodes = append(nodes, node)
		host, port, _ := net.SplitHostPort(nodes[0].Options().Addr)
		must(t, node.ClusterMeet(ctx, host, port).Err())
	}
	must(t, nodes[0].ClusterAddSlotsRange(ctx, 0, 16383).Err())
	for _, node := range nodes {
		for !strings.Contains(node.ClusterInfo(ctx).Val(), "cluster_state:ok") ||
			strings.Count(node.ClusterNodes(ctx).Val(), "master") < 3 {
			time.Sleep(50 * time.Millisecond)
		}
	}
	return nodes
}

func TestPacingGoesOnWhileItsSlotMoves(t *testing.T) {
	if testing.Short() {
		t.Skip("a cluster takes seconds to form")
	}
	nodes, ctx := cluster(t), t.Context()
	from, to := nodes[0], nodes[1]
	client := redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{from.Options().Addr}})
	defer client.Close()
	const fleetKey, oldKey = "robots:{pace}:fleet", "robots:{pace}:host:old"
	must(t, client.HSet(ctx, oldKey, "start", from.Time(ctx).Val().UnixMicro(), "gap", hour.Microseconds()).Err()) // as version 1 has it

	s, turns := redisstore.New(client), 0.0
	wantPacing := func() {
		t.Helper()
		wantTurn(t, s, "a", hour, always, turns, true)
		wantHold(t, s, "a", hour, 1)
		wantTurn(t, s, "old", hour, 0, 1, false)
		turns++
	}
	wantPacing()

	slot := from.ClusterKeySlot(ctx, fleetKey).Val()
	fromID, toID := from.ClusterMyID(ctx).Val(), to.ClusterMyID(ctx).Val()
	must(t, to.Do(ctx, "cluster", "setslot", slot, "importing", fromID).Err())
	must(t, from.Do(ctx, "cluster", "setslot", slot, "migrating", toID).Err())
	wantPacing()

	host, port, _ := net.SplitHostPort(to.Options().Addr)
	must(t, from.Do(ctx, "migrate", host, port, "", 0, 5000, "keys", fleetKey, oldKey).Err())
	wantPacing()

	for _, node := range []*redis.Client{to, from, nodes[2]} {
		must(t, node.Do(ctx, "cluster", "setslot", slot, "node", toID).Err())
	}
	wantPacing()
}
