package normal

import (
	"strings"
	"testing"
)

func TestParseTarget(t *testing.T) {
	for in, want := range map[string][3]string{ // site, path, folded
		"": {"", "/", "/"}, "?a": {"", "/?a", "/?a"}, "/a#b": {"", "/a", "/a"},
		"/%41%2f%2F%zz%4":  {"", "/A%2F%2F%zz%4", "/A%2F%2F%zz%4"},
		"/%aB%Ab%g0%0g%:0": {"", "/%AB%AB%g0%0g%:0", "/%AB%AB%g0%0g%:0"},
		"/%2F?%2f*$ é%2F":  {"", "/%2F?%2F%2A%24%20%C3%A9%2F", "/%2F?/%2A%24%20%C3%A9/"},
		"/~\x7F!":          {"", "/~%7F!", "/~%7F!"},
		"z9+-.://h?q":      {"z9+-.://h", "/?q", "/?q"},
	} {
		for _, room := range []int{0, 4, 512} {
			got, site, err := ParseTarget(make([]byte, 0, room), in)
			if err != nil || [3]string{site, got.Path, got.Folded} != want {
				t.Errorf("ParseTarget(%q) = %q, %q, %q, %v", in, site, got.Path, got.Folded, err)
			}
		}
	}
	for _, in := range []string{"a", "a.test/b", "9a://b", "+://b", "://b", "a:/b", "{://b", "a:://b"} {
		if _, _, err := ParseTarget(nil, in); err != ErrTarget {
			t.Errorf("ParseTarget(%q): %v", in, err)
		}
	}
}

func TestPattern(t *testing.T) {
	for in, want := range map[string]string{
		"": " ", "a": " ", "ftp://h/a": " ", "*$$": " *%24$", "/a?%2F": " /a?/", "HTTP://h": "HTTP://h /",
	} {
		if pattern, site := Pattern(nil, in); site+" "+pattern != want {
			t.Errorf("Pattern(%q) = %q, %q", in, pattern, site)
		}
	}
}

// Each byte, and "/.", must be seen at every place in a string of every length.
func TestSetOf(t *testing.T) {
	for size := 2; size < 40; size++ {
		for at := range size - 1 {
			for pair, plain := range map[string]bool{"/.": false, "./": true, "/b": true, "b%": false, "%b": false} {
				s := strings.Repeat("a", at) + pair + strings.Repeat("a", size-at-2)
				set := SetOf(s)
				if set.IsPlain() != plain || !set.Has(pair[0]) || !set.Has(pair[1]) || set.Has('c') ||
					!set.Covers(SetOf(pair+"*")) || set.Covers(SetOf("c"+pair)) || (set&hasDot != 0) != (pair == "/.") {
					t.Fatalf("SetOf(%q) = %x", s, set)
				}
			}
		}
	}
	for c := range 256 {
		if s := string([]byte{byte(c)}); SetOf(s).IsPlain() != IsPlain(s[0]) {
			t.Errorf("SetOf(%q) = %x", s, SetOf(s))
		}
	}
}

func TestResolve(t *testing.T) {
	for in, want := range map[string]string{
		"/a/../b?/../%2F": "/b?/../%2F", "/a/.": "/a/", "/..": "/", "/a/b/..": "/a/", "/.a/..b": "/.a/..b", "/a//../b": "/a/b", "/a": "/a",
	} {
		got, _, _ := ParseTarget(nil, in)
		if changed := got.Resolve(); got.Path != want || changed != (in != want) || got.Folded != strings.ReplaceAll(want, "%2F", "/") {
			t.Errorf("%q resolves to %q, %q, %v", in, got.Path, got.Folded, changed)
		}
	}
}

func TestOrigin(t *testing.T) {
	longest := "http://" + strings.Repeat("a", maxHost)
	for in, want := range map[string]string{
		"http://az09.-:81/x": "http://az09.-:81", "http://A:080": "http://a", "http://a:080": "http://a", "https://a:443": "https://a",
		"HTTP://a": "http://a", "http://u:p@a": "http://a", "http://[::A]:1": "http://[::a]:1", "http://é。a": "http://xn--9ca.a",
		longest: longest, strings.ToUpper(longest): longest, longest + "a": "", "http://": "", "http://a:65536": "", "http://a{": "",
		"ftp://a": "", "http://\xFF": "", "http://a:b:1": "", "http://\u00AD": "", "http://" + strings.Repeat("é.", 200): "",
	} {
		if got, err := Origin(in); got != want || (err == nil) != (want != "") {
			t.Errorf("Origin(%.40q) = %.40q, %v", in, got, err)
		}
	}
}

func TestHost(t *testing.T) {
	for _, site := range []string{"http://É.test:81", "https://u@xn--9ca.test:81"} {
		h := HostOf(site)
		if !h.Is("é.test:81") || !h.Is("xn--9ca.test:81") || h.Is("é.test") || h.Is("") {
			t.Errorf("HostOf(%q) = %q", site, h)
		}
	}
	if h := HostOf(""); h.Is("") {
		t.Error("an unknown host is some host")
	}
	for url, want := range map[string]bool{"HTTPS://a": true, "http://": false, "http:///a": false, "ftp://a": false} {
		if IsHTTP(url) != want {
			t.Errorf("IsHTTP(%q) = %v", url, !want)
		}
	}
}
