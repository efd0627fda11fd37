package main

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
)

func TestHelpShowsExamples(t *testing.T) {
	for _, line := range []string{"help", "-h", "--help", "help check", "lint -h", "show x --help", "sitemap -help"} {
		if stdout, stderr, status := run(line, ""); status != 0 || stderr != "" || !strings.Contains(stdout, "Examples:\n  robots ") {
			t.Errorf("robots %s: status %d, stdout %q, stderr %q", line, status, stdout, stderr)
		}
	}
}

const asCommand = "ROBOTS_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	m.Run()
}

func TestAsProcess(t *testing.T) {
	var fetches atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fetches.Add(1)
		io.WriteString(w, shop)
	}))
	defer site.Close()
	for want, stdin := range []string{site.URL + "/a\n" + site.URL + "/b", site.URL + "/cart", "cart"} {
		cmd := exec.Command(os.Args[0], "check")
		cmd.Env, cmd.Stdin = append(os.Environ(), asCommand+"=1"), strings.NewReader(stdin)
		out, _ := cmd.CombinedOutput()
		if got := cmd.ProcessState.ExitCode(); got != want || !strings.HasPrefix(string(out), []string{"allowed", "disallowed", "robots: "}[want]) {
			t.Errorf("%q: status %d, want %d; printed %q", stdin, got, want, out)
		}
	}
	if fetches.Load() != 2 {
		t.Errorf("%d fetches, want 2", fetches.Load())
	}
}

func TestWrongCalls(t *testing.T) {
	inFolder(t)
	runCases(t, []commandCase{
		{"version now", "", 2, "", "usage: robots version"},
		{"", "", 2, "", "Examples:"},
		{"chek /", "", 2, "", `"chek" is no command`},
		{"help chek", "", 2, "", `"chek" is no command`},
		{"show -jobs 1 shop.txt", "", 2, "", "not defined: -jobs; usage: robots show"},
		{"check / -agent", "", 2, "", "needs an argument"},
	})
}

func TestVersion(t *testing.T) {
	if stdout, _, status := run("version", ""); !strings.HasPrefix(stdout, "robots ") || !strings.Contains(stdout, runtime.Version()) || status != 0 {
		t.Errorf("status %d: %q", status, stdout)
	}
}

func TestDeadHostIsReportedAtOnce(t *testing.T) {
	dead := fixture.RoundTripper(func(*http.Request) (*http.Response, error) {
		return nil, &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	})
	for _, line := range []string{"check URL/", "show URL", "lint URL", "page URL/a URL/b", "sitemap URL", "sitemap URL/map.xml"} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			stdout, stderr, status := runOn(dead, strings.ReplaceAll(line, "URL", "https://a.test"), "")
			if status == exitOK || !strings.Contains(stdout+stderr, "refused") || time.Since(start) > 0 {
				t.Errorf("robots %s: status %d after %v: %s%s", line, status, time.Since(start), stdout, stderr)
			}
		})
	}
}
