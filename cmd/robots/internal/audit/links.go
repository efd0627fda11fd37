package audit

// This file reads where a page points: its canonicals and its refresh.

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/robots/robots/cmd/robots/internal/urllist"
	"github.com/robots/robots/internal/login"
	"github.com/robots/robots/internal/markup"
	"github.com/robots/robots/internal/normal"
)

// A canonical is a URL that a page names as the one to index.
type canonical struct {
	url     string
	ignored string // why Google ignores it, if it does
}

// maxCanonicals bounds the memory for a page that has far more than a mistake explains.
const maxCanonicals = 100

// addCanonical takes in a link, if it is a canonical.
func (r *Report) addCanonical(base string, link markup.Tag) {
	href, rels := strings.TrimSpace(link.Value("href")), strings.Fields(strings.ToLower(link.Value("rel")))
	if len(r.canonicals) == maxCanonicals || !slices.Contains(rels, "canonical") {
		return
	}
	if href == "" { // as a link it would be the page itself, but it is a template's slip
		r.canonicals = append(r.canonicals, canonical{ignored: "it is empty"})
		return
	}
	c := canonical{url: r.resolve(base, href)}
	// In a file, a relative URL stays relative and may be sound.
	if _, err := normal.Origin(c.url); err != nil && hasScheme.MatchString(c.url) {
		r.canonicals = append(r.canonicals, canonical{c.url, "it is no http(s) URL"})
		return
	}
	for _, key := range []string{"hreflang", "lang", "media", "type"} {
		if _, ok := link.Get(key); ok {
			c.ignored = "it has the attribute " + key
		}
	}
	if link.Within != "" {
		c.ignored = "it is inside a " + link.Within
	} else if link.InBody {
		c.ignored = "it is outside the head, which ends at text or at the first element that does not belong there"
	}
	r.canonicals = append(r.canonicals, c)
	if r.Canonical == "" && link.Within == "" && !isSameURL(c.url, r.Page) {
		r.Canonical = c.url
	}
}

// judgeCanonicals applies Google's rules to a page that nothing else excludes.
func (r *Report) judgeCanonicals() {
	chosen := ""
	for _, c := range r.canonicals {
		switch {
		case c.ignored != "":
		case chosen == "":
			chosen = c.url
		case !isSameURL(c.url, chosen):
			r.noteIgnored(canonical{chosen, "it disagrees with " + c.url + ", which is ignored too"})
			return
		}
	}
	// A file has no URL, so there is no telling whether it names another.
	if chosen != "" && !isSameURL(chosen, r.Page) && urllist.IsURL(r.Page) {
		r.Canonical = chosen
		r.exclude("another URL is canonical", "the page names "+chosen+" as canonical, which Google takes as a strong hint")
		return
	}
	// An ignored canonical does no harm if it only repeats the one that counts.
	for _, c := range r.canonicals {
		if chosen == "" || !isSameURL(c.url, chosen) {
			r.noteIgnored(c)
			return
		}
	}
}

func (r *Report) noteIgnored(c canonical) {
	which := "the canonical " + c.url
	if c.url == "" {
		which = "a canonical"
	}
	r.Reason = "Google ignores " + which + ", because " + c.ignored
}

// These match the parts of a Link header in turn, as in </a>; rel="next"; title=b, </c>; …
var (
	linkTarget    = regexp.MustCompile(`<([^>]*)>`)
	linkParameter = regexp.MustCompile(`^\s*;\s*([^\s=;,]*)\s*(?:=\s*(?:"((?:[^"\\]|\\.)*)"|([^;,]*)))?`)
	quotedPair    = regexp.MustCompile(`\\(.)`)
)

// addLinkHeader takes in the links in a line of that header (RFC 8288 section 3).
func (r *Report) addLinkHeader(line string) {
	for at := linkTarget.FindStringIndex(line); at != nil; at = linkTarget.FindStringIndex(line) {
		link := markup.Tag{Attributes: []html.Attribute{{Key: "href", Val: line[at[0]+1 : at[1]-1]}}}
		line = line[at[1]:]
		for m := linkParameter.FindStringSubmatch(line); m != nil; m = linkParameter.FindStringSubmatch(line) {
			value := quotedPair.ReplaceAllString(m[2], "$1") + m[3]
			link.Attributes = append(link.Attributes, html.Attribute{Key: strings.ToLower(m[1]), Val: value})
			line = line[len(m[0]):]
		}
		// With an anchor, the link may speak of another page, or of a part of this one.
		if anchor := link.Value("anchor"); !strings.Contains(anchor, "#") && isSameURL(r.resolve("", anchor), r.Page) {
			r.addCanonical("", link)
		}
	}
}

// instantRefresh matches a refresh of less than a second, up to its URL, as the HTML Standard reads it.
var instantRefresh = regexp.MustCompile(`(?i)^\s*(?:0+|0*\.[\d.]*)(?:\s*[;,]|\s)\s*(?:url\s*=\s*)?`)

func (r *Report) addRefresh(base, content string) {
	start := instantRefresh.FindString(content)
	link := content[len(start):]
	if start == "" || link == "" || r.refresh != "" {
		return
	}
	if quote := link[:1]; quote == `"` || quote == "'" {
		link, _, _ = strings.Cut(link[1:], quote)
	}
	if link = r.resolve(base, link); !isSameURL(link, r.Page) {
		r.refresh = link
	}
}

// resolve returns the URL that a link on the page leads to. In a file, it stays as it is.
func (r *Report) resolve(base, link string) string {
	if !urllist.IsURL(r.Page) {
		return strings.TrimSpace(link)
	}
	if base = resolve(r.Page, base); !normal.IsHTTP(base) { // a browser ignores such a base
		base = r.Page
	}
	return login.Redact(resolve(base, link))
}
