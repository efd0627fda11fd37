package scan

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"
)

// Read has a fast loop of its own, which must find what Next finds.
func TestReadAgreesWithNext(t *testing.T) {
	starts := []string{"Disallow:", "disallow: ", "Disallow ", "Disallows:", "Allow:", "allow: ", "User-agent: ", "user-Agent:", "User-agents", "Used-agent:", "Axlow:",
		"Sitemap: ", "Host:", "X-Y : ", "        \tAllow:", "\u200BAllow:", "<", "#", ""}
	words := []string{"/", "/", "a", "http://h", "H", "*", " ", "\t", "#", ":", "é", "\u00A0", " Allow:", "\u3000Allow：", "0123456789abcde", "\x00"}
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 0))
		ends := []string{"\n", "\r\n", "\r"}[:1+seed%3]
		var text strings.Builder
		for range rng.IntN(40) + 2000*int(seed/295) {
			text.WriteString(starts[rng.IntN(len(starts))])
			for range rng.IntN(6) {
				text.WriteString(words[rng.IntN(len(words))])
			}
			text.WriteString(ends[rng.IntN(len(ends))])
		}
		var want, got []string
		var s Scanner
		hasURLs := false
		for s.Reset(iotest.OneByteReader(strings.NewReader(text.String()))); s.Next(); {
			value := string(s.Value)
			if s.Kind == Other {
				value = strings.ToLower(string(s.Key)) + ":" + value
			}
			if s.Kind >= Other {
				want = append(want, fmt.Sprintf("%d %d %q", s.Number, s.Kind, value))
				hasURLs = hasURLs || s.Kind.IsRule() && strings.HasPrefix(strings.ToLower(value), "h")
			}
		}
		var r Records
		if err := r.Read(strings.NewReader(text.String())); r.Truncated || err != nil {
			t.Fatal(r.Truncated, err)
		}
		for i, e := range r.Entries {
			got = append(got, fmt.Sprintf("%d %d %q", e.Line(), e.Kind(), r.Value(i)))
		}
		if diff := cmp.Diff(want, got); diff != "" || r.HasURLs != hasURLs {
			t.Fatalf("seed %d: HasURLs = %v\n%s", seed, r.HasURLs, diff)
		}
	}
}

func TestLine(t *testing.T) {
	var s Scanner
	var got []string
	for s.Reset(strings.NewReader(" User agent：a  Allow:/ #c\r\nAllow /b\rAllow /b c\n\n:a\nk-_z9: v\nk{: v")); s.Next(); {
		line := fmt.Sprintf("%d %d|%s|%v", s.Number, s.Kind, s.Body, s.Continues)
		if s.Kind >= Other {
			line += fmt.Sprintf("|%s|%d|%s", s.Key, s.Separator, s.Value)
		}
		got = append(got, line)
	}
	want := []string{"1 3| User agent：a  |false|User agent|1|a", "1 4|Allow:/ |true|Allow|0|/", "2 4|Allow /b|false|Allow|2|/b",
		"3 1|Allow /b c|false", "4 0||false", "5 1|:a|false", "6 2|k-_z9: v|false|k-_z9|0|v", "7 1|k{: v|false"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCutPattern(t *testing.T) {
	for value, want := range map[string][2]string{"a=y": {"", "a=y"}, "/a": {"/a", ""}, "/ \ta=y, b=n": {"/", "a=y, b=n"}} {
		if pattern, rest := CutPattern(value); [2]string{pattern, rest} != want {
			t.Errorf("CutPattern(%q) = %q, %q", value, pattern, rest)
		}
	}
}

func TestPoolLetsGoOfTheReader(t *testing.T) {
	file := strings.NewReader("Allow: /\n")
	isGone := make(chan struct{})
	runtime.AddCleanup(file, func(c chan struct{}) { close(c) }, isGone)
	if err := new(Records).Read(file); err != nil {
		t.Fatal(err)
	}
	runtime.GC() // one cycle leaves the pool as it is
	select {
	case <-isGone:
	case <-time.After(10 * time.Second): // a cleanup runs in a goroutine of its own
		t.Error("the reader is still held")
	}
}
