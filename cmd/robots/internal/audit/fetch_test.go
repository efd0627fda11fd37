package audit

import (
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
)

func TestBodyThatCanHoldNoTagsIsNotRead(t *testing.T) {
	for contentType, isRead := range map[string]bool{
		"application/pdf": false, "IMAGE/JPEG": false, "video/mp4; codecs=avc1": false, "application/octet-stream": false,
		"": true, "text/html": true, "application/xhtml+xml": true, "image/svg+xml": true, "html": true,
	} {
		mediaType, _, _ := strings.Cut(strings.ToLower(contentType), ";")
		for says, want := range map[string]string{"": "i nothing in its header excludes it, and its body was not read, since its type is " + mediaType, "noindex": "x the page says noindex"} {
			web := fixture.RoundTripper(func(req *http.Request) (*http.Response, error) {
				if req.URL.Path == "/robots.txt" {
					return fixture.Fake(shopPages)(req)
				}
				header := http.Header{"Content-Type": {contentType}, "X-Robots-Tag": {says}}
				return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(iotest.ErrReader(errors.New("it was read")))}, nil
			})
			synctest.Test(t, func(t *testing.T) {
				if got := summary(run{}.one(t, web, "http://a.test/file")); isRead != strings.Contains(got, "it was read") || !isRead && got != want {
					t.Errorf("%q: %s", contentType, got)
				}
			})
		}
	}
}

func TestPageThatFailsIsTriedOnceMore(t *testing.T) {
	status := func(code int) fixture.RoundTripper {
		return fixture.Fake(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) })
	}
	failing := func(err error) fixture.RoundTripper {
		return func(*http.Request) (*http.Response, error) { return nil, err }
	}
	cut := func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(iotest.ErrReader(io.ErrUnexpectedEOF))}, nil
	}
	for name, c := range map[string]struct {
		fault       fixture.RoundTripper
		once, twice string // the verdict, if the page fails so often
	}{
		"500": {status(500), "i", "x"}, "502": {status(502), "i", "x"}, "522": {status(522), "i", "x"}, "408": {status(408), "i", "x"},
		"a drop": {failing(io.EOF), "i", "?"}, "a cut body": {cut, "i", "?"},
		"404": {status(404), "x", "x"}, "501": {status(501), "x", "x"}, "no connection": {failing(&net.OpError{Op: "dial", Err: io.EOF}), "?", "?"},
	} {
		for failures, want := range map[int]string{1: c.once, 2: c.twice} {
			synctest.Test(t, func(t *testing.T) {
				start, tries := time.Now(), 0
				got, _ := run{}.verdicts(t, fixture.RoundTripper(func(req *http.Request) (*http.Response, error) {
					if req.URL.Path == "/page" {
						if tries++; tries <= failures {
							return c.fault(req)
						}
					}
					return status(200)(req)
				}), "http://a.test/page")
				if got != want || (tries == 2) != (c.once == "i") || time.Since(start) != time.Duration(tries-1)*2*time.Second {
					t.Errorf("%s, %d times: %s after %d tries in %v", name, failures, got, tries, time.Since(start))
				}
			})
		}
	}
}

func TestPageThatFailsHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		got, _ := run{jobs: 1}.verdicts(t, fixture.Fake(shopPages), strings.Repeat("http://a.test/500\nhttp://a.test/200\n", 5))
		if got != "xixixixixi" || time.Since(start) != 2*time.Second {
			t.Errorf("%s after %v", got, time.Since(start))
		}
	})
}
