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
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/robots/robots/polite"
)

const (
	workers = 64 // requests at once, in all
	perHost = 4  // and to one host

	maxTries     = 5 // for a page that the site refuses
	maxRedirects = 10
	maxPause     = 10 * time.Minute // a crawler that runs for days would have no such limit
)

// slowDown is the statuses for which a polite.Transport holds a host.
var slowDown = []int{http.StatusTooManyRequests, http.StatusServiceUnavailable, 420, 430, 509, 529}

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
	pages  []page
	takers int
}

// A page is a URL, and how often the site has refused it.
type page struct {
	link     string
	refusals int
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
	q.pages = append(q.pages, page{link: link})
	if q.takers < perHost {
		q.takers++
		c.running.Go(func() {
			for p, ok := c.take(q); ok && ctx.Err() == nil; p, ok = c.take(q) {
				c.visit(ctx, q, p)
			}
		})
	}
}

// take returns the next page of q. If there is none, the caller is a taker no more.
func (c *crawler) take(q *queue) (p page, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(q.pages) == 0 {
		q.takers--
		return page{}, false
	}
	p, q.pages = q.pages[0], q.pages[1:]
	return p, true
}

// visit tries p until the site answers, or it is given up.
func (c *crawler) visit(ctx context.Context, q *queue, p page) {
	for link, redirects := p.link, 0; ; {
		c.workers <- struct{}{}
		status, note, err := c.fetch(ctx, link)
		<-c.workers

		var unsent *polite.Error
		switch {
		case slices.Contains(slowDown, status) && p.refusals+1 < maxTries:
			// The page may be broken, and each refusal holds the host, so the others go first.
			c.mu.Lock()
			q.pages = append(q.pages, page{link, p.refusals + 1})
			c.mu.Unlock()
		case err == nil:
			c.report("fetched", link, fmt.Sprint(status, note))
		case !errors.As(err, &unsent):
			c.report("failed", link, strconv.Quote(err.Error()))
		case errors.Is(err, polite.ErrDisallowed):
			c.report("skipped", link, unsent.Decision.String())
		case unsent.Decision.Err != nil || time.Until(unsent.RetryAt) > maxPause || redirects == maxRedirects:
			c.report("left", link, unsent.Error()) // for another run: the site is unreachable, or very slow
		default:
			if unsent.URL != link { // it was a redirect that had to wait
				link = unsent.URL
				redirects++
			}
			select {
			case <-time.After(time.Until(unsent.RetryAt)):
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
