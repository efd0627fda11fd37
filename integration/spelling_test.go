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
		case r.Referer() == "http://a.test/a|b.xml" || r.Referer() == "https://a.test/a|b.xml":
			io.WriteString(w, "http://a.test/page")
		}
		// The proxy that these tests use respells what it passes on.
		if r.URL.Path != "/robots.txt" && !strings.HasPrefix(r.RequestURI, "/a|b.xml") && !strings.Contains(r.RequestURI, "%7C") {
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
