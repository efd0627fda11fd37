package audit

import (
	"net/http"
	"testing"
)

func TestHostIsProbedWithThePageThatItServedBest(t *testing.T) {
	h := newHost()
	for range 2 {
		h.addPage(0)
	}
	for _, c := range []struct {
		page   string
		status int
		want   string
	}{{"/gone", 404, "/gone"}, {"/also-gone", 404, "/gone"}, {"/good", 200, "/good"}, {"/moved", 301, "/good"}, {"/newer", 200, "/newer"}} {
		h.noteAnswer(c.page, &http.Response{StatusCode: c.status}, false)
		for range 2 {
			h.noteAnswer("/broken", &http.Response{StatusCode: 503}, false)
		}
		if got, err := h.soundPage(false); got != c.want || err != nil {
			t.Errorf("after %s: got %q, %v", c.page, got, err)
		}
	}
}

func TestProbesTakeTurnsSinceEitherPageMayBeBroken(t *testing.T) {
	h := newHost()
	h.home = "/"
	for range 2 {
		h.addPage(0)
	}
	h.noteAnswer("/good", &http.Response{StatusCode: 200}, false)
	var probes []string
	for range 5 {
		h.noteAnswer("/broken", &http.Response{StatusCode: 503}, false)
		page, _ := h.soundPage(false)
		probes = append(probes, page)
	}
	equal(t, probes, "", "/good", "/", "/good", "/")
}
