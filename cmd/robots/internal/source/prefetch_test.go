package source

import (
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/robots/robots/cmd/robots/internal/urllist"
	"github.com/robots/robots/internal/fixture"
)

func TestEachOriginIsFetchedOnce(t *testing.T) {
	var fetches atomic.Int32
	sites := NewSites(&Loader{Web: fixture.Fake(func(w http.ResponseWriter, r *http.Request) { fetches.Add(1); oddWeb(w, r) })}, Ways{Ours: true})
	batches := make(chan []urllist.Target, 10)
	for range cap(batches) {
		batches <- []urllist.Target{{Text: "https://shop.test/a"}, {Text: "https://503.test/"}, {Text: "https://SHOP.test:443/b"}}
	}
	close(batches)
	var got []string
	for target, site := range sites.Prefetch(batches, 32, func(int) bool { return true }) {
		got = append(got, verdict(site, crawler(t, "a"), target.Text))
	}
	if !slices.Equal(got, slices.Repeat([]string{"line 2", "unreachable", "line 2"}, 10)) || fetches.Load() != 2 {
		t.Errorf("got %q after %d fetches", got, fetches.Load())
	}
}
