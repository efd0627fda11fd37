package polite_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

// failsFirst answers its first request with status, and the rest with an empty page.
func failsFirst(status int) http.HandlerFunc {
	var hasFailed atomic.Bool
	return func(w http.ResponseWriter, _ *http.Request) {
		if !hasFailed.Swap(true) {
			w.WriteHeader(status)
		}
	}
}

func after(d time.Duration, h http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(d):
			h(w, r)
		case <-r.Context().Done():
		}
	}
}

// bounce redirects each page to another.
func bounce(w http.ResponseWriter, r *http.Request) {
	http.Redirect(w, r, r.URL.Path+"x", http.StatusFound)
}

// doAtOnce calls Do for so many pages of the site at url, each in a goroutine of its own, and returns how many were served.
func doAtOnce(t *testing.T, client *http.Client, url string, pages int) int {
	var served atomic.Int32
	var wg sync.WaitGroup
	for page := range pages {
		wg.Go(func() {
			resp, err := polite.Do(client, newRequest(t, http.MethodGet, fmt.Sprint(url, page), nil))
			if finish(resp, err) == nil && resp.StatusCode == http.StatusOK {
				served.Add(1)
			}
		})
	}
	wg.Wait()
	return int(served.Load())
}

func TestDoGetsAllOfACrowd(t *testing.T) {
	limit := func() http.HandlerFunc {
		return (&fixture.RateLimit{Rate: 5, Burst: 10, Latency: time.Millisecond}).Around(answer(200, ""))
	}
	for name, base := range map[string]http.RoundTripper{
		"a Crawl-delay":                  fixture.Fake(answer(200, rules+"Crawl-delay: 1")),
		"one 502 on robots.txt":          fixture.Fake(failsFirst(502)),
		"a limit that answers 429":       fixture.Fake(limit()),
		"a limit that answers 502":       refusingWith(502, limit()),
		"a limit that drops connections": refusingWith(0, limit()),
	} {
		inBubble(t, name, func(t *testing.T) {
			pages := fixture.Scaled(500, 2000)
			equal(t, doAtOnce(t, &http.Client{Transport: &polite.Transport{Base: base}}, home, pages), pages)
		})
	}
}

func TestDoGetsAllFromARealServerThatDropsAndRefuses(t *testing.T) {
	for _, isHTTP2 := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			var mu sync.Mutex
			n, tries := 0, map[string]int{}
			client, _ := onOwnBase(t, isHTTP2, func(w http.ResponseWriter, r *http.Request) {
				mu.Lock()
				defer mu.Unlock()
				n++
				switch tries[r.URL.Path]++; {
				case r.URL.Path == "/robots.txt":
					io.WriteString(w, rules+"Crawl-delay: 1")
				case tries[r.URL.Path] == 5: // by chance a page may meet a fault each time, and Do would be right to give it up
				case n%23 <= 1: // two in a row, since net/http itself sends a GET again on a new connection
					panic(http.ErrAbortHandler)
				case n%17 == 0:
					w.WriteHeader(http.StatusTooManyRequests)
				}
			})
			equal(t, doAtOnce(t, client, secureHome, 600), 600)
		})
	}
}

