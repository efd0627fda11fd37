// Crawler follows the links of a site with a polite client, and shows what it
// fetched, what it skipped and why. It is meant to be copied.
//
//	go run ./examples/crawler                       # a demo site on loopback
//	go run ./examples/crawler https://example.com/  # real ones, up to 50 pages
package main

import (
	"context"
	"expvar"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"slices"
	"time"

	"github.com/robots/robots/polite"
)

const (
	userAgent = "ExampleBot/1.0"
	maxPages  = 50
)

func main() {
	starts := os.Args[1:]
	if len(starts) == 0 {
		site := demoSite()
		defer site.Close()
		starts = []string{site.URL + "/"}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	var counts expvar.Map
	client := newClient(func(e polite.Event) {
		counts.Add(e.Kind, 1)
		switch e.Kind {
		case polite.KindHeld, polite.KindEased, polite.KindUnreachable, polite.KindStale:
			slog.Warn("polite", "event", e)
		}
	})
	// The links that it follows are other people's, and must not lead it into this network.
	client.Transport.(*polite.Transport).PublicOnly = !slices.ContainsFunc(starts, isLocal)
	crawl(ctx, client, os.Stdout, maxPages, starts...)
	slog.Info("done", "events", counts.String())
}

func newClient(observe func(polite.Event)) *http.Client {
	client := polite.NewClient(userAgent)
	client.Timeout = time.Minute
	transport := client.Transport.(*polite.Transport)
	transport.MaxPerHost = perHost
	transport.MaxWait = time.Second // a worker is kept no longer: the host's queue pauses instead
	transport.BackOff = isOverloaded
	transport.Observe = observe
	return client
}

// isLocal reports whether a URL is on this machine or a private network, as the demo site is.
func isLocal(link string) bool {
	u, err := url.Parse(link)
	if err != nil {
		return false
	}
	addresses, _ := net.LookupIP(u.Hostname()) // the crawl will report any error
	isPublic := func(a net.IP) bool { return !a.IsLoopback() && !a.IsPrivate() }
	return len(addresses) > 0 && !slices.ContainsFunc(addresses, isPublic)
}
