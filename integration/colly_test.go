package integration_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/gocolly/colly/v2"

	"github.com/robots/robots/polite"
)

// A Transport beneath colly checks redirects too, and fetches each file once.
func Example_colly() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Println("the site was asked for", r.URL)
		switch r.URL.Path {
		case "/robots.txt":
			fmt.Fprint(w, "User-agent: FooBot\nDisallow: /private\n")
		case "/login":
			http.Redirect(w, r, "/private/login", http.StatusFound)
		case "/":
			fmt.Fprint(w, `<html><a href="/shop">1</a> <a href="/private">2</a> <a href="/login">3</a>`)
		}
	}))
	defer site.Close()

	c := colly.NewCollector(colly.UserAgent("FooBot/1.0"), colly.IgnoreRobotsTxt(), colly.Async())
	c.WithTransport(&polite.Transport{UserAgent: c.UserAgent})
	c.OnHTML("a[href]", func(e *colly.HTMLElement) {
		_ = e.Request.Visit(e.Attr("href")) // OnError reports
	})
	c.OnError(func(r *colly.Response, err error) {
		if refused := (*polite.Error)(nil); errors.As(err, &refused) {
			fmt.Println(r.Request.URL.Path, "is", refused.Decision)
		}
	})
	if err := c.Visit(site.URL + "/"); err != nil {
		fmt.Println(err)
	}
	c.Wait()
	// Unordered output:
	// the site was asked for /robots.txt
	// the site was asked for /
	// the site was asked for /shop
	// the site was asked for /login
	// /private is disallowed by line 2 (disallow: /private) for user-agent foobot
	// /login is disallowed by line 2 (disallow: /private) for user-agent foobot
}
