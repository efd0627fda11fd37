package polite_test

// This file runs the recipes of docs/crawling.md. Each stands here as it does there.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

func TestEveryRecipeIsRun(t *testing.T) {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	tests := squeeze(fixture.Read(t, "recipes_test.go"))
	recipes := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(fixture.Read(t, "../docs/crawling.md"), -1)
	for _, recipe := range recipes {
		if !strings.Contains(tests, squeeze(recipe[1])) {
			t.Errorf("no test has this recipe:\n%s", recipe[1])
		}
	}
	equal(t, len(recipes), 4)
}

func fetch(ctx context.Context, client *http.Client, url string) (*http.Response, error) {
	for tries := 1; ; tries++ {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return nil, err
		}
		resp, err := client.Do(req)
		var wait time.Duration // after a refusal there is none: the client waits out the hold
		var unsent *polite.Error
		switch {
		case err == nil && (resp.StatusCode == 429 || resp.StatusCode == 503):
			resp.Body.Close()
			err = fmt.Errorf("%s: %s", url, resp.Status)
		case errors.Is(err, polite.ErrDeferred) && errors.As(err, &unsent) && unsent.Decision.Err == nil:
			url, wait = unsent.URL, time.Until(unsent.RetryAt) // the URL may be a redirect's target
		default:
			return resp, err // an answer, a disallowed URL, or a site that is unreachable
		}
		if tries == 5 || wait > 5*time.Minute {
			return nil, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func TestFirstRecipe(t *testing.T) {
	for name, c := range map[string]struct {
		file, page http.HandlerFunc
		path       string
		timeout    time.Duration
		wantErr    string
		within     time.Duration
	}{
		"a redirect that must wait": {file: answer(200, rules+"Crawl-delay: 100"), path: "?to=/b", within: 100 * time.Second},
		"a disallowed page":         {file: answer(200, rules), path: "private", wantErr: "disallowed"},
		"a dead domain":             {file: answer(500, ""), wantErr: "unreachable"},
		"a site that refuses":       {file: answer(200, rules), page: answer(429, ""), wantErr: "429", within: 30 * time.Second},
		"a ban of an hour":          {file: answer(200, rules), page: answer(429, "", "Retry-After", "3600"), wantErr: "hold"},
		"a context that ends":       {file: answer(200, rules), page: answer(503, "", "Retry-After", "200"), timeout: time.Second, wantErr: "deadline", within: time.Second},
	} {
		inBubble(t, name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), cmp.Or(c.timeout, day))
			defer cancel()
			s := newSite(c.file)
			s.page = c.page
			err := finish(fetch(ctx, s.client(new(polite.Transport)), home+c.path))
			if (err == nil) != (c.wantErr == "") || !strings.Contains(fmt.Sprint(err), c.wantErr) || time.Since(s.start) > c.within {
				t.Errorf("after %v: %v", time.Since(s.start), err)
			}
		})
	}
}

func TestRecipeForInternalAddresses(t *testing.T) {
	asked := false
	inside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { asked = true }))
	defer inside.Close()

	dialer := &net.Dialer{Timeout: 30 * time.Second, Control: func(_, address string, _ syscall.RawConn) error {
		a, err := netip.ParseAddrPort(address)
		if ip := a.Addr().Unmap(); err != nil || !ip.IsGlobalUnicast() || ip.IsPrivate() { // add your own ranges
			return fmt.Errorf("will not dial %s", address)
		}
		return nil
	}}
	base := http.DefaultTransport.(*http.Transport).Clone() // it keeps HTTP/2, and bounds idle connections
	base.DialContext = dialer.DialContext
	base.Proxy = nil // the dialer would see only the proxy's address
	transport := &polite.Transport{UserAgent: "FooBot/1.0", Base: base}

	err := get(&http.Client{Transport: transport}, inside.URL)
	if asked || !strings.Contains(fmt.Sprint(err), "will not dial") || !base.ForceAttemptHTTP2 || base.MaxIdleConns == 0 {
		t.Errorf("got %v", err)
	}
}

