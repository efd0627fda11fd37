package request

// This file is for servers that redirect a request to itself until it brings a cookie.

import (
	"cmp"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
)

// RedirectCookies sends each redirect with the cookies that were set on the way to
// it. Unlike a client's Jar, it keeps nothing from one fetch to the next.
type RedirectCookies struct {
	Base http.RoundTripper // nil means http.DefaultTransport
}

// RoundTrip implements http.RoundTripper.
func (c RedirectCookies) RoundTrip(req *http.Request) (*http.Response, error) {
	var earlier []*http.Response
	for resp := req.Response; resp != nil && resp.Request != nil; resp = resp.Request.Response {
		earlier = append(earlier, resp)
	}
	if earlier != nil {
		jar, _ := cookiejar.New(nil) // it cannot fail
		for _, resp := range slices.Backward(earlier) {
			jar.SetCookies(cookieURL(resp.Request), resp.Cookies())
		}
		req = req.Clone(req.Context())
		for _, cookie := range jar.Cookies(cookieURL(req)) {
			req.AddCookie(cookie)
		}
	}
	if c.Base == nil {
		c.Base = http.DefaultTransport
	}
	resp, err := c.Base.RoundTrip(req)
	if resp != nil && resp.Request == nil {
		resp.Request = req
	}
	return resp, err
}

// cookieURL returns the URL that req's cookies belong to, which has its Host and not the address that is asked.
func cookieURL(req *http.Request) *url.URL {
	u := *req.URL
	u.Host = cmp.Or(req.Host, u.Host)
	return &u
}
