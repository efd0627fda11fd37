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
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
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
	equal(t, len(recipes), 3)
}

func fetch(ctx context.Context, client *http.Client, url string) (*http.Response, error) {
	for failures := 0; ; {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return nil, err
		}
		resp, err := client.Do(req)
		var wait time.Duration // after a failure there is none: the client waits out the hold
		var unsent *polite.Error
		var dns *net.DNSError
		switch {
		case errors.As(err, &dns) && dns.IsNotFound:
			return nil, err // the domain is gone, so its robots.txt will stay unreachable
		case errors.Is(err, polite.ErrDeferred) && errors.As(err, &unsent):
			wait = time.Until(unsent.RetryAt)
			if unsent.URL != req.URL.Redacted() { // a redirect had to wait, and may be part of a loop
				url = unsent.URL
				failures++
			} else if unsent.Reason == polite.ReasonUnreachable {
				failures++
			}
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET):
			failures++
		case err == nil && slices.Contains([]int{429, 502, 503, 504}, resp.StatusCode):
			resp.Body.Close()
			err = fmt.Errorf("%s: %s", req.URL.Redacted(), resp.Status)
			failures++
		default:
			return resp, err // an answer, a disallowed URL, or an error that would come again
		}
		if failures == 5 || wait > 5*time.Minute {
			return nil, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// failsFirst answers its first request with status, and the rest with an empty page.
func failsFirst(status int) http.HandlerFunc {
	var hasFailed atomic.Bool
	return func(w http.ResponseWriter, _ *http.Request) {
		if !hasFailed.Swap(true) {
			w.WriteHeader(status)
		}
	}
}

// bounce redirects each page to another.
func bounce(w http.ResponseWriter, r *http.Request) {
	http.Redirect(w, r, r.URL.Path+"x", http.StatusFound)
}

func TestFirstRecipeGetsAllOfACrowd(t *testing.T) {
	limit := func() http.HandlerFunc {
		return (&fixture.RateLimit{Rate: 5, Burst: 10, Latency: time.Millisecond}).Around(answer(200, ""))
	}
	for name, base := range map[string]http.RoundTripper{
		"a Crawl-delay":                  fixture.Fake(answer(200, rules+"Crawl-delay: 1")),
		"one 502 on robots.txt":          fixture.Fake(failsFirst(502)),
		"a limit that answers 502":       refusingWith(502, limit()),
		"a limit that drops connections": refusingWith(0, limit()),
	} {
		inBubble(t, name, func(t *testing.T) {
			client := &http.Client{Transport: &polite.Transport{Base: base}}
			var served atomic.Int32
			var wg sync.WaitGroup
			for page := range 2000 {
				wg.Go(func() {
					if resp, err := fetch(t.Context(), client, fmt.Sprint(home, page)); finish(resp, err) == nil && resp.StatusCode == 200 {
						served.Add(1)
					}
				})
			}
			wg.Wait()
			equal(t, served.Load(), 2000)
		})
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
		"a site that is down":       {file: answer(500, ""), wantErr: "unreachable", within: 7 * time.Minute},
		"a loop that must wait":     {file: answer(200, rules+"Crawl-delay: 100"), page: bounce, wantErr: "deferred", within: 10 * time.Minute},
		"one 502 on robots.txt":     {file: failsFirst(502), within: time.Minute},
		"a 502":                     {file: answer(200, rules), page: failsFirst(502), within: 2 * time.Second},
		"a 504":                     {file: answer(200, rules), page: failsFirst(504), within: 2 * time.Second},
		"a site that refuses":       {file: answer(200, rules), page: answer(429, ""), wantErr: "429", within: 30 * time.Second},
		"a ban of an hour":          {file: answer(200, rules), page: answer(429, "", "Retry-After", "3600"), wantErr: "hold"},
		"a context that ends":       {file: answer(200, rules), page: answer(503, "", "Retry-After", "200"), timeout: time.Second, wantErr: "deadline", within: time.Second},
	} {
		inBubble(t, name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), cmp.Or(c.timeout, day))
			defer cancel()
			s := newSite(c.file)
			s.page = c.page
			resp, err := fetch(ctx, s.client(new(polite.Transport)), home+c.path)
			if finish(resp, err) == nil {
				equal(t, resp.StatusCode, http.StatusOK)
			}
			if (err == nil) != (c.wantErr == "") || !strings.Contains(fmt.Sprint(err), c.wantErr) || time.Since(s.start) > c.within {
				t.Errorf("after %v: %v", time.Since(s.start), err)
			}
		})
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

func backOffAfter403(transport *polite.Transport) {
	transport.BackOff = func(resp *http.Response, err error) bool {
		if err != nil {
			return !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded)
		}
		switch resp.StatusCode {
		case 403, 420, 429, 430, 502, 503, 504, 509, 529:
			return true
		case 404, 410:
			return false
		}
		after := resp.Header.Get("Retry-After")
		return resp.StatusCode >= 400 && after != "" && after != "0"
	}
}

func TestRecipeForALimitThatAnswers403(t *testing.T) {
	for _, hasRecipe := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			limit := &fixture.RateLimit{Rate: 5, Burst: 10, Latency: time.Millisecond}
			transport := &polite.Transport{Base: refusingWith(403, limit.Around(answer(200, "")))}
			if hasRecipe {
				backOffAfter403(transport)
			}
			served, _ := withWorkers(&http.Client{Transport: transport}, home, 1, 400)
			if hasRecipe && served < 380 || !hasRecipe && served > 50 {
				t.Errorf("with the recipe %v: %d pages", hasRecipe, served)
			}
		})
	}
}

func TestRecipeFor403KeepsEveryOtherHold(t *testing.T) {
	holdOf := func(transport *polite.Transport, status int, after string) (hold time.Duration) {
		transport.Base, transport.Observe = fixture.Fake(answer(200, rules)), func(e polite.Event) {
			if e.Kind == polite.KindHeld {
				hold = e.Duration
			}
		}
		done, _ := transport.Admit(t.Context(), home)
		done(&http.Response{StatusCode: status, Header: http.Header{"Retry-After": {after}}}, nil)
		return hold
	}
	for status := 200; status < 600; status++ {
		for _, after := range []string{"", "0", "60"} {
			withRecipe := new(polite.Transport)
			backOffAfter403(withRecipe)
			if got, want := holdOf(withRecipe, status, after), holdOf(new(polite.Transport), status, after); got != want && status != 403 {
				t.Errorf("%d with Retry-After %q: a hold of %v, want %v", status, after, got, want)
			}
		}
	}
}

func TestFirstRecipeGivesUpAtOnceOnADomainThatIsGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, gone := time.Now(), web(func() (string, error) { return "", &net.DNSError{IsNotFound: true} })
		if err := finish(fetch(t.Context(), &http.Client{Transport: &polite.Transport{Base: gone}}, home)); err == nil || time.Since(start) > 0 {
			t.Errorf("after %v: %v", time.Since(start), err)
		}
	})
}
