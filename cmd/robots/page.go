package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/robots/robots"
	"github.com/robots/robots/aipref"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/polite"
	"github.com/robots/robots/robotstag"
)

var pageCommand = command{
	name:     "page",
	synopsis: "[-agent NAME] [-json] URL|FILE",
	summary:  "Print whether a page may be fetched and indexed, and what says so.",
	details: `It gives robots.txt's verdict, then the page's own directives and where each came
from, and what the site says of AI. The page is fetched only if robots.txt allows it.
For a FILE there are only its meta tags.

Examples:
  robots page -agent Googlebot https://example.com/shoes
  robots page -json public/index.html`,
	flags: []string{"agent", "json"},
	run:   (*app).page,
}

const (
	maxPage   = 2 << 20 // package robotstag reads no more
	neverSeen = "robots.txt keeps the page from being fetched, so a noindex in it would never be seen, and its URL may still be listed"
)

// A pageReport is the output of "page -json".
type pageReport struct {
	Page       string      `json:"page"` // after redirects
	Robots     *ruling     `json:"robots,omitempty"`
	Status     int         `json:"status,omitempty"`
	Index      bool        `json:"index"`
	Follow     bool        `json:"follow"`
	Reason     string      `json:"reason,omitempty"` // why Index is false
	Directives []directive `json:"directives,omitempty"`
	AI         *aiAnswers  `json:"ai,omitempty"`
}

type aiAnswers struct {
	Train  string `json:"train"`
	Search string `json:"search"`
	Input  string `json:"input"`
}

func (a *app) page(names []string) error {
	if len(names) != 1 {
		return errOneOperand
	}
	inspect := a.inspectFile
	if isURL(names[0]) {
		inspect = a.inspectURL
	}
	report, err := inspect(names[0])
	if err != nil {
		return err
	}
	if !report.Index {
		a.raise(exitFound)
	}
	if a.json {
		printJSON(a.console, report)
	} else {
		a.printPageReport(report)
	}
	return nil
}

func (a *app) inspectFile(name string) (pageReport, error) {
	report := pageReport{Page: name}
	r, err := a.open(name)
	if err != nil {
		return report, err
	}
	defer r.Close()
	err = report.readDirectives(a.agent, nil, r)
	return report, err
}

func (a *app) inspectURL(url string) (pageReport, error) {
	ctx, transport := context.Background(), &polite.Transport{Base: a.transport, Cache: a.newCache()}
	client := &http.Client{Transport: transport, Timeout: 4 * request.Timeout} // a redirect may have to wait its turn
	var report pageReport
	var header http.Header
	var refused *polite.Error
	resp, err := client.Get(url)
	switch {
	case err == nil:
		defer resp.Body.Close()
		report.Page, report.Status, header = resp.Request.URL.Redacted(), resp.StatusCode, resp.Header
		if err := report.readDirectives(a.agent, header, resp.Body); err != nil {
			return report, err
		}
		if !request.IsSuccess(resp.StatusCode) {
			report.Index, report.Reason = false, "the page answers "+request.StatusText(resp.StatusCode)
		}
	case errors.As(err, &refused) && !refused.Decision.Allowed:
		report.Page, report.Reason = refused.URL, neverSeen
	default:
		return report, err
	}

	policy, _ := transport.Policy(ctx, report.Page) // the policy has any error
	group := policy.Group(a.userAgent())
	verdict := newRuling(group.Explain(report.Page))
	report.Robots = &verdict
	if policy.Err() == nil {
		report.AI = newAIAnswers(group, report.Page, header)
	}
	return report, nil
}

func newAIAnswers(g robots.Group, url string, header http.Header) *aiAnswers {
	words := map[aipref.Answer]string{aipref.Unsaid: "unsaid", aipref.Yes: "yes", aipref.No: "no"}
	s := aipref.Summarize(g, url, header)
	return &aiAnswers{words[s.Train], words[s.Search], words[s.Input]}
}

func (r *pageReport) readDirectives(agent string, header http.Header, body io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(body, maxPage))
	var all robotstag.Directives
	if err == nil {
		all, err = robotstag.Read(agent, header, bytes.NewReader(data))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", r.Page, err)
	}
	r.Index, r.Follow, r.Directives = all.Index(), all.Follow(), traceDirectives(agent, header, data, all)
	if all.Has("noindex") {
		r.Reason = "the page says noindex"
	} else if !all.Index() {
		r.Reason = "the page is past its unavailable_after"
	}
	return nil
}

func (a *app) printPageReport(r pageReport) {
	a.section("page", r.Page)
	if r.Robots != nil {
		a.section("robots", r.Robots.String())
	}
	if r.Status != 0 {
		a.section("status", request.StatusText(r.Status))
	}
	if r.Reason != neverSeen {
		var lines []string
		for _, d := range r.Directives {
			lines = append(lines, strings.TrimSuffix(d.Name+": "+d.Value, ": ")+", from "+d.Source)
		}
		a.section("says", lines...)
	}
	if r.Index {
		a.section("index", "yes")
	} else {
		a.section("index", "no: "+r.Reason)
	}
	if r.AI != nil {
		a.section("AI use", fmt.Sprintf("train: %s, search: %s, input: %s", r.AI.Train, r.AI.Search, r.AI.Input))
	}
}
