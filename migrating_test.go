package robots_test

// These tests hold each of the surprises in docs/migrating.md, and its remedy.

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
)

func TestClientThatFollowsNoRedirect(t *testing.T) {
	client := &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Host == "a.test" {
				http.Redirect(w, r, "http://www.a.test/robots.txt", http.StatusMovedPermanently)
			}
		}),
	}
	ctx, agent, pageURL := t.Context(), "FooBot", "http://a.test/"
	if policy, _ := robots.Fetch(ctx, client, agent, pageURL); policy.Allowed(agent, "/") || policy.Err() == nil {
		t.Error("a redirect that was not followed gave a file")
	}

	following := *client
	following.CheckRedirect = nil
	policy, err := robots.Fetch(ctx, &following, agent, pageURL)

	if err != nil || !policy.Allowed(agent, "/") {
		t.Error(err, policy.Err())
	}
}

func TestCallersOwnLimitHidesTheCut(t *testing.T) {
	const start, cut = "User-agent: *\nDisallow: /\n#", "\nAllow: /"
	text := start + strings.Repeat("#", robots.MaxSize-len(start+cut)) + cut + "public\n"
	whole, limited := robots.Parse(strings.NewReader(text)), robots.Parse(io.LimitReader(strings.NewReader(text), robots.MaxSize))
	if whole.Allowed("FooBot", "/secret") || !whole.Truncated() || limited.Truncated() {
		t.Errorf("Truncated is %v, and %v behind a limit", whole.Truncated(), limited.Truncated())
	}
}

func TestPolicyThatWentThroughJSONIsClosed(t *testing.T) {
	var policy robots.Policy
	saved, _ := json.Marshal(robots.AllowAll())                                             //nolint:staticcheck // this is the mistake that is tested
	if err := json.Unmarshal(saved, &policy); err != nil || policy.Allowed("FooBot", "/") { //nolint:staticcheck // and so is this
		t.Errorf("%s did not come back as a closed policy: %v", saved, err)
	}
}
