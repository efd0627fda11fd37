package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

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

func TestNothingIsFetchedOnceOutputHasFailed(t *testing.T) {
	sites := ""
	for i := range 40 {
		sites += fmt.Sprintf(" http://%d.test/map.xml", i)
	}
	for _, line := range []string{"sitemap http://a.test/index.xml", "sitemap -json http://a.test/index.xml", "show" + sites, "lint" + sites, "check -jobs 1" + sites, "page -jobs 1" + sites} {
		synctest.Test(t, func(t *testing.T) {
			var requests atomic.Int32
			var stderr strings.Builder
			r, full := io.Pipe()
			r.CloseWithError(errors.New("no space left"))
			a := newApp(nil, full, &stderr)
			a.transport = fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				time.Sleep(time.Second)
				io.WriteString(w, map[string]string{
					"/robots.txt": faulty, "/map.xml": urlset,
					"/index.xml": "<sitemapindex>" + regexp.MustCompile(`\S+`).ReplaceAllString(sites, "<sitemap><loc>$0</loc></sitemap>") + "</sitemapindex>",
				}[r.URL.Path])
			})
			status := a.run(strings.Fields(line))
			if time.Sleep(time.Hour); status != exitError || requests.Load() > 4 || stderr.String() != "robots: no space left\n" {
				t.Errorf("robots %.40s: status %d after %d requests: %s", line, status, requests.Load(), &stderr)
			}
		})
	}
}

// writes keeps what each call of Write was given.
type writes []string

func (w *writes) Write(p []byte) (int, error) {
	*w = append(*w, string(p))
	return len(p), nil
}

func TestOutputIsWrittenInWholeLines(t *testing.T) {
	list := urlList(5000, 1) + "http://a.test/" + strings.Repeat("long", 20_000) + "\n" + urlList(100, 1)
	var got writes
	newApp(strings.NewReader(list), &got, io.Discard).run([]string{"sitemap", "-"})
	for _, text := range got {
		if !strings.HasSuffix(text, "\n") || len(text) > 4096 && strings.Count(text, "\n") > 1 {
			t.Fatalf("a write of %d bytes ends in %q", len(text), text[max(len(text)-20, 0):])
		}
	}
	if strings.Join(got, "") != list {
		t.Error("the output changed")
	}
}

func TestInterruptLeavesNoHalfLine(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent an interrupt")
	}
	for _, length := range []int{10, 100_000} { // the second is more than a pipe holds
		line := "http://a.test/" + strings.Repeat("a", length) + "\n"
		cmd := exec.Command(os.Args[0], "sitemap", "-")
		cmd.Env, cmd.Stdin = append(os.Environ(), asCommand+"=1"), strings.NewReader(strings.Repeat(line, 20_000_000/len(line)))
		stdout, err := cmd.StdoutPipe()
		if err = errors.Join(err, cmd.Start()); err != nil {
			t.Fatal(err)
		}
		read, _ := io.CopyN(io.Discard, stdout, 1000)
		if err := cmd.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(err)
		}
		rest, _ := io.Copy(io.Discard, iotest.OneByteReader(stdout))
		if err := cmd.Wait(); (read+rest)%int64(len(line)) != 0 || err == nil && !signal.Ignored(os.Interrupt) {
			t.Errorf("%d bytes in lines of %d, and then %v", read+rest, len(line), err)
		}
	}
}
