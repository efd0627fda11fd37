package normal

// This file resolves dot segments as a server does (RFC 3986 section 5.2.4):
// "/pub/../private" is "/private".

import (
	"strings"
)

// Resolve removes the dot segments of t's path, and reports whether it had any.
func (t *Target) Resolve() bool {
	if t.Bytes&hasDot == 0 {
		return false
	}
	path, _, _ := strings.Cut(t.Path, "?")
	out, isFolder := make([]byte, 0, 256), false
	for rest, more := path[1:], true; more; {
		var segment string
		segment, rest, more = strings.Cut(rest, "/")
		isFolder = segment == "." || segment == ".."
		if segment == ".." {
			out = out[:max(strings.LastIndexByte(view(out), '/'), 0)]
		} else if segment != "." {
			out = append(append(out, '/'), segment...)
		}
	}
	if isFolder {
		out = append(out, '/')
	}
	if len(out) == len(path) {
		return false
	}
	t.Folded = string(append(out, t.Folded[len(path):]...))
	t.Path = string(append(out, t.Path[len(path):]...))
	return true
}
