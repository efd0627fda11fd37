package integration_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
	"github.com/robots/robots/sitemap"
)

// listing is on every host, and lets all be cached. The path "/index" lists the sitemaps in its query.
func listing(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "max-age=3600")
	switch r.URL.Path {
	case "/robots.txt":
		if _, next, ok := strings.Cut(r.Host, ".to."); ok {
			http.Redirect(w, r, "//"+strings.TrimSuffix(next, ".address")+"/robots.txt", http.StatusFound)
		}
	case "/index":
		fmt.Fprintf(w, "<sitemapindex><sitemap><loc>%s</loc></sitemap></sitemapindex>", r.URL.RawQuery)
	default:
		fmt.Fprintf(w, "http://%s/page\n", r.Host)
	}
}

func getPage(ctx context.Context, transport http.RoundTripper, url string) error {
	req, _ := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	resp, err := (&http.Client{Transport: transport}).Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	_, err = io.Copy(io.Discard, resp.Body)
	return err
}

func getFile(ctx context.Context, transport http.RoundTripper, url string) error {
	policy, _ := robots.Fetch(ctx, &http.Client{Transport: transport}, "FooBot/1.0", url)
	return policy.Err()
}

func walk(ctx context.Context, transport http.RoundTripper, url string) error {
	for _, err := range sitemap.Walk(ctx, &http.Client{Transport: transport}, url) {
		return err
	}
	return errors.New("there was no page")
}

func TestGuardOnRealStacks(t *testing.T) {
	onEachStack(t, listing, func(t *testing.T, s stack, n *fixture.Network, base http.RoundTripper) {
		usual, publicOnly := &polite.Transport{Base: base}, &polite.Transport{Base: base, PublicOnly: true}
		type row struct {
			get       func(context.Context, http.RoundTripper, string) error
			transport http.RoundTripper
			url       string
			want      error
		}
		rows := []row{
			{getPage, usual, "//a.test/?to=//b.test/", nil},
			{getFile, base, "//a.to.b.test", nil},
			{walk, base, "//a.test/index?//b.test/map", nil},

			{getPage, usual, "//inside.test/?to=//inside-b.test/", nil},
			{getFile, base, "//inside.to.inside.test", nil},
			{walk, base, "//inside.test/index?/map", nil},
			{walk, usual, "//inside.test/index?/other-map", nil},
			{getPage, usual, "//10.0.0.7/?to=//10.0.0.8/", nil},

			{getPage, publicOnly, "//a.test/?to=//c.test/", nil},
		}
		for _, inside := range []string{"10.0.0.9", "inside-closed.test"} {
			if s.isHidden && inside != "10.0.0.9" {
				continue
			}
			rows = append(rows,
				row{getPage, usual, "//a.test/?to=//" + inside + "/", robots.ErrInternalAddress},
				row{getFile, base, "//a.to." + inside + ".address", robots.ErrInternalAddress},
				row{walk, base, "//a.test/index?//" + inside + "/map", robots.ErrInternalAddress},
				row{walk, usual, "//a.test/index?//" + inside + "/map", robots.ErrInternalAddress},
				row{getPage, publicOnly, "//" + inside + "/", robots.ErrInternalAddress},
			)
		}
		for round := range 2 { // the second time, connections are in the pool and answers in the cache
			for _, r := range rows {
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				if err := r.get(ctx, r.transport, n.URL(r.url)); !errors.Is(err, r.want) {
					t.Errorf("round %d, %s: got %v, want %v", round, r.url, err, r.want)
				}
				cancel()
			}
		}
		isClosed := func(url string) bool {
			return strings.HasPrefix(url, "inside-closed") || strings.HasPrefix(url, "10.0.0.9")
		}
		if slices.ContainsFunc(n.Requests(), isClosed) {
			t.Errorf("these were sent: %q", n.Requests())
		}
	})
}
