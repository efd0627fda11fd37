package audit

// This file reads a page from a file. It tells one from the other files that an owner has at
// hand: a list, a sitemap and a robots.txt have no tags, and so would pass for indexable.

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/net/html"

	"github.com/robots/robots/cmd/robots/internal/urllist"
	"github.com/robots/robots/internal/input"
	"github.com/robots/robots/internal/markup"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/scan"
)

func (a *Auditor) readFile(r *Report, name string) error {
	file, err := a.loader.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	page, err := io.ReadAll(io.LimitReader(file, markup.MaxPage))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	text := startOf(page)
	isMarkup := bytes.HasPrefix(bytes.TrimSpace(text), []byte("<"))
	switch {
	case isSitemap(text):
		return fmt.Errorf(`%s is a sitemap, not a page; to check each of its pages, use "robots sitemap %[1]s | robots page -list -"`, name)
	case filepath.Base(name) == "robots.txt" || !isMarkup && isRobotsTxt(text):
		return fmt.Errorf(`%s is a robots.txt, not a page; use "robots show %[1]s" or "robots lint %[1]s"`, name)
	case !isMarkup && isList(text):
		return fmt.Errorf(`%s is a list of URLs, not a page; to check each of them, use "robots page -list %[1]s"`, name)
	}
	return r.readPage(a.crawler, nil, page)
}

// startOf returns as much of a file's text as is needed to tell its kind. A sitemap is often gzipped.
func startOf(file []byte) []byte {
	var r io.Reader = bytes.NewReader(file)
	if unzipped, err := gzip.NewReader(bytes.NewReader(file)); err == nil {
		r = unzipped
	}
	text, _ := io.ReadAll(io.LimitReader(input.Decode(r), scan.MaxSize)) // what came before an error will do
	return text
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

var tagStart = regexp.MustCompile(`<[a-zA-Z]`)

// isRobotsTxt reports whether text has a line that crawlers know, before any line with a tag.
func isRobotsTxt(text []byte) bool {
	var lines scan.Scanner
	for lines.Reset(bytes.NewReader(text)); lines.Next() && !tagStart.Match(lines.Body); {
		if lines.Kind == scan.UserAgent || lines.Kind == scan.Sitemap || lines.Kind.IsRule() {
			return true
		}
	}
	return false
}

// isList reports whether text has more URLs and paths than items with a tag, or is only the header of an export.
func isList(text []byte) bool {
	urls, tags := 0, 0
	err := urllist.Read(bytes.NewReader(text), "", func(t urllist.Target) {
		lacksScheme := urllist.LooksLikeSite(t.Text) && strings.Contains(t.Text, "/")
		if tagStart.MatchString(t.Text) {
			tags++
		} else if normal.IsHTTP(t.Text) || strings.HasPrefix(t.Text, "/") || lacksScheme {
			urls++
		}
	})
	return urls > tags || errors.Is(err, urllist.ErrEmpty) && bytes.ContainsAny(bytes.TrimSpace(text), ",;\t") && !tagStart.Match(text)
}
