package audit

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/robots/robots/internal/fixture"
)

func TestBodyThatCanHoldNoTagsIsNotRead(t *testing.T) {
	for contentType, isRead := range map[string]bool{
		"application/pdf": false, "IMAGE/JPEG": false, "video/mp4; codecs=avc1": false, "application/octet-stream": false,
		"": true, "text/html": true, "application/xhtml+xml": true, "image/svg+xml": true, "html": true,
	} {
		for says, want := range map[string]string{"": "i nothing excludes it", "noindex": "x the page says noindex"} {
			web := fixture.RoundTripper(func(req *http.Request) (*http.Response, error) {
				if req.URL.Path == "/robots.txt" {
					return fixture.Fake(shopPages)(req)
				}
				header := http.Header{"Content-Type": {contentType}, "X-Robots-Tag": {says}}
				return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(iotest.ErrReader(errors.New("it was read")))}, nil
			})
			if got := summary(run{}.one(t, web, "http://a.test/file")); isRead != strings.Contains(got, "it was read") || !isRead && got != want {
				t.Errorf("%q: %s", contentType, got)
			}
		}
	}
}