func TestDo(t *testing.T) {
	fine, slow := answer(200, rules), answer(200, rules+"Crawl-delay: 100")
	for name, c := range map[string]struct {
		file, page   http.HandlerFunc
		method, path string
		timeout      time.Duration
		want         string // in the error, or else the status and the body
		sent         int
		takes        time.Duration
	}{
		"a redirect that must wait":    {file: slow, path: "?to=/b", want: "200", sent: 2, takes: 100 * time.Second},
		"a disallowed page":            {file: fine, path: "private", want: "disallowed"},
		"a site that is down":          {file: answer(500, ""), want: "unreachable", takes: 30 * time.Second},
		"a site that stays down":       {file: answer(503, "", "Retry-After", "60"), want: "unreachable", takes: 4 * time.Minute},
		"a loop that must wait":        {file: slow, page: bounce, want: "10 redirects", sent: 10, takes: 900 * time.Second},
		"a loop":                       {file: fine, page: bounce, want: "10 redirects", sent: 10},
		"one 502 on robots.txt":        {file: failsFirst(502), want: "200", sent: 1, takes: 2 * time.Second},
		"a 502":                        {file: fine, page: failsFirst(502), want: "200", sent: 2, takes: 2 * time.Second},
		"a 504 for a HEAD":             {file: fine, page: failsFirst(504), method: "HEAD", want: "200", sent: 2, takes: 2 * time.Second},
		"a 500":                        {file: fine, page: failsFirst(500), want: "200", sent: 2, takes: 2 * time.Second},
		"500 for good":                 {file: fine, page: answer(500, "oops"), want: "500 oops", sent: 3, takes: 6 * time.Second},
		"502 for good":                 {file: fine, page: answer(502, ""), want: "502", sent: 5, takes: 30 * time.Second},
		"a 501":                        {file: fine, page: failsFirst(501), want: "501", sent: 1},
		"a day of maintenance":         {file: fine, page: answer(503, "back soon", "Retry-After", "86400"), want: "503 back soon", sent: 1},
		"a short deadline":             {file: fine, page: answer(503, "busy"), timeout: 10 * time.Second, want: "503 busy", sent: 3, takes: 6 * time.Second},
		"a turn past the deadline":     {file: slow, page: answer(503, "busy"), timeout: time.Minute, want: "503 busy", sent: 1},
		"a slow answer and a deadline": {file: fine, page: after(3*time.Second, answer(503, "busy")), timeout: 6 * time.Second, want: "503 busy", sent: 1, takes: 3 * time.Second},
		"a 404 with a Retry-After":     {file: fine, page: answer(404, "", "Retry-After", "5"), want: "404", sent: 1},
		"a 403 with a Retry-After":     {file: fine, page: answer(403, "", "Retry-After", "30"), want: "403", sent: 5, takes: 2 * time.Minute},
		"a site that refuses":          {file: fine, page: answer(429, "slow down"), want: "429 slow down", sent: 5, takes: 30 * time.Second},
		"a ban of five minutes":        {file: fine, page: answer(429, "", "Retry-After", "300"), want: "429", sent: 5, takes: 20 * time.Minute},
		"a ban of an hour":             {file: fine, page: answer(429, "", "Retry-After", "3600"), want: "429", sent: 1},
		"a hold past the deadline":     {file: fine, page: answer(503, "", "Retry-After", "200"), timeout: time.Minute, want: "503", sent: 1},
		"a POST that is refused":       {file: fine, page: failsFirst(503), method: "POST", want: "503", sent: 1},
		"a POST with a redirect":       {file: slow, method: "POST", path: "?to=/b", want: "POST was sent", sent: 1},
		"a DELETE that is refused":     {file: fine, page: failsFirst(429), method: "DELETE", want: "429", sent: 1},
		"a page that is silent once":   {file: fine, page: silentFirst(1), want: "200", sent: 2, takes: 122 * time.Second},
	} {
		inBubble(t, name, func(t *testing.T) {
			s, req := newSite(c.file), newRequest(t, c.method, home+c.path, nil)
			if c.timeout > 0 {
				ctx, cancel := context.WithTimeout(t.Context(), c.timeout)
				defer cancel()
				req = req.WithContext(ctx)
			}
			s.page = c.page
			resp, err := polite.Do(s.newClient(), req)
			got := fmt.Sprint(err)
			if err == nil {
				body, _ := io.ReadAll(resp.Body)
				got = fmt.Sprintf("%d %s", resp.StatusCode, body)
				resp.Body.Close()
			}
			if !strings.Contains(got, c.want) || len(s.pages) != c.sent || time.Since(s.start) != c.takes {
				t.Errorf("after %d requests in %v: %s", len(s.pages), time.Since(s.start), got)
			}
		})
	}
}

func TestDoGivesUpAtOnceOnADomainThatIsGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, gone := time.Now(), web(func() (string, error) { return "", &net.DNSError{IsNotFound: true} })
		err := finish(polite.Do(&http.Client{Transport: &polite.Transport{Base: gone}}, newRequest(t, "", home, nil)))
		if err == nil || time.Since(start) > 0 {
			t.Errorf("after %v: %v", time.Since(start), err)
		}
	})
}

func TestDoEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		s.page = answer(429, "", "Retry-After", "200")
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		err := finish(polite.Do(s.newClient(), newRequest(t, "", home, nil).WithContext(ctx)))
		equal(t, errors.Is(err, context.Canceled), true)
		equal(t, time.Since(s.start), time.Second)
	})
}

func TestDoTakesNoURLForAnError(t *testing.T) {
	sent, failing := 0, errors.New("no such certificate")
	client := &http.Client{Transport: roundTripper(func(*http.Request) (*http.Response, error) { sent++; return nil, failing })}
	equal(t, errors.Is(finish(polite.Do(client, newRequest(t, "", home+"GOAWAY", nil))), failing), true)
	equal(t, sent, 1)
}

