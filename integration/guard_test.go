package integration_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/quic-go/quic-go/http3"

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
			if s.name != "an HTTP cache" || round == 0 { // an index from a cache leads inside only on its own host
				must(t, walk(t.Context(), usual, n.URL("//inside.test/index?//inside-b.test/map")))
			}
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

// quic-go keeps the error of a dial that was cancelled, and gives it to the next request for that host.
func TestRefusalUnderQUICsOwnDialerSparesTheNextRequest(t *testing.T) {
	usual := net.DefaultResolver
	net.DefaultResolver = fixture.Dialer(map[string][]string{"wiki.test": {"127.0.0.1"}}, nil).Resolver
	defer func() { net.DefaultResolver = usual }()
	var asked atomic.Int32
	address := serveQUIC(t, func(http.ResponseWriter, *http.Request) { asked.Add(1) })
	base := &http3.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	defer base.Close()
	url := fmt.Sprintf("https://wiki.test:%d/robots.txt", address.(*net.UDPAddr).Port)
	if err := getPage(t.Context(), &polite.Transport{Base: base, PublicOnly: true}, url); !errors.Is(err, robots.ErrInternalAddress) {
		t.Errorf("got %v", err)
	}
	if err := getPage(t.Context(), &polite.Transport{Base: base}, url); err != nil || asked.Load() != 1 {
		t.Errorf("got %v after %d requests", err, asked.Load())
	}
}
