package sitemap

// This file follows indexes over HTTP, depth first.

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/login"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/request"
)

const (
	maxLevels = 5
	maxKnown  = 64 << 20 // bytes for remembering sitemaps: some 250,000 URLs
	knownCost = 96       // bytes for each, besides its URL
)

var (
	errLevels = errors.New("sitemap: indexes are nested deeper than the limit of 5 levels")
	errKnown  = errors.New("sitemap: the URLs of the sitemaps listed exceed the limit of 64 MiB")
)

// Walk yields the pages of the sitemaps at urls. It follows indexes, up to 5
// levels in all, and reads each sitemap once. A relative Loc is resolved, and one
// that is then no http(s) URL counts as skipped.
//
// A URL whose path is "/robots.txt" stands for the sitemaps that this file names. Start
// there if you can. The URLs that you give are fetched wherever they point, but a public
// site cannot lead the walk to an internal address by a Sitemap line, an index or a redirect.
// Such a sitemap fails with [robots.ErrInternalAddress]. A robots.txt with no Sitemap line is an error.
// If the client's Transport is a [*polite.Transport], or embeds one, the walk reads its copy of that file.
//
// A user name and password in one of urls go to all the sitemaps of that origin, and
// to no other. They are left out of errors, and of each Source and resolved Loc.
//
// A sitemap that is refused, or that a polite client defers, is tried again for up to 2 minutes.
// Within that time, one that fails or is cut short gets the tries that [polite.Do] would give it.
// But one of urls that gets no connection is reported at once. After three sitemaps
// in a row have failed for good, each gets one try until one is served.
//
// A sitemap that is given up yields a [*url.Error] with its URL, and the walk
// goes on. If ctx ends, the walk yields that error and stops.
//
// Each sitemap is fetched whole before its first page is yielded, so the loop may
// use the same client meanwhile. Past 1 MiB it is kept in a temporary file, which
// is gone when the walk moves on or the loop is left.
//
// A nil client means [http.DefaultClient]. If it has no Timeout, a server that
// sends less than 1 KiB in 2 minutes is given up. If it has one, that starts afresh for each redirect of a sitemap.
func Walk(ctx context.Context, client *http.Client, urls ...string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		w := walker{Walker: Walker{Client: client}}
		w.yield = func(p Page, err error) bool { return yield(p.Entry, err) }
		w.start(ctx, urls)
	}
}

// A Walker is [Walk] with extensions, and a say in which sitemaps are read.
// The zero value works.
type Walker struct {
	// Client fetches the sitemaps; nil means [http.DefaultClient].
	Client *http.Client

	// Follow says whether to open an entry as a sitemap. If it is nil, those that are
	// IsSitemap are opened. When it returns false, a sitemap is dropped and a page is
	// yielded. Use it to skip old sitemaps, or to open those that a site lists as pages.
	Follow func(Page) bool

	// MaxWait is how long to go on trying one sitemap that is deferred, refused or fails.
	// Zero means 2 minutes, and a negative value means no wait. With zero, a download does
	// not count, and neither does a wait for room among a polite client's requests in flight.
	MaxWait time.Duration
}

// Pages is like [Walk]. Each page has its extensions and its Source.
func (w *Walker) Pages(ctx context.Context, urls ...string) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		(&walker{Walker: *w, extensions: true, yield: yield}).start(ctx, urls)
	}
}

// A walker is the state of one call of Walk or Pages.
type walker struct {
	Walker
	extensions bool
	yield      func(Page, error) bool
	stopped    bool
	logins     login.Set // from the caller's URLs

	known map[string]bool // by identity: true once read, false while only listed
	bytes int             // of known

	answered     map[string]bool // by origin
	failedInARow int             // sitemaps that were given up, since the last that was served
}

func (w *walker) start(ctx context.Context, urls []string) {
	w.known, w.answered = map[string]bool{}, map[string]bool{}
	for _, u := range urls {
		w.logins.Remember(u)
	}
	for _, u := range urls {
		level := 1
		if isRobotsTxt(u) {
			level = 0 // it is no sitemap, so it uses up none of their levels
		}
		w.walk(ctx, u, level, listing{chain: guard.From(ctx), isCallers: true})
	}
}

