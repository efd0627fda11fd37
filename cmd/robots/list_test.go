package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
)

// These tests are of what the commands do with a list. Package urllist tests how one is read.

func TestRowWithNoURLGetsNoAnswer(t *testing.T) {
	inFolder(t)
	const ok, cart = "https://shop.example/ok", "https://shop.example/cart"
	var cases []commandCase
	for _, cell := range []string{"www.shop.example/private", "#N/A", "#REF!", "(not set)", "home", "?", ""} {
		for _, source := range []string{"", " -file shop.txt", " -dir ."} {
			want := "url\t*\n" + cell + "\tno answer\n" + ok + "\tallowed\n"
			cases = append(cases, commandCase{"check -table" + source, "URL,Clicks\n" + cell + ",9\n" + ok + ",1", 2, want, "robots: "})
		}
	}
	runCases(t, append(cases, []commandCase{
		{"check -json -file shop.txt", "URL,Clicks\n#N/A,1", 2, "", "#N/A"},
		{"check -file shop.txt #top", "", 2, "", "neither a path"},
		{"check -file shop.txt www.shop.example/a", "", 2, "", `add "https://"`},
		{"check", "URL,Status\n" + ok + ",200\n,404", 2, "allowed\t" + ok + "\tno rule applies\n", "line 3 has no URL"},
		{"page -list -", "URL,Clicks\nwww.shop.example/a,9\n" + cart + ",1", 2,
			"no answer\twww.shop.example/a\t\"www.shop.example/a\": it does not start with \"http://\" or \"https://\"; add \"https://\" before it\n" +
				"not indexable\t" + cart + "\trobots.txt: disallowed by line 2 (disallow: /cart)\n", "no answer: 1"},
	}...))
}

func TestEmptyListDoesNotPass(t *testing.T) {
	inFolder(t)
	for _, list := range []string{"", "\n# none\n", "URL\n", "URL,Status\n,\n"} {
		for _, line := range []string{
			"check", "check -json", "check -file shop.txt", "check -dir . -table", "check https://shop.example/ -",
			"page -list -", "page -json -list - https://shop.example/",
		} {
			if _, stderr, status := run(line, list); status != exitError || !strings.Contains(stderr, "no URLs") {
				t.Errorf("robots %s < %q: status %d, %s", line, list, status, stderr)
			}
		}
	}
}

// A gauge counts lines and notes the greatest heap.
type gauge struct {
	lines, next int
	peak        int64
}

func (g *gauge) Write(p []byte) (int, error) {
	if g.lines += bytes.Count(p, []byte("\n")); g.lines >= g.next {
		g.peak, g.next = max(g.peak, fixture.Heap()), g.next+100_000
	}
	return len(p), nil
}

func TestCheckStreamsInConstantMemory(t *testing.T) {
	inFolder(t)
	n := 100_000
	if *fixture.Full {
		n = 1_000_000
	}
	for line, form := range map[string][2]string{
		"check": {"", "%s\n"}, "check -json -file shop.txt": {"", "%s\n\n"}, "check -dir .": {"Title,URL\n", "\"two\nlines\",%s\n"},
	} {
		stdin, feed := io.Pipe()
		go func() {
			w := bufio.NewWriter(feed)
			w.WriteString(form[0])
			for i := range n {
				fmt.Fprintf(w, form[1], fmt.Sprint("https://shop.example/cart/", i))
			}
			feed.CloseWithError(w.Flush())
		}()
		var g gauge
		before := fixture.Heap()
		if status := newApp(stdin, &g, io.Discard).run(strings.Fields(line)); status != 1 || g.lines != n || g.peak-before > 1<<20 {
			t.Errorf("robots %s: status %d, %d lines, and the heap grew by %d bytes", line, status, g.lines, g.peak-before)
		}
	}
}

func TestColumnFlagAndItsNote(t *testing.T) {
	inFolder(t)
	const (
		cart, shoes = "https://shop.example/cart", "https://shop.example/shoes"
		redirects   = "Source,Destination\n" + shoes + "," + cart + "\n"
	)
	runCases(t, []commandCase{
		{"check -table", redirects, 0, "url\t*\n" + shoes + "\tallowed\n", `the column "Source" is checked, and not "Destination"; choose with -column`},
		{"check -table -column destination", redirects, 1, "url\t*\n" + cart + "\tdisallowed\n", ""},
		{"check -column Target", redirects, 2, "", `no column is named "Target"`},
		{"page -list -", redirects, 1, "not indexable\t" + shoes + "\tthe page answers HTTP 404 Not Found\n", "-column"},
		{"page -column DESTINATION -list -", redirects, 1, "not indexable\t" + cart + "\trobots.txt: disallowed by line 2 (disallow: /cart)\n", "closed by"},
		{"check -file edited.txt", "/cafe\u0301", 0, "allowed\t/cafe\u0301\tno rule applies\n", "another URL"},
	})
}
