package sitemap_test

// This file is about sitemaps that fail, and sites that are down.

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

var (
	errRefused = &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	errNoName  = &net.DNSError{Err: "no such host", IsNotFound: true}
)

// A fault is what a request meets in place of its file.
type fault func(file string) (*http.Response, error)

func status(code int, header ...string) fault {
	return func(string) (*http.Response, error) {
		return &http.Response{StatusCode: code, Header: http.Header{"Retry-After": header}, Body: http.NoBody}, nil
	}
}

func failing(err error) fault { return func(string) (*http.Response, error) { return nil, err } }

func cutBefore(text string) fault {
	return func(file string) (*http.Response, error) {
		start, _, _ := strings.Cut(file, text)
		return &http.Response{StatusCode: 200, Body: io.NopCloser(io.MultiReader(strings.NewReader(start), iotest.ErrReader(io.ErrUnexpectedEOF)))}, nil
	}
}

// A faulty site has files by URL, and an empty one at any other. Requests for a URL meet its faults, one each.
type faulty struct {
	files  map[string]string
	faults map[string][]fault
	asked  map[string]int
}

func (f *faulty) RoundTrip(req *http.Request) (*http.Response, error) {
	url := req.URL.String()
	if f.asked == nil {
		f.asked = map[string]int{}
	}
	if f.asked[url]++; f.asked[url] <= len(f.faults[url]) {
		return f.faults[url][f.asked[url]-1](f.files[url])
	}
	return &http.Response{StatusCode: 200, Body: io.NopCloser(strings.NewReader(f.files[url])), Request: req}, nil
}

func always(f fault) []fault { return slices.Repeat([]fault{f}, 100) }

// withEachClient runs test for a plain client and for a polite one.
func withEachClient(t *testing.T, name string, test func(t *testing.T, wrap func(http.RoundTripper) http.RoundTripper)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) { test(t, func(base http.RoundTripper) http.RoundTripper { return base }) })
		synctest.Test(t, func(t *testing.T) {
			test(t, func(base http.RoundTripper) http.RoundTripper { return &polite.Transport{Base: base} })
		})
	})
}

func TestListedSitemapGetsTheTriesOfDo(t *testing.T) {
	for name, c := range map[string]struct {
		faults       []fault
		pages, tries int
		takes        time.Duration
	}{
		"one 502":                {[]fault{status(502)}, 2, 2, 2 * time.Second},
		"one 500":                {[]fault{status(500)}, 2, 2, 2 * time.Second},
		"one drop":               {[]fault{failing(io.EOF)}, 2, 2, 2 * time.Second},
		"one cut":                {[]fault{cutBefore(b)}, 2, 2, 2 * time.Second},
		"no connection":          {[]fault{failing(errRefused), failing(errNoName)}, 2, 3, 6 * time.Second},
		"a 403 that says when":   {[]fault{status(403, "7")}, 2, 2, 7 * time.Second},
		"502 for good":           {always(status(502)), 0, 5, 30 * time.Second},
		"500 for good":           {always(status(500)), 0, 3, 6 * time.Second},
		"cut for good":           {always(cutBefore(b)), 1, 5, 30 * time.Second},
		"cut, and then worse":    {append([]fault{cutBefore(b), cutBefore(a)}, always(status(502))...), 1, 5, 30 * time.Second},
		"a 404":                  {always(status(404)), 0, 1, 0},
		"a 501":                  {always(status(501)), 0, 1, 0},
		"an unknown certificate": {always(failing(new(tls.CertificateVerificationError))), 0, 1, 0},
	} {
		withEachClient(t, name, func(t *testing.T, wrap func(http.RoundTripper) http.RoundTripper) {
			site := &faulty{files: map[string]string{home + "/": index("/map"), home + "/map": urlset(a, b)}, faults: map[string][]fault{home + "/map": c.faults}}
			start := time.Now()
			got := walk(t, wrap(site), home+"/")
			if len(got) != min(c.pages+1, 2) || !slices.Equal(got[:c.pages], []string{a, b}[:c.pages]) || site.asked[home+"/map"] != c.tries || time.Since(start) != c.takes {
				t.Errorf("after %d tries in %v: %q", site.asked[home+"/map"], time.Since(start), got)
			}
		})
	}
}

func TestSitemapThatARealServerCutsIsTriedAgain(t *testing.T) {
	for _, isHTTP2 := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			cuts := make(chan bool, 1)
			cuts <- true
			close(cuts)
			equal(t, walk(t, fixture.NewMemory(t, isHTTP2, func(w http.ResponseWriter, _ *http.Request) {
				if fmt.Fprintln(w, a); <-cuts {
					w.(http.Flusher).Flush()
					time.Sleep(time.Second)
					panic(http.ErrAbortHandler)
				}
				fmt.Fprintln(w, b)
			}), "https://a.test/map"), []string{a, b})
		})
	}
}

func TestDeadHostIsReportedAtOnce(t *testing.T) {
	for _, c := range []struct {
		start string
		err   error
	}{{"http://dead.test/map", errRefused}, {"http://dead.test/robots.txt", errRefused}, {home + "/", errNoName}} {
		withEachClient(t, c.start, func(t *testing.T, wrap func(http.RoundTripper) http.RoundTripper) {
			dead, start := always(failing(c.err)), time.Now()
			got := walk(t, wrap(&faulty{
				files:  map[string]string{home + "/": index("http://dead.test/map")},
				faults: map[string][]fault{"http://dead.test/map": dead, "http://dead.test/robots.txt": dead},
			}), c.start)
			if len(got) != 1 || !strings.Contains(got[0], c.err.Error()) || time.Since(start) > 0 {
				t.Errorf("after %v: %q", time.Since(start), got)
			}
		})
	}
}

func TestAfterThreeFailedSitemapsEachGetsOneTry(t *testing.T) {
	for code, all := range map[int]int{502: 5, 503: 6} {
		withEachClient(t, fmt.Sprint(code), func(t *testing.T, wrap func(http.RoundTripper) http.RoundTripper) {
			site, locs := &faulty{files: map[string]string{}, faults: map[string][]fault{}}, []string{}
			for i := range 7 {
				loc := fmt.Sprint(home, "/", i)
				locs, site.files[loc], site.faults[loc] = append(locs, loc), urlset(a), always(status(code))
			}
			site.files[home+"/"], site.faults[locs[5]], site.faults[locs[6]] = index(locs...), nil, []fault{status(code)}
			got := walk(t, wrap(site), home+"/")
			var tries []int
			for _, loc := range locs {
				tries = append(tries, site.asked[loc])
			}
			equal(t, tries, []int{all, all, all, 1, 1, 1, 2})
			equal(t, got[5:], []string{a, a})
		})
	}
}

func TestSlowDownloadThatIsCutIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := func(file string) (*http.Response, error) { time.Sleep(119 * time.Second); return cutBefore(b)(file) }
		equal(t, walk(t, &faulty{files: map[string]string{home: urlset(a, b)}, faults: map[string][]fault{home: {slow}}}, home), []string{a, b})
	})
}
