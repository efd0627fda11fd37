package integration_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

func TestOddURLOnRealStacks(t *testing.T) {
	redirects := func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/robots.txt":
		case r.URL.RawQuery == "":
			w.Header().Set("Location", "?page=1")
			w.WriteHeader(http.StatusFound)
		case r.Referer() == "http://a.test/a%7Cb.xml" || r.Referer() == "https://a.test/a%7Cb.xml":
			io.WriteString(w, "http://a.test/page")
		}
		if r.URL.Path != "/robots.txt" && !strings.HasPrefix(r.RequestURI, "/a%7Cb.xml") {
			t.Errorf("the target was %s", r.RequestURI)
		}
	}
	onEachStack(t, redirects, func(t *testing.T, _ stack, n *fixture.Network, base http.RoundTripper) {
		for range 20 { // so that it also meets connections in the pool
			must(t, walk(t.Context(), base, n.URL("//a.test/a|b.xml")))
			must(t, walk(t.Context(), &polite.Transport{Base: base}, n.URL("//a.test/a|b.xml")))
		}
	})
}
