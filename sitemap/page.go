package sitemap

import "time"

// A Page is an [Entry] with its extensions. A field that the file leaves out or
// gets wrong is empty. Pages from one entry with several locs share their slices and News.
type Page struct {
	Entry
	Source     string // the URL of the sitemap that listed it; "" from [ReadPages]
	Images     []Image
	Videos     []Video
	News       *News
	Alternates []Alternate
}

// An Image is one that a page shows.
type Image struct{ Loc string }

// An Alternate is a version of a page for another language or region.
type Alternate struct {
	Lang string // as in hreflang: "de-ch", "x-default"
	Loc  string
}

// News describes a page that is an article.
type News struct {
	Title       string
	Publication string // its name
	Language    string
	Published   time.Time
}

// A Video is one that a page shows.
type Video struct {
	Title       string
	Description string
	Thumbnail   string // a URL
	Content     string // the URL of the file
	Player      string // the URL of a player for it
	Duration    time.Duration
	Published   time.Time
}
