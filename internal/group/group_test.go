package group

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/robots/robots/internal/normal"
)

func read(t *testing.T, text string) *File {
	f := new(File)
	if _, err := f.Read(strings.NewReader(text)); err != nil {
		t.Fatal(err)
	}
	return f
}

func check(f *File, agent, path string) {
	target, _, _ := normal.ParseTarget(nil, path)
	f.Match(f.Choose([]string{agent}), &target)
}

func (c *chain) length() (n int) {
	for ; c != nil; c = c.next {
		n++
	}
	return n
}

func TestOnlyTheFirstQuestionReadsThrough(t *testing.T) {
	const text = "User-agent: *\nDisallow: /a\n"
	f := read(t, text)
	check(f, "Mozilla/5.0 (FooBot/1)", "/")
	if f.table.Load() != nil {
		t.Error("the first check built the table")
	}
	check(f, "a", "/")
	if f.wildcard.Load() == nil || f.absent.Load() == 0 || f.Choose([]string{"a"}).indexes == nil {
		t.Error("the second check built no index")
	}
	f = read(t, text)
	check(f, "a", "/"+strings.Repeat("a", maxPassWork/2))
	if f.wildcard.Load() == nil {
		t.Error("a costly first check built no index")
	}
}

func TestGroupsWithOneAudienceShareAnIndex(t *testing.T) {
	f := read(t, strings.Repeat("User-agent: a\nUser-agent: b\nDisallow: /x\nUser-agent: B, a\nDisallow: /y\nUser-agent: a\nAllow: /z\n", 20))
	a, b := f.names().indexesOf("a"), f.names().indexesOf("b")
	if a.length() != 2 || b.length() != 1 || f.names().indexesOf("a") != a || !slices.Contains(f.names().shared, b) {
		t.Errorf("chains of %d and %d indexes", a.length(), b.length())
	}
}

func TestManyAudiencesAreMergedWhileThereIsRoom(t *testing.T) {
	for audiences, want := range map[int][2]int{maxChain: {maxChain, maxChain}, maxChain + 1: {1, maxChain + 1}} {
		text := ""
		for i := range audiences {
			text += fmt.Sprintf("User-agent: a, b, c%d\nDisallow: /%d\n", i, i)
		}
		names := read(t, text).names()
		if got := read(t, strings.ReplaceAll(text, "b, ", "")).names().indexesOf("a").length(); got != want[0] {
			t.Errorf("%d audiences of two: a chain of %d", audiences, got)
		}
		if got := [2]int{names.indexesOf("a").length(), names.indexesOf("b").length()}; got != want {
			t.Errorf("%d audiences: chains of %v indexes, want %v", audiences, got, want)
		}
	}
}
