package audit

// This file reads what a page says of itself, in its header and its tags.
// Each directive is added to the page's sum, and is also read by itself, to be listed with its source.

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/robots/robots/cmd/robots/internal/source"
	"github.com/robots/robots/internal/directive"
	"github.com/robots/robots/internal/markup"
)

// maxDirectives bounds those that are listed. All of them count.
const maxDirectives = 100

var word = regexp.MustCompile(`[\w-]+`)

// readPage fills in all that the page and its header, which is nil for a file, say to c.
func (r *Report) readPage(c source.Crawler, header http.Header, page []byte) error {
	all, err := r.readSources(c.TagNames(), header, page)
	if err != nil {
		return fmt.Errorf("%s: %w", r.Page, err)
	}
	_, noindex := all.Get("noindex")
	_, nofollow := all.Get("nofollow")
	r.Index, r.Follow = true, !nofollow
	if !markup.MayHaveTags(header) {
		r.unread = fmt.Sprintf("nothing in its header excludes it, and its body was not read, since its type is %.100s", markup.MediaType(header))
	} else if len(page) > markup.MaxPage {
		r.unread = "nothing that was read excludes it, but the page was cut at 2 MiB"
	}
	if noindex {
		r.exclude("noindex", "the page says noindex")
	} else if all.HasExpired() {
		r.exclude("noindex", "the page is past its unavailable_after")
	}
	return nil
}

// readSources lists the directives for a crawler with the given names and returns their sum. It also finds where the page points.
func (r *Report) readSources(names []string, header http.Header, page []byte) (all directive.Set, err error) {
	for _, line := range header.Values("X-Robots-Tag") {
		var set directive.Set
		set.AddHeader(line, names)
		all.AddHeader(line, names)
		r.addDirectives(line, set, "the X-Robots-Tag header")
	}
	for _, line := range header.Values("Link") {
		r.addLinkHeader(line)
	}
	r.addRefresh("", header.Get("Refresh"))
	var links []markup.Tag // the base counts for them even if it comes later
	base := ""
	err = markup.Read(bytes.NewReader(page), header, true, func(tag markup.Tag) {
		all.AddTag(tag, names)
		if tag.Element == "meta" && len(r.Directives) < maxDirectives {
			var set directive.Set
			set.AddTag(tag, names)
			r.addDirectives(tag.Value("content"), set, fmt.Sprint("the meta tag on line ", tag.Line))
		}
		switch {
		case tag.Element == "link":
			links = append(links, tag)
		case tag.Element == "base" && tag.Within == "":
			base = cmp.Or(base, tag.Value("href"))
			base = base[:min(len(base), maxBase)]
		case tag.Element == "meta" && tag.Within == "" && strings.EqualFold(tag.Value("http-equiv"), "refresh"):
			r.addRefresh(base, tag.Value("content"))
		}
	})
	for _, link := range links {
		r.addCanonical(base, link)
	}
	return all, err
}

// maxBase keeps the time linear, since each link is resolved against the base.
const maxBase = 2048

// addDirectives lists those words of text that set has, each once.
func (r *Report) addDirectives(text string, set directive.Set, from string) {
	for _, name := range word.FindAllString(strings.ToLower(text), -1) {
		value, holds := set.Get(name)
		found := Directive{strings.Clone(name), value, from}
		if holds && len(r.Directives) < maxDirectives && !slices.Contains(r.Directives, found) {
			r.Directives = append(r.Directives, found)
		}
	}
}
