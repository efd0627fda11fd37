package sitemap

// This file reads the extensions within an entry.

import (
	"math"
	"strconv"
	"time"
	"unicode/utf8"
)

// itemBytes is what each element counts for towards the limit on an entry's extensions.
const itemBytes = 16

// startExtension takes in an element within an entry, and reports whether its text
// is wanted. Prefixes vary, so outer and name are without them; outer is the
// entry's child, which may be the element itself.
func (x *xmlReader) startExtension(outer, name string, depth int, tag []byte) (isField bool) {
	p := &x.page
	switch {
	case depth == 0 && name == "link":
		lang, href := x.attribute(tag, "hreflang"), x.attribute(tag, "href")
		loc, err := x.location(href)
		if x.isAlternate(tag) && err == nil && utf8.Valid(lang) {
			p.Alternates = append(p.Alternates, Alternate{string(lang), loc})
			x.extensionBytes += len(lang) + len(href) + itemBytes
		}
	case depth == 0 && name == "video":
		p.Videos = append(p.Videos, Video{})
		x.extensionBytes += itemBytes
	case depth == 0 && name == "news":
		p.News = new(News)
	case depth > 0 && outer == "image":
		return name == "loc"
	case depth == 1 && outer == "video":
		return true
	case depth > 0 && outer == "news":
		return name != "publication"
	}
	return false
}

// setExtension takes in the text of an element that startExtension wanted.
func (x *xmlReader) setExtension(outer, name string, value []byte) {
	if !utf8.Valid(value) {
		return
	}
	p := &x.page
	x.extensionBytes += len(value) + itemBytes
	loc := func() string {
		loc, _ := x.location(value)
		return loc
	}
	if outer == "image" {
		if image := (Image{loc()}); image.Loc != "" {
			p.Images = append(p.Images, image)
		}
		return
	}
	if outer == "news" {
		p.News.set(name, value)
		return
	}
	v := &p.Videos[len(p.Videos)-1]
	switch name {
	case "title":
		v.Title = string(value)
	case "description":
		v.Description = string(value)
	case "thumbnail_loc":
		v.Thumbnail = loc()
	case "content_loc":
		v.Content = loc()
	case "player_loc":
		v.Player = loc()
	case "publication_date":
		setTime(&v.Published, value)
	case "duration":
		seconds, err := strconv.ParseFloat(string(value), 64)
		if err == nil && seconds >= 0 && seconds <= math.MaxInt32 {
			v.Duration = time.Duration(seconds * float64(time.Second))
		}
	}
}

func (n *News) set(name string, value []byte) {
	switch name {
	case "title":
		n.Title = string(value)
	case "name":
		n.Publication = string(value)
	case "language":
		n.Language = string(value)
	case "publication_date":
		setTime(&n.Published, value)
	}
}
