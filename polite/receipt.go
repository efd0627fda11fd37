package polite

// This file reads what a response's headers say about when to ask again.

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/internal/status"
)

const (
	minFresh   = time.Minute
	maxFresh   = 24 * time.Hour      // RFC 9309 section 2.4
	maxStale   = 30 * 24 * time.Hour // RFC 9309 section 2.3.1.4
	minBackoff = time.Minute
	maxBackoff = time.Hour

	maxValidators = 4096 // bytes; with more, the file is fetched anew each time
)

// A receipt is a good response less its body. Its JSON is part of the stored format.
type receipt struct {
	Status       int       `json:"status"`
	Fetched      time.Time `json:"fetched"` // or last revalidated
	Expires      time.Time `json:"expires"`
	Source       string    `json:"source,omitempty"` // the URL, after redirects, that the validators are for
	ETag         string    `json:"etag,omitempty"`
	LastModified string    `json:"last_modified,omitempty"`
}

func newReceipt(resp request.Response) receipt {
	now := time.Now()
	r := receipt{Status: resp.Status, Fetched: now, Expires: now.Add(lifetime(resp.Header, maxFresh))}
	if status.HasFile(resp.Status) {
		r.setValidators(resp.URL, resp.Header)
	}
	return r
}

// confirm applies a 304. What its headers leave out stays (RFC 9111 section 4.3.4).
func (r *receipt) confirm(h http.Header) {
	now := time.Now()
	r.Fetched, r.Expires = now, now.Add(lifetime(h, r.Expires.Sub(r.Fetched)))
	r.setValidators(r.Source, h)
}

func (r *receipt) setValidators(source string, h http.Header) {
	etag, modified := h.Get("ETag"), h.Get("Last-Modified")
	if len(source)+len(etag)+len(modified) > maxValidators {
		return
	}
	if etag != "" {
		r.Source, r.ETag = source, etag
	}
	if modified != "" {
		r.Source, r.LastModified = source, modified
	}
}

// conditions returns the headers that ask whether the file has changed.
func (r *receipt) conditions() http.Header {
	h := http.Header{}
	for name, value := range map[string]string{"If-None-Match": r.ETag, "If-Modified-Since": r.LastModified} {
		if value != "" && httpguts.ValidHeaderFieldValue(value) { // else net/http would refuse every request
			h.Set(name, value)
		}
	}
	return h
}

// expiry returns when the response stops being fresh under a Cache's MaxAge.
func (r *receipt) expiry(maxAge time.Duration) time.Time {
	d := min(r.Expires.Sub(r.Fetched), maxFresh)
	if maxAge > 0 {
		d = min(d, maxAge)
	}
	return r.Fetched.Add(d)
}

// lifetime returns how long a response is fresh (RFC 9111 section 4.2.1).
func lifetime(h http.Header, unstated time.Duration) time.Duration {
	for _, line := range h.Values("Cache-Control") {
		for directive := range strings.SplitSeq(line, ",") {
			name, value, _ := strings.Cut(directive, "=")
			if d, ok := seconds(strings.Trim(value, "\" \t")); ok && strings.EqualFold(strings.TrimSpace(name), "max-age") {
				return max(d, minFresh)
			}
		}
	}
	if expires := h.Get("Expires"); expires != "" {
		return max(until(expires, h), minFresh)
	}
	return unstated
}

// retryDelay returns how long to leave a site alone after some failures in a row.
func retryDelay(h http.Header, failures int) time.Duration {
	value := h.Get("Retry-After")
	d, ok := seconds(value)
	if !ok {
		d = until(value, h)
	}
	if d > 0 {
		return d
	}
	return min(minBackoff<<min(failures-1, 10), maxBackoff)
}

// seconds reads a count of seconds, up to maxFresh.
func seconds(text string) (d time.Duration, ok bool) {
	n, err := strconv.ParseInt(text, 10, 32)
	return min(time.Duration(n)*time.Second, maxFresh), err == nil || errors.Is(err, strconv.ErrRange)
}

// until returns how far off a date is by the server's own clock, up to maxFresh.
// An invalid date is long past (RFC 9111 section 5.3).
func until(date string, h http.Header) time.Duration {
	now, err := http.ParseTime(h.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	then, _ := http.ParseTime(date)
	return min(then.Sub(now), maxFresh)
}
