package index

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/robots/robots/internal/normal"
)

// The root package holds Try to a reference matcher. This holds the sweep to
// Try on every rule, not just the winner, and with pieces past maxPiece.
func TestSweepAgreesWithTry(t *testing.T) {
	long := strings.Repeat("c", maxPiece)
	for seed := range uint64(30) {
		rng := rand.New(rand.NewPCG(seed, 0))
		join := func(n int, from ...string) (s string) {
			for range n {
				s += from[rng.IntN(len(from))]
			}
			return s
		}
		target, _, _ := normal.ParseTarget(nil, "/"+join(10, "a", "b", "?", "%2F")+long+join(20, "a", "b", "c", "%2F", long))
		rules := make([]Rule, 300)
		var want []Rank
		for i := range rules {
			value := join(1, "/*", "*", "/a", "/") + join(rng.IntN(6), "a", "b", "c", "*", "*", "?", "%2F", long) + join(1, "", "", "$")
			rules[i] = Rule{Value: value, ID: uint32(i), Allow: rng.IntN(2) == 0}
			if rank := rules[i].Try(&target); rank != 0 {
				want = append(want, rank)
			}
		}
		got := All(rules, &target)
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Fatalf("seed %d: All found %d rules, Try %d", seed, len(got), len(want))
		}
		if got := New(rules).Match(&target); got != slices.Max(want) {
			t.Fatalf("seed %d: Match chose rule %d, Try %d", seed, got.ID(), slices.Max(want).ID())
		}
	}
}
