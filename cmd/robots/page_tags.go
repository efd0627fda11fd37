package main

// This file reads what a page says of itself, in its header and its tags. Package robotstag
// tells only what the directives add up to, so it is also given each source by itself.

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/robots/robots/internal/markup"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/robotstag"
)

// A directive is one that a page gives to the agent.
type directive struct {
	Name   string `json:"name"`
	Value  string `json:"value,omitempty"`
	Source string `json:"source"`
}

// maxDirectives bounds those that are listed. All of them count.
const maxDirectives = 100

var (
	word           = regexp.MustCompile(`[\w-]+`)
	canonicalLink  = regexp.MustCompile(`(?i)<([^>]*)>(?:[^<,"]|"[^"]*")*?;\s*rel\s*=\s*("([^"]*\s)?)?canonical([\s";,]|$)`)
	instantRefresh = regexp.MustCompile(`(?i)^\s*0+(?:\.[\d.]*)?\s*[;,\s]\s*(?:url\s*=\s*)?['"]?([^'"]+)`)
)

// readPage fills in all that the page and its header, which is nil for a file, say.
func (r *pageReport) readPage(agent string, header http.Header, body io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(body, markup.MaxPage))
	var all robotstag.Directives
	if err == nil {
		all, err = robotstag.Read(agent, header, bytes.NewReader(data))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", r.Page, err)
	}
	r.Index, r.Follow, r.isList = true, all.Follow(), header == nil && isList(data)
	if all.Has("noindex") {
		r.exclude("noindex", "the page says noindex")
	} else if !all.Index() {
		r.exclude("noindex", "the page is past its unavailable_after")
	}

	for _, line := range header.Values("X-Robots-Tag") {
		d, _ := robotstag.Read(agent, http.Header{"X-Robots-Tag": {line}}, nil)
		r.addDirectives(line, d, "the X-Robots-Tag header")
	}
	for _, m := range canonicalLink.FindAllStringSubmatch(strings.Join(header.Values("Link"), ","), -1) {
		r.Canonical = cmp.Or(r.Canonical, r.elsewhere("", m[1]))
	}
	r.addRefresh("", header.Get("Refresh"))
	base := ""
	return markup.Read(bytes.NewReader(data), header.Get("Content-Type"), func(tag markup.Tag) {
		if tag.Element == "meta" && tag.Name != "" && len(r.Directives) < maxDirectives {
			alone := fmt.Sprintf(`<meta name="%s" content="%s">`, html.EscapeString(tag.Name), html.EscapeString(tag.Content))
			d, _ := robotstag.Read(agent, http.Header{"Content-Type": {"text/html; charset=utf-8"}}, strings.NewReader(alone))
			r.addDirectives(tag.Content, d, fmt.Sprint("the meta tag on line ", tag.Line))
		}
		switch {
		case tag.InNoscript: // Google runs scripts
		case tag.Element == "base":
			base = cmp.Or(base, tag.Href[:min(len(tag.Href), maxBase)])
		case tag.Element == "meta" && strings.EqualFold(tag.HTTPEquiv, "refresh"):
			r.addRefresh(base, tag.Content)
		case tag.Element == "link" && r.Canonical == "" && slices.Contains(strings.Fields(strings.ToLower(tag.Rel)), "canonical"):
			r.Canonical = r.elsewhere(base, tag.Href)
		}
	})
}

// maxBase keeps the time linear, since each link is resolved against the base.
const maxBase = 2048

// addDirectives lists those words of text that d has, each once.
func (r *pageReport) addDirectives(text string, d robotstag.Directives, source string) {
	for _, name := range word.FindAllString(strings.ToLower(text), -1) {
		found := directive{strings.Clone(name), d.Value(name), source}
		if d.Has(name) && len(r.Directives) < maxDirectives && !slices.Contains(r.Directives, found) {
			r.Directives = append(r.Directives, found)
		}
	}
}

func (r *pageReport) addRefresh(base, content string) {
	if m := instantRefresh.FindStringSubmatch(content); m != nil && r.refresh == "" {
		r.refresh = r.elsewhere(base, m[1])
	}
}

// elsewhere returns the URL that a link on the page leads to, or "" if that is the page itself.
func (r *pageReport) elsewhere(base, link string) string {
	link = strings.TrimSpace(link)
	u, err := url.Parse(r.Page)
	if err != nil || !isURL(r.Page) {
		return link
	}
	own := spelling(u)
	if within, err := u.Parse(strings.TrimSpace(base)); err == nil {
		u = within
	}
	if u, err = u.Parse(link); err != nil || spelling(u) == own {
		return ""
	}
	return u.Redacted()
}

// spelling is the same for all the ways to write one URL.
func spelling(u *url.URL) string {
	origin, _ := normal.Origin(u.String())
	t, _, _ := normal.ParseTarget(nil, u.RequestURI())
	return origin + t.Path
}

// isList reports whether data starts as a list of URLs does.
func isList(data []byte) (found bool) {
	head := data[:min(len(data), 4096)]
	_ = readList(bytes.NewReader(head), func(t target) { found = found || normal.IsHTTP(t.Text) })
	return found && !bytes.Contains(head, []byte("<"))
}
