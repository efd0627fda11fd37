package polite

// This file reads what a response's headers say about when to ask again.

import (
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/robots/robots/internal/date"
	"github.com/robots/robots/internal/request"
)

const (
	minFresh      = time.Minute
	noCacheFresh  = time.Hour           // for a site that asks for no caching, which no crawler can grant
	doubtfulFresh = time.Hour           // for an answer such as 403, which may come from a firewall
	maxFresh      = 24 * time.Hour      // RFC 9309 section 2.4
	maxStale      = 30 * 24 * time.Hour // RFC 9309 section 2.3.1.4
	maxRetry      = 24 * time.Hour      // the furthest that anything is put off

	// An unreachable file is first tried again so soon, since pages wait for it. While a copy serves, none does.
	firstRetry, firstStaleRetry = 2 * time.Second, time.Minute

	maxValidators = 4096 // bytes; with more, the file is fetched anew each time
)

// metadata is what is kept of a good response besides its body. Its JSON is part of the stored format.
type metadata struct {
	Status       int       `json:"status"`
	Fetched      time.Time `json:"fetched"` // or last revalidated
	Expires      time.Time `json:"expires"`
	Source       string    `json:"source,omitempty"` // the URL, after redirects, that the validators are for
	ETag         string    `json:"etag,omitempty"`
	LastModified string    `json:"last_modified,omitempty"`
}

func newMetadata(resp request.Response) metadata {
	now := time.Now()
	m := metadata{Status: resp.Status, Fetched: now, Expires: now.Add(lifetime(resp.Header, maxFresh))}
	if request.IsSuccess(resp.Status) {
		m.setValidators(resp.URL, resp.Header)
	}
	return m
}

// confirm applies a 304. What its headers leave out stays (RFC 9111 section 4.3.4).
func (m *metadata) confirm(h http.Header) {
	now := time.Now()
	m.Fetched, m.Expires = now, now.Add(lifetime(h, m.Expires.Sub(m.Fetched)))
	m.setValidators(m.Source, h)
}

func (m *metadata) setValidators(source string, h http.Header) {
	etag, modified := h.Get("ETag"), h.Get("Last-Modified")
	if len(source)+len(etag)+len(modified) > maxValidators {
		return
	}
	if etag != "" {
		m.Source, m.ETag = source, etag
	}
	if modified != "" {
		m.Source, m.LastModified = source, modified
	}
}

// conditions returns the headers that ask whether the file has changed.
func (m *metadata) conditions() http.Header {
	h := http.Header{}
	for name, value := range map[string]string{"If-None-Match": m.ETag, "If-Modified-Since": m.LastModified} {
		if value != "" && httpguts.ValidHeaderFieldValue(value) { // else net/http would reject every request
			h.Set(name, value)
		}
	}
	return h
}

// expiry returns when the response stops being fresh under a Cache's MaxAge.
func (g *goodCopy) expiry(maxAge time.Duration) time.Time {
	d := min(g.Expires.Sub(g.Fetched), maxFresh)
	if g.doubtful {
		d = min(d, doubtfulFresh)
	}
	if maxAge > 0 {
		d = min(d, maxAge)
	}
	return g.Fetched.Add(d)
}

// lifetime returns how long a response is fresh (RFC 9111 section 4.2.1).
func lifetime(h http.Header, unstated time.Duration) time.Duration {
	d, stated := date.Until(h.Get("Expires"), h), h.Get("Expires") != ""
	hasMaxAge, most := false, maxFresh
	for directive := range strings.SplitSeq(strings.Join(h.Values("Cache-Control"), ","), ",") {
		name, value, _ := strings.Cut(directive, "=")
		switch strings.ToLower(strings.TrimSpace(name)) {
		case "max-age":
			maxAge, ok := date.Seconds(strings.Trim(value, "\" \t"))
			if ok && !hasMaxAge {
				d, stated, hasMaxAge = maxAge, true, true
			}
		case "no-cache", "no-store":
			if value == "" { // with a value, it is only about some headers
				unstated, most = noCacheFresh, noCacheFresh
			}
		}
	}
	if !stated {
		return unstated
	}
	age, _ := date.Seconds(h.Get("Age"))
	if sent, err := date.Any(h.Get("Date")); err == nil { // RFC 9111 section 4.2.3
		age = max(age, time.Since(sent))
	}
	return min(max(max(d, 0)-max(age, 0), minFresh), most)
}
