package robots_test

// This file is about net/http sending a request again by itself.

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
)

func TestFetchFloodsNoSiteThatBlocksIt(t *testing.T) {
	fixture.OnEachBlocker(t, 3, func(t *testing.T, b *fixture.Blocker) {
		p, err := robots.Fetch(t.Context(), &http.Client{Transport: b}, "FooBot/1.0", "https://a.test/")
		// Go 1.27 gives up by itself after a reset.
		if err != nil || outcome(p) != "closed" || b.Requests.Load() == 3 && !strings.Contains(p.Err().Error(), "3 times") {
			t.Errorf("got %v and %v", p.Err(), err)
		}
	})
}

func TestTransportMayFollowSevenRedirectsByItself(t *testing.T) {
	redirects := func(w http.ResponseWriter, r *http.Request) {
		if n, _ := strconv.Atoi(r.URL.RawQuery); n < 7 {
			http.Redirect(w, r, fmt.Sprint("?", n+1), http.StatusFound)
			return
		}
		io.WriteString(w, privateRules)
	}
	fixture.OnEachNetwork(t, redirects, func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		following := &http.Client{Transport: fixture.RoundTripper((&http.Client{Transport: base}).Do)}
		if p, _ := robots.Fetch(t.Context(), following, "FooBot/1.0", n.URL("//a.test/")); outcome(p) != "parsed" {
			t.Error(p.Err())
		}
	})
}
