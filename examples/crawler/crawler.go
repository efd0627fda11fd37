package main

// This file keeps a queue of URLs for each host. A host that must wait pauses only
// its own queue and holds no worker, and only the first few URLs of a queue are
// ever tried, so the crawler does not spin on deferrals.

import (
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

	"github.com/robots/robots/polite"
)

const (
	workers = 64 // requests at once, in all
	perHost = 4  // and to one host

	maxTries     = 10 // for a page that answers 429 or 503
	maxRedirects = 10
	maxPause     = 10 * time.Minute // a crawler that runs for days would have no such limit
)

type crawler struct {
	client   *http.Client
	out      *log.Logger
	maxPages int
	workers  chan struct{} // holds a value for each that is busy
	running  sync.WaitGroup

	mu     sync.Mutex
	seen   map[string]bool
	queues map[string]*queue // by host
}

// A queue is the URLs of one host, and how many goroutines are taking from it.
type queue struct {
	urls   []string
	takers int
}

// crawl returns when every page is done, or ctx ends.
func crawl(ctx context.Context, client *http.Client, w io.Writer, maxPages int, starts ...string) {
	c := &crawler{
		client: client, out: log.New(w, "", 0), maxPages: maxPages,
		workers: make(chan struct{}, workers), seen: map[string]bool{}, queues: map[string]*queue{},
	}
	for _, start := range starts {
		if u, err := url.Parse(start); err != nil {
			c.report("failed", start, strconv.Quote(err.Error()))
		} else {
			c.add(ctx, u)
		}
	}
	c.running.Wait()
}

func (c *crawler) add(ctx context.Context, u *url.URL) {
	c.mu.Lock()
	defer c.mu.Unlock()
	link := u.String()
	if c.seen[link] || len(c.seen) == c.maxPages {
		return
	}
	c.seen[link] = true
	if c.queues[u.Host] == nil {
		c.queues[u.Host] = new(queue)
	}
	q := c.queues[u.Host]
	q.urls = append(q.urls, link)
	if q.takers < perHost {
		q.takers++
		c.running.Go(func() {
			for link, ok := c.take(q); ok && ctx.Err() == nil; link, ok = c.take(q) {
				c.visit(ctx, link)
			}
		})
	}
}

// take returns the next URL of q. If there is none, the caller is a taker no more.
func (c *crawler) take(q *queue) (link string, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(q.urls) == 0 {
		q.takers--
		return "", false
	}
	link, q.urls = q.urls[0], q.urls[1:]
	return link, true
}

// visit tries link until it is fetched or given up.
func (c *crawler) visit(ctx context.Context, link string) {
	for tries, redirects := 1, 0; ; {
		c.workers <- struct{}{}
		status, note, err := c.fetch(ctx, link)
		<-c.workers

		var refused *polite.Error
		switch {
		case (status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable) && tries < maxTries:
			tries++ // the host is held now, so the next try is deferred until it is free
			continue
		case err == nil:
			c.report("fetched", link, fmt.Sprint(status, note))
		case !errors.As(err, &refused):
			c.report("failed", link, strconv.Quote(err.Error()))
		case errors.Is(err, polite.ErrDisallowed):
			c.report("skipped", link, refused.Decision.String())
		case refused.Decision.Err != nil || time.Until(refused.RetryAt) > maxPause || redirects == maxRedirects:
			c.report("left", link, refused.Error()) // for another run: the site is unreachable, or very slow
		default:
			if refused.URL != link { // it was a redirect that had to wait
				link = refused.URL
				redirects++
			}
			select {
			case <-time.After(time.Until(refused.RetryAt)):
				continue
			case <-ctx.Done():
			}
		}
		return
	}
}

func (c *crawler) report(what, link, detail string) {
	if u, err := url.Parse(link); err == nil && u.Host != "" {
		link = u.RequestURI()
	}
	c.out.Printf("%-8s %-20q %s", what, link, detail)
}