func TestRecipeForALimitThatDoesNotSay429(t *testing.T) {
	for _, drops := range []bool{false, true} {
		for _, hasRecipe := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				limited := fixture.Fake((&fixture.RateLimit{Rate: 5, Burst: 10, Latency: time.Millisecond}).Around(answer(200, "")))
				transport := &polite.Transport{Base: roundTripper(func(req *http.Request) (*http.Response, error) {
					resp, err := limited(req)
					if resp.StatusCode == 429 && drops {
						return nil, io.EOF
					} else if resp.StatusCode == 429 {
						resp.StatusCode = 403
					}
					return resp, err
				})}

				if hasRecipe {
					transport.BackOff = func(resp *http.Response, err error) bool {
						if err != nil {
							return !errors.Is(err, context.Canceled)
						}
						return resp.StatusCode == 403 || resp.StatusCode == 429 || resp.StatusCode == 503
					}
				}

				client, pages := &http.Client{Transport: transport}, 0
				for page := range 400 {
					for range 5 {
						if resp, err := client.Get(fmt.Sprint(home, page)); finish(resp, err) == nil && resp.StatusCode == 200 {
							pages++
							break
						}
					}
				}
				if hasRecipe && pages != 400 || !hasRecipe && pages > 50 {
					t.Errorf("with the recipe %v, and dropped connections %v: %d pages", hasRecipe, drops, pages)
				}
			})
		}
	}
}

func TestRecipeForOneHostsDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		var base http.RoundTripper = fixture.Fake(s.serve)

		cache := new(polite.Cache)
		usual := &polite.Transport{UserAgent: "FooBot/1.0", Base: base, Cache: cache, MinDelay: time.Second}
		gentle := &polite.Transport{UserAgent: "FooBot/1.0", Base: base, Cache: cache, MinDelay: 10 * time.Second}
		client := &http.Client{Transport: roundTripper(func(req *http.Request) (*http.Response, error) {
			if req.URL.Hostname() == "small.example" {
				return gentle.RoundTrip(req)
			}
			return usual.RoundTrip(req)
		})}

		for _, url := range []string{home, home + "?to=http://small.example/", "http://small.example/"} {
			wantSent(t, get(client, url))
		}
		s.wantStarts(t, 0, 1, 1, 11)
	})
}

type roundTripper = fixture.RoundTripper

// An http.Client stands in for the browser, and its RoundTripper for the hook that sees each request.
func TestRecipeForABrowser(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, transport := newSite(answer(200, rules+"Crawl-delay: 1")), new(polite.Transport)
		s.client(transport)
		browser := &http.Client{Transport: roundTripper(func(req *http.Request) (*http.Response, error) {
			url := req.URL.String()
			if req.Header.Get("Sec-Fetch-Dest") == "image" {
				if policy, _ := transport.Policy(req.Context(), url); !policy.Allowed(agent, url) {
					return nil, polite.ErrDisallowed
				}
				return transport.Base.RoundTrip(req)
			}
			done, err := transport.Admit(req.Context(), url)
			if err != nil {
				return nil, err
			}
			resp, err := transport.Base.RoundTrip(req)
			done(resp, err)
			return resp, err
		})}
		rejection(t, get(browser, home+"?to=/private"), polite.ErrDisallowed)
		for _, path := range []string{"private.png", "logo.png"} {
			image := newRequest(t, http.MethodGet, home+path, nil)
			image.Header.Set("Sec-Fetch-Dest", "image")
			equal(t, do(browser, image) == nil, path == "logo.png")
		}
		s.wantStarts(t, 0, 0)
	})
}

func TestNetHTTPResendsUnseen(t *testing.T) {
	s := newSite(answer(200, rules))
	s.page = func(w http.ResponseWriter, _ *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if len(s.pages) == 1 { // on the connection that fetched robots.txt
			panic(http.ErrAbortHandler)
		}
		io.WriteString(w, "page")
	}
	wantSent(t, get(&http.Client{Transport: &polite.Transport{Base: fixture.Serve(t, s.serve), MinDelay: time.Hour}}, home))
	equal(t, len(s.pages), 2)
}
