package witness

// This file lists the ways in which one path can match two globs. It walks along
// both at once; where one is at a star, that star may take the other's next
// character or end. For "/*a*" and "/*b" the ways are "/*a*b" alone, and for
// "/*a*" and "/*b*" they are "/*a*b*" and "/*b*a*".

import (
	"iter"
	"strings"
)

// Overlaps yields a witness for each way in which a path can match both globs.
func Overlaps(g, h Glob, b *Budget) iter.Seq[string] {
	return func(yield func(string) bool) {
		endOfG, endOfH := g[strings.LastIndexByte(string(g), '*')+1:], h[strings.LastIndexByte(string(h), '*')+1:]
		if b.Spend(10) && (strings.HasSuffix(string(endOfG), string(endOfH)) || strings.HasSuffix(string(endOfH), string(endOfG))) {
			(&walk{b, yield}).from(make([]byte, 0, len(g)+len(h)), g, h)
		}
	}
}

type walk struct {
	budget *Budget
	yield  func(string) bool
}

// from goes on from path with what is left of the globs. It reports whether to look further.
func (w *walk) from(path []byte, g, h Glob) bool {
	before := len(path)
	for g != "" && h != "" && g[0] == h[0] && g[0] != '*' {
		path, g, h = append(path, g[0]), g[1:], h[1:]
	}
	if h.atStar() && !g.atStar() {
		g, h = h, g
	}
	switch {
	case !w.budget.Spend(4 + len(path) - before):
		return false
	case !g.atStar():
		return g != "" || h != "" || w.yield(string(path))
	}
	// The star of g takes the characters of h one by one, and may end before any.
	for h != "" && !h.atStar() {
		if !w.from(path, g[1:], h) {
			return false
		}
		path, h = append(path, h[0]), h[1:]
	}
	if h == "" {
		return w.from(path, g[1:], h)
	}
	path = append(path, Unknown...)
	if g == "*" && h == "*" {
		return w.yield(string(path))
	}
	return (g == "*" || w.from(path, g[1:], h)) && (h == "*" || w.from(path, g, h[1:]))
}

func (g Glob) atStar() bool { return g != "" && g[0] == '*' }
