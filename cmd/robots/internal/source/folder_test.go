package source

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestSavedFileForAPort(t *testing.T) {
	dir := t.TempDir()
	files := map[string]string{"a.test_8080.txt": star + "Disallow: /", "[__1]_81.txt": star + "Disallow: /"}
	cases := map[string]string{"http://a.test:8080": "line 2", "http://[::1]:81": "line 2", "http://a.test:81": "a.test_81.txt"}
	if runtime.GOOS != "windows" {
		files["b.test:8080.txt"], cases["http://b.test:8080"] = "", "allowed"
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	folder, err := OpenFolder(dir, Ways{Ours: true}, 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	for origin, want := range cases {
		site, _, err := folder.Get(origin, true)
		got := fmt.Sprint(err)
		if err == nil {
			got = verdict(site, crawler(t, "a"), "/")
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", origin, got, want)
		}
	}
}
