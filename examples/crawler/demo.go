package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
)

const demoRobots = `User-agent: *
Disallow: /account/
Allow: /account/help
Disallow: /*?sort=
Crawl-delay: 0.1
`

// demoSite starts a shop that is busy once, and whose forum asks that its links be left alone.
func demoSite() *httptest.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("/robots.txt", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, demoRobots) })
	mux.Handle("/login", http.RedirectHandler("/account/login", http.StatusFound))
	mux.HandleFunc("/forum", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<html><meta name="robots" content="nofollow"><a href="/spam">link</a>`)
	})
	var asked atomic.Bool
	mux.HandleFunc("/sale", func(w http.ResponseWriter, _ *http.Request) {
		if !asked.Swap(true) {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		for _, link := range []string{"/shoes", "/shoes?sort=price", "/account/orders", "/account/help", "/login", "/forum", "/sale"} {
			fmt.Fprintf(w, "<a href=%q>link</a>\n", link)
		}
	})
	return httptest.NewServer(mux)
}
