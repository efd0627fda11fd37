package integration_test

import (
	"math"
	"net/http"
	"testing"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

// This gives the table of outages in docs/performance.md.
func TestOutagesBesideRetryableHTTP(t *testing.T) {
	const workers = 8
	for _, tr := range fixture.Troubles {
		ours := tr.Worst(t, workers, func(base *http.Transport) func(*http.Request) (*http.Response, error) {
			client := &http.Client{Transport: &polite.Transport{Base: base}, Timeout: tr.Timeout}
			return func(req *http.Request) (*http.Response, error) { return polite.Do(client, req) }
		})
		theirs := tr.Worst(t, workers, func(base *http.Transport) func(*http.Request) (*http.Response, error) {
			client := retryablehttp.NewClient()
			client.Logger, client.HTTPClient = nil, &http.Client{Transport: base, Timeout: tr.Timeout}
			return client.StandardClient().Do
		})
		t.Logf("%s: Do %+v, retryablehttp %+v", tr.Name, ours, theirs)
		if ours.Lost > theirs.Lost && tr.Most.Lost != math.MaxInt { // a site that is gone loses all that are left
			t.Error("Do lost more")
		}
	}
}
