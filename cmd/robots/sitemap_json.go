package main

// This file is the JSON of a sitemap's page.

import (
	"time"

	"github.com/robots/robots/sitemap"
)

// A page is a line of "sitemap -json".
type page struct {
	Loc        string  `json:"loc"`
	LastMod    string  `json:"lastmod,omitempty"`
	ChangeFreq string  `json:"changefreq,omitempty"`
	Priority   float64 `json:"priority"`

	Source     string      `json:"source,omitempty"`
	Images     []image     `json:"images,omitempty"`
	Videos     []video     `json:"videos,omitempty"`
	News       *news       `json:"news,omitempty"`
	Alternates []alternate `json:"alternates,omitempty"`
}

type image struct {
	Loc string `json:"loc"`
}

type alternate struct {
	Lang string `json:"lang,omitempty"`
	Loc  string `json:"loc"`
}

type news struct {
	Title       string `json:"title,omitempty"`
	Publication string `json:"publication,omitempty"`
	Language    string `json:"language,omitempty"`
	Published   string `json:"published,omitempty"`
}

type video struct {
	Title       string  `json:"title,omitempty"`
	Description string  `json:"description,omitempty"`
	Thumbnail   string  `json:"thumbnail,omitempty"`
	Content     string  `json:"content,omitempty"`
	Player      string  `json:"player,omitempty"`
	Duration    float64 `json:"duration,omitempty"` // in seconds
	Published   string  `json:"published,omitempty"`
}

func newPage(from sitemap.Page) page {
	p := page{Loc: from.Loc, LastMod: timeText(from.LastMod), ChangeFreq: from.ChangeFreq, Priority: from.Priority, Source: from.Source}
	for _, i := range from.Images {
		p.Images = append(p.Images, image(i))
	}
	for _, a := range from.Alternates {
		p.Alternates = append(p.Alternates, alternate(a))
	}
	for _, v := range from.Videos {
		p.Videos = append(p.Videos, video{v.Title, v.Description, v.Thumbnail, v.Content, v.Player, v.Duration.Seconds(), timeText(v.Published)})
	}
	if n := from.News; n != nil {
		p.News = &news{n.Title, n.Publication, n.Language, timeText(n.Published)}
	}
	return p
}

func timeText(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}
