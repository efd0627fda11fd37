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

	maxTries     = 5 // for a page that fails
	maxRedirects = 10

	// A host is left for another run if it must wait so long, or a minute while all
	// its pages fail. A crawler that runs for days would put it back on its schedule.
	maxPause, maxFailingPause = 10 * time.Minute, time.Minute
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
		c.queues[u.Host] = &queue{isFailing: map[int]bool{}}
	}
	q := c.queues[u.Host]
	q.fresh = append(q.fresh, page{link: link, number: len(c.seen)})
	if q.takers < perHost {
		q.takers++
		c.running.Go(func() {
			for p, ok := c.take(q); ok && ctx.Err() == nil; p, ok = c.take(q) {
				c.visit(ctx, q, p)
			}
		})
	}
}

func (c *crawler) take(q *queue) (p page, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return q.take()
}

// visit sends one request for p, unless it is disallowed or its host is left.
func (c *crawler) visit(ctx context.Context, q *queue, p page) {
	for redirects := 0; ctx.Err() == nil; {
		c.workers <- struct{}{}
		got, err := c.fetch(ctx, p.link)
		<-c.workers

		var unsent *polite.Error
		switch {
		case !errors.As(err, &unsent):
			c.finish(q, p, got, err)
			return
		case errors.Is(err, polite.ErrDisallowed):
			c.report("skipped", p.link, unsent.Decision.String())
			return
		case unsent.Decision.Err != nil || time.Until(unsent.RetryAt) > c.patience(q) || redirects == maxRedirects:
			c.report("left", p.link, unsent.Error()) // for another run: the site is unreachable, or very slow
			return
		case unsent.URL != p.link: // it was a redirect that had to wait
			p.link = unsent.URL
			redirects++
		}
		select {
		case <-time.After(time.Until(unsent.RetryAt)):
		case <-ctx.Done():
		}
	}
}

// patience returns the longest pause that q's host is waited for.
func (c *crawler) patience(q *queue) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if q.failuresInARow > perHost { // so they were not all in flight together
		return maxFailingPause
	}
	return maxPause
}

// finish reports what came of a request, or puts its page back in the queue.
func (c *crawler) finish(q *queue, p page, got result, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if q.settle(p, got.mayRetry) {
		return
	}
	if err != nil {
		c.report("failed", p.link, strconv.Quote(err.Error()))
	} else {
		c.report("fetched", p.link, fmt.Sprint(got.status, got.note))
	}
}

func (c *crawler) report(what, link, detail string) {
	if u, err := url.Parse(link); err == nil && u.Host != "" {
		link = u.RequestURI()
	}
	c.out.Printf("%-8s %-20q %s", what, link, detail)
}
