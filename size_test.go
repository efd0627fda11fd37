package robots_test

import (
	"math/bits"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
)

// useFully builds every index that p can have.
func useFully(p *robots.Policy, path string) {
	for _, agent := range p.Agents() {
		for range 3 {
			p.Allowed(agent, path)
		}
		p.Group(agent).Preferences("content-usage", "/robots.txt")
		p.Group(agent).Preferences("content-signal", "/robots.txt")
	}
}

func wantSize(t *testing.T, texts []string, path string, least float64) {
	t.Helper()
	policies, size := make([]*robots.Policy, len(texts)), 0
	before := fixture.Heap()
	for i, text := range texts {
		policies[i] = parse(text)
		size += policies[i].Size()
		useFully(policies[i], path)
	}
	share := float64(fixture.Heap()-before) / float64(size)
	t.Logf("the heap is %.2f of a Size of %d", share, size)
	if share > 1 || share < least*bits.UintSize/64 { // Size counts on pointers of 64 bits
		t.Errorf("the heap is %.2f of Size", share)
	}
	runtime.KeepAlive(policies)
	runtime.KeepAlive(texts)
}

func TestSize(t *testing.T) {
	lines := func(n int, format string) (text string) {
		for i := range n {
			text += strings.ReplaceAll(format, "@", fixture.Word(7919*i, 4))
		}
		return text
	}
	_, padding := decoys()
	for name, text := range map[string]string{
		"empty":       "",
		"gzip":        "\x1F\x8B",
		"shop":        fixture.Read(t, "testdata/shop.txt"),
		"stars":       "User-agent: *\n" + lines(300, "Disallow: /*~~"+strings.Repeat("*", 50)+"@\n"),
		"pieces":      "User-agent: *\n" + lines(300, "Disallow: /*~~*@*@1*@2*@3\n"),
		"names":       lines(100, "User-agent: Bot@\nDisallow: /\n"),
		"name sets":   lines(100, "User-agent: a, b, c, @\nDisallow: /@\n"),
		"pairs":       lines(10, "User-agent: a, @\nDisallow: /@"+strings.Repeat("x", 1000)+"\n"),
		"long names":  lines(10, "User-agent: "+strings.Repeat("X", 1000)+"@\n"),
		"preferences": lines(100, "User-agent: @\nContent-Usage: /@ a=y\nContent-Signal: a=no\n"),
	} {
		t.Run(name, func(t *testing.T) {
			wantSize(t, slices.Repeat([]string{text}, 20+200_000/(len(text)+100)), "/123abcdefghijklmnopqrstuvwxyz"+padding, 0.4)
		})
	}
	t.Run("corpus", func(t *testing.T) {
		var texts []string
		for _, f := range fixture.Corpus(t) {
			texts = append(texts, f.Text)
		}
		wantSize(t, texts, "/", 0.7)
	})
	if size := robots.ParseResponse(strings.Repeat("a", 1000), 404, nil).Size(); size < 1000 {
		t.Errorf("a Size of %d leaves out the URL", size)
	}
	if size := (*robots.Policy)(nil).Size(); size != 0 {
		t.Errorf("a nil policy has a Size of %d", size)
	}
}
