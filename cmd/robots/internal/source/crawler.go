package source

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/google"
)

// This file says whose answers are wanted, and which reading gives them.

// A Crawler is one that a robots.txt is asked about.
type Crawler struct {
	Name     string // as the user gave it: a product token or a whole User-Agent
	AsGoogle bool   // it gets Google's reading
	Ignores  string // why no robots.txt binds it, or ""

	// The names under which our reading looks for its group, and those that a page's tags may give it.
	// A Crawler that NewCrawler did not make has none, and is good only for Google's reading.
	groups, tags []string
}

// NewCrawler returns the crawler with a name. Google's own get Google's reading, and so does any other if asGoogle is set.
// That fails for a name that Google's parser cannot read: it would find no group for it, and so answer for "*" in silence.
func NewCrawler(name string, asGoogle bool) (Crawler, error) {
	tokens := agent.Names(new([1]string), name)
	read, token := google.Name(tokens[0]), strings.ToLower(tokens[0])
	isCutShort := read != tokens[0]
	if asGoogle && isCutShort {
		return Crawler{}, fmt.Errorf("-as google cannot answer for this crawler, since Google's parser cuts the name %q to %q",
			tokens[0], read)
	}
	c := Crawler{Name: name, AsGoogle: asGoogle || google.Owns(token) && !isCutShort, groups: []string{name}, tags: slices.Clone(tokens)}
	c.Ignores = google.IgnoresFile(token)
	if google.UsesGooglebots(token) {
		c.groups = append(c.groups, "googlebot")
		if google.Owns(token) { // Applebot borrows only the group
			c.tags = append(c.tags, "googlebot")
		}
	}
	return c, nil
}

// Token returns the product token that c is best known by.
func (c Crawler) Token() string { return c.tags[0] }

// TagNames returns the names that make a meta tag or a header's scope count for c.
func (c Crawler) TagNames() []string { return c.tags }

// Ways are the readings that are needed.
type Ways struct{ Ours, Google bool }

// WaysOf returns the readings that crawlers get.
func WaysOf(crawlers ...Crawler) (w Ways) {
	for _, c := range crawlers {
		w.Ours, w.Google = w.Ours || !c.AsGoogle, w.Google || c.AsGoogle
	}
	return w
}

// A Site is one robots.txt, in the readings that were asked for.
type Site struct {
	Ours, Google *Reading // either may be nil

	bytes      int           // of memory, by an estimate that errs high
	retryAfter time.Duration // that the response asked for, or 0
}

func newSite(ours, google File, ways Ways) *Site {
	s := new(Site)
	if ways.Ours {
		s.Ours = ours.Read(false)
		s.bytes += s.Ours.Policy.Size()
	}
	if ways.Google {
		s.Google = google.Read(true)
		s.bytes += s.Google.Policy.Size() + 1024 + 24*len(google.Body)
	}
	return s
}

// For returns the reading that c gets.
func (s *Site) For(c Crawler) *Reading {
	if c.AsGoogle {
		return s.Google
	}
	return s.Ours
}

// Readings returns those that s has.
func (s *Site) Readings() []*Reading {
	return slices.DeleteFunc([]*Reading{s.Ours, s.Google}, func(r *Reading) bool { return r == nil })
}
