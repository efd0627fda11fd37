package polite_test

import (
	"errors"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

func TestRespeltPathsAreNotSent(t *testing.T) {
	s := newSite(answer(200, rules+"Disallow: /wiki/Café_(bar)\nDisallow: /wiki/Special:\n"))
	client := s.client(&polite.Transport{})
	for _, path := range []string{"wiki/Café_(bar)", "wiki/Special%3ARandom", "pub/../private", "pub/%2e%2e/private"} {
		rejection(t, get(client, home+path), polite.ErrDisallowed)
	}
	rejection(t, get(client, "http://a_b.bücher.test/private"), polite.ErrDisallowed)
	s.wantStarts(t)
}

// One character that needs an escape makes net/url respell the whole path.
func TestVerdictIgnoresHowURLSpellsAPath(t *testing.T) {
	characters := strings.Split("aZ~-_!'(),:@&+;=[]|^é語 *$", "")
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 0))
		name := func() (s string) {
			for range 1 + rng.IntN(4) {
				s += characters[rng.IntN(len(characters))]
			}
			return s
		}
		closed, other := name(), name()
		rule := strings.NewReplacer("*", "%2A", "$", "%24").Replace(closed)
		client := newSite(answer(200, "User-agent: *\nDisallow: /"+rule+"/\n")).client(&polite.Transport{})
		for _, folder := range []string{closed, other} {
			base := &url.URL{Scheme: "http", Host: "a.test"}
			built := &url.URL{Scheme: "http", Host: "a.test", Path: "/" + folder + "/"}
			for _, spelling := range []string{
				home + folder + "/", home + folder + "/é", built.String(), base.JoinPath(folder, "x").String(),
				// An escaped ";" is another path to a server, and only PathEscape writes one.
				home + strings.ReplaceAll(url.PathEscape(folder), "%3B", ";") + "/", home + "x/../" + folder + "/",
			} {
				err := do(client, newRequest(t, http.MethodGet, spelling, nil))
				if errors.Is(err, polite.ErrDisallowed) != (folder == closed) {
					t.Fatalf("seed %d: %s under the rule /%s/: %v", seed, spelling, rule, err)
				}
			}
		}
	}
}

func TestAdmitAndHoldShowAURLAsARequestWould(t *testing.T) {
	for _, rawURL := range []string{"http://Bücher.test:80/a|b?c", "http://a.test/a/b"} {
		var seen []string
		transport := &polite.Transport{HostKey: func(r *http.Request) string {
			seen = append(seen, r.Host+" "+r.URL.String())
			return r.URL.Host
		}}
		client := newSite(answer(200, rules)).client(transport)
		wantSent(t, transport.Hold(t.Context(), rawURL, time.Hour))
		rejection(t, get(client, rawURL), polite.ErrDeferred)
		_, err := transport.Admit(t.Context(), rawURL+"#/route")
		equal(t, rejection(t, err, polite.ErrDeferred).URL, rawURL+"#/route")
		equal(t, seen, slices.Repeat(seen[1:2], 3))
	}
	_, err := (&polite.Transport{Exempt: func(r *http.Request) bool { return r.URL.Scheme == "about" }}).Admit(t.Context(), "about:blank")
	wantSent(t, err)
}

func TestRuleWithAStrayPercentSignBindsItsEscape(t *testing.T) {
	client := newSite(answer(200, rules+"Disallow: /50%-off\nDisallow: /100%$\nDisallow: /sale\nAllow: /sale/5%25-\nDisallow: /caf%C3%A9")).newClient()
	for path, isClosed := range map[string]bool{
		"50%25-off": true, "100%25": true, "50%25-on": false, "sale/5%25-off": false, "%2570rivate": false, "caf%25C3%25A9": false,
	} {
		if err := get(client, home+path); errors.Is(err, polite.ErrDisallowed) != isClosed {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestBlankInTheCallersQueryIsEscaped(t *testing.T) {
	base := fixture.Serve(t, func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Query", r.URL.RawQuery) })
	req := newRequest(t, "", home+"?q=my shop|é", nil)
	for _, transport := range []http.RoundTripper{&polite.Transport{Base: base}, base} {
		resp, err := polite.Do(&http.Client{Transport: transport}, req)
		wantSent(t, finish(resp, err))
		equal(t, resp.Header.Get("Query"), "q=my%20shop|é")
	}
	resp, err := (&polite.Transport{Base: base}).RoundTrip(req)
	wantSent(t, finish(resp, err))
	equal(t, []string{resp.Header.Get("Query"), req.URL.RawQuery}, []string{"q=my%20shop|é", "q=my shop|é"})
}
