package integration_test

// These tests hold each row of the table "With other libraries" in docs/crawling.md.

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-resty/resty/v2"
	"github.com/gocolly/colly/v2"
	"github.com/hashicorp/go-retryablehttp"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

// flaky is a site with a delay of 10 seconds whose pages fail twice. It notes the second of each request for one.
func flaky(starts *[]int) http.RoundTripper {
	start := time.Now()
	return fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/robots.txt" {
			fmt.Fprint(w, "User-agent: *\nDisallow: /private\nCrawl-delay: 10\n")
			return
		}
		if *starts = append(*starts, int(time.Since(start).Seconds())); len(*starts) < 3 {
			w.WriteHeader(http.StatusBadGateway)
		}
	})
}

func wantStarts(t *testing.T, got []int, want ...int) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("the requests came at %v, want %v", got, want)
	}
}

func TestResty(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var starts []int
		client := resty.New().SetTransport(&polite.Transport{UserAgent: "FooBot/1.0", Base: flaky(&starts)})
		client.SetProxy("http://proxy.test") // it only logs an error
		client.SetRetryCount(2).AddRetryCondition(func(r *resty.Response, _ error) bool { return r.StatusCode() >= 500 })
		if resp, err := client.R().Get("http://a.test/"); err != nil || resp.StatusCode() != http.StatusOK {
			t.Error(resp, err)
		}
		if _, err := client.R().Get("http://a.test/private"); !errors.Is(err, polite.ErrDisallowed) {
			t.Errorf("got %v", err)
		}
		wantStarts(t, starts, 0, 10, 20)
	})
}

func TestRetryableHTTP(t *testing.T) {
	get := func(client *http.Client, url string) error {
		resp, err := client.Get(url)
		if err == nil {
			resp.Body.Close()
		}
		return err
	}
	synctest.Test(t, func(t *testing.T) {
		var starts []int
		client := retryablehttp.NewClient()
		client.Logger = nil
		client.HTTPClient.Transport = &polite.Transport{UserAgent: "FooBot/1.0", Base: flaky(&starts)}
		client.CheckRetry = func(ctx context.Context, resp *http.Response, err error) (bool, error) {
			if errors.As(err, new(*polite.Error)) {
				return false, err
			}
			return retryablehttp.DefaultRetryPolicy(ctx, resp, err)
		}
		if err := get(client.StandardClient(), "http://a.test/"); err != nil {
			t.Error(err)
		}
		wantStarts(t, starts, 0, 10, 20)
		before := time.Now()
		if err := get(client.StandardClient(), "http://a.test/private"); !errors.Is(err, polite.ErrDisallowed) || time.Since(before) > 0 {
			t.Errorf("got %v after %v", err, time.Since(before))
		}
	})
	synctest.Test(t, func(t *testing.T) { // the wrong way round
		var starts []int
		inner := retryablehttp.NewClient()
		inner.Logger, inner.HTTPClient.Transport = nil, flaky(&starts)
		if err := get(&http.Client{Transport: &polite.Transport{Base: inner.StandardClient().Transport}}, "http://a.test/"); err != nil {
			t.Error(err)
		}
		wantStarts(t, starts, 0, 1, 3)
	})
}

func TestCollyThroughAProxy(t *testing.T) {
	var asked []string
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, r.URL.Path)
		fmt.Fprint(w, "User-agent: *\nDisallow: /private\n")
	}))
	defer proxy.Close()
	address, _ := url.Parse(proxy.URL)
	c := colly.NewCollector(colly.IgnoreRobotsTxt())
	c.WithTransport(&polite.Transport{Base: &http.Transport{Proxy: http.ProxyURL(address)}})
	if err := c.Visit("http://a.test/private/1"); !errors.Is(err, polite.ErrDisallowed) {
		t.Errorf("with the proxy in Base: %v", err)
	}
	if err := errors.Join(c.SetProxy(proxy.URL), c.Visit("http://a.test/private/2")); err != nil {
		t.Errorf("SetProxy no longer drops the Transport, and the docs should say so: %v", err)
	}
	if !slices.Equal(asked, []string{"/robots.txt", "/private/2"}) {
		t.Errorf("the proxy was asked for %q", asked)
	}
}

func TestRestySendsItsOwnUserAgentUnlessItIsGivenOne(t *testing.T) {
	var sent string
	client := resty.New().SetTransport(&polite.Transport{UserAgent: "FooBot/1.0", Base: fixture.Fake(func(_ http.ResponseWriter, r *http.Request) {
		sent = r.UserAgent()
	})})
	for _, want := range []string{"go-resty", "FooBot"} {
		if _, err := client.R().Get("http://a.test/"); err != nil || !strings.HasPrefix(sent, want) {
			t.Errorf("it sent %q, want %s: %v", sent, want, err)
		}
		client.SetHeader("User-Agent", "FooBot/1.0")
	}
}