func TestDoPausesWhereNothingHoldsTheHost(t *testing.T) {
	for retryAfter, want := range map[string][]float64{"": {0, 2, 6, 14, 30}, "20": {0, 20, 40, 60, 80}, "3600": {0}} {
		synctest.Test(t, func(t *testing.T) {
			s := newSite(nil)
			s.page = answer(503, "", "Retry-After", retryAfter)
			wantSent(t, finish(polite.Do(&http.Client{Transport: fixture.Fake(s.serve)}, newRequest(t, "", home, nil))))
			s.wantStarts(t, want...)
		})
	}
}

func TestDoNeverSendsAnEmptyBody(t *testing.T) {
	for name, c := range map[string]struct {
		method string
		body   io.Reader
		want   []string
	}{
		"a POST that can be read again": {"POST", strings.NewReader("text"), []string{"text"}},
		"a POST that cannot":            {"POST", io.MultiReader(strings.NewReader("text")), nil},
		"a GET that can be read again":  {"GET", strings.NewReader("text"), []string{"text", "text"}},
	} {
		inBubble(t, name, func(t *testing.T) {
			s := newSite(answer(200, rules+"Crawl-delay: 100"))
			client := s.newClient()
			wantSent(t, get(client, home))
			var got []string
			refuses := failsFirst(503)
			s.page = func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				got = append(got, string(body))
				refuses(w, r)
			}
			err := finish(polite.Do(client, newRequest(t, c.method, home, c.body)))
			equal(t, got, c.want)
			equal(t, errors.Is(err, polite.ErrDeferred), c.want == nil)
		})
	}
	s := newSite(answer(200, rules))
	s.page = failsFirst(503)
	wantSent(t, finish(polite.Do(s.newClient(), newRequest(t, "GET", home, io.MultiReader(strings.NewReader("text"))))))
	equal(t, len(s.pages), 1)
}

// Whether a redirect had to wait must make no difference to what is sent.
func TestDoGoesOnWithWhatTheRedirectWouldHaveKept(t *testing.T) {
	sent := func(route, referer string, delay time.Duration) (requests []string) {
		synctest.Test(t, func(t *testing.T) {
			s := newSite(answer(200, rules))
			client := s.newClient()
			client.Transport.(*polite.Transport).MinDelay, client.Transport.(*polite.Transport).HostKey = delay, oneKey
			client.Jar, _ = cookiejar.New(nil)
			req := newRequest(t, "", strings.ReplaceAll(route, " ", "?to="), nil)
			client.Jar.SetCookies(req.URL, []*http.Cookie{{Name: "lang", Value: "de"}})
			req.Header = http.Header{"Authorization": {"secret"}, "Cookie": {"a=secret"}, "Accept": {"text/html"}}
			if referer != "" {
				req.Header.Set("Referer", referer)
			}
			wantSent(t, finish(polite.Do(client, req)))
			for _, r := range s.pages {
				requests = append(requests, fmt.Sprint(r.URL, r.Header))
			}
		})
		return requests
	}
	for _, route := range []string{
		"https://a.test/ /b /c", "https://a.test/ https://b.test/ https://a.test/", "https://a.test/ /b http://a.test/ https://a.test/",
		"https://a.test/ https://a.test:8443/ /b", "https://a.test/ /b?q=a%2520b",
	} {
		for _, referer := range []string{"", "https://search.test/"} {
			equal(t, sent(route, referer, 100*time.Second), sent(route, referer, 0))
		}
	}
}

func TestDoSendsADeferredRedirectAsABrowserWould(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 100"))
		req := newRequest(t, "", home+"?to=/b%3Fq=a+b", nil)
		wantSent(t, finish(polite.Do(s.newClient(), req)))
		equal(t, s.pages[1].URL.RawQuery, "q=a%20b")
		equal(t, len(req.Header), 0)
	})
}

func TestDoKeepsADeferredRedirectGuarded(t *testing.T) {
	n := fixture.NewNetwork(t, false, nil)
	synctest.Test(t, func(t *testing.T) {
		transport := &polite.Transport{Base: claiming(n, answer(200, rules))}
		wantSent(t, transport.Hold(t.Context(), "http://inside.test/", 2*time.Minute))
		wantRefused(t, finish(polite.Do(&http.Client{Transport: transport}, newRequest(t, "", home+"?to=http://inside.test/", nil))))
		equal(t, n.SentInside(), []string{})
	})
}

func TestDoEndsWhenItCannotSeeTheRedirectThatIsDeferred(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 100"))
		following := &http.Client{Transport: roundTripper(s.newClient().Do)}
		rejection(t, finish(polite.Do(following, newRequest(t, "", home+"?to=/b", nil))), polite.ErrDeferred)
		equal(t, len(s.pages), 5)
	})
}

