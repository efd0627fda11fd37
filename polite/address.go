package polite

// This file reads from a request which robots.txt governs it, and which host it is paced as.

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/login"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/polite/internal/times"
)

// locate sets the visit's file, host and ticket. It fails only for an unusable URL.
func (v *visit) locate() (err error) {
	t, req := v.t, v.req
	v.cache = t.cache()
	v.cache.setUp()
	u := cmp.Or(req.URL, &url.URL{})
	v.file.userAgent = cmp.Or(v.cache.UserAgent, t.UserAgent, v.ownAgent)
	v.file.site, err = siteAt(u.Scheme, u.Host)
	if err == nil && req.Host != "" && req.Host != u.Host { // the crawler resolves names itself
		address := v.file.site
		v.file.site, err = siteAt(u.Scheme, req.Host)
		if address != v.file.site {
			v.file.address = address.authority
		}
	}
	if err != nil {
		return err
	}
	if t.HostKey != nil {
		v.name = t.HostKey(req)
	}
	if v.name == "" {
		v.name = normal.Server(v.file.authority)
	}
	v.hash = times.Hash(v.name)
	v.ticket.Take(&v.cache.hosts, v.hash, v.limits())
	return nil
}

// A site is an origin in its one spelling. It has two parts, as a request's URL has, so
// that a request whose file is cached builds no string. The zero site is none.
type site struct{ scheme, authority string }

// siteOf returns the site of an http or https URL.
func siteOf(rawURL string) (site, error) {
	location, err := robots.Location(rawURL)
	scheme, _, _ := strings.Cut(location, "://")
	return site{scheme, normal.Authority(location)}, err
}

// siteAt is siteOf for the parts of a URL.
func siteAt(scheme, host string) (site, error) {
	if normal.IsUsual(scheme, host) {
		return site{scheme, host}, nil
	}
	return siteOf((&url.URL{Scheme: scheme, Host: host}).String())
}

// location returns the URL of the site's robots.txt.
func (s site) location() string { return s.scheme + "://" + s.authority + "/robots.txt" }

// clone returns a copy of s that does not keep a whole URL in memory.
func (s site) clone() site { return site{strings.Clone(s.scheme), strings.Clone(s.authority)} }

// visitOf returns the visit for a GET of rawURL that is not sent through the Transport.
func (t *Transport) visitOf(ctx context.Context, rawURL string) (*visit, error) {
	req, err := request.New(ctx, rawURL)
	if err != nil {
		return nil, fmt.Errorf("polite: unusable URL: %w", err)
	}
	// HostKey and Exempt must see the host as they would in a request of the caller's own.
	site, _, _ := normal.SplitURL(rawURL)
	if given, err := url.Parse(site); err == nil {
		req.Host, req.URL.Host = given.Host, given.Host
	}
	t.lendExempt(ctx)
	return &visit{t: t, req: req, rawURL: rawURL, reach: t.reachOf(req)}, nil
}

// readTarget returns what the rules are asked about.
func (v *visit) readTarget() string {
	if v.rawURL != "" {
		return v.rawURL // a browser sends some characters as they are, which the request has escaped
	}
	return v.req.URL.RequestURI()
}

// url returns the request's URL, less any password.
func (v *visit) url() string {
	if v.rawURL != "" {
		return login.Redact(v.rawURL)
	}
	return v.req.URL.Redacted()
}
