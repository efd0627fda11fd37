package main

import (
	"log"
	"net/url"
	"os"
)

func Example() {
	site := demoSite()
	defer site.Close()
	start, err := url.Parse(site.URL + "/")
	if err != nil {
		log.Fatal(err)
	}
	crawl(os.Stdout, start)
	// Unordered output:
	// fetched  "/"                    200
	// fetched  "/shoes"               200
	// fetched  "/account/help"        200
	// skipped  "/shoes?sort=price"    disallowed by line 4 (disallow: /*?sort=) for user-agent *
	// skipped  "/account/orders"      disallowed by line 2 (disallow: /account/) for user-agent *
	// skipped  "/login"               disallowed by line 2 (disallow: /account/) for user-agent *
}
