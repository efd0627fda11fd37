package main

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
)

func TestCheck(t *testing.T) {
	inFolder(t)
	const (
		root = "allowed\t/\tno rule applies\n"
		cart = "disallowed\t/cart\tline 2 (disallow: /cart) for user-agent *\n"
	)
	open := func(host, reason string) string { return "allowed\thttp://" + host + ".test/\t" + reason + "\n" }
	runCases(t, []commandCase{
		{"check -file shop.txt /", "", 0, root, ""},
		{"check -file shop.txt /cart /", "", 1, cart + root, ""},
		{"check / --file=shop.txt -agent FooBot/1.0", "", 1, "disallowed\t/\tline 9 (disallow: /) for user-agent foobot\n", ""},
		{"check -file - /cart", shop, 1, cart, ""},
		{"check -file https://shop.example /cart", "", 1, cart, ""},
		{"check -file shop.txt", "\uFEFF/ \r\n\r\n# note\r/cart", 1, root + cart, ""},
		{"check -file shop.txt -", fixture.UTF16("/\r\n/cart\r\n", binary.LittleEndian), 1, root + cart, ""},
		{"check -file shop.txt cart /cart", "", 2, cart, `"cart" is neither a path`},
		{"check -file shop.txt", "/\n/" + strings.Repeat("a", 2<<20), 2, root, "line 2 is longer than the limit of 1 MiB"},
		{"check -file page.html /", "", 0, root, "no user-agent line"},
		{"check -file large.txt /cart", "", 1, cart, "larger than 500 KiB"},
		{"check -file none.txt /", "", 2, "", "none.txt"},
		{"check -file . /", "", 2, "", "directory"},
		{"check -file -", "", 2, "", "both"},
		{"check https://shop.example/cart/help", "", 0, "allowed\thttps://shop.example/cart/help\tline 3 (allow: /cart/help) for user-agent *\n", ""},
		{"check https://bare.example/a", "", 0, "allowed\thttps://bare.example/a\tno robots.txt: HTTP 404 Not Found\n", ""},
		{"check https://down.example/a", "", 1, "disallowed\thttps://down.example/a\trobots.txt is unreachable: HTTP 503 Service Unavailable\n", ""},
		{"check /a", "", 2, "", "give a URL, or -file"},
		{"check -json https://shop.example/cart?a&b https://down.example", "", 1,
			`{"target":"https://shop.example/cart?a&b","allowed":false,"agent":"*","line":2,"rule":"disallow: /cart","status":200}
{"target":"https://down.example","allowed":false,"status":503,"error":"robots.txt is unreachable: HTTP 503 Service Unavailable"}
`, ""},
		{"check -file shop.txt -agent a -agent FooBot /", "", 2, "", "take several with -agents"},
		{"check -file shop.txt -agents a,FooBot /", "", 1, "allowed\t/\tno rule applies\ta\ndisallowed\t/\tline 9 (disallow: /) for user-agent foobot\tFooBot\n", ""},
		{"check -file shop.txt -agents a -json /", "", 0, `{"target":"/","allowed":true,"agent":"*","crawler":"a"}` + "\n", ""},
		{"check -agents a,/b /", "", 2, "", "not a crawler's name"},
		{"check -file shop.txt", "/\t\n/a\t200\n/cart", 2, root + cart, "line 2, \"/a\\t200\", has several columns"},
		{"check", "https://bare.example/\t200", 2, "", "line 1"},
		{"check -dir .", "http://SHOP.example:80/\nhttps://bare.example/", 2, "allowed\thttp://SHOP.example:80/\tno rule applies\n", "bare.example.txt: no such file"},
		{"check -dir . http://zip.example/", "", 2, "", "gzip"},
		{"check -dir shop.txt http://a/", "", 2, "", "not a directory"},
		{"check -dir . -file shop.txt /", "", 2, "", "not both"},
		{"check -jobs 0", "", 2, "", "at least 1"},
		{"check -timeout soon", "", 2, "", "no time"},
		{"check -agent /cart FooBot", "", 2, "", "not a crawler's name"},
		{"check -agent a,b http://404.test/", "", 0, open("404", "no robots.txt: HTTP 404 Not Found"), "-agents"},
		{"check -agent Foo/1(a,b) http://410.test/", "", 0, open("410", "no robots.txt: HTTP 410 Gone"), ""},
	})
}

func TestCheckAnswersBeforeMoreInput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stdin, feed := io.Pipe()
		answers, stdout := io.Pipe()
		go newApp(stdin, stdout, io.Discard).run([]string{"check"})
		io.WriteString(feed, "https://shop.example/cart\n")
		if got, _ := bufio.NewReader(answers).ReadString('\n'); !strings.HasPrefix(got, "disallowed") {
			t.Errorf("got %q", got)
		}
		feed.Close()
	})
}

