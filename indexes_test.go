package robots

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/robots/robots/internal/fixture"
)

func read(text string) *Policy { return Parse(strings.NewReader(text)) }

func (p *Policy) chainOf(name string) *chain { return p.indexesOf(p.names(), name) }

func (c *chain) length() (n int) {
	for ; c != nil; c = c.next {
		n++
	}
	return n
}

func TestOnlyTheFirstQuestionReadsThrough(t *testing.T) {
	const text = "User-agent: *\nDisallow: /a\n"
	f := read(text)
	f.Allowed("Mozilla/5.0 (FooBot/1)", "/")
	if f.built.table.Load() != nil {
		t.Error("the first check built the table")
	}
	f.Allowed("a", "/")
	if f.built.wildcard.Load() == nil || f.built.unusedInitials.Load() == 0 || f.Group("a").indexes == nil {
		t.Error("the second check built no index")
	}
	f = read(text)
	f.Allowed("a", "/"+strings.Repeat("a", (1<<20)/2))
	if f.built.wildcard.Load() == nil {
		t.Error("a costly first check built no index")
	}
}

func TestGroupsWithTheSameNamesShareAnIndex(t *testing.T) {
	f := read(strings.Repeat("User-agent: a\nUser-agent: b\nDisallow: /x\nUser-agent: B, a\nDisallow: /y\nUser-agent: a\nAllow: /z\n", 20))
	a, b := f.chainOf("a"), f.chainOf("b")
	if a.length() != 2 || b.length() != 1 || f.chainOf("a") != a || !slices.Contains(f.names().shared, b) {
		t.Errorf("chains of %d and %d indexes", a.length(), b.length())
	}
}

func TestManySetsOfNamesAreMergedWhileThereIsRoom(t *testing.T) {
	for sets, want := range map[int][2]int{maxChain: {maxChain, maxChain}, maxChain + 1: {1, maxChain + 1}} {
		text := ""
		for i := range sets {
			text += fmt.Sprintf("User-agent: a, b, c%d\nDisallow: /%d\n", i, i)
		}
		p := read(text)
		if got := read(strings.ReplaceAll(text, "b, ", "")).chainOf("a").length(); got != want[0] {
			t.Errorf("%d sets of two: a chain of %d", sets, got)
		}
		if got := [2]int{p.chainOf("a").length(), p.chainOf("b").length()}; got != want {
			t.Errorf("%d sets: chains of %v indexes, want %v", sets, got, want)
		}
	}
}

func TestRacingChecksBuildEachThingOnce(t *testing.T) {
	var text strings.Builder
	for i := range 20_000 {
		text.WriteString("User-agent: " + fixture.Word(i, 4) + "\n")
	}
	text.WriteString("Disallow: /a\n")
	allocated := func(goroutines int) int64 {
		p := read(text.String())
		return fixture.Allocated(func() {
			var wg sync.WaitGroup
			for range goroutines {
				wg.Go(func() {
					for range 5 {
						p.Allowed("aaaa", "/a")
					}
				})
			}
			wg.Wait()
		})
	}
	if one, many := allocated(1), allocated(32); many > one*5/4 {
		t.Errorf("one goroutine allocates %d bytes, and 32 allocate %d", one, many)
	}
}
