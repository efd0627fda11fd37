package request

import "time"

// A Group is what a robots.txt says of one crawler's pace. Package robots has the one implementation.
type Group interface {
	CrawlDelay() time.Duration
	RequestRate() (requests int, per time.Duration)
}

// Delay returns the time that g asks for between two requests, by its Crawl-delay or
// its Request-rate, whichever is longer. Its type parameter spares g a place on the heap.
func Delay[G Group](g G) time.Duration {
	requests, per := g.RequestRate()
	if requests == 0 {
		return g.CrawlDelay()
	}
	return max(g.CrawlDelay(), per/time.Duration(requests))
}

// RetryDelay returns how long to leave a robots.txt alone after some failures in a row. That doubles from
// first to an hour. A positive retryAfter from the site replaces it, between a minute and a day.
func RetryDelay(first, retryAfter time.Duration, failures int) time.Duration {
	if retryAfter > 0 {
		return min(max(retryAfter, time.Minute), 24*time.Hour)
	}
	return min(first<<min(failures-1, 12), time.Hour)
}
