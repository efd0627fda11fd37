package robots_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
)

const privateRules = "User-agent: *\nDisallow: /private\n"

// outcome sums up a policy that may have been given privateRules.
func outcome(p *robots.Policy) string {
	switch public, private := p.Allowed("a", "/public"), p.Allowed("a", "/private"); {
	case p.Err() != nil && !public && !private:
		return "closed"
	case p.Err() == nil && public && !private:
		return "parsed"
	case p.Err() == nil && public && private:
		return "open"
	}
	return "inconsistent"
}

func fetch(t *testing.T, client *http.Client, want string) *robots.Policy {
	t.Helper()
	p, err := robots.Fetch(t.Context(), client, "FooBot/1.0", "http://h0.test/100%/page?q")
	if err != nil || outcome(p) != want {
		t.Fatalf("policy is %s (%v), error %v; want %s", outcome(p), p.Err(), err, want)
	}
	return p
}

func serve(t *testing.T, h http.HandlerFunc) *http.Client {
	return &http.Client{Transport: fixture.Serve(t, h)}
}

func gzipped(r io.Reader) []byte {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	io.Copy(w, r)
	w.Close()
	return b.Bytes()
}

func TestFetchStatus(t *testing.T) {
	for status, want := range map[int]string{
		200: "parsed", 203: "parsed", 204: "open",
		400: "open", 401: "open", 403: "open", 404: "open", 429: "open",
		300: "closed", 304: "closed", 500: "closed", 503: "closed", 600: "closed",
	} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			p := fetch(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.RequestURI != "/robots.txt" || r.UserAgent() != "FooBot/1.0" || r.Header.Get("Range") != "" {
					t.Errorf("request for %s with %v", r.RequestURI, r.Header)
				}
				w.Header().Set("Content-Type", "image/png")
				w.WriteHeader(status)
				io.WriteString(w, privateRules)
			}), want)
			if p.Status() != status {
				t.Errorf("Status = %d", p.Status())
			}
		})
	}
}

func TestFetchDefaultClient(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, privateRules) }))
	defer server.Close()
	if p, err := robots.Fetch(t.Context(), nil, "a", server.URL); err != nil || outcome(p) != "parsed" {
		t.Errorf("policy is %s, error %v", outcome(p), err)
	}
}

func TestFetchRedirects(t *testing.T) {
	client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if n := r.Host[1] - '0'; n < 5 {
			http.Redirect(w, r, fmt.Sprintf("http://h%d.test/moved", n+1), http.StatusFound)
			return
		}
		io.WriteString(w, privateRules+"Disallow: http://h0.test/first\nDisallow: http://h5.test/last\n")
	})
	if p := fetch(t, client, "parsed"); p.Allowed("a", "/first") || !p.Allowed("a", "/last") {
		t.Error("the rules do not belong to the first origin")
	}
	for _, refusal := range []error{http.ErrUseLastResponse, errors.New("guard")} {
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return refusal }
		fetch(t, client, "closed")
	}
}

func TestFetchBrokenResponses(t *testing.T) {
	packed := gzipped(strings.NewReader(privateRules))
	encoded := func(coding string, body []byte) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", coding)
			w.Write(body)
		}
	}
	for name, h := range map[string]http.HandlerFunc{
		"loop":  func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/robots.txt", http.StatusFound) },
		"reset": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"cut body": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "1000")
			io.WriteString(w, privateRules)
		},
		"br":              encoded("br", []byte("\x0b\x02\x80")),
		"x-gzip":          encoded("x-gzip", packed),
		"cut gzip":        encoded("gzip", packed[:len(packed)-5]),
		"gzip twice":      encoded("gzip", gzipped(bytes.NewReader(packed))),
		"undeclared gzip": encoded("", packed),
	} {
		t.Run(name, func(t *testing.T) { fetch(t, serve(t, h), "closed") })
	}
}

func TestFetchUnreachable(t *testing.T) {
	noSuchHost := &net.DNSError{Err: "no such host", IsNotFound: true}
	p := fetch(t, &http.Client{Transport: &http.Transport{
		DialContext: func(context.Context, string, string) (net.Conn, error) { return nil, noSuchHost },
	}}, "closed")
	if !errors.Is(p.Err(), noSuchHost) || p.Status() != 0 {
		t.Errorf("Err = %v, Status = %d", p.Err(), p.Status())
	}

	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	if p, err := robots.Fetch(t.Context(), nil, "a", untrusted.URL); err != nil || outcome(p) != "closed" {
		t.Errorf("bad certificate: policy is %s, error %v", outcome(p), err)
	}
}

