package audit

// This file reads a page from a file. Any other file has no tags, and so would pass for indexable.

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/net/html"

	"github.com/robots/robots/internal/input"
	"github.com/robots/robots/internal/markup"
)

func (a *Auditor) readFile(r *Report, name string) error {
	file, err := a.loader.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	page, err := io.ReadAll(io.LimitReader(file, markup.MaxPage+1))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if !isPage(page) {
		return fmt.Errorf(`%s is not a page of HTML; for a list of URLs use "robots page -list %s", `+
			`for a sitemap "robots sitemap %[2]s | robots page -list -", and for a robots.txt "robots show %[2]s"`, name, forShell(name))
	}
	return r.readPage(a.crawler, nil, page)
}

// startsWithTag matches a line that starts with an element, a comment or a declaration, but not with "<https://a.test/>".
var startsWithTag = regexp.MustCompile(`(^|[\r\n])[ \t]*<([!?]|[a-zA-Z][\w.-]*(:\w+)?(\s|/?>))`)

func isPage(file []byte) bool {
	text, _ := io.ReadAll(input.Decode(bytes.NewReader(file))) // what came before an error will do
	return input.IsText(text) && startsWithTag.Match(text) && !isSitemap(text)
}

// isSitemap reports whether the first element of text is the root of a sitemap or a feed.
func isSitemap(text []byte) bool {
	for z := html.NewTokenizer(bytes.NewReader(text)); z.Next() != html.ErrorToken; {
		name, _ := z.TagName()
		switch string(name[bytes.IndexByte(name, ':')+1:]) {
		case "urlset", "sitemapindex", "rss", "feed", "rdf":
			return true
		case "", "br", "b": // this is no tag, or one of a PHP notice
		default:
			return false
		}
	}
	return false
}

var needsNoQuotes = regexp.MustCompile(`^[\w%+,./:=@-]+$`)

// forShell returns the name of a file as it must be typed in a command.
func forShell(name string) string {
	if name != "-" && strings.HasPrefix(name, "-") { // it would be taken for a flag
		name = "./" + name
	}
	if needsNoQuotes.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