func TestDoGivesUpAtOnceOnACertificateThatIsNotTrusted(t *testing.T) {
	for name, transport := range map[string]func(http.RoundTripper) http.RoundTripper{
		"plain":      func(base http.RoundTripper) http.RoundTripper { return base },
		"robots.txt": func(base http.RoundTripper) http.RoundTripper { return &polite.Transport{Base: base} },
		"the page": func(base http.RoundTripper) http.RoundTripper {
			return &polite.Transport{Base: base, Cache: newSite(answer(200, rules)).cache()}
		},
	} {
		inBubble(t, name, func(t *testing.T) {
			m, start := fixture.NewMemory(t, true, answer(200, "")), time.Now()
			m.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
			dial := m.DialContext
			m.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
				conn, err := dial(ctx, network, address)
				return conn, errors.Join(err, conn.SetWriteDeadline(time.Now().Add(time.Millisecond))) // no one reads its alert
			}
			err := finish(polite.Do(&http.Client{Transport: transport(m)}, newRequest(t, "", secureHome, nil)))
			if !errors.As(err, new(*tls.CertificateVerificationError)) || time.Since(start) > time.Millisecond || m.Connections.Load() != 1 {
				t.Errorf("after %v: %v", time.Since(start), err)
			}
		})
	}
}

func TestDoTriesAgainAfterTheClientsTimeout(t *testing.T) {
	for silent, want := range map[int32][]float64{1: {0, 12}, 9: {0, 12, 26}} {
		for _, isPolite := range []bool{true, false} {
			synctest.Test(t, func(t *testing.T) {
				s := newSite(answer(200, rules))
				s.page = silentFirst(silent)
				client := &http.Client{Transport: fixture.NewMemory(t, true, s.serve), Timeout: 10 * time.Second}
				if isPolite {
					client.Transport = &polite.Transport{Base: client.Transport}
				}
				equal(t, finish(polite.Do(client, newRequest(t, "", secureHome, nil))) == nil, silent == 1)
				s.mu.Lock()
				defer s.mu.Unlock()
				s.wantStarts(t, want...)
			})
		}
	}
}

func TestDoLosesNoRedirectToATimeout(t *testing.T) {
	for _, takes := range []time.Duration{200 * time.Millisecond, 2 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			s := newSite(answer(200, rules+"Crawl-delay: 1"))
			s.page = after(takes, func(w http.ResponseWriter, r *http.Request) {
				if !strings.HasSuffix(r.URL.Path, "x") {
					bounce(w, r)
				}
			})
			client := s.newClient()
			client.Timeout = 10 * time.Second
			together(8, func(worker int) {
				for page := range 25 {
					wantSent(t, finish(polite.Do(client, newRequest(t, "", fmt.Sprint(home, worker, "/", page), nil))))
				}
			})()
			equal(t, len(s.pages), 400)
		})
	}
}

// However long the waits for turns are, each answer has half of the Timeout for its header and its body.
func TestDoGivesEachRedirectATimeoutOfItsOwn(t *testing.T) {
	for delay := range 13 {
		for _, takes := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second, 4900 * time.Millisecond} {
			for _, redirects := range []int{1, 3} {
				inBubble(t, fmt.Sprint(delay, "/", takes, "/", redirects), func(t *testing.T) {
					s := newSite(answer(200, fmt.Sprint(rules, "Crawl-delay: ", delay)))
					s.page = func(w http.ResponseWriter, r *http.Request) {
						if strings.Count(r.URL.Path, "x") < redirects {
							after(takes, bounce)(w, r)
							return
						}
						w.(http.Flusher).Flush()
						after(takes, func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "whole") })(w, r)
					}
					client := &http.Client{Transport: &polite.Transport{Base: fixture.NewMemory(t, true, s.serve)}, Timeout: 10 * time.Second}
					resp, err := polite.Do(client, newRequest(t, "", secureHome, nil))
					if err != nil {
						t.Fatal(err)
					}
					defer resp.Body.Close()
					body, err := io.ReadAll(resp.Body)
					wantSent(t, err)
					equal(t, string(body), "whole")
					s.mu.Lock()
					defer s.mu.Unlock()
					equal(t, len(s.pages), redirects+1)
				})
			}
		}
	}
}

