package polite_test

// This file runs the recipes of docs/crawling.md, and the README's. Each stands here as it does there.

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
	"github.com/robots/robots/sitemap"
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

func crawl(site string) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Hour) // for the whole run
	defer cancel()
	client := polite.NewClient("FooBot/1.0")
	client.Transport.(*polite.Transport).PublicOnly = true // the site chooses the URLs
	for page, err := range sitemap.Walk(ctx, client, site+"/robots.txt") {
		if err == nil {
			err = fetch(ctx, client, page.Loc)
		}
		if err != nil {
			log.Print(err) // one sitemap or page failed, and the crawl goes on
		}
	}
}

func fetch(ctx context.Context, client *http.Client, url string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	resp, err := polite.Do(client, req) // client.Do, which also waits and tries again
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	log.Print(url, " ", resp.Status) // read the page here, if its status is 200
	return nil
}

func TestRecipeForASite(t *testing.T) {
	const list = "https://example.com/a\nhttps://example.com/private\nhttp://169.254.169.254/\nhttps://example.com/b\n"
	for name, c := range map[string]struct {
		page  http.HandlerFunc
		want  string // in the log
		takes time.Duration
	}{
		"a healthy site":    {answer(200, ""), "/a 200.*disallowed.*internal address.*/b 200", 0},
		"a bad half minute": {nil, "/a 200.*/b 200", 30 * time.Second},
		"a day's ban":       {answer(429, "", "Retry-After", "86400"), "/a 429.*/b is deferred", 0},
		"silence":           {silentFirst(99), "nothing for 2 minutes.*nothing for 2 minutes", 21*time.Minute + 2*time.Second},
	} {
		inBubble(t, name, func(t *testing.T) {
			start := time.Now()
			fixture.SetDefaultTransport(t, fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
				switch {
				case r.Host != "example.com":
					t.Errorf("%s was asked for", r.URL)
				case r.URL.Path == "/robots.txt":
					io.WriteString(w, rules+"Sitemap: /map")
				case r.URL.Path == "/map":
					io.WriteString(w, list)
				case c.page != nil:
					c.page(w, r)
				case time.Since(start) < 25*time.Second:
					w.WriteHeader(http.StatusBadGateway)
				}
			}))
			var logged strings.Builder
			defer log.SetOutput(log.Writer())
			log.SetOutput(&logged)
			crawl("https://example.com")
			if !regexp.MustCompile("(?s)"+c.want).MatchString(logged.String()) || time.Since(start) != c.takes {
				t.Errorf("after %v:\n%s", time.Since(start), &logged)
			}
		})
	}
}

func TestRecipeForASiteEndsAtItsDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 50\nSitemap: /map"))
		s.page = answer(200, strings.Repeat("https://example.com/a\n", 1000))
		fixture.SetDefaultTransport(t, fixture.Fake(s.serve))
		defer log.SetOutput(log.Writer())
		log.SetOutput(io.Discard)
		crawl("https://example.com")
		if len(s.pages) < 70 || time.Since(s.start) > time.Hour {
			t.Errorf("%d pages in %v", len(s.pages), time.Since(s.start))
		}
	})
}

func TestRecipeInTheREADME(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, req := newSite(answer(200, rules+"Crawl-delay: 100")), newRequest(t, http.MethodGet, home, nil)
		s.page = failsFirst(429)
		fixture.SetDefaultTransport(t, fixture.Fake(s.serve))

		client := polite.NewClient("FooBot/1.0") // an *http.Client
		resp, err := polite.Do(client, req)      // client.Do, which also waits and tries again

		wantSent(t, finish(resp, err))
		equal(t, resp.StatusCode, http.StatusOK)
	})
}

func TestRecipeForOneHostsDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		fixture.SetDefaultTransport(t, fixture.Fake(s.serve))

		client := polite.NewClient("FooBot/1.0")
		usual := client.Transport.(*polite.Transport)
		usual.MinDelay = time.Second
		gentle := &polite.Transport{UserAgent: usual.UserAgent, Cache: usual.Cache, MinDelay: 10 * time.Second}
		client.Transport = roundTripper(func(req *http.Request) (*http.Response, error) {
			if req.URL.Hostname() == "small.example" {
				return gentle.RoundTrip(req)
			}
			return usual.RoundTrip(req)
		})

		for _, url := range []string{home, home + "?to=http://small.example/", "http://small.example/"} {
			wantSent(t, get(client, url))
		}
		s.wantStarts(t, 0, 1, 1, 11)

		req := newRequest(t, http.MethodGet, "https://a.test/?to=http://a.test/", nil)
		req.Header.Set("Authorization", "secret")
		wantSent(t, do(client, req))
		equal(t, s.pages[len(s.pages)-1].Header.Get("Authorization"), "")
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
			var untrusted *tls.CertificateVerificationError
			return !errors.Is(err, context.Canceled) && !errors.As(err, &untrusted)
		}
		switch resp.StatusCode {
		case 403, 408, 420, 429, 430:
			return true
		case 404, 410:
			return false
		}
		if resp.StatusCode >= 502 && resp.StatusCode != 505 {
			return true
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

func TestDoTriesAgainWhatTheRecipeHolds(t *testing.T) {
	for second, page := range map[float64]http.HandlerFunc{2: failsFirst(403), 122: silentFirst(1)} {
		synctest.Test(t, func(t *testing.T) {
			s, transport := newSite(answer(200, rules)), new(polite.Transport)
			s.page = page
			backOffAfter403(transport)
			wantSent(t, finish(polite.Do(s.client(transport), newRequest(t, http.MethodGet, home, nil))))
			s.wantStarts(t, 0, second)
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

func TestRecipeFor403HoldsForTheErrorsThatTheDefaultDoes(t *testing.T) {
	for err, holds := range map[error]bool{
		io.EOF: true, &net.OpError{Op: "dial", Err: io.EOF}: true, context.Canceled: false, new(tls.CertificateVerificationError): false,
	} {
		transport := &polite.Transport{Base: fixture.Fake(answer(200, rules)), MaxWait: -1}
		backOffAfter403(transport)
		done, _ := transport.Admit(t.Context(), home)
		done(nil, err)
		if _, next := transport.Admit(t.Context(), home); (next != nil) != holds {
			t.Errorf("after %v: %v", err, next)
		}
	}
}
