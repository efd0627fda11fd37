package main

// These tests hold the command to its released build, which .ci/compatible
// names in ROBOTS_RELEASED. Flags and fields may be added; none may change.

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// runBoth returns the output of the released command and of today's, and checks that their exit statuses agree.
func runBoth(t *testing.T, line string) (released, today string) {
	t.Helper()
	path := os.Getenv("ROBOTS_RELEASED")
	if path == "" {
		t.Skip("run .ci/compatible")
	}
	var outputs [2][]byte
	var statuses [2]int
	for i, program := range []string{path, os.Args[0]} {
		cmd := exec.Command(program, strings.Fields(line)...)
		cmd.Env = append(os.Environ(), asCommand+"=1")
		outputs[i], _ = cmd.Output()
		statuses[i] = cmd.ProcessState.ExitCode()
	}
	if statuses[0] != statuses[1] || statuses[0] < 0 {
		t.Errorf("robots %s: status %d, and %d when released", line, statuses[1], statuses[0])
	}
	return string(outputs[0]), string(outputs[1])
}

func TestReleasedFlags(t *testing.T) {
	flagsIn := func(help string) (flags []string) {
		for _, m := range regexp.MustCompile(`(?m)^  (-.*)\n.*?( \(default .*\))?$`).FindAllStringSubmatch(help, -1) {
			flags = append(flags, m[1]+m[2])
		}
		return flags
	}
	overview, _ := runBoth(t, "help")
	seen := 0
	for _, m := range regexp.MustCompile(`(?m)^  robots (\w+).*\n      `).FindAllStringSubmatch(overview, -1) {
		released, today := runBoth(t, "help "+m[1])
		for _, flag := range flagsIn(released) {
			seen++
			if !slices.Contains(flagsIn(today), flag) {
				t.Errorf("robots %s has lost or changed %s", m[1], flag)
			}
		}
	}
	if seen == 0 {
		t.Error("found no flags in the released help")
	}
}

func TestReleasedOutput(t *testing.T) {
	inFolder(t)
	site := func(status int) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			io.WriteString(w, faulty+"Disallow: /cart\n")
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	sites := strings.NewReplacer("UP", site(200), "BARE", site(404), "DOWN", site(503))
	if err := os.WriteFile("cut.xml", []byte(strings.TrimSuffix(urlset, "</urlset>")), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{
		"check UP/ BARE/", "check UP/cart DOWN/", "check -file shop.txt cart /", "check -file none.txt /",
		"check -agent a -agent FooBot -file shop.txt /", "check -unknown",
		"lint shop.txt", "lint faulty.txt UP", "lint BARE", "lint",
		"sitemap urlset.xml", "sitemap cut.xml", "sitemap page.html", "sitemap DOWN",
	} {
		line = sites.Replace(line)
		released, today := runBoth(t, line)
		if released != today && !strings.HasPrefix(line, "lint") { // its messages may be reworded
			t.Errorf("robots %s printed\n%swhen released, and now\n%s", line, released, today)
		}
		released, today = runBoth(t, line+" -json")
		todays := json.NewDecoder(strings.NewReader(today))
		for object := range strings.Lines(released) {
			var want, got map[string]json.RawMessage
			if json.Unmarshal([]byte(object), &want) != nil || todays.Decode(&got) != nil {
				t.Fatalf("robots %s -json printed\n%swhen released, and now\n%s", line, released, today)
			}
			for field, value := range want {
				if got[field] == nil || field != "message" && string(got[field]) != string(value) {
					t.Errorf("robots %s -json: %s is %s, and was %s", line, field, got[field], value)
				}
			}
		}
	}
	for _, line := range []string{"", "chek", "show shop.txt", "show BARE", "show DOWN", "show none.txt"} {
		released, today := runBoth(t, sites.Replace(line))
		if !strings.HasPrefix(today, released) {
			t.Errorf("robots %s printed\n%swhen released, and now\n%s", line, released, today)
		}
	}
}
