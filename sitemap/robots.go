package sitemap

// This file starts a walk at a robots.txt.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/login"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/outcome"
	"github.com/robots/robots/internal/request"
)

var errNoSitemaps = errors.New("sitemap: this robots.txt has no Sitemap line")

// A cacher is a transport that keeps each site's robots.txt, as a polite one does.
type cacher interface {
	Policy(ctx context.Context, rawURL string) (*robots.Policy, error)
}

func isRobotsTxt(u string) bool {
	_, path, _ := normal.SplitURL(u)
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = path[:end]
	}
	return path == "/robots.txt"
}

// visitRobotsTxt lists the Sitemap lines of the file at u, as if they were an index's entries.
func (w *walker) visitRobotsTxt(ctx context.Context, u string, chain guard.Chain) (l listing, err error) {
	l.chain = chain
	policy, err := w.cachedPolicy(ctx, u)
	if policy != nil {
		asked, _ := request.New(ctx, u) // the cache has used this URL
		l.chain, l.vouch = chain.AfterUnseen(asked.URL), w.voucher(ctx, u, chain)
	} else if err == nil {
		policy, err = w.fetchPolicy(ctx, u, &l.chain)
	}
	if err != nil {
		return l, err
	}
	if !request.IsSuccess(policy.Status()) {
		return l, fmt.Errorf("sitemap: %w", request.StatusError(policy.Status()))
	}
	locs := policy.Sitemaps()
	if len(locs) == 0 {
		return l, cmp.Or(policy.Err(), errNoSitemaps)
	}
	for _, loc := range locs {
		if !w.take(ctx, &l, Page{Entry: Entry{Loc: loc, Priority: defaultPriority, IsSitemap: true}, Source: login.Strip(u)}) {
			break
		}
	}
	return l, l.failure
}

// cachedPolicy returns the file that a polite client goes by, so that the site is not asked
// for it twice. It returns nil, nil if the walk has to ask for the file itself.
func (w *walker) cachedPolicy(ctx context.Context, u string) (policy *robots.Policy, err error) {
	client := cmp.Or(w.Client, http.DefaultClient)
	cache, hasCache := client.Transport.(cacher)
	origin, err := login.Origin(u)
	if _, rest, _ := normal.SplitURL(u); !hasCache || err != nil || rest != "/robots.txt" {
		return nil, nil
	}
	err = w.persist(ctx, true, func(ctx context.Context, _ time.Duration) attempt {
		policy, err = cache.Policy(ctx, origin)
		report := outcome.TryOf(ctx).Take()
		return attempt{url: origin, err: cmp.Or(err, policy.Err()), report: report, wait: report.Wait}
	})
	hasCredentials := client.Jar != nil || w.logins.For(origin) != nil // the cache's fetch had none
	if err != nil || hasCredentials && len(policy.Sitemaps()) == 0 {
		return nil, err
	}
	return policy, nil
}

func (w *walker) fetchPolicy(ctx context.Context, u string, chain *guard.Chain) (*robots.Policy, error) {
	f, err := w.open(ctx, u, chain, true)
	if err != nil {
		return nil, err
	}
	defer f.body.Close() //nolint:errcheck // it has been read
	return robots.ParseResponse(login.Strip(u), http.StatusOK, f.body), nil
}

// voucher returns the vouch for a cached robots.txt. Such a file has no address, so it leads to other
// hosts only as a public site does. To show that it is an intranet's, the site is asked for it after all.
func (w *walker) voucher(ctx context.Context, u string, chain guard.Chain) func(string) (guard.Chain, bool) {
	var listed map[string]bool // by identity
	return func(child string) (guard.Chain, bool) {
		if listed == nil {
			listed = map[string]bool{}
			policy, _ := w.fetchPolicy(ctx, u, &chain) // without the file, the guard's error stands
			for _, loc := range policy.Sitemaps() {
				listed[identity(loc)] = true
			}
		}
		return chain, listed[identity(child)]
	}
}
