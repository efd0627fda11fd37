package audit

// This file is the made-up sites that the tests use, and the ways to audit them.

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/robots/robots/cmd/robots/internal/source"
	"github.com/robots/robots/cmd/robots/internal/urllist"
	"github.com/robots/robots/internal/fixture"
)

const star = "User-agent: *\n"

// A run is how pages are audited. Its zero value is for Googlebot, with 32 jobs.
type run struct {
	agent    string
	asGoogle bool
	jobs     int
	timeout  time.Duration
	stdin    string
}

// all returns the report on each line of list, and the notes on the run.
func (r run) all(t *testing.T, web http.RoundTripper, list string) (reports []Report, notes string) {
	crawler, err := source.NewCrawler(cmp.Or(r.agent, "Googlebot"), r.asGoogle)
	if err != nil {
		t.Fatal(err)
	}
	var targets []urllist.Target
	for line := range strings.Lines(list) {
		targets = append(targets, urllist.Target{Text: strings.TrimSpace(line)})
	}
	loader := &source.Loader{Web: web, Agent: r.agent, Timeout: r.timeout, Stdin: strings.NewReader(r.stdin)}
	reports = slices.Collect(New(loader, crawler).All(slices.Values(targets), cmp.Or(r.jobs, 32), func(note string) { notes += note }))
	return reports, notes
}

func (r run) one(t *testing.T, web http.RoundTripper, name string) Report {
	reports, _ := r.all(t, web, name)
	return reports[0]
}

// verdicts returns a letter for each page: "i" for indexable, "x" for not, and "?" for no answer. It also returns their errors.
func (r run) verdicts(t *testing.T, web http.RoundTripper, list string) (letters, errs string) {
	reports, _ := r.all(t, web, list)
	for _, report := range reports {
		letters, errs = letters+summary(report)[:1], errs+report.Error
	}
	return letters, errs
}

// summary returns the letter for r, and then its reason or its error.
func summary(r Report) string {
	switch {
	case r.Error != "":
		return "? " + r.Error
	case r.Index:
		return "i " + cmp.Or(r.Reason, "nothing excludes it")
	}
	return "x " + r.Reason
}

func numberedPages(host string, count int) (list string) {
	for i := range count {
		list += fmt.Sprintf("http://%s/p%d\n", host, i)
	}
	return list
}

// shopPages is a site with a page for each reason. Google reads closed.test as closed, and open.test as open.
func shopPages(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/robots.txt" {
		io.WriteString(w, star+map[string]string{
			"closed.test": "Disallow: /admin/\nUser_agent: BadBot\nDisallow: /", "open.test": "Disallow：/", "slow.test": "Crawl-delay: 200",
		}[r.Host]+"\nDisallow: /cart")
		return
	}
	query := r.URL.Query()
	for _, name := range []string{"Link", "Location", "X-Robots-Tag", "Refresh", "Retry-After"} {
		w.Header()[name] = query[name]
	}
	w.Header().Set("Content-Type", "text/html")
	if status, err := strconv.Atoi(r.URL.Path[1:]); err == nil {
		w.WriteHeader(status)
	}
	io.WriteString(w, query.Get("html"))
}

// onePage is a site whose every page has this text, and headers given as name and value in turn.
func onePage(text string, headers ...string) http.RoundTripper {
	return fixture.Fake(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/robots.txt" {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			for i := 0; i < len(headers); i += 2 {
				w.Header().Add(headers[i], headers[i+1])
			}
			io.WriteString(w, text)
		}
	})
}
