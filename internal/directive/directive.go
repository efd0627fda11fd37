// Package directive reads the directives of X-Robots-Tag headers and robots meta tags,
// and adds them up so that the stricter wins.
package directive

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robots/robots/internal/date"
)

// A Set is the directives for one agent. The zero Set has none.
type Set struct {
	values  map[string]string // by name
	Expires time.Time         // the earliest unavailable_after
}

// Get returns the value of the directive with a name in lower case, and whether that directive holds.
func (s Set) Get(name string) (value string, holds bool) {
	value, holds = s.values[name]
	if name == "index" || name == "follow" {
		_, isUndone := s.values["no"+name]
		return value, holds && !isUndone
	}
	return value, holds
}

// HasExpired reports whether the page is past its unavailable_after.
func (s Set) HasExpired() bool { return !s.Expires.IsZero() && time.Now().After(s.Expires) }

const unavailableAfter = "unavailable_after"

// A page chooses the unknown directives, so only so many are kept, and only short ones.
const (
	maxDirectives = 1000
	maxLength     = 256
)

// known has the directives that search engines document, in the order that people write them.
var known = []string{
	"all", "none", "index", "noindex", "follow", "nofollow", "noarchive", "nocache", "nosnippet", "notranslate",
	"noimageindex", "indexifembedded", "noai", "noimageai",
	"max-snippet", "max-image-preview", "max-video-preview", "ai-training", "ai-grounding", unavailableAfter,
}

func isKnown(name string) bool { return slices.Contains(known, name) }

// String returns the directives that hold, as a line of X-Robots-Tag.
func (s Set) String() string {
	// A date may take in the words after it, and so may an unknown name with a colon, which reads as an agent.
	rank := func(name string) int {
		switch i := slices.Index(known, name); {
		case name == unavailableAfter:
			return len(known) + 1
		case i >= 0:
			return i
		case s.values[name] == "":
			return len(known)
		}
		return len(known) + 2
	}
	inOrder := func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a, b)) }
	var list []string
	for _, name := range slices.SortedFunc(maps.Keys(s.values), inOrder) {
		if value, holds := s.Get(name); holds {
			list = append(list, strings.TrimSuffix(name+": "+value, ": "))
		}
	}
	return strings.Join(list, ", ")
}

func (s *Set) add(name, value string) {
	old, has := s.values[name]
	if !isKnown(name) && (has || len(s.values) >= maxDirectives || len(name)+len(value) > maxLength) {
		return
	}
	switch name {
	case "none":
		s.add("noindex", "")
		s.add("nofollow", "")
	case "max-snippet", "max-image-preview", "max-video-preview":
		allows, ok := leeway(name, value)
		before, _ := leeway(name, old)
		if !ok || has && before <= allows {
			return
		}
	case "ai-training", "ai-grounding": // these are Bing's, and "disallow" is their strictest value
		if old != "" && value != "disallow" || len(value) > maxLength {
			return
		}
	case unavailableAfter:
		when, err := date.Any(value)
		if err != nil || has && !when.Before(s.Expires) {
			return
		}
		s.Expires = when
	}
	if s.values == nil {
		s.values = map[string]string{}
	}
	s.values[strings.Clone(name)] = strings.Clone(value) // or they would keep the whole list alive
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
