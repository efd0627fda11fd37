package audit

// This file is what is known of one page, and the verdict that follows from it.

import (
	"errors"
	"net/http"
	"strings"

	"github.com/robots/robots/cmd/robots/internal/source"
	"github.com/robots/robots/internal/login"
	"github.com/robots/robots/internal/request"
)

// A Report says whether a page may be indexed, and why. Its JSON is a line of "page -json". It holds no password.
type Report struct {
	Page       string         `json:"page"` // after redirects
	Robots     *source.Ruling `json:"robots,omitempty"`
	Status     int            `json:"status,omitempty"`
	Index      bool           `json:"index"`
	Follow     bool           `json:"follow"`
	Reason     string         `json:"reason,omitempty"` // why Index is false, or else what was not read and which canonical Google ignores
	Directives []Directive    `json:"directives,omitempty"`
	AI         *AIAnswers     `json:"ai,omitempty"`
	Asked      string         `json:"asked,omitempty"`
	Redirects  []Redirect     `json:"redirects,omitempty"`
	Canonical  string         `json:"canonical,omitempty"` // if it is another URL
	Error      string         `json:"error,omitempty"`     // why the page has no answer

	Kind  string   `json:"-"` // the Reason less its particulars, for totals; "" if the page is indexable
	Notes []string `json:"-"` // what may make the verdict a surprise; many pages may have the same

	canonicals []canonical
	refresh    string // where an instant refresh leads
	unread     string // says which part of the page was not read, if any
}

// These are two of the values of a Report's Kind.
const (
	KindDisallowed = "closed by robots.txt"
	KindNoAnswer   = "no answer"
)

// A Redirect is a status, and the URL that it leads to.
type Redirect struct {
	URL    string `json:"url"`
	Status int    `json:"status"`
}

// A Directive is one that a page gives to the crawler.
type Directive struct {
	Name   string `json:"name"`
	Value  string `json:"value,omitempty"`
	Source string `json:"source"`
}

// AIAnswers are what a site says of each use by AI: "yes", "no" or "unsaid".
type AIAnswers struct {
	Train  string `json:"train"`
	Search string `json:"search"`
	Input  string `json:"input"`
	Agent  string `json:"agent"` // whose answers they are: a token, or "*"
}

const neverSeen = "robots.txt keeps the page from being fetched, so a noindex in it would never be seen, and its URL may still be listed"

// exclude notes why the page is not indexed, in place of any lesser reason.
func (r *Report) exclude(kind, reason string) { r.Index, r.Kind, r.Reason = false, kind, reason }

func (r *Report) excludeForStatus() {
	r.exclude(request.StatusText(r.Status), "the page answers "+request.StatusText(r.Status))
}

// fail leaves r with no answer, and with nothing that could be taken for one.
func (r *Report) fail(err error) {
	*r = Report{Page: r.Asked, Asked: r.Asked, Redirects: r.Redirects, Error: login.RedactText(err.Error()), Kind: KindNoAnswer}
}

// judge gives the verdict, once the page has been read or err has kept it from that.
// The reasons come in rising order of weight, so each replaces those before it.
func (r *Report) judge(err error) {
	if r.Index {
		r.judgeCanonicals()
	}
	if r.Index && r.unread != "" {
		r.Reason = strings.TrimSuffix(r.unread+"; "+r.Reason, "; ")
	}
	if r.refresh != "" {
		r.exclude("redirect", "the page redirects to "+r.refresh+", by an instant refresh")
	}
	if r.Status != 0 && r.Status != http.StatusOK {
		r.excludeForStatus()
	}
	if r.Redirects != nil { // that is an answer, whatever becomes of the page that it leads to
		first := r.Redirects[0]
		r.exclude("redirect", "the page redirects to "+first.URL+", with "+request.StatusText(first.Status)+", and that "+r.redirectsEnd(err))
	} else if err != nil {
		r.fail(err)
	}
}

// redirectsEnd says how the page's redirects end, so that a broken one stands out among those that are sound.
// The verdict in r is still that of the last page, and each Reason for one starts with "the page".
func (r *Report) redirectsEnd(err error) string {
	ends := "ends in "
	if len(r.Redirects) > 1 {
		ends = "ends at " + r.Page + ", in "
	}
	switch {
	case errors.Is(err, errLoop) || errors.Is(err, errEndless):
		return err.Error()
	case r.Status == http.StatusOK && err != nil:
		return ends + request.StatusText(r.Status) + ", but that page gets no answer: " + login.RedactText(err.Error())
	case r.Status == http.StatusOK && !r.Index:
		return ends + request.StatusText(r.Status) + ", but that" + strings.TrimPrefix(r.Reason, "the")
	case r.Status != 0:
		return ends + request.StatusText(r.Status)
	case err != nil:
		return ends + "no answer: " + login.RedactText(err.Error())
	}
	return ends + "a URL that robots.txt disallows"
}
