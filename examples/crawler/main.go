// Crawler follows the links of one site with a polite client, and shows what it
// fetched, what it skipped and why.
//
//	go run ./examples/crawler                       # a demo site on loopback
//	go run ./examples/crawler https://example.com/  # a real one, up to 50 pages
package main

import (
	"errors"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"golang.org/x/net/html"

	"github.com/robots/robots/polite"
)

const (
	workers  = 4
	maxPages = 50
	maxRetry = 10 * time.Second // a real crawler would queue the URL for later
)

func main() {
	var start string
	if len(os.Args) > 1 {
		start = os.Args[1]
	} else {
		site := demoSite()
		defer site.Close()
		start = site.URL + "/"
	}
	u, err := url.Parse(start)
	if err != nil {
		log.Fatal(err)
	}
	crawl(os.Stdout, u)
}

type crawler struct {
	client  *http.Client
	out     *log.Logger
	working chan struct{} // one token for each busy worker
	pending sync.WaitGroup

	mu   sync.Mutex
	seen map[string]bool
}

func crawl(w io.Writer, start *url.URL) {
	c := &crawler{
		client:  polite.NewClient("ExampleBot/1.0"),
		out:     log.New(w, "", 0),
		working: make(chan struct{}, workers),
		seen:    map[string]bool{},
	}
	c.client.Timeout = 30 * time.Second
	c.add(start)
	c.pending.Wait()
}

func (c *crawler) add(u *url.URL) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if u.Fragment = ""; !c.seen[u.String()] && len(c.seen) < maxPages {
		c.seen[u.String()] = true
		c.pending.Go(func() { c.visit(u) })
	}
}

func (c *crawler) visit(u *url.URL) {
	c.working <- struct{}{}
	status, err := c.fetch(u)
	<-c.working

	var refused *polite.Error
	switch {
	case err == nil:
		c.out.Printf("fetched  %-22q %d", u.RequestURI(), status)
	case !errors.As(err, &refused):
		c.out.Printf("failed   %-22q %q", u.RequestURI(), err)
	case errors.Is(err, polite.ErrDisallowed):
		c.out.Printf("skipped  %-22q %v", u.RequestURI(), refused.Decision)
	case time.Until(refused.RetryAt) > maxRetry:
		c.out.Printf("deferred %-22q %v", u.RequestURI(), refused)
	default:
		time.Sleep(time.Until(refused.RetryAt))
		c.visit(u)
	}
}

// fetch gets a page and adds its links to the same host.
func (c *crawler) fetch(u *url.URL) (status int, err error) {
	resp, err := c.client.Get(u.String())
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	page, err := html.Parse(io.LimitReader(resp.Body, 1<<20))
	if err != nil {
		return 0, err
	}
	for node := range page.Descendants() {
		for _, attr := range node.Attr {
			if node.Data != "a" || attr.Key != "href" {
				continue
			}
			if link, err := resp.Request.URL.Parse(attr.Val); err == nil && link.Host == u.Host {
				c.add(link)
			}
		}
	}
	return resp.StatusCode, nil
}
