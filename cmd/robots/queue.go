package main

// This file checks targets by their own sites' files. It reads ahead of the output,
// so that many sites are fetched at once, and prints in the order of the input.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"

	"github.com/robots/robots"
	"github.com/robots/robots/polite"
)

// The read-ahead is bounded in bytes of targets, and in sites for each job.
const (
	maxAhead     = 256 << 10
	targetBytes  = 48
	sitesForAJob = 16
)

// A site is the policy, fetched or not yet, that some targets in the queue wait for.
type site struct {
	location string
	waiting  int
	policy   *robots.Policy // nil until it is fetched
}

type queued struct {
	target
	site *site // nil if the target needs no fetch to be refused
}

type fetched struct {
	site   *site
	policy *robots.Policy
}

// A queue belongs to one goroutine. Others only read the input and fetch.
type queue struct {
	*app
	cache *polite.Cache

	unseen []target // read, but their sites are not yet being fetched
	ahead  []queued
	bytes  int // of ahead
	sites  map[string]*site

	running, checked int
	results          chan fetched
}

func (a *app) checkBySite(args []string) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	q := &queue{app: a, cache: a.newCache(), sites: map[string]*site{}, results: make(chan fetched)}
	if a.dir != "" {
		q.cache.Client.Transport = savedFiles(a.dir)
	}
	batches := make(chan []target)
	var readErr error
	go func() {
		defer close(batches)
		readErr = sendTargets(ctx, args, a.stdin, batches)
	}()

	for input := batches; ; {
		q.advance(ctx)
		if input == nil && len(q.ahead) == 0 {
			return readErr
		}
		if a.progressNow() && q.running > 0 {
			a.progress(fmt.Sprintf("checked: %d, fetching: %d", q.checked, q.running))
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
			r.site.policy = r.policy
			q.running--
		}
	}
}

// sendTargets sends what it has before each read, so a program can wait for each answer.
func sendTargets(ctx context.Context, args []string, stdin io.Reader, batches chan<- []target) error {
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
	return readTargets(args, stdin, func(t target) { batch = append(batch, t) }, send)
}

// advance prints all that is ready, and starts all the fetches that it may.
func (q *queue) advance(ctx context.Context) {
	for {
		switch {
		case len(q.ahead) > 0 && (q.ahead[0].site == nil || q.ahead[0].site.policy != nil):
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
	location, err := robots.Location(t.Text)
	var s *site
	if err == nil && !t.hasColumns() {
		s = q.sites[location]
		if s == nil && (q.running >= q.jobs || len(q.sites)/sitesForAJob >= q.jobs) {
			return false
		}
		if s == nil {
			s = q.start(ctx, location)
		}
		s.waiting++
	}
	q.ahead = append(q.ahead, queued{t, s})
	q.bytes += len(t.Text) + targetBytes
	return true
}

func (q *queue) start(ctx context.Context, location string) *site {
	s := &site{location: location}
	q.sites[location] = s
	q.running++
	go func() {
		policy, _ := q.cache.Get(ctx, location) // the policy has any error
		select {
		case q.results <- fetched{s, policy}:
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
	switch {
	case first.hasColumns():
		q.judge(first.target, nil)
		return
	case first.site == nil:
		_, err := robots.Location(first.Text)
		q.fail(exitError, fmt.Errorf("%.200q: %w; give a URL, or -file and a path", first.Text, errors.Unwrap(err)))
		return
	}
	first.site.waiting--
	if first.site.waiting == 0 {
		delete(q.sites, first.site.location)
	}
	policy := first.site.policy
	if q.dir == "" || policy.Err() == nil {
		q.judge(first.target, policy)
		return
	}
	cause := errors.Unwrap(policy.Err())
	q.fail(exitError, fmt.Errorf("%.200q: its saved file: %w", first.Text, cmp.Or(errors.Unwrap(cause), cause)))
}

// savedFiles answers each request with the file in a folder that is named for its host.
type savedFiles string

func (dir savedFiles) RoundTrip(req *http.Request) (*http.Response, error) {
	f, err := os.Open(filepath.Join(string(dir), req.URL.Host+".txt")) // a host has no slash
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: f, Request: req}, nil
}
