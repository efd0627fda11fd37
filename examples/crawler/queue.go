package main

// This file chooses which page of a host is tried next.
//
// Each failure holds the host, and each failure in a row doubles that hold. Broken pages
// are often neighbours, so taking pages in order would soon stop the whole host. New
// pages are taken at random instead, and those that failed wait until the end.

import (
	"math/rand/v2"
	"slices"
)

// A page is a URL that is still to be fetched.
type page struct {
	link     string
	number   int // in the order that pages were found
	failures int
}

// A queue is the pages of one host.
type queue struct {
	fresh, failed []page
	isFailing     map[int]bool // by number: its last try failed

	takers         int // the goroutines that are taking from it
	failuresInARow int
}

// take returns the next page. If there is none, the caller is a taker no more.
func (q *queue) take() (p page, ok bool) {
	if last := len(q.fresh) - 1; last >= 0 {
		i := rand.IntN(len(q.fresh))
		p = q.fresh[i]
		q.fresh[i], q.fresh = q.fresh[last], q.fresh[:last]
		return p, true
	}
	// Only the last taker tries pages again, so that the likeliest really go first.
	if len(q.failed) == 0 || q.takers > 1 {
		q.takers--
		return page{}, false
	}
	p = slices.MinFunc(q.failed, func(a, b page) int { return q.suspicion(a) - q.suspicion(b) })
	q.failed = slices.DeleteFunc(q.failed, func(other page) bool { return other == p })
	return p, true
}

// suspicion is higher for a page that is likely to be broken than for one that met a rate limit.
func (q *queue) suspicion(p page) int {
	n := p.failures
	for neighbour := p.number - 3; neighbour <= p.number+3; neighbour++ {
		if q.isFailing[neighbour] {
			n++
		}
	}
	return n
}

// settle takes in the outcome of a request, and reports whether its page will be tried again.
func (q *queue) settle(p page, hasFailed bool) (isKept bool) {
	if !hasFailed {
		delete(q.isFailing, p.number)
		q.failuresInARow = 0
		return false
	}
	q.isFailing[p.number] = true
	q.failuresInARow++
	if p.failures++; p.failures < maxTries {
		q.failed = append(q.failed, p)
	}
	return p.failures < maxTries
}