// The page may point somewhere better next time, so each try starts there.
func TestDoStillTimesOutARedirect(t *testing.T) {
	for name, wrap := range map[string]func(http.RoundTripper) http.RoundTripper{
		"polite": func(base http.RoundTripper) http.RoundTripper { return &polite.Transport{Base: base} },
		"plain":  func(base http.RoundTripper) http.RoundTripper { return base },
	} {
		inBubble(t, name, func(t *testing.T) {
			s := newSite(answer(200, rules))
			s.page = func(w http.ResponseWriter, r *http.Request) {
				if strings.HasSuffix(r.URL.Path, "x") {
					<-r.Context().Done()
					return
				}
				bounce(w, r)
			}
			client := &http.Client{Transport: wrap(fixture.NewMemory(t, true, s.serve)), Timeout: 10 * time.Second}
			err := finish(polite.Do(client, newRequest(t, "", secureHome, nil)))
			if !os.IsTimeout(err) || strings.Count(err.Error(), "a.test") != 1 {
				t.Errorf("got %v, want a timeout that names its URL once", err)
			}
			s.mu.Lock()
			defer s.mu.Unlock()
			s.wantStarts(t, 0, 0, 12, 12, 26, 26)
		})
	}
}

func TestDoFreesTheRoomOfAResponseThatItTriesAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules))
		s.page = answer(502, "a body")
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		wantSent(t, finish(polite.Do(s.client(&polite.Transport{MaxPerHost: 1}), newRequest(t, "", home, nil).WithContext(ctx))))
		s.wantStarts(t, 0, 2, 6, 14, 30)
	})
}

func TestDoCountsAPacerThatFailsAsATry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 1"))
		client := s.client(&polite.Transport{Pacer: &fleetPacer{fail: func(context.Context) error { return io.EOF }}})
		equal(t, rejection(t, finish(polite.Do(client, newRequest(t, "", home, nil))), polite.ErrDeferred).Reason, polite.ReasonUnreachable)
		equal(t, time.Since(s.start), 20*time.Second)
	})
}

func TestDoAboveAWrapperThatRetries(t *testing.T) {
	for method, want := range map[string]int{"POST": 1, "GET": 5} {
		for _, keepsContext := range []bool{true, false} {
			synctest.Test(t, func(t *testing.T) {
				s := newSite(answer(200, rules))
				s.page = answer(503, "", "Retry-After", "100")
				inner := s.newClient().Transport
				retrying := roundTripper(func(req *http.Request) (*http.Response, error) {
					if !keepsContext {
						req = req.WithContext(t.Context())
					}
					if err := finish(inner.RoundTrip(req)); err != nil {
						return nil, err
					}
					return inner.RoundTrip(req)
				})
				ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
				defer cancel()
				err := finish(polite.Do(&http.Client{Transport: retrying}, newRequest(t, method, home, nil).WithContext(ctx)))
				if len(s.pages) != want || errors.Is(err, polite.ErrDeferred) != (method == "GET") {
					t.Errorf("%d times %s: %v", len(s.pages), method, err)
				}
			})
		}
	}
}

func TestDoWaitsOutATurnForAPOSTAboveAWrapper(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 100"))
		client := &http.Client{Transport: roundTripper(s.newClient().Transport.RoundTrip)}
		equal(t, doAtOnce(t, client, home, 3), 3)
		wantSent(t, finish(polite.Do(client, newRequest(t, http.MethodPost, home, strings.NewReader("an order")))))
		s.wantStarts(t, 0, 100, 200, 300)
	})
}

func TestDeferredRedirectToRobotsTxtEscapesNoRule(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(answer(200, rules+"Crawl-delay: 100"))
		client := s.newClient()
		wantSent(t, get(client, home))
		s.file = answer(302, "", "Location", "/private")
		rejection(t, finish(polite.Do(client, newRequest(t, "", home+"?to=/robots.txt", nil))), polite.ErrDisallowed)
	})
}

func TestDoOnNginx(t *testing.T) {
	const pages, takes = 2000, 100 * time.Millisecond
	app := httptest.NewServer(newSlowServer(3, takes))
	defer app.Close()
	url := fixture.StartNginx(t, false, "", "add_header Connection-Number $connection; location = /robots.txt { return 404; } location / { proxy_pass "+app.URL+"; }", map[string]string{}).URL
	var connections sync.Map
	client, start := polite.NewClient(agent), time.Now()
	inner := client.Transport
	client.Transport = roundTripper(func(req *http.Request) (*http.Response, error) {
		resp, err := inner.RoundTrip(req)
		if err == nil {
			connections.Store(resp.Header.Get("Connection-Number"), true)
		}
		return resp, err
	})
	equal(t, doAtOnce(t, client, url, pages), pages)
	count := 0
	for range connections.Range {
		count++
	}
	t.Logf("it took %v and %d connections; the best possible is %v", time.Since(start), count, pages*takes/3)
}
