package main

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/robots/robots/internal/display"
	"github.com/robots/robots/internal/fixture"
)

func TestSiteTextIsEscaped(t *testing.T) {
	const target = "https://evil.example/%1B[2J%C2%9B%E2%80%AE%7F"
	for _, line := range []string{"check " + target, "check -json " + target, "lint https://evil.example", "lint -json https://evil.example",
		"show https://evil.example", "sitemap https://evil.example", "sitemap https://evil.example/list", "sitemap -json https://evil.example/list"} {
		stdout, stderr, _ := run(line, "")
		if text := strings.NewReplacer("\n", "", "\t", "").Replace(stdout + stderr); text != display.Safe(text) || !strings.Contains(text, `\`) {
			t.Errorf("robots %s printed %q", line, text)
		}
	}
	var v answer
	stdout, _, _ := run("check -json "+target, "")
	if err := json.Unmarshal([]byte(stdout), &v); err != nil || v.Rule != "disallow: /*\x1b[2J\u009b\u202e\x7f" {
		t.Errorf("JSON changed the rule: %q, %v", v.Rule, err)
	}
}

func TestCountOnTerminal(t *testing.T) {
	var screen strings.Builder
	a := newApp(nil, &screen, &screen)
	a.terminal = true
	a.run([]string{"sitemap", "https://shop.example"})
	left := ""
	for line := range strings.Lines(screen.String()) {
		left += line[strings.LastIndexByte(line, '\r')+1:]
	}
	if want := pages + "robots: pages: 2\n"; left != want || !strings.Contains(screen.String(), "pages: 1\r        \r") {
		t.Errorf("wrote %q, want a running count and then %q", &screen, want)
	}
}

func TestBrokenStreams(t *testing.T) {
	inFolder(t)
	broken := errors.New("broken stream")
	r, full := io.Pipe()
	r.CloseWithError(broken)
	for _, streams := range []struct {
		in  io.Reader
		out io.Writer
	}{{fixture.Endless("/\n"), full}, {iotest.ErrReader(broken), io.Discard}} {
		var stderr strings.Builder
		if status := newApp(streams.in, streams.out, &stderr).run([]string{"check", "-file", "shop.txt"}); status != 2 || strings.Count(stderr.String(), "broken stream") != 1 {
			t.Errorf("status %d, stderr %q", status, &stderr)
		}
	}
}

func TestNoteIsGivenOnce(t *testing.T) {
	_, stderr, _ := runOn(fixture.Fake(oddWeb), "page http://403.test/a http://403.test/b", "")
	if strings.Count(stderr, "firewall") != 1 {
		t.Error(stderr)
	}
}