// A listing is the new sitemaps that one file lists. They wait so that one file is kept at a time.
type listing struct {
	children  []string
	chain     guard.Chain // that led to the file
	isCallers bool        // it is no file, but the URLs that the caller named
	failure   error       // why the file was not read to its end

	// vouch, if not nil, may have another chain for a child that the guard refused.
	vouch func(child string) (_ guard.Chain, ok bool)
}

// walk reads the file at u, which is from a listing, and then those that it lists.
func (w *walker) walk(ctx context.Context, u string, level int, from listing) {
	id := identity(u)
	if w.stopped || w.known[id] {
		return
	}
	var next listing
	err := errLevels
	if level <= maxLevels {
		w.known[id] = true
		if level == 0 {
			next, err = w.visitRobotsTxt(ctx, u, from.chain)
		} else {
			next, err = w.visit(ctx, u, from)
		}
	}
	if err == errLevels || errors.Is(err, guard.ErrInternal) {
		delete(w.known, id) // a shallower index may list it too, or the caller may name it
	}
	if w.stopped {
		return
	}
	if ctx.Err() != nil {
		w.stopped, err = true, request.ContextError(ctx)
	}
	if err != nil && !w.yield(Page{}, &url.Error{Op: "Get", URL: login.Strip(u), Err: err}) {
		w.stopped = true
	}
	for _, child := range next.children {
		w.walk(ctx, child, level+1, next)
	}
}

// identity is the same for the spellings of a URL's origin, and for any fragment.
func identity(u string) string {
	u, _, _ = strings.Cut(u, "#")
	origin, err := normal.Origin(u)
	if site, rest, _ := normal.SplitURL(u); err == nil && origin != site {
		return origin + rest
	}
	return u
}

// visit yields the pages of the sitemap at u, and returns the new sitemaps that it lists.
func (w *walker) visit(ctx context.Context, u string, from listing) (l listing, err error) {
	l.chain = from.chain
	f, err := w.open(ctx, u, &l.chain, from.isCallers)
	if from.vouch != nil && guard.RefusedStart(err) != nil {
		if chain, ok := from.vouch(u); ok {
			return w.visit(ctx, u, listing{chain: chain})
		}
	}
	if err != nil {
		return l, err
	}
	defer f.body.Close() //nolint:errcheck // it has been read
	id := strings.Clone(identity(f.url.String()))
	if id != identity(u) && w.bytes <= maxKnown {
		if w.known[id] {
			return l, nil // a redirect to one already read
		}
		w.known[id], w.bytes = true, w.bytes+len(id)+knownCost
	}
	source := login.Strip(u)
	err = (&reader{interrupted: ctx.Err, extensions: w.extensions, base: f.url, yield: func(p Page) bool {
		p.Source = source
		return w.take(ctx, &l, p)
	}}).readFrom(f.body)
	return l, cmp.Or(l.failure, err)
}

// take yields an entry, or adds it to the listing of its file. It reports whether to go on.
func (w *walker) take(ctx context.Context, l *listing, p Page) bool {
	switch l.failure = ctx.Err(); {
	case l.failure != nil:
	case w.Follow == nil && p.IsSitemap || w.Follow != nil && w.Follow(p):
		l.children, l.failure = w.appendNew(l.children, p.Loc)
	case !p.IsSitemap:
		w.stopped = !w.yield(p, nil)
	}
	return l.failure == nil && !w.stopped
}

// appendNew adds the sitemap at u to children, unless it is known.
func (w *walker) appendNew(children []string, u string) ([]string, error) {
	u, _, _ = strings.Cut(u, "#")
	u = strings.Clone(u) // or it would keep its fragment alive
	id := identity(u)
	if _, listed := w.known[id]; listed {
		return children, nil
	}
	w.bytes += len(u) + len(id) + knownCost
	if w.bytes > maxKnown {
		return children, errKnown
	}
	w.known[id] = false
	return append(children, u), nil
}
