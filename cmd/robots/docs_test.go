package main

import (
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/robots/robots/internal/fixture"
)

// TestConsoleExamples runs each line of the docs that starts with "$", and compares what it prints.
func TestConsoleExamples(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	bash, examples := inShell(t), 0
	for _, dir := range []string{"testdata", "sitemap"} {
		if err := os.Symlink(filepath.Join(root, dir), dir); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"docs/command.md", "docs/owners.md"} {
		for _, m := range regexp.MustCompile("(?m)^\\$ (.*)\n((?:[^$`].*\n)*)").FindAllStringSubmatch(fixture.Read(t, filepath.Join(root, name)), -1) {
			examples++
			out, _ := bash(m[1])
			if diff := cmp.Diff(strings.Split(m[2], "\n"), strings.Split(string(out), "\n")); diff != "" {
				t.Errorf("%s: %s\n%s", name, m[1], diff)
			}
		}
	}
	if examples < 10 {
		t.Errorf("only %d examples were found", examples)
	}
}

// recipe returns what pattern's first group matches in docs/owners.md, as one script.
func recipe(t *testing.T, pattern string) (script string) {
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(fixture.Read(t, "../../docs/owners.md"), -1) {
		script += m[1] + "\n"
	}
	if script == "" {
		t.Fatalf("no recipe matches %s", pattern)
	}
	return script
}

// inShell moves to an empty folder, and returns a function that runs a script as GitHub does, with the command on its path.
func inShell(t *testing.T) (bash func(script string) ([]byte, error)) {
	self, err := os.Executable()
	if _, noBash := exec.LookPath("bash"); err != nil || noBash != nil {
		t.Skip(err, noBash)
	}
	bin := t.TempDir()
	write(t, filepath.Join(bin, "robots"), "#!/bin/sh\n"+asCommand+"=1 exec '"+self+"' \"$@\"\n")
	t.Chdir(t.TempDir())
	return func(script string) ([]byte, error) {
		cmd := exec.Command("bash", "-e", "-c", script)
		cmd.Env = append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=/dev/null")
		return cmd.CombinedOutput()
	}
}

func TestRecipeToCompareWithTheBaseBranch(t *testing.T) {
	script := recipe(t, `name: No verdict.*\n(?:.*\n)*?  run: \|((\n    .*)+)`)
	bash := inShell(t)
	if out, err := bash(`git init -q -b main site; cd site; git config user.name a; git config user.email a@a.test
		save() { printf "$1" > robots.txt; git add .; git commit -qm edit; }
		save 'User-agent: *\nDisallow: /cart\n'
		git checkout -qb respelt main; save '# Our rules\nUser-agent: *\nDisallow: /cart*\n'
		git checkout -qb closed main; save 'User-agent: *\nDisallow: /\n'
		git checkout -qb emptied main; save ''`); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for i, c := range []struct{ branch, base, want string }{
		{"respelt", "main", ""}, {"closed", "main", "closes the whole site"}, {"emptied", "main", "opens /cart"},
		{"emptied", "missing", "fatal"}, {"closed", "", "GITHUB_BASE_REF"},
	} {
		// As on GitHub, the clone has one commit of one branch.
		out, err := bash(fmt.Sprintf("git clone -q --depth 1 -b %s file://$PWD/site %d; cd %[2]d; RUNNER_TEMP=.. GITHUB_BASE_REF=%s\n%s", c.branch, i, c.base, script))
		if (err == nil) != (c.want == "") || !strings.Contains(string(out), c.want) {
			t.Errorf("%+v: %v\n%s", c, err, out)
		}
	}
}

func TestRecipeForASiteThatAdmitsOnlyGooglebot(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		io.WriteString(w, map[string]string{
			"/robots.txt": star + "Disallow: /\nUser-agent: Googlebot\nAllow: /\nSitemap: /map.xml", "/map.xml": "<urlset><url><loc>/shoes</loc></url></urlset>",
		}[r.URL.Path])
	}))
	defer site.Close()
	script := strings.ReplaceAll(recipe(t, `(?m)^(robots sitemap .*https://shop.example.*)`), "https://shop.example", site.URL)
	bash := inShell(t)
	if out, err := bash(script); err != nil || !strings.Contains(string(out), "indexable\t"+site.URL+"/shoes") {
		t.Errorf("%v\n%s", err, out)
	}
	if out, err := bash("robots sitemap " + site.URL); err == nil || !strings.Contains(string(out), "-agent") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestRecipeForCI(t *testing.T) {
	script := recipe(t, `name: (?:Lint|Googlebot).*\n(?:.*\n)*?  run: \|?((\n    .*)+|.*)`)
	bash := inShell(t)
	for text, want := range map[string]string{
		shop:                 "",
		star + "Disallow: /": "disallowed\t/\t",
		star + "Disallow: /b/*%2B*\nDisallow: /b/*%2b*\n\nUser-agent: Pinterest\nCrawl-delay: 1": "",
		fixture.UTF16(star+"Disallow: /cart", binary.LittleEndian):                               "::error file=robots.txt,line=2::Googlebot may fetch",
		star + "Disallow:\u00A0/100%25":                                                          `::error file=robots.txt,line=2::Googlebot may fetch "/100%2525x"`,
		"User-agent: * Disallow: /cart":                                                          "::warning file=robots.txt,line=1::",
	} {
		write(t, "robots.txt", text)
		out, err := bash(script)
		if (err == nil) != (want == "") || !strings.Contains(string(out), want) {
			t.Errorf("%q: %v\n%s", text, err, out)
		}
	}
}
