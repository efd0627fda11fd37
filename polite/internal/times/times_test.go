package times

import (
	"math/rand/v2"
	"testing"
)

func TestTableIsNeverEarlyAndSeldomLate(t *testing.T) {
	const buckets = 16
	for keys, mostLate := range map[int]float64{32 * buckets: 0, 80 * buckets: 0.2, 800 * buckets: 1} {
		rng := rand.New(rand.NewPCG(uint64(keys), 17))
		var table Table
		want, late := map[uint64]Instant{}, 0
		for range keys {
			hash := rng.Uint64()
			for range 2 {
				want[hash] = Instant(1 + rng.IntN(1000))
				table.Set(hash, want[hash], buckets*bucketBytes)
			}
		}
		for hash, at := range want {
			if got, isGuess := table.Get(hash); got < at || got > at && !isGuess {
				t.Fatalf("%d keys: got %d for %d", keys, got, at)
			}
			if got, _ := table.Get(rng.Uint64()); got != 0 {
				late++
			}
		}
		if float64(late) > mostLate*float64(keys) || table.Bytes() > buckets*bucketBytes {
			t.Errorf("%d keys: %d other keys have a time, in %d bytes", keys, late, table.Bytes())
		}
	}
}
