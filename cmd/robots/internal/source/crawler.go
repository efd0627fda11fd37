package source

import "slices"

// This file says whose answers are wanted, and which reading gives them.

// A Crawler is one that a robots.txt is asked about.
type Crawler struct {
	Name     string // as the user gave it: a product token or a whole User-Agent
	AsGoogle bool   // it gets Google's reading
}

// NewCrawler returns the crawler with a name. The user may have asked for Google's reading.
func NewCrawler(name string, asGoogle bool) (Crawler, error) { return Crawler{name, asGoogle}, nil }

// names returns those under which our reading looks for c's group, the best first.
func (c Crawler) names() []string { return []string{c.Name} }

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

	bytes int // of memory, by an estimate that errs high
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
