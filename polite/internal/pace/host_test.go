package pace

// These tests hold a host to a slow and plain model.

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/robots/robots/polite/internal/times"
)

// A model keeps what the documentation promises, and knows nothing of easing back
// but that it needs three refusals and adds a minute at most.
type model struct {
	lastStart, heldAt, heldUntil instant
	lastDelay, backOff           time.Duration
	inFlight, refusals           int
}

func (m model) earliest(now instant, delay time.Duration) instant {
	if m.lastStart == 0 {
		return max(now, m.heldUntil)
	}
	return max(now, m.heldUntil, m.lastStart+instant(max(delay, min(m.lastDelay, 24*time.Hour))))
}

func (m *model) refuse(now, started instant, retryAfter time.Duration) {
	m.refusals++
	if started > m.heldAt && now >= m.heldUntil {
		m.backOff = min(max(2*m.backOff, 2*time.Second), 10*time.Minute)
	}
	doubling := max(m.backOff, 2*time.Second)
	if retryAfter == 0 {
		retryAfter = doubling
	}
	retryAfter = max(retryAfter, doubling/4)
	if now >= m.heldUntil {
		m.heldAt = now
	}
	m.heldUntil = max(m.heldUntil, now+instant(retryAfter))
}

func TestHostAgainstAModel(t *testing.T) {
	spans := []time.Duration{0, 0, 1, time.Millisecond, time.Second, 2 * time.Second, 7 * time.Second, time.Minute, time.Hour, 48 * time.Hour}
	for seed := range uint64(500) {
		rng := rand.New(rand.NewPCG(seed, 17))
		span := func() time.Duration { return spans[rng.IntN(len(spans))] }
		var h host
		var m model
		var sent []instant // the starts of the requests that have no answer yet
		now, n := instant(1), Need{Delay: span(), MaxInFlight: rng.IntN(4)}
		for step := range 100 {
			fail := func(what string) {
				t.Fatalf("seed %d, step %d, at %d: %s\nneed %+v\nhost %+v\nmodel %+v", seed, step, now, what, n, h, m)
			}
			switch event := rng.IntN(10); {
			case event < 2:
				now += instant(span())
			case event == 2:
				n.Delay = span()
			case event < 6 && len(sent) > 0:
				i := rng.IntN(len(sent))
				if retryAfter := min(span(), longestHold); event == 3 {
					h.noteRefusal(now, sent[i], uint32(step+1), retryAfter)
					m.refuse(now, sent[i], retryAfter)
				} else if h.noteSuccess(now, sent[i], uint32(step+1)); sent[i] > m.heldAt || m.backOff > 2*time.Second {
					m.backOff = 0
				}
				if n.MaxInFlight > 0 {
					h.end(now, sent[i], n)
					m.inFlight--
				}
				sent = slices.Delete(sent, i, i+1)
			default:
				w, isEased := h.waitFor(now, n, 0), m.refusals >= 3 && now < m.heldUntil+max(instant(time.Hour), 24*(m.heldUntil-m.heldAt))
				due, earliest := now.Add(w.length), m.earliest(now, n.Delay)
				switch {
				case due < earliest:
					fail("it would start early")
				case due > earliest && !isEased, due > m.earliest(now, max(n.Delay, time.Minute)):
					fail("it would wait for nothing")
				case w.isFull != (n.MaxInFlight > 0 && m.inFlight >= n.MaxInFlight):
					fail("it miscounts the requests in flight")
				case n.MaxInFlight > 0 && !h.waitFor(now, n, n.MaxInFlight).isFull:
					fail("it would take the room of those who came first")
				case w.length > 0 && (w.reason == ReasonHold) != (due == m.heldUntil):
					fail("it gives the wrong reason")
				case !isEased && n.Delay <= time.Hour && h.waitFor(now, n, 3).length != w.length+3*n.Delay:
					fail("the fourth in the queue is not due three delays later")
				case max(now, h.heldUntil, h.delayEnd(now)).Since(now) < h.waitFor(now, Need{Delay: h.delay}, 0).length:
					fail("forgetting it would shorten a wait")
				case w.isFull || rng.IntN(3) == 0:
					continue
				}
				if now = due; !h.waitFor(now, n, 0).isOver() {
					fail("it is not served at its RetryAt")
				}
				h.start(now, n)
				sent = append(sent, now)
				m.lastStart, m.lastDelay, m.inFlight = now, n.Delay, m.inFlight+min(n.MaxInFlight, 1)
			}
		}
	}
}

func TestLongQueueForAnAbsurdDelayDoesNotOverflow(t *testing.T) {
	for _, ahead := range []int{1, 2, 200_000} {
		if w := new(host).waitFor(1, Need{Delay: math.MaxInt64}, ahead); w.length < longestHold {
			t.Errorf("with %d ahead, the wait is %v", ahead, w.length)
		}
	}
}