func TestFetchHugeBodies(t *testing.T) {
	endless := func() io.Reader {
		return io.MultiReader(strings.NewReader(privateRules), fixture.Endless(strings.Repeat("#", 999)+"\n"))
	}
	bomb := gzipped(io.LimitReader(endless(), 100<<20))
	for name, h := range map[string]http.HandlerFunc{
		"endless": func(w http.ResponseWriter, _ *http.Request) { io.Copy(w, endless()) },
		"100 MB gzipped": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			w.Write(bomb)
		},
	} {
		t.Run(name, func(t *testing.T) {
			var p *robots.Policy
			if n := fixture.Allocated(func() { p = fetch(t, serve(t, h), "parsed") }); n > 10<<20 || !p.Truncated() {
				t.Errorf("allocated %d bytes, Truncated = %v", n, p.Truncated())
			}
		})
	}
}

// pipeListener lets an httptest server run under synctest, which cannot wait on a socket.
type pipeListener struct {
	conns chan net.Conn
	once  sync.Once
}

func (l *pipeListener) Accept() (net.Conn, error) {
	if c, ok := <-l.conns; ok {
		return c, nil
	}
	return nil, net.ErrClosed
}
func (l *pipeListener) Close() error { l.once.Do(func() { close(l.conns) }); return nil }
func (*pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

func stalledClient(t *testing.T) *http.Client {
	l := &pipeListener{conns: make(chan net.Conn)}
	server := &httptest.Server{Listener: l, Config: &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			io.WriteString(w, privateRules)
			http.NewResponseController(w).Flush()
			<-r.Context().Done()
		}),
	}}
	server.Start()
	t.Cleanup(server.Close)
	return &http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		l.conns <- far
		return near, nil
	}}}
}

func TestFetchStalledBody(t *testing.T) {
	for limit, want := range map[time.Duration]time.Duration{0: 30 * time.Second, time.Second: time.Second, time.Hour: time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			client, start := stalledClient(t), time.Now()
			client.Timeout = limit
			if fetch(t, client, "closed"); time.Since(start) != want {
				t.Errorf("with Timeout %v the fetch took %v", limit, time.Since(start))
			}
		})
	}
}

func TestFetchErrors(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		p, err := robots.Fetch(ctx, stalledClient(t), "a", "http://h.test")
		if !errors.Is(err, context.DeadlineExceeded) || !errors.Is(p.Err(), err) || outcome(p) != "closed" {
			t.Errorf("ended context: Err %v, error %v", p.Err(), err)
		}
	})
	if p, err := robots.Fetch(t.Context(), nil, "a", "no URL"); err == nil || !errors.Is(p.Err(), err) || outcome(p) != "closed" {
		t.Errorf("unusable URL: Err %v, error %v", p.Err(), err)
	}
}

var locations = map[string]string{
	"HTTP://User:secret@Example.COM:80/a?b#c": "http://example.com",
	"https://example.com:443?q":               "https://example.com",
	"https://example.com:80/100%":             "https://example.com:80",
	"http://example.com:/":                    "http://example.com",
	"http://example.com:080":                  "http://example.com",
	"http://[2001:DB8::1]:8080/":              "http://[2001:db8::1]:8080",
	"http://[fe80::1%25Eth0]/":                "http://[fe80::1%25Eth0]",
	"https://Bücher.example/":                 "https://xn--bcher-kva.example",
	"https://b%C3%BCcher.example/":            "https://xn--bcher-kva.example",
	"http://A_b.bücher.example/":              "http://a_b.xn--bcher-kva.example",
	"http://r3---sn-x。bücher.example./":       "http://r3---sn-x.xn--bcher-kva.example.",
	"http://a_b.example":                      "http://a_b.example",
	"http://r3---sn-x.example":                "http://r3---sn-x.example",

	"": "", "/a": "", "example.com": "", "ftp://example.com": "", "http://": "", "http://:80": "", "http://u:secret@a b/": "",
	"http://h:99999": "", "http://h:x": "", "http://\xFF/": "", "http://\u00AD/": "", "http://" + strings.Repeat("é", 999): "",
	"http://[::%25\x92]": "", "http://[::1%25é]": "",
}

func TestLocation(t *testing.T) {
	for rawURL, origin := range locations {
		got, err := robots.Location(rawURL)
		if origin == "" && (err == nil || strings.Contains(err.Error(), "secret")) || origin != "" && got != origin+"/robots.txt" {
			t.Errorf("Location(%q) = %q, %v", rawURL, got, err)
		}
	}
}

