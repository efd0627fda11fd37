package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
)

const demoRobots = `User-agent: *
Disallow: /account/
Allow: /account/help
Disallow: /*?sort=
Crawl-delay: 0.1
`

// demoSite starts a shop whose every page has the same links.
func demoSite() *httptest.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("/robots.txt", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, demoRobots) })
	mux.Handle("/login", http.RedirectHandler("/account/login", http.StatusFound))
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		for _, link := range []string{"/shoes", "/shoes?sort=price", "/account/orders", "/account/help", "/login"} {
			fmt.Fprintf(w, "<a href=%q>link</a>\n", link)
		}
	})
	return httptest.NewServer(mux)
}
