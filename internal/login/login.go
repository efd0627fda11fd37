// Package login lets the user name and password in one URL serve for its whole origin,
// and keeps the password out of what is shown.
package login

import (
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/robots/robots/internal/normal"
)

// A Set has one login for each origin: the first that it was given.
// The zero Set is empty. It is safe for concurrent use.
type Set struct {
	users sync.Map // of *url.Userinfo, by origin
}

// Remember keeps any login in rawURL, unless its origin has one already.
func (s *Set) Remember(rawURL string) {
	site, _, _ := normal.SplitURL(rawURL)
	if !strings.Contains(site, "@") {
		return
	}
	origin, err := normal.Origin(site)
	if err != nil {
		return
	}
	u, _ := url.Parse(site) // Origin has done so too
	s.users.LoadOrStore(origin, u.User)
}

// For returns the login for an origin, or nil.
func (s *Set) For(origin string) *url.Userinfo {
	kept, _ := s.users.Load(origin)
	user, _ := kept.(*url.Userinfo)
	return user
}

// A Transport sends each origin its login, unless the request has credentials of its own.
// It sees each redirect as a request of its own, so no login follows one to another origin.
type Transport struct {
	Base   http.RoundTripper
	Logins *Set
}

// RoundTrip implements http.RoundTripper.
func (t Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	user := req.URL.User
	if user == nil {
		origin, _ := normal.Origin(req.URL.Scheme + "://" + req.URL.Host)
		user = t.Logins.For(origin)
	}
	if user != nil && req.Header.Get("Authorization") == "" {
		password, _ := user.Password()
		req = req.WithContext(req.Context()) // a shallow copy
		req.Header = req.Header.Clone()
		req.SetBasicAuth(user.Username(), password)
	}
	return t.Base.RoundTrip(req)
}
