package audit

// This file reports on many pages. It fetches ahead of its caller, and yields in the order of the list.

import (
	"context"
	"iter"
	"time"

	"github.com/robots/robots/cmd/robots/internal/urllist"
	"github.com/robots/robots/internal/login"
)

// pagesForAJob bounds the reports that wait for an earlier one.
const pagesForAJob = 16

// A pendingPage is a target whose report is on its way.
type pendingPage struct {
	note   string
	report chan Report
}

// All yields a report for each of targets, and inspects up to jobs of them at once. It ranges over targets
// in a goroutine of its own. Between reports, it gives note the targets' notes and the reason for any long wait.
// An Auditor is for one such list.
func (a *Auditor) All(targets iter.Seq[urllist.Target], jobs int, note func(string)) iter.Seq[Report] {
	return func(yield func(Report) bool) {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		pending := make(chan pendingPage, min(jobs, 1024)*pagesForAJob)
		a.running = make(chan struct{}, jobs)
		go a.startAll(ctx, targets, pending)
		for p := range pending {
			note(p.note)
			if !yield(a.await(p, note)) {
				return
			}
		}
	}
}

// startAll starts on each of targets as soon as there is a job for it, and room in pending.
func (a *Auditor) startAll(ctx context.Context, targets iter.Seq[urllist.Target], pending chan<- pendingPage) {
	defer close(pending)
	for t := range targets {
		p := pendingPage{t.Note, make(chan Report, 1)}
		select {
		case pending <- p:
		case <-ctx.Done():
			return
		}
		if t.Problem != nil {
			r := Report{Asked: login.Redact(t.Text)}
			r.fail(t.Problem)
			p.report <- r
			continue
		}
		if a.running <- struct{}{}; ctx.Err() != nil {
			return
		}
		a.loader.Logins.Remember(t.Text) // before the next target starts, since that may need it
		go func() {
			defer func() { <-a.running }()
			p.report <- a.inspect(ctx, t.Text)
		}()
	}
}

// pause waits for d, and meanwhile lets another page have the caller's job.
func (a *Auditor) pause(ctx context.Context, d time.Duration) {
	<-a.running
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	a.running <- struct{}{}
}

func (a *Auditor) await(p pendingPage, note func(string)) Report {
	for {
		select {
		case report := <-p.report:
			return report
		case text := <-a.notes:
			note(text)
		}
	}
}