func FuzzLocation(f *testing.F) {
	for rawURL := range locations {
		f.Add(rawURL)
	}
	f.Fuzz(func(t *testing.T, rawURL string) {
		got, err := robots.Location(rawURL)
		if err != nil {
			return
		}
		u, err := url.Parse(got)
		if err != nil || u.RequestURI() != "/robots.txt" || u.User != nil || u.Hostname() == "" {
			t.Fatalf("Location(%q) = %q: %v", rawURL, got, err)
		}
		if again, err := robots.Location(got); again != got {
			t.Fatalf("Location(%q) = %q, and of that %q, %v", rawURL, got, again, err)
		}
	})
}

func TestClientThatFollowsNoRedirect(t *testing.T) {
	client := &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Host == "a.test" {
				http.Redirect(w, r, "http://www.a.test/robots.txt", http.StatusMovedPermanently)
			}
		}),
	}
	ctx, agent, pageURL := t.Context(), "FooBot", "http://a.test/"
	if policy, _ := robots.Fetch(ctx, client, agent, pageURL); policy.Allowed(agent, "/") || policy.Err() == nil {
		t.Error("a redirect that was not followed gave a file")
	}

	following := *client
	following.CheckRedirect = nil
	policy, err := robots.Fetch(ctx, &following, agent, pageURL)

	if err != nil || !policy.Allowed(agent, "/") {
		t.Error(err, policy.Err())
	}
}

const closedCart = "User-agent: *\nDisallow: /cart\n"

func TestFirewallThatWantsAccept(t *testing.T) {
	client := &http.Client{Transport: fixture.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Accept") != "*/*" {
			w.WriteHeader(http.StatusForbidden)
		}
		io.WriteString(w, closedCart)
	})}
	if p, _ := robots.Fetch(t.Context(), client, "FooBot", "http://a.test/"); p.Allowed("FooBot", "/cart") {
		t.Errorf("the status was %d", p.Status())
	}
}

func TestContentEncodingThatNamesNoCoding(t *testing.T) {
	for coding, isText := range map[string]bool{
		"UTF-8": true, "none": true, "identity, utf8": true, "text/plain; charset=utf-8": true, "binary": true,
		"BR": false, "utf-8, zstd": false, "x-gzip": false, "deflate ,none": false, "compress": false, "dcz": false, "br;q=1": false,
	} {
		client := &http.Client{Transport: fixture.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", coding)
			io.WriteString(w, closedCart)
		})}
		if p, _ := robots.Fetch(t.Context(), client, "FooBot", "http://a.test/"); p.Allowed("FooBot", "/") != isText || p.Allowed("FooBot", "/cart") {
			t.Errorf("%s: %v", coding, p.Err())
		}
	}
}

func TestRedirectIsSentAsABrowserSendsIt(t *testing.T) {
	for query, want := range map[string]string{
		"site=my shop": "site=my%20shop", `a="é"&b=<1>`: "a=%22%C3%A9%22&b=%3C1%3E", "a=%20+b|[c]%": "a=%20+b|[c]%",
	} {
		hops := 0
		client := &http.Client{Transport: fixture.Serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.RawQuery == want {
				io.WriteString(w, closedCart)
			} else if r.URL.Path == "/robots.txt" {
				w.Header().Set("Location", "/f?"+query)
				w.WriteHeader(http.StatusFound)
			}
		})}
		for _, client.CheckRedirect = range []func(*http.Request, []*http.Request) error{nil, func(*http.Request, []*http.Request) error { hops++; return nil }} {
			if p, _ := robots.Fetch(t.Context(), client, "FooBot", "http://a.test/"); p.Allowed("FooBot", "/cart") || p.Err() != nil {
				t.Errorf("%s: status %d, %v", query, p.Status(), p.Err())
			}
		}
		if hops != 1 {
			t.Errorf("the client's own policy saw %d redirects", hops)
		}
	}
}

func TestEmptyBodyIsAnEmptyFile(t *testing.T) {
	for _, status := range []int{200, 204} {
		for _, coding := range []string{"gzip", "x-gzip", "br"} {
			for _, chunked := range []bool{false, true} {
				fetch(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Content-Encoding", coding)
					w.WriteHeader(status)
					if chunked {
						http.NewResponseController(w).Flush()
					}
				}), "open")
			}
		}
	}
}
