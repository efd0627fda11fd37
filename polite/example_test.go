package polite_test

import (
	"context"
	"errors"
	"expvar"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/robots/robots/polite"
)

func Example() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "User-agent: *\nDisallow: /private\nCrawl-delay: 3600\n")
	}))
	defer site.Close()

	client := polite.NewClient("FooBot/1.0")
	for _, path := range []string{"/a", "/private", "/b"} {
		resp, err := client.Get(site.URL + path)
		var unsent *polite.Error
		switch {
		case err == nil:
			resp.Body.Close()
			fmt.Println(path, resp.Status)
		case !errors.As(err, &unsent):
			fmt.Println(path, "failed:", err)
		case errors.Is(err, polite.ErrDeferred):
			fmt.Println(path, "again in", time.Until(unsent.RetryAt).Round(time.Hour))
		default:
			fmt.Println(path, unsent.Decision)
		}
	}
	// Output:
	// /a 200 OK
	// /private disallowed by line 2 (disallow: /private) for user-agent *
	// /b again in 1h0m0s
}

func ExampleDo() {
	var hasRefused atomic.Bool
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/shop" && !hasRefused.Swap(true) {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}))
	defer site.Close()

	client := polite.NewClient("FooBot/1.0")
	req, _ := http.NewRequest(http.MethodGet, site.URL+"/shop", nil)
	resp, err := polite.Do(client, req)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer resp.Body.Close()
	fmt.Println(resp.Status)
	// Output: 200 OK
}

func ExampleEvent() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "User-agent: *\nDisallow: /private\n")
	}))
	defer site.Close()

	var counts expvar.Map
	client := polite.NewClient("FooBot/1.0")
	client.Transport.(*polite.Transport).Observe = func(e polite.Event) {
		counts.Add(e.Kind, 1)
		if e.Kind == polite.KindStale || e.Kind == polite.KindStoreFailed {
			slog.Warn("robots.txt", "event", e)
		}
	}
	for _, path := range []string{"/", "/private/a", "/private/b"} {
		if resp, err := client.Get(site.URL + path); err == nil {
			resp.Body.Close()
		}
	}
	fmt.Println(counts.String())
	// Output: {"disallowed": 2, "fetched": 1}
}

func ExampleTransport_Admit() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "User-agent: *\nDisallow: /private\n")
	}))
	defer site.Close()

	transport := &polite.Transport{UserAgent: "FooBot/1.0"}
	for _, path := range []string{"/shop", "/private"} { // each document that a browser is about to load
		done, err := transport.Admit(context.Background(), site.URL+path)
		if err != nil {
			fmt.Println("abort", path)
			continue
		}
		fmt.Println("load", path)
		done(&http.Response{StatusCode: http.StatusOK}, nil) // a 429 would hold the host
	}
	// Output:
	// load /shop
	// abort /private
}
