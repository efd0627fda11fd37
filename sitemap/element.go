package sitemap

// This file keeps the elements that are open, with what they declare for those
// within them: namespaces and xml:base.

import (
	"bytes"
	"errors"
	"net/url"
	"slices"
	"strings"
)

const (
	maxName     = 256      // no name that matters is near it
	maxDeclared = 64 << 10 // bytes of namespaces and bases that are in force at once
)

var (
	errDeclared = errors.New("the namespaces and xml:base in force are larger than the limit of 64 KiB")
	errBase     = errors.New("an xml:base is so long that its URLs go past the limit of 16 times the file's size")
)

// An element is what must be remembered of a start tag until its end tag comes.
type element struct {
	name   string // without its prefix and in lower case, if it is one of knownNames
	space  namespace
	own    bool // it belongs to the file's format, and not to another vocabulary
	hidden bool // nothing within it counts
	closes bool // a look ahead has found its end tag

	// An xml:base is resolved only when a URL needs it, since that copies all the bases around it.
	baseText string   // its own, until then
	base     *url.URL // the one in force within it; nil until then, or if there is none
	baseSize int      // in bytes

	nameStart, undoFrom, declared int // the state of the stack before it was opened
}

// knownNames holds those that matter, so that no name costs an allocation.
var knownNames = func() map[string]string {
	m := map[string]string{}
	for name := range strings.FieldsSeq(`urlset sitemapindex rss rdf feed channel url sitemap item entry loc lastmod changefreq priority
		link guid pubdate updated modified published issued date image video news title description thumbnail_loc content_loc
		player_loc duration publication publication_date name language br hr img p li`) {
		m[name] = name
	}
	return m
}()

func knownName(local []byte) string {
	if name, ok := knownNames[string(local)]; ok {
		return name
	}
	return knownNames[string(bytes.ToLower(local))]
}

// A namespace is a URI, or else a prefix that was never declared. The zero value is none.
type namespace struct {
	uri        string
	isDeclared bool

	// If the URI is, or was meant for, one that is known, format is "urlset", "rss"
	// or "feed", or else the name of the one element that it adds to those.
	format string
}

func newNamespace(uri string) namespace {
	n, lower := namespace{uri: uri, isDeclared: true}, strings.ToLower(uri)+"/"
	switch {
	case strings.Contains(lower, "sitemaps.org/"), strings.Contains(lower, "/schemas/sitemap/"):
		n.format = "urlset"
	case strings.HasSuffix(strings.TrimRight(lower, "/"), "purl.org/rss/1.0"), strings.Contains(lower, "netscape.com/rdf/simple/"):
		n.format = "rss"
	case strings.Contains(lower, "w3.org/2005/atom"), strings.Contains(lower, "purl.org/atom/ns"):
		n.format = "feed"
	case strings.Contains(lower, "image"):
		n.format = "image"
	case strings.Contains(lower, "video"):
		n.format = "video"
	case strings.Contains(lower, "news"):
		n.format = "news"
	case strings.Contains(lower, "xhtml"):
		n.format = "link"
	case strings.Contains(lower, "purl.org/dc/"):
		n.format = "date"
	}
	return n
}

// A stack is the open elements, the outermost first.
type stack struct {
	open  []element
	names []byte // of them all as written, end to end

	spaces   map[string]namespace // by prefix
	undo     []binding            // what each declaration in force replaced
	declared int                  // bytes
}

type binding struct {
	prefix   string
	previous namespace
	existed  bool
}

func (s *stack) top() *element { return &s.open[len(s.open)-1] }

// isNamed reports whether the element at level has name, prefix and all.
func (s *stack) isNamed(level int, name []byte) bool {
	end := len(s.names)
	if level+1 < len(s.open) {
		end = s.open[level+1].nameStart
	}
	return bytes.EqualFold(s.names[s.open[level].nameStart:end], name)
}

// declaredPrefix returns the prefix that an attribute declares: "" for xmlns, "a" for xmlns:a.
func declaredPrefix(attribute []byte) (prefix []byte, ok bool) {
	keyword, prefix, _ := bytes.Cut(attribute, []byte(":"))
	return prefix, string(keyword) == "xmlns"
}

// spaceOf returns what prefix stands for in tag, which is not open yet.
func (s *stack) spaceOf(prefix, tag []byte) namespace {
	for name, value := range attributes(tag) {
		if declared, ok := declaredPrefix(name); ok && bytes.Equal(declared, prefix) {
			return newNamespace(string(value))
		}
	}
	if space, ok := s.spaces[string(prefix)]; ok {
		return space
	}
	return namespace{uri: string(prefix)}
}

// push opens e, whose start tag is given.
func (x *xmlReader) push(e element, tag []byte) error {
	e.nameStart, e.undoFrom, e.declared = len(x.names), len(x.undo), x.declared
	for name, value := range attributes(tag) {
		if prefix, ok := declaredPrefix(name); ok {
			previous, existed := x.spaces[string(prefix)]
			x.undo = append(x.undo, binding{string(prefix), previous, existed})
			x.spaces[string(prefix)] = newNamespace(string(value))
			x.declared += len(name) + len(value)
		} else if string(name) == "xml:base" {
			e.baseText = string(x.appendUnescaped(nil, value))
			x.declared += len(name) + len(value)
		}
	}
	x.open, x.names = append(x.open, e), append(x.names, tagName(tag)...)
	switch {
	case len(x.open) > maxNesting:
		return errNesting
	case x.declared > maxDeclared:
		return errDeclared
	}
	return nil
}

// pop removes the innermost element, and all that it declared.
func (s *stack) pop() {
	e := s.top()
	for _, b := range slices.Backward(s.undo[e.undoFrom:]) {
		if b.existed {
			s.spaces[b.prefix] = b.previous
		} else {
			delete(s.spaces, b.prefix)
		}
	}
	s.open, s.names, s.undo, s.declared = s.open[:len(s.open)-1], s.names[:e.nameStart], s.undo[:e.undoFrom], e.declared
}

// baseInForce returns what a relative URL in the innermost element is resolved
// against, or nil. The outermost xml:base is resolved against the file's own URL.
func (x *xmlReader) baseInForce() (*url.URL, error) {
	base, size := x.base, 0
	for i := range x.open {
		e := &x.open[i]
		if e.baseText != "" && x.isAffordable(x.resolved) {
			x.resolved += size
			if resolved, err := resolve(base, e.baseText); err == nil { // one that is no URL is ignored
				e.base, e.baseSize = resolved, len(resolved.String())
			}
			e.baseText = ""
		}
		if e.base != nil {
			base, size = e.base, e.baseSize
		}
	}
	x.resolved += size
	if !x.isAffordable(x.resolved) {
		return nil, errBase
	}
	return base, nil
}

// resolve returns ref relative to base, which may be nil or relative itself.
func resolve(base *url.URL, ref string) (*url.URL, error) {
	if base == nil {
		return url.Parse(ref)
	}
	u, err := base.Parse(ref)
	if err == nil && u.Host == "" && u.Scheme == "" && !strings.HasPrefix(base.Path, "/") && !strings.HasPrefix(ref, "/") {
		return url.Parse(strings.TrimPrefix(u.String(), "/")) // package url made "news/" and "a" into "/news/a"
	}
	return u, err
}
