package audit

// This file is what a run has seen of one host.
//
// A refusal may be a rate limit, a broken page or a host that is down. After two refusals
// in a row, the host is probed with a sound page: one that it has served, or else its home
// page. If it serves that, the refused page may be broken. If it serves nothing for
// 2 minutes, it is given up.

import (
	"cmp"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/robots/robots/internal/date"
	"github.com/robots/robots/internal/request"
)

// A host is given up after so long and so many refusals. The count matters on a host with a
// long delay, where 2 minutes may pass before any sound page has been asked for.
const downAfter, downRefusals = 2 * time.Minute, 5

// A host is safe for concurrent use.
type host struct {
	home string // its home page, if robots.txt allows that

	// Only the page that holds gate may wait for a turn. New pages first queue for line,
	// so that one which was refused need not wait behind them all. These are channels,
	// since a test's fake clock stands still while anyone waits for a lock.
	line, gate chan struct{}

	mu     sync.Mutex
	pages  int           // that were asked for
	delay  time.Duration // that its robots.txt states
	served string        // the last page that it served

	refusals    int       // in a row
	status      int       // of the last
	first, last time.Time // first is since any that had a Retry-After, or zero

	// In a broken section, a hold for each 503 would take hours. So while the last page
	// that had to be tried again proved broken, only a probe's 503 holds the host.
	hasBrokenPages bool
}

func newHost() *host { return &host{line: make(chan struct{}, 1), gate: make(chan struct{}, 1)} }

func (h *host) takeGate() { h.gate <- struct{}{} }

func (h *host) openGate() { <-h.gate }

// takeGateInLine is for a new page. It calls probe at the front of the line, and then lets the pages that were refused go first.
// Otherwise more broken pages would be refused before one was known to be broken, and that looks like a rate limit.
// The caller has the gate afterwards, even if probe failed.
func (h *host) takeGateInLine(probe func() error) error {
	h.line <- struct{}{}
	h.takeGate()
	err := probe()
	h.openGate()
	h.takeGate() // a channel serves those who wait in their order
	<-h.line
	return err
}

// addPage counts a page for which robots.txt states delay. It returns how many came before, and whether theirs was another.
func (h *host) addPage(delay time.Duration) (before int, isChanged bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	before, isChanged = h.pages, h.pages > 0 && delay != h.delay
	h.pages, h.delay = h.pages+1, delay
	return before, isChanged
}

func (h *host) statedDelay() time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.delay
}

// soundPage returns the URL to probe the host with, or "" if that is not needed or there is none.
// Once probing has begun, it goes on even though the host has just served a page. It fails once the host is given up.
func (h *host) soundPage(hasBegun bool) (string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	isDown := h.refusals >= downRefusals && !h.first.IsZero() && h.last.Sub(h.first) >= downAfter
	switch {
	case h.pages == 1: // a page that is alone holds up no other
		return "", nil
	case h.refusals < 2 && !hasBegun:
		return "", nil
	case isDown:
		return "", fmt.Errorf("the host was given up, since it refused every request for 2 minutes, with %s", request.StatusText(h.status))
	case h.refusals%2 == 1: // the two take turns, since either may be broken too
		return cmp.Or(h.home, h.served), nil
	}
	return cmp.Or(h.served, h.home), nil
}

// noteAnswer reports whether resp says something of the host's pace, and not just of a broken page.
func (h *host) noteAnswer(page string, resp *http.Response, isProbe bool) (isForPace bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !isRefusal(resp) {
		h.refusals, h.first = 0, time.Time{}
		if h.served == "" || request.IsSuccess(resp.StatusCode) { // a 404 will do until there is better
			h.served = page
		}
		return true
	}
	h.refusals++
	h.status, h.last = resp.StatusCode, time.Now()
	saysWhen := date.RetryAfter(resp.Header) > 0
	if saysWhen { // a host that says when to come back is not down
		h.first = time.Time{}
	} else if h.first.IsZero() {
		h.first = h.last
	}
	if isProbe {
		h.hasBrokenPages = false
	}
	return !h.hasBrokenPages || saysWhen || resp.StatusCode != http.StatusServiceUnavailable
}

// noteRetried takes in how the last try of a page ended. No page is known to be broken on a host that has served none.
func (h *host) noteRetried(isBroken bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.hasBrokenPages = isBroken && h.served != ""
}
