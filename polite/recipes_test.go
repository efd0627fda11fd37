package polite_test

// This file runs the recipes of docs/crawling.md. Each stands here as it does there.

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"regexp"
	"strconv"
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

func fetch(client *http.Client, url string) (resp *http.Response, err error) {
	for range 5 {
		resp, err = client.Get(url)
		var deferred *polite.Error
		if !errors.Is(err, polite.ErrDeferred) || !errors.As(err, &deferred) {
			break // a response, ErrDisallowed (drop the URL), or another failure
		}
		time.Sleep(time.Until(deferred.RetryAt))
		url = deferred.URL // which may be a redirect's target
	}
	return resp, err
}

func TestFirstRecipeEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 100"))
		client := s.client(new(polite.Transport))
		wantSent(t, finish(fetch(client, home+"?to=/b")))
		s.wantStarts(t, 0, 100)
		rejection(t, finish(fetch(client, home+"private")), polite.ErrDisallowed)
		s.file = answer(500, "")
		rejection(t, finish(fetch(client, "http://dead.test/")), polite.ErrDeferred)
	})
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

func TestRecipeToCapRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, transport := newSite(answer(200, rules)), &polite.Transport{MaxWait: -1}

		transport.BackOff = func(resp *http.Response, err error) bool {
			if err != nil || resp.StatusCode != 429 && resp.StatusCode != 503 {
				return false
			}
			after := resp.Header.Get("Retry-After")
			if seconds, err := strconv.Atoi(after); after == "" || err == nil && seconds <= 600 {
				return true
			}
			_ = transport.Hold(resp.Request.Context(), resp.Request.URL.String(), 10*time.Minute)
			return false
		}

		client := s.client(transport)
		for _, c := range []struct {
			after string
			want  time.Duration
		}{{"", 2 * time.Second}, {"30", 30 * time.Second}, {"86400", 10 * time.Minute}, {httpDate(day), 10 * time.Minute}} {
			s.page = answer(429, "", "Retry-After", c.after)
			wantSent(t, get(client, home))
			wantDeferred(t, get(client, home), c.want)
			time.Sleep(c.want)
		}
	})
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
