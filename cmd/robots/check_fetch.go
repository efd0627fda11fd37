package main

// This file checks targets by their own sites' files. It reads ahead of the output,
// so that many sites are fetched at once, and prints in the order of the input.

import (
	"context"
	"fmt"

	"github.com/robots/robots/polite"
)

// The read-ahead is bounded in bytes of targets, and in sites for each job.
const (
	maxAhead     = 256 << 10
	targetBytes  = 64
	sitesForAJob = 16
)

// A site is the file, fetched or not yet, that some targets in the queue wait for.
type site struct {
	origin  string
	key     string // in the queue's sites and readings
	waiting int
	reading *reading // nil until it is fetched
}

type queued struct {
	target
	site *site // nil if the target is unusable
}

type fetched struct {
	site    *site
	reading *reading
	size    int // of the file, for a reading that is to be cached
}

// A queue belongs to one goroutine. Others only read the input and fetch.
type queue struct {
	*app
	cache    *polite.Cache
	readings *readingCache // takes the place of cache for -as google, which needs the bytes that a Cache does not keep

	unseen []target // read, but their sites are not yet being fetched
	ahead  []queued
	bytes  int // of ahead
	sites  map[string]*site

	running, checked int
	results          chan fetched
}

func (a *app) checkFetched(args []string) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	q := &queue{app: a, cache: a.newCache(), readings: newReadingCache(), sites: map[string]*site{}, results: make(chan fetched)}
	batches := make(chan []target)
	var readErr error
	go func() {
		defer close(batches)
		readErr = a.sendTargets(ctx, args, batches)
	}()

	for input := batches; ; {
		q.advance(ctx)
		if input == nil && len(q.ahead) == 0 {
			return readErr
		}
		if a.progressNow() && q.running > 0 {
			a.progress(fmt.Sprintf("checked: %d, fetching: %d", q.checked, q.running))
		}
		if q.takeResult() { // there is more to print, without a wait
			continue
		}
		if !a.flush() {
			return nil // run reports the cause
		}
		more := input
		if len(q.unseen) > 0 {
			more = nil
		}
		select {
		case batch, ok := <-more:
			q.unseen = batch
			if !ok {
				input = nil
			}
		case r := <-q.results:
			q.finish(r)
		}
	}
}

func (q *queue) takeResult() bool {
	select {
	case r := <-q.results:
		q.finish(r)
		return true
	default:
		return false
	}
}

func (q *queue) finish(r fetched) {
	r.site.reading = r.reading
	q.running--
	q.noteSurprises(r.site.origin+"/robots.txt", r.reading)
	if q.asGoogle {
		q.readings.add(r.site.key, r.reading, r.size, nil)
	}
}

// sendTargets sends what it has before each read, so a program can wait for each answer.
func (a *app) sendTargets(ctx context.Context, args []string, batches chan<- []target) error {
	var batch []target
	send := func() bool {
		select {
		case batches <- batch:
			batch = nil
			return true
		case <-ctx.Done():
			return false
		}
	}
	defer send()
	return a.readTargets(args, a.stdin, func(t target) { batch = append(batch, t) }, send)
}

// advance prints all that is ready, and starts all the fetches that it may.
func (q *queue) advance(ctx context.Context) {
	for {
		switch {
		case len(q.ahead) > 0 && (q.ahead[0].site == nil || q.ahead[0].site.reading != nil):
			q.printFirst()
		case len(q.unseen) == 0 || q.bytes > maxAhead || !q.add(ctx, q.unseen[0]):
			return
		default:
			q.unseen = q.unseen[1:]
		}
	}
}

// add queues t, and reports false if its site would be one too many for now.
func (q *queue) add(ctx context.Context, t target) bool {
	origin, err := t.origin(giveURLOrFile)
	var s *site
	if err == nil {
		if q.logins.remember(t.Text) {
			q.cache.Forget(origin)
		}
		s = q.sites[q.logins.key(origin)]
		if s == nil && (q.running >= q.jobs || len(q.sites)/sitesForAJob >= q.jobs) {
			return false
		}
		if s == nil {
			s = q.start(ctx, origin)
		}
		s.waiting++
	}
	q.ahead = append(q.ahead, queued{t, s})
	q.bytes += len(t.Text) + targetBytes
	return true
}

func (q *queue) start(ctx context.Context, origin string) *site {
	s := &site{origin: origin, key: q.logins.key(origin)}
	q.sites[s.key] = s
	if entry, ok := q.readings.entries.Get(s.key); ok {
		s.reading = entry.reading
		return s
	}
	q.running++
	go func() {
		result := fetched{site: s}
		if q.asGoogle {
			file, _ := q.load(origin) // an origin is a usable URL
			result.reading, result.size = q.read(file), len(file.body)
		} else {
			policy, _ := q.cache.Get(ctx, origin) // the policy has any error
			result.reading = &reading{policy: policy}
		}
		select {
		case q.results <- result:
		case <-ctx.Done():
		}
	}()
	return s
}

func (q *queue) printFirst() {
	first := q.ahead[0]
	q.ahead[0], q.ahead = queued{}, q.ahead[1:]
	q.bytes -= len(first.Text) + targetBytes
	q.checked++
	if first.site == nil {
		_, err := first.origin(giveURLOrFile)
		q.answer(first.target, nil, err)
		return
	}
	first.site.waiting--
	if first.site.waiting == 0 {
		delete(q.sites, first.site.key)
	}
	q.answer(first.target, first.site.reading, nil)
}
