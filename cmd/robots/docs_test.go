package main

import (
	"os"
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
