package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"golang.org/x/net/html"

	"github.com/robots/robots/polite"
	"github.com/robots/robots/robotstag"
)

const (
	workers  = 8
	maxPages = 50
	maxBody  = 2 << 20
	maxTries = 3 // for a page that answers 429 or 503

	maxRedirects = 10
	maxPutOff    = time.Minute // a crawler that runs for days would have no such limit
)

// A job is a URL to fetch.
type job struct {
	url              string
	tries, redirects int
}

type crawler struct {
	client  *http.Client
	out     *log.Logger
	queue   chan job
	pending sync.WaitGroup // jobs that are queued, put off or being worked on

	mu   sync.Mutex
	seen map[string]bool
}

// crawl returns when every page is done, or ctx ends.
func crawl(ctx context.Context, client *http.Client, w io.Writer, starts ...string) {
	c := &crawler{client: client, out: log.New(w, "", 0), queue: make(chan job), seen: map[string]bool{}}
	for _, start := range starts {
		c.add(ctx, start)
	}
	for range workers {
		go func() {
			for j := range c.queue {
				c.work(ctx, j)
				c.pending.Done()
			}
		}()
	}
	c.pending.Wait()
	close(c.queue)
}

func (c *crawler) add(ctx context.Context, link string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.seen[link] && len(c.seen) < maxPages {
		c.seen[link] = true
		c.enqueue(ctx, job{url: link}, time.Now())
	}
}

// enqueue hands j to a worker once its time has come.
func (c *crawler) enqueue(ctx context.Context, j job, at time.Time) {
	c.pending.Add(1)
	go func() {
		select {
		case <-time.After(time.Until(at)):
			c.queue <- j
		case <-ctx.Done():
			c.pending.Done()
		}
	}()
}

func (c *crawler) work(ctx context.Context, j job) {
	status, note, err := c.fetch(ctx, j.url)
	var refused *polite.Error
	switch {
	case (status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable) && j.tries+1 < maxTries:
		j.tries++
		c.enqueue(ctx, j, time.Now()) // the host is held now, so this is deferred until it is free
	case err == nil:
		c.report("fetched", j, fmt.Sprint(status, note))
	case !errors.As(err, &refused):
		c.report("failed", j, strconv.Quote(err.Error()))
	case errors.Is(err, polite.ErrDisallowed):
		c.report("skipped", j, refused.Decision.String())
	case time.Until(refused.RetryAt) > maxPutOff || j.redirects == maxRedirects:
		c.report("left", j, refused.Error())
	default:
		if refused.URL != j.url { // it was a redirect that had to wait
			j.url = refused.URL
			j.redirects++
		}
		c.enqueue(ctx, j, refused.RetryAt)
	}
}

func (c *crawler) report(what string, j job, detail string) {
	shown := j.url
	if u, err := url.Parse(j.url); err == nil && u.Host != "" {
		shown = u.RequestURI()
	}
	c.out.Printf("%-8s %-20q %s", what, shown, detail)
}

// fetch gets a page and, if the page lets it, adds its links to the same host.
func (c *crawler) fetch(ctx context.Context, link string) (status int, note string, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return 0, "", err
	}
	resp, err := c.client.Do(req)
	if err != nil {
		return 0, "", err
	}
	defer resp.Body.Close() // which also frees its place under MaxPerHost
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxBody))
	if err != nil || resp.StatusCode != http.StatusOK {
		return resp.StatusCode, "", err
	}
	directives, err := robotstag.Read(userAgent, resp.Header, bytes.NewReader(body))
	if !directives.Index() {
		note += ", not to be indexed"
	}
	if err != nil || !directives.Follow() {
		return resp.StatusCode, note + ", links not followed", err
	}
	page, err := html.Parse(bytes.NewReader(body))
	if err == nil {
		c.addLinks(ctx, resp.Request.URL, page)
	}
	return resp.StatusCode, note, err
}

func (c *crawler) addLinks(ctx context.Context, base *url.URL, page *html.Node) {
	for node := range page.Descendants() {
		for _, attr := range node.Attr {
			if node.Data != "a" || attr.Key != "href" {
				continue
			}
			if link, err := base.Parse(attr.Val); err == nil && link.Host == base.Host {
				link.Fragment = ""
				c.add(ctx, link.String())
			}
		}
	}
}
