package robotstag

// This file adds directives up.

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robots/robots/internal/date"
)

// Directives are what a page says to one agent. They never change. The zero
// value restricts nothing.
type Directives struct {
	values  map[string]string // by name
	expires time.Time
}

// Index reports whether the page may be indexed: it has neither "noindex" nor
// "none", and is not past its [Directives.UnavailableAfter].
func (d Directives) Index() bool {
	return !d.Has("noindex") && (d.expires.IsZero() || !time.Now().After(d.expires))
}

// Follow reports whether the page's links may be followed: it has neither "nofollow" nor "none".
func (d Directives) Follow() bool { return !d.Has("nofollow") }

// Has reports whether a directive holds, such as "noarchive" or "noai". The name
// may be in any letter case. "none" brings "noindex" and "nofollow" with it, and
// those undo "index" and "follow".
func (d Directives) Has(name string) bool {
	name = strings.ToLower(name)
	_, has := d.values[name]
	if name == "index" || name == "follow" {
		return has && !d.Has("no"+name)
	}
	return has
}

// Value returns the strictest value of a directive such as "max-snippet", in lower
// case, or "" if there is none. A limit of "-1" means no limit.
func (d Directives) Value(name string) string { return d.values[strings.ToLower(name)] }

// UnavailableAfter returns the earliest date after which the page is not to be
// indexed, or the zero Time.
func (d Directives) UnavailableAfter() time.Time { return d.expires }

const unavailableAfter = "unavailable_after"

// A page chooses the unknown directives, so only so many are kept, and only short ones.
const (
	maxDirectives = 1000
	maxLength     = 256
)

func isKnown(name string) bool {
	switch name {
	case "all", "none", "index", "noindex", "follow", "nofollow", "noarchive", "nocache", "nosnippet", "notranslate",
		"noimageindex", "indexifembedded", "noai", "noimageai",
		"max-snippet", "max-image-preview", "max-video-preview", unavailableAfter:
		return true
	}
	return false
}

func (d *Directives) add(name, value string) {
	old, has := d.values[name]
	if !isKnown(name) && (has || len(d.values) >= maxDirectives || len(name)+len(value) > maxLength) {
		return
	}
	switch name {
	case "none":
		d.add("noindex", "")
		d.add("nofollow", "")
	case "max-snippet", "max-image-preview", "max-video-preview":
		allows, ok := leeway(name, value)
		before, _ := leeway(name, old)
		if !ok || has && before <= allows {
			return
		}
	case unavailableAfter:
		when, err := date.Any(value)
		if err != nil || has && !when.Before(d.expires) {
			return
		}
		d.expires = when
	}
	if d.values == nil {
		d.values = map[string]string{}
	}
	d.values[strings.Clone(name)] = strings.Clone(value) // or they would keep the whole list alive
}

// leeway returns how much the value of a limit allows, and whether it is valid.
func leeway(name, value string) (n int, ok bool) {
	if name == "max-image-preview" {
		n = slices.Index([]string{"none", "standard", "large"}, value)
		return n, n >= 0
	}
	n, err := strconv.Atoi(value)
	if n == -1 {
		return math.MaxInt, true
	}
	return n, err == nil && n >= 0
}