func TestForgottenDelayIsBoundedByTheRequestsOwn(t *testing.T) {
	for _, c := range []struct {
		isGuess     bool
		delay, want time.Duration
		reason      Reason
	}{{true, time.Second, time.Second, ReasonMemory}, {true, 0, 0, ReasonDelay}, {false, time.Second, maxOldDelay, ReasonDelay}, {false, 99 * time.Hour, 99 * time.Hour, ReasonDelay}} {
		h, n := host{notBefore: math.MaxInt64, delayIsGuess: c.isGuess}, Need{Delay: c.delay}
		h.limitNotBefore(1, n)
		if w := h.waitFor(1, n, 0); w.length != c.want || w.reason != c.reason || h.delayEnd(1) != 1+instant(c.want) {
			t.Errorf("%+v: %+v", c, w)
		}
	}
}

func TestHostThatWasBusyIsKeptOnce(t *testing.T) {
	var table Hosts
	table.Init(times.Clock{Start: time.Now().Add(-1)}, 1)
	for hash := range uint64(100) {
		var ticket Ticket
		ticket.Take(&table, hash, Limits{})
		if !ticket.Allow(Need{MaxInFlight: 1, IsFetch: true}) {
			t.Fatal("a new host has no room")
		}
		ticket.Done()
	}
	if len(table.busy) != 0 || table.whole.Load() != minHosts {
		t.Errorf("%d hosts are busy, and %d are counted", len(table.busy), table.whole.Load())
	}
}

func TestPlacesInAQueue(t *testing.T) {
	var q hostQueue
	var all []*waiter
	for range 6 {
		all = append(all, q.stay(nil))
	}
	q.leave(all[0])
	q.leave(all[2])
	q.leave(all[3])
	for want, w := range []*waiter{all[1], all[4], all[5], nil} {
		if got := q.ahead(w); got != want {
			t.Errorf("%d are ahead, want %d", got, want)
		}
	}
}

func TestURLThatWasServedSinceIsEvidenceAgain(t *testing.T) {
	var e ease
	for range 4 {
		e.noteSuccess(1, 0)
		e.noteRefusal(1, 0, firstHold, true)
	}
	if e.delay == 0 {
		t.Error("four refusals of one URL that also works gave no delay")
	}
}

func TestKeptTurnsAreBounded(t *testing.T) {
	h := host{started: 1}
	for i := range time.Duration(100) {
		h.keepTurn(Need{Delay: time.Second + i})
	}
	if len(h.keptFor) != 16 {
		t.Errorf("%d turns are kept", len(h.keptFor))
	}
}

func TestForgottenHostKeepsTheFleetsTurn(t *testing.T) {
	h := host{started: 1, delay: time.Second}
	h.loseTurn(1, time.Hour)
	if end := h.delayEnd(1); end.Since(1) != time.Hour {
		t.Errorf("its delay ends after %v", end.Since(1))
	}
}

func TestRefusalAtTheOldLimitClearsTheDoubts(t *testing.T) {
	const limit, pace = 100 * time.Millisecond, 150 * time.Millisecond
	e := ease{phase: keeping, tooShort: limit}
	for range 2 * maxDoubts {
		e.tooShort = limit
		e.keep(pace, pace) // the delay was still long, which is a doubt that it helps
		e.tooShort = limit
		e.keep(limit, pace)
		if e.phase != keeping {
			t.Fatal("doubts that were each cleared added up, and the delay was dropped")
		}
	}
}

func TestGuessIsNeverSoSoonThatACallerSpins(t *testing.T) {
	for _, c := range []struct {
		h     host
		ahead int
		want  time.Duration
	}{
		{host{started: 1}, 0, time.Millisecond}, // this one is known
		{host{started: 1}, 2, Jitter},
		{host{heldUntil: 5, holdIsGuess: true}, 0, Jitter},
	} {
		if w := c.h.turnAway(1, Need{Delay: time.Millisecond}, c.ahead); w.length != c.want {
			t.Errorf("%+v: %v", c, w.length)
		}
	}
}

func TestOnlyADelayThatBrokenPagesMayHaveTaughtDefersNoCrowd(t *testing.T) {
	var h host
	queued := func() time.Duration { return h.waitWith(1, Need{isPatient: true}, 100, time.Second).length }
	h.noteOverload(1, 1, 1)
	afterOverload := queued()
	h.noteRefusal(1, 1, 2, 0)
	if afterOverload != firstHold || queued() != firstHold+100*time.Second {
		t.Errorf("the wait is %v after a 502, and %v after a 429", afterOverload, queued())
	}
}
