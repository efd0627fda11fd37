package audit

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/robots/robots/cmd/robots/internal/source"
	"github.com/robots/robots/cmd/robots/internal/urllist"
	"github.com/robots/robots/internal/fixture"
)

// auditAll returns the Kind of each report, and each request for a page with its second.
func auditAll(t *testing.T, site http.HandlerFunc, jobs int, targets ...urllist.Target) (kinds, requests []string) {
	var mu sync.Mutex
	start := time.Now()
	web := fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/robots.txt" {
			mu.Lock()
			requests = append(requests, fmt.Sprint(r.URL.Path, " ", int(time.Since(start).Seconds())))
			mu.Unlock()
		}
		site(w, r)
	})
	crawler, err := source.NewCrawler("Googlebot", false)
	if err != nil {
		t.Fatal(err)
	}
	for r := range New(&source.Loader{Web: web}, crawler).All(slices.Values(targets), jobs, func(string) {}) {
		kinds = append(kinds, r.Kind)
	}
	return kinds, requests
}

func pages(paths string) (targets []urllist.Target) {
	for path := range strings.FieldsSeq(paths) {
		targets = append(targets, urllist.Target{Text: "http://a.test" + path})
	}
	return targets
}

func equal(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestReportsKeepTheOrderOfTheList(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		targets := append(pages("/slow /closed /gone"), urllist.Target{Text: "http://a.test/unusable", Problem: errors.New("a bad row")})
		kinds, requests := auditAll(t, func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case "/robots.txt":
				io.WriteString(w, "User-agent: *\nDisallow: /closed")
			case "/slow":
				time.Sleep(time.Minute)
			default:
				w.WriteHeader(http.StatusGone)
			}
		}, 4, targets...)
		equal(t, kinds, "", KindDisallowed, "HTTP 410 Gone", KindNoAnswer)
		equal(t, slices.Sorted(slices.Values(requests)), "/gone 0", "/slow 0")
	})
}

func TestLoginLateInAListBringsTheRealDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		targets := slices.Concat(pages("/a /b"), []urllist.Target{{Text: "http://qa:pw@a.test/c"}}, pages("/d"))
		_, requests := auditAll(t, func(w http.ResponseWriter, r *http.Request) {
			if _, _, hasLogin := r.BasicAuth(); !hasLogin {
				w.WriteHeader(http.StatusUnauthorized)
			}
			io.WriteString(w, "User-agent: *\nCrawl-delay: 10")
		}, 1, targets...)
		equal(t, requests, "/a 0", "/b 0", "/c 10", "/d 20")
	})
}

func TestOnlyARefusalHoldsTheHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, requests := auditAll(t, func(w http.ResponseWriter, r *http.Request) {
			status := map[string]int{"/robots.txt": 200, "/404": 404, "/500": 500, "/502": 502}[r.URL.Path]
			if status == 404 {
				w.Header().Set("Retry-After", "60")
			}
			w.WriteHeader(status)
		}, 1, pages("/404 /500 /502 /404")...)
		equal(t, slices.Sorted(slices.Values(requests)), "/404 0", "/404 0", "/500 0", "/500 2", "/502 0", "/502 2")
	})
}

func TestFetcherThatIgnoresRobotsTxtGetsThePage(t *testing.T) {
	for _, status := range []int{200, 503} {
		r := run{agent: "Google-Agent"}.one(t, fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/robots.txt" {
				w.WriteHeader(status)
				io.WriteString(w, star+"Disallow: /")
			}
		}), "http://a.test/")
		if !r.Index || !strings.Contains(fmt.Sprint(r.Robots), "generally ignore") {
			t.Errorf("%+v", r)
		}
	}
}

func TestNoPageIsStartedOnceTheCallerHasLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var asked atomic.Int32
		crawler, _ := source.NewCrawler("a", false)
		loader := &source.Loader{Web: fixture.Fake(func(http.ResponseWriter, *http.Request) { asked.Add(1); time.Sleep(time.Second) })}
		var targets []urllist.Target
		for i := range 100 {
			targets = append(targets, urllist.Target{Text: fmt.Sprintf("http://%d.test/", i)})
		}
		for range New(loader, crawler).All(slices.Values(targets), 1, func(string) {}) {
			synctest.Wait()
			break
		}
		before := asked.Load()
		if time.Sleep(time.Hour); asked.Load() != before {
			t.Errorf("%d more requests were sent", asked.Load()-before)
		}
	})
}

func TestAnswersOnAIAreForTheNamedCrawlerOrElseForAll(t *testing.T) {
	const googlebot = "\nUser-agent: Googlebot\n"
	for _, c := range []struct{ file, agent, want string }{
		{googlebot + "Disallow: /", "", "{unsaid unsaid unsaid *}"},
		{googlebot + "Disallow: /", "Googlebot", "{no no no Googlebot}"},
		{star + "Content-Signal: ai-train=no\nAllow: /" + googlebot + "Allow: /", "", "{no unsaid unsaid *}"},
		{star + "Content-Signal: ai-train=no\nAllow: /" + googlebot + "Allow: /", "Googlebot/2.1", "{unsaid unsaid unsaid Googlebot}"},
		{"User-agent: __usage_ai-training\nDisallow: /" + googlebot + "Allow: /", "Googlebot", "{no unsaid unsaid Googlebot}"},
	} {
		r := run{agent: c.agent}.one(t, fixture.Fake(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, c.file) }), "http://a.test/")
		if got := fmt.Sprint(*r.AI); got != c.want {
			t.Errorf("%q, for %q: %s", c.file, c.agent, got)
		}
	}
}

func TestFlawInRobotsTxtIsNoted(t *testing.T) {
	for file, want := range map[string]string{"<html>Hello": "is an HTML or XML page", star + strings.Repeat("#\n", 300_000): "larger than 500 KiB"} {
		r := run{}.one(t, fixture.Fake(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, file) }), "http://a.test/")
		if !strings.Contains(fmt.Sprint(r.Notes), want) {
			t.Errorf("%.20q: %q", file, r.Notes)
		}
	}
}
