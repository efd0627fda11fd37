package main

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
)

func TestPublicSiteLeadsNoCommandToAnInternalAddress(t *testing.T) {
	sites := func(w http.ResponseWriter, r *http.Request) {
		if r.Host == "moved.test" {
			http.Redirect(w, r, "//inside.test/robots.txt", http.StatusFound)
		} else if r.URL.Path == "/robots.txt" {
			io.WriteString(w, "Sitemap: //inside.test/map.txt")
		}
	}
	fixture.OnEachNetwork(t, sites, func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		for _, line := range []string{
			"check //moved.test/", "check -agent Googlebot //moved.test/", "show //moved.test", "lint //moved.test", "diff //moved.test //a.test",
			"page //moved.test/", "page //a.test/?to=//inside.test/", "page //a.test/?to=//10.0.0.7/", "sitemap //a.test", "sitemap //moved.test",
		} {
			stdout, stderr, status := runOn(base, n.URL(line), "")
			if status == exitOK || !strings.Contains(stdout+stderr, "internal address") || len(n.SentInside()) > 0 {
				t.Fatalf("robots %s: status %d after %q\n%s%s", line, status, n.Requests(), stdout, stderr)
			}
		}
		// The user may name it, before or after, and that does not open it to a site.
		const refused = "//a.test/?to=//inside.test/secret "
		stdout, _, _ := runOn(base, n.URL("page -jobs 1 "+refused+"//inside.test/ "+refused), "")
		if verdicts(stdout) != "xix" || slices.Contains(n.Requests(), "inside.test/secret") {
			t.Errorf("after %q:\n%s", n.Requests(), stdout)
		}
	})
}

func TestNoCommandFloodsASiteThatBlocksIt(t *testing.T) {
	for _, command := range []string{"check", "show", "lint", "page", "sitemap"} {
		fixture.OnEachBlocker(t, 3, func(t *testing.T, b *fixture.Blocker) {
			if stdout, stderr, status := runOn(b, command+" https://a.test/", ""); status == exitOK {
				t.Errorf("robots %s: %s%s", command, stdout, stderr)
			}
		})
	}
}
