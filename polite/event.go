package polite

// This file is what a Transport and a Cache tell about their work.

import (
	"log/slog"
	"time"

	"github.com/robots/robots/internal/display"
)

// An Event is one thing worth counting or logging. It is a [slog.LogValuer].
type Event struct {
	Kind     string // one of the constants below, which say what the other fields mean
	URL      string // of the robots.txt or the request, less any password
	Status   int    // of the response, if there was one
	Duration time.Duration
	Err      error
}

// The kinds of [Event] that come from a [Cache].
const (
	KindFetched     = "fetched"      // the site sent its file, or said that it has none; Duration is how long that took
	KindRevalidated = "revalidated"  // the site said that its file is unchanged; Duration is how long that took
	KindLoaded      = "loaded"       // the Store had a fresh copy; Duration is its age
	KindUnreachable = "unreachable"  // a fetch failed with Err; Duration is the time until the next try
	KindStale       = "stale"        // after that, an old copy serves; Duration is its age
	KindStoreFailed = "store-failed" // the Store failed with Err; a Transport says so of its Pacer too
)

// The kinds of [Event] that come from a [Transport].
const (
	KindDisallowed = "disallowed" // Err is the [Error]
	KindDeferred   = "deferred"   // Err is the [Error]; Duration is the time until its RetryAt
	KindWaited     = "waited"     // the request is sent after waiting for Duration
	KindHeld       = "held"       // the outcome, or a call of Hold, made the host be left alone for Duration
	KindEased      = "eased"      // a hold gave the host a delay of its own, or raised it; Duration is that delay
)

// LogValue returns the fields that are set.
func (e Event) LogValue() slog.Value {
	attrs := []slog.Attr{slog.String("kind", e.Kind), slog.String("url", display.Safe(e.URL))}
	if e.Status != 0 {
		attrs = append(attrs, slog.Int("status", e.Status))
	}
	if e.Duration != 0 {
		attrs = append(attrs, slog.Duration("duration", e.Duration))
	}
	if e.Err != nil {
		attrs = append(attrs, slog.String("error", display.Safe(e.Err.Error())))
	}
	return slog.GroupValue(attrs...)
}
