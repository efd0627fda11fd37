package main

// This file sets up the command's requests.

import (
	"net/http"

	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/polite"
)

// userAgent is what requests are sent with.
func (a *app) userAgent() string {
	if agent.Token(a.agent) == agent.Any {
		return "go-robots (+https://github.com/robots/robots)"
	}
	return a.agent
}

// newClient returns a client for robots.txt.
func (a *app) newClient() *http.Client {
	if a.asGoogle { // it keeps no cookies
		return &http.Client{Transport: &a.logins, Timeout: a.timeout}
	}
	return &http.Client{Transport: request.RedirectCookies{Base: &a.logins}, Timeout: a.timeout}
}

func (a *app) newCache() *polite.Cache {
	return &polite.Cache{Client: a.newClient(), UserAgent: a.userAgent()}
}
