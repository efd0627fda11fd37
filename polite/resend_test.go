package polite_test

// This file is about net/http sending a request again by itself.

import (
	"context"
	"crypto/tls"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

func TestNoSiteIsFlooded(t *testing.T) {
	withFile := func(base http.RoundTripper) *http.Client {
		return &http.Client{Transport: &polite.Transport{Base: base, Cache: newSite(answer(200, rules)).cache()}}
	}
	for name, send := range map[string]func(base http.RoundTripper) error{
		"its robots.txt": func(base http.RoundTripper) error {
			return get(&http.Client{Transport: &polite.Transport{Base: base}}, secureHome)
		},
		"a GET": func(base http.RoundTripper) error { return get(withFile(base), secureHome) },
		"a POST": func(base http.RoundTripper) error {
			return finish(polite.Do(withFile(base), newRequest(t, http.MethodPost, secureHome, strings.NewReader("an order"))))
		},
		"a POST from a plain client": func(base http.RoundTripper) error {
			return finish(polite.Do(&http.Client{Transport: base}, newRequest(t, http.MethodPost, secureHome, nil)))
		},
		"a Base that ignores cancelling": func(base http.RoundTripper) error {
			return get(withFile(roundTripper(func(req *http.Request) (*http.Response, error) {
				return base.RoundTrip(req.WithContext(context.WithoutCancel(req.Context())))
			})), secureHome)
		},
	} {
		t.Run(name, func(t *testing.T) {
			fixture.OnEachBlocker(t, 3, func(t *testing.T, b *fixture.Blocker) {
				if send(b) == nil {
					t.Error("there was no error")
				}
			})
		})
	}
}

func TestPageThatKillsItsConnectionIsNotSentOnEachIdleOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hits atomic.Int32
		client, _ := onOwnBase(t, false, func(_ http.ResponseWriter, r *http.Request) {
			if time.Sleep(time.Second); r.URL.Path == "/fatal" {
				hits.Add(1)
				panic(http.ErrAbortHandler)
			}
		})
		withWorkers(client, secureHome, 8, 8)
		if err := get(client, secureHome+"fatal"); hits.Load() != 3 || !strings.Contains(err.Error(), "3 times") {
			t.Errorf("after %d requests: %v", hits.Load(), err)
		}
	})
}

func TestBlockOnNginx(t *testing.T) {
	for name, c := range map[string]struct {
		settings string
		send     func(base http.RoundTripper, url string) error
	}{
		"Fetch": {"return 444;", func(base http.RoundTripper, url string) error {
			policy, _ := robots.Fetch(t.Context(), &http.Client{Transport: base}, agent, url)
			return policy.Err()
		}},
		"a GET": {"return 444;", func(base http.RoundTripper, url string) error {
			return get(&http.Client{Transport: &polite.Transport{Base: base}}, url)
		}},
		"a GET after robots.txt": {"location = /robots.txt { access_log off; } location / { return 444; }", func(base http.RoundTripper, url string) error {
			return get(&http.Client{Transport: &polite.Transport{Base: base}}, url)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			nginx := fixture.StartNginx(t, true, "", c.settings, map[string]string{})
			err := c.send(trustingAll(), nginx.URL)
			if t.Logf("%d requests: %v", nginx.Requests(), err); err == nil || nginx.Requests() == 0 || nginx.Requests() > 3 {
				t.Fail()
			}
		})
	}
}

func trustingAll() *http.Transport {
	return &http.Transport{ForceAttemptHTTP2: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
}
