// Package compose writes robots.txt files that every RFC 9309 crawler reads as meant.
package compose

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/normal"
)

// A File is a robots.txt. The zero File is an empty one, which allows everything.
type File struct {
	Comment  string // for the top; it may have several lines
	Groups   []Group
	Sitemaps []string // http or https URLs
}

// A Group is the rules for some crawlers. One without rules lets them fetch everything.
type Group struct {
	Agents []string // product tokens such as "FooBot", or "*"

	// Patterns start with "/" or "*". A '*' stands for any text, and a final '$' for
	// the end of the URL; use [Literal] for a path that may hold those.
	Allow, Disallow []string

	CrawlDelay time.Duration   // 0 for none
	Records    []robots.Record // any others, such as Content-Signal; Line is ignored
}

// MarshalText returns the text of f, the same bytes for the same value. A blank,
// a control character or an inner '$' in a pattern is written as its escape. Google tells
// "%24" from '$', so a rule with either is then written again with '$'.
//
// The error names the value that is at fault. These are errors: a line break or '#' in a
// value, a name that is no product token, a pattern that starts with neither '/' nor '*',
// a sitemap that is relative or has a password, and a file over 500 KiB. So is anything
// else that package lint calls an error, except "google-differs".
func (f File) MarshalText() ([]byte, error) {
	var w writer
	w.comment(f.Comment)
	for _, g := range f.Groups {
		w.paragraph()
		w.group(g)
	}
	if len(f.Sitemaps) > 0 {
		w.paragraph()
	}
	for _, u := range f.Sitemaps {
		w.record("Sitemap", u)
	}
	if w.err == nil {
		w.lint()
	}
	if w.err != nil {
		return nil, fmt.Errorf("compose: %w", w.err)
	}
	return w.text, nil
}

// Handler returns a handler that serves f, as it is now, to GET and HEAD requests.
// It sends an ETag, so that crawlers can revalidate. It fails as [File.MarshalText] does.
func (f File) Handler() (http.Handler, error) {
	text, err := f.MarshalText()
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(text)
	etag := fmt.Sprintf(`"%x"`, sum[:12])
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			w.Header().Set("Allow", "GET, HEAD")
			http.Error(w, http.StatusText(http.StatusMethodNotAllowed), http.StatusMethodNotAllowed)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("ETag", etag)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(text))
	}), nil
}

// Literal returns the pattern for just the URLs that start with path, which may
// have a query. It escapes '*', '$' and '#', and what a URL cannot hold. Escapes that
// path has already stay, so give it as from [net/url.URL.RequestURI].
func Literal(path string) string {
	if !strings.HasPrefix(path, "/") {
		path = "/" + path
	}
	pattern := escape(path, func(r rune) bool { return r >= utf8.RuneSelf || r != '%' && !normal.IsPlain(byte(r)) })
	return lookAlike.ReplaceAllStringFunc(pattern, func(s string) string {
		return escape(s, func(r rune) bool { return r == ',' || r == ':' || r == '.' })
	})
}

// lookAlike matches what would pass for a list, a second record or a regular expression.
var lookAlike = regexp.MustCompile(`(?i),/|(allow|agent|delay|sitemap):|\.\+`)

// escape percent-encodes the characters for which must is true, and bytes that are not UTF-8.
func escape(s string, must func(rune) bool) string {
	var out []byte
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		for _, c := range []byte(s[:size]) {
			if r == utf8.RuneError || must(r) {
				out = fmt.Appendf(out, "%%%02X", c)
			} else {
				out = append(out, c)
			}
		}
		s = s[size:]
	}
	return string(out)
}
