package source

// This file finds the site of each target in a list. It reads ahead of its caller,
// so that many sites are fetched at once, and yields in the order of the list.

import (
	"context"
	"iter"

	"github.com/robots/robots/cmd/robots/internal/urllist"
)

// The read-ahead is bounded in bytes of targets, and in sites for each job.
// Without that, one slow site at the top would bring all of a long list into memory.
const (
	maxAhead     = 256 << 10
	targetBytes  = 64 // besides its text
	sitesForAJob = 16
)

// An awaited site is one, fetched or not yet, that some targets in the queue need.
type awaited struct {
	key     string
	targets int
	site    *Site // nil until it is fetched
}

type queued struct {
	target urllist.Target
	needs  *awaited // nil if the target is no URL
}

type fetched struct {
	awaited *awaited
	site    *Site
}

// A queue belongs to one goroutine. Others only fetch, and send their results to it.
type queue struct {
	sites *Sites
	jobs  int

	unseen  []urllist.Target // read, but their sites are not yet being fetched
	ahead   []queued
	bytes   int // of ahead
	awaited map[string]*awaited

	running int
	results chan fetched
}

// Prefetch yields each target from batches with its site, which is nil for one that is no URL.
// It runs up to jobs fetches at once. Whenever it is about to wait, it tells beforeWait how
// many are running, and stops if that returns false.
func (s *Sites) Prefetch(batches <-chan []urllist.Target, jobs int, beforeWait func(running int) bool) iter.Seq2[urllist.Target, *Site] {
	return func(yield func(urllist.Target, *Site) bool) {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		q := &queue{sites: s, jobs: jobs, awaited: map[string]*awaited{}, results: make(chan fetched)}
		for batches != nil || len(q.ahead) > 0 || len(q.unseen) > 0 {
			switch {
			case q.isFirstReady():
				if !yield(q.takeFirst()) {
					return
				}
			case len(q.unseen) > 0 && q.add(ctx, q.unseen[0]):
				q.unseen = q.unseen[1:]
			case !beforeWait(q.running):
				return
			default:
				batches = q.wait(batches)
			}
		}
	}
}

// wait takes in a result or, if there is room for it, a batch. It returns nil once there are no more batches.
func (q *queue) wait(batches <-chan []urllist.Target) <-chan []urllist.Target {
	more := batches
	if len(q.unseen) > 0 {
		more = nil // which is never ready
	}
	select {
	case batch, ok := <-more:
		q.unseen = batch
		if !ok {
			return nil
		}
	case r := <-q.results:
		r.awaited.site = r.site
		q.running--
	}
	return batches
}

// add queues t, and starts the fetch that it needs. It reports false if there is no room for now.
func (q *queue) add(ctx context.Context, t urllist.Target) bool {
	if q.bytes > maxAhead {
		return false
	}
	var needs *awaited
	if origin, err := t.Origin(""); err == nil {
		q.sites.loader.Logins.Remember(t.Text)
		key := q.sites.key(origin)
		needs = q.awaited[key]
		if needs == nil {
			if q.running >= q.jobs || len(q.awaited)/sitesForAJob >= q.jobs {
				return false
			}
			needs = q.start(ctx, origin, key)
		}
		needs.targets++
	}
	q.ahead = append(q.ahead, queued{t, needs})
	q.bytes += len(t.Text) + targetBytes
	return true
}

func (q *queue) start(ctx context.Context, origin, key string) *awaited {
	a := &awaited{key: key, site: q.sites.fresh(key)}
	q.awaited[key] = a
	if a.site != nil {
		return a
	}
	q.running++
	go func() {
		site, _ := q.sites.Get(ctx, origin) // the user named it, so it cannot be refused
		select {
		case q.results <- fetched{a, site}:
		case <-ctx.Done():
		}
	}()
	return a
}

func (q *queue) isFirstReady() bool {
	return len(q.ahead) > 0 && (q.ahead[0].needs == nil || q.ahead[0].needs.site != nil)
}

func (q *queue) takeFirst() (urllist.Target, *Site) {
	first := q.ahead[0]
	q.ahead[0], q.ahead = queued{}, q.ahead[1:] // the array must not keep it in memory
	q.bytes -= len(first.target.Text) + targetBytes
	if first.needs == nil {
		return first.target, nil
	}
	first.needs.targets--
	if first.needs.targets == 0 {
		delete(q.awaited, first.needs.key)
	}
	return first.target, first.needs.site
}
