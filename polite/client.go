package polite

// This file is the client that most crawlers want, and what it does on a redirect.

import (
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/request"
)

// NewClient returns a client that sends userAgent and obeys each site's
// robots.txt, with the defaults of [Transport] and [Cache]. It has no Timeout.
// Its Transport is a [*Transport], whose Cache fetches files as that Transport does.
//
// On a redirect, the client passes your Authorization and Cookie headers on only where
// net/http would. Unlike net/http, it never passes them from https to http, or to another
// port, except from 80 to 443. That is the work of its CheckRedirect.
func NewClient(userAgent string) *http.Client {
	t := &Transport{UserAgent: userAgent}
	t.Cache = &Cache{owner: t}
	return &http.Client{Transport: t, CheckRedirect: checkRedirect}
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) >= request.MaxRedirects {
		return request.ErrLoop
	}
	// net/http copies the first request's headers anew for each redirect, so every step so far counts.
	to := next.URL
	for _, from := range slices.Backward(via) {
		if !keepsCredentials(from.URL, to) {
			maps.DeleteFunc(next.Header, isCredential)
			break
		}
		to = from.URL
	}
	return nil
}

// keepsCredentials reports whether a redirect leads to the same service, and is no less secure.
func keepsCredentials(from, to *url.URL) bool {
	if from.Scheme == "https" && to.Scheme != "https" {
		return false
	}
	fromPort, toPort := normal.Port(from), normal.Port(to)
	return fromPort == toPort || fromPort == "80" && toPort == "443"
}

func isCredential(header string, _ []string) bool {
	return slices.Contains([]string{"Authorization", "Proxy-Authorization", "Cookie", "Cookie2"}, http.CanonicalHeaderKey(header))
}