func urlList(urls, hosts int) string {
	var b strings.Builder
	for i := range urls {
		fmt.Fprintf(&b, "http://host-%d.test/%d\n", i*hosts/urls, i)
	}
	return b.String()
}

func TestSitesAreFetchedSideBySide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		running, most, fetches := 0, 0, 0
		var stdout, stderr strings.Builder
		list := urlList(1000, 100)
		a := &app{console: newConsole(strings.NewReader(list+list), &stdout, &stderr, true)}
		a.transport = fixture.Fake(func(_ http.ResponseWriter, r *http.Request) {
			mu.Lock()
			running++
			most, fetches = max(most, running), fetches+1
			wait := time.Duration(100+fetches%7*50) * time.Millisecond
			mu.Unlock()
			if r.Host == "host-3.test" {
				<-r.Context().Done()
			} else {
				time.Sleep(wait)
			}
			mu.Lock()
			running--
			mu.Unlock()
		})
		start := time.Now()
		status := a.run(strings.Fields("check -jobs 8 -timeout 5s"))
		var targets strings.Builder
		for line := range strings.Lines(stdout.String()) {
			targets.WriteString(strings.Split(line, "\t")[1] + "\n")
		}
		if targets.String() != list+list || strings.Count(stdout.String(), "disallowed") != 20 || status != 1 {
			t.Errorf("status %d, and the answers are out of order or wrong", status)
		}
		if most != 8 || fetches != 100 || time.Since(start) > 6*time.Second || !strings.Contains(stderr.String(), "checked: 30, fetching:") {
			t.Errorf("%d fetches, %d at once, in %v; progress %.200q", fetches, most, time.Since(start), &stderr)
		}
	})
}

func TestReadAheadIsBounded(t *testing.T) {
	for _, hosts := range []int{1, 100_000} {
		synctest.Test(t, func(t *testing.T) {
			stdin, stall := strings.NewReader(urlList(100_000, hosts)), make(chan struct{})
			closed, broken := io.Pipe()
			closed.Close()
			a := newApp(stdin, broken, io.Discard)
			a.transport = fixture.Fake(func(_ http.ResponseWriter, r *http.Request) {
				if r.Host == "host-0.test" {
					<-stall
				}
			})
			go a.run([]string{"check"})
			synctest.Wait()
			if read := stdin.Size() - int64(stdin.Len()); read > 256<<10 {
				t.Errorf("%d hosts: %d bytes were read", hosts, read)
			}
			close(stall)
		})
	}
}

// BenchmarkJobs checks 5,000 URLs on 500 hosts that take 200 ms to answer.
func BenchmarkJobs(b *testing.B) {
	transport := fixture.Serve(b, func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(200 * time.Millisecond)
		io.WriteString(w, shop)
	})
	seconds := func(line string) float64 {
		a, start := newApp(strings.NewReader(urlList(5000, 500)), io.Discard, io.Discard), time.Now()
		a.transport = transport
		if a.run(strings.Fields(line)) != exitOK {
			b.Fatal("a URL is disallowed")
		}
		transport.CloseIdleConnections()
		return time.Since(start).Seconds()
	}
	for b.Loop() {
		one, many := seconds("check -jobs 1"), seconds("check")
		b.ReportMetric(many, "s")
		b.ReportMetric(one/many, "x")
	}
}

func TestTimeoutHoldsForAFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, start := newApp(nil, io.Discard, io.Discard), time.Now()
		a.transport = fixture.Fake(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		if status := a.run(strings.Fields("check -timeout 2s -file http://slow.example /")); status != exitFound || time.Since(start) != 2*time.Second {
			t.Errorf("status %d after %v", status, time.Since(start))
		}
	})
}

func TestFlawInAFetchedFileIsNotedOnceForEachSite(t *testing.T) {
	site := fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
		io.WriteString(w, map[string]string{"html.test": "<html>Hello", "large.test": star + strings.Repeat("#\n", 300_000)}[r.Host])
	})
	for _, command := range []string{"check", "check -table -agents a,Googlebot", "page"} {
		_, stderr, _ := runOn(site, command+" http://html.test/a http://large.test/a http://html.test/b http://large.test/b http://a.test/", "")
		if strings.Count(stderr, "robots.txt") != 2 || !strings.Contains(stderr, "html.test/robots.txt is an HTML") || !strings.Contains(stderr, "large.test/robots.txt is larger") {
			t.Errorf("robots %s:\n%s", command, stderr)
		}
	}
}
