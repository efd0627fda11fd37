package main

// This file lets the user name and password in one URL serve for its whole origin,
// and keeps the password out of what is printed.

import (
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/robots/robots/internal/normal"
)

// logins is a transport that sends each origin the first login that was given for it.
// It sees each redirect as a request of its own, so no login follows one to another origin.
type logins struct {
	base  http.RoundTripper
	users sync.Map // of *url.Userinfo, by origin
}

// remember keeps any login in a URL that the user gave. It reports whether that is the origin's first.
func (l *logins) remember(rawURL string) (isNew bool) {
	site, _, _ := normal.SplitURL(rawURL)
	if !strings.Contains(site, "@") {
		return false
	}
	origin, err := normal.Origin(site)
	if err != nil {
		return false
	}
	u, _ := url.Parse(site) // Origin has done so too
	_, isKnown := l.users.LoadOrStore(origin, u.User)
	return !isKnown
}

func (l *logins) userFor(origin string) *url.Userinfo {
	kept, _ := l.users.Load(origin)
	user, _ := kept.(*url.Userinfo)
	return user
}

// key returns the name under which to keep the robots.txt of an origin. One that was
// fetched before its login was known must not serve afterwards.
func (l *logins) key(origin string) string {
	if l.userFor(origin) != nil {
		return origin + " with a login"
	}
	return origin
}

func (l *logins) RoundTrip(req *http.Request) (*http.Response, error) {
	user := req.URL.User
	if user == nil {
		origin, _ := normal.Origin(req.URL.Scheme + "://" + req.URL.Host)
		user = l.userFor(origin)
	}
	if user != nil {
		password, _ := user.Password()
		req = req.Clone(req.Context())
		req.SetBasicAuth(user.Username(), password)
	}
	return l.base.RoundTrip(req)
}

// password finds one in a URL. If what follows the colon cannot be a port, it may hold
// even a blank or a "/", which makes the URL unusable but is still a secret.
var password = regexp.MustCompile(`(://[^/?#:\[\s]*:)(?:[^/?#\s]*|[^\d/?#\s][^/?#]*|\d*[^\d/?#\s]\S*)@`)

// login finds the user name and password of a usable URL.
var login = regexp.MustCompile(`^(\w+://)[^/?#]*@`)

// redact hides the password of each URL in text.
func redact(text string) string { return password.ReplaceAllString(text, "${1}xxxxx@") }

// originOf is normal.Origin, with an error that quotes no part of a password.
func originOf(rawURL string) (string, error) {
	origin, err := normal.Origin(rawURL)
	if err != nil && normal.IsHTTP(rawURL) && password.MatchString(rawURL) {
		err = errors.New(`it is malformed; in a password, write special characters as escapes, such as %2F for "/"`)
	}
	return origin, err
}
