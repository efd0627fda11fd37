package robotstag

import (
	"strings"
	"time"

	"github.com/robots/robots/internal/directive"
	"github.com/robots/robots/internal/display"
)

// Directives are what a page says to one agent. They never change. The zero
// value restricts nothing.
type Directives struct{ set directive.Set }

// Index reports whether the page may be indexed: it has neither "noindex" nor
// "none", and is not past its [Directives.UnavailableAfter].
func (d Directives) Index() bool {
	return !d.Has("noindex") && !d.set.HasExpired()
}

// Follow reports whether the page's links may be followed: it has neither "nofollow" nor "none".
func (d Directives) Follow() bool { return !d.Has("nofollow") }

// Has reports whether a directive holds, such as "noarchive" or "noai". The name
// may be in any letter case. "none" brings "noindex" and "nofollow" with it, and
// those undo "index" and "follow".
func (d Directives) Has(name string) bool {
	_, has := d.set.Get(strings.ToLower(name))
	return has
}

// Value returns the strictest value of a directive such as "max-snippet", in lower
// case, or "" if there is none. A limit of "-1" means no limit.
func (d Directives) Value(name string) string {
	value, _ := d.set.Get(strings.ToLower(name))
	return value
}

// UnavailableAfter returns the earliest date after which the page is not to be
// indexed, or the zero Time.
func (d Directives) UnavailableAfter() time.Time { return d.set.Expires }

// String returns d as an X-Robots-Tag would say it, such as "noindex, max-snippet: 50", or "" if
// it says nothing. It is safe to print: control characters from the page are escaped.
func (d Directives) String() string { return display.Safe(d.set.String()) }
