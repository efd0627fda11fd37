package main

import (
	"context"
	"os"
)

func Example() {
	site := demoSite()
	defer site.Close()
	crawl(context.Background(), newClient(nil), os.Stdout, site.URL+"/")
	// Unordered output:
	// fetched  "/"                  200
	// fetched  "/shoes"             200
	// fetched  "/sale"              200
	// fetched  "/forum"             200, links not followed
	// fetched  "/account/help"      200
	// skipped  "/shoes?sort=price"  disallowed by line 4 (disallow: /*?sort=) for user-agent *
	// skipped  "/account/orders"    disallowed by line 2 (disallow: /account/) for user-agent *
	// skipped  "/login"             disallowed by line 2 (disallow: /account/) for user-agent *
}
