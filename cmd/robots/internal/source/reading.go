package source

// This file gives the commands one view of a robots.txt, in either reading.

import (
	"bytes"
	"net/http"
	"strings"
	"sync"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/google"
	"github.com/robots/robots/internal/input"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/internal/witness"
)

// A Reading is a robots.txt that has been parsed. Explain and Group are safe for concurrent use.
type Reading struct {
	Name   string // these two are as in its File
	IsLoop bool

	// Policy has the status, any failure, and the records other than rules.
	// Its verdicts count unless Google is set.
	Policy *robots.Policy
	Google *google.File

	otherKind string // "WARC" or "markup", if the file is no robots.txt at all
	isEmpty   bool
	rules     *witness.File // the policy's, once they are needed

	mu            sync.Mutex // guards these two, and the indexes that Google builds as it is asked
	asked, chosen string     // the last crawler's name, and the name whose groups it got
}

// Read parses f, as Google would or as we do.
func (f File) Read(asGoogle bool) *Reading {
	r := &Reading{Name: f.Name, IsLoop: f.IsLoop, otherKind: otherKind(f.Body), isEmpty: len(f.Body) == 0}
	if f.Failure != nil {
		r.Policy = robots.Unreachable(f.Name, f.Status, f.Failure)
		return r
	}
	r.Policy = f.parse(f.Body)
	if asGoogle {
		r.Google = google.Parse(f.Body)
		if r.Policy.Err() != nil { // it is gzip data, which to Google is a file like any other
			r.Policy = f.parse(nil)
		}
	}
	return r
}

func (f File) parse(body []byte) *robots.Policy {
	if f.Status == 0 {
		return robots.Parse(bytes.NewReader(body))
	}
	return robots.ParseResponse(f.Name, f.Status, bytes.NewReader(body))
}

func otherKind(body []byte) string {
	start := bytes.TrimPrefix(body, []byte(input.UTF8Mark))
	if bytes.HasPrefix(start, []byte("WARC/")) {
		return "WARC"
	}
	if kind := http.DetectContentType(start); strings.HasPrefix(kind, "text/html") || strings.HasPrefix(kind, "text/xml") {
		return "markup"
	}
	return ""
}

// Explain returns c's verdict on a path or a URL.
func (r *Reading) Explain(c Crawler, target string) robots.Decision {
	if c.Ignores != "" { // even where the file is unreachable
		return robots.Decision{Allowed: true}
	}
	if r.Google == nil {
		return r.Group(c).Explain(target)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if c.Name != r.asked { // a list asks about the same crawler again and again
		r.asked, r.chosen = c.Name, r.Google.Choose(c.Name)
	}
	allowed, by, err := r.Google.Check(r.chosen, target)
	if err != nil {
		return robots.Decision{Err: err}
	}
	return robots.Decision{Allowed: allowed, Agent: r.chosen, Rule: robots.Record(by)}
}

// Group returns the part of Policy that is for c.
func (r *Reading) Group(c Crawler) robots.Group { return r.Policy.Group(c.groups...) }

// Rules returns the rules, for questions about all paths at once.
func (r *Reading) Rules() *witness.File {
	if r.Google != nil {
		return &r.Google.File
	}
	if r.rules == nil {
		r.rules = witness.FromGroups(r.Policy.Groups(), func(agent, target string) (bool, witness.Line) {
			d := r.Policy.Explain(agent, target)
			return d.Allowed, witness.Line(d.Rule)
		})
	}
	return r.rules
}

// Surprise says why a site allows everything though it may well have rules, or returns "".
func (r *Reading) Surprise() string {
	switch status := r.Policy.Status(); {
	case r.IsLoop:
		return r.Name + " redirects in a loop or more than five times, which Google takes to mean that there is no file"
	case r.Policy.Err() == nil && request.IsDenial(status):
		return r.Name + " answers " + request.StatusText(status) +
			", which counts as no file; if that comes from a firewall, other crawlers may get rules"
	}
	return ""
}

// Flaws says that the file is cut, or is some other kind of file. Either is worth knowing even in a folder of thousands.
func (r *Reading) Flaws() (notes []string) {
	if r.Policy.Truncated() {
		notes = append(notes, r.Name+" is larger than 500 KiB or cut there, and the rest is ignored")
	}
	switch {
	case r.otherKind == "" || r.Policy.Err() != nil:
	case r.otherKind == "WARC":
		notes = append(notes, r.Name+` is a WARC archive, and all its sites' rules are read as one file; save each as HOST.txt and use "check -dir"`)
	case r.Policy.Records("user-agent") == nil:
		notes = append(notes, r.Name+" is an HTML or XML page with no user-agent line, so it allows everything")
	default:
		notes = append(notes, r.Name+" is an HTML or XML page, and only the lines that its markup leaves whole count")
	}
	return notes
}

// Notes returns all that there is to say of a file that the user named, who probably expects it to have rules.
func (r *Reading) Notes() []string {
	const advice = `, so it allows everything; if it should have one, try "robots lint"`
	notes := append([]string{r.Surprise()}, r.Flaws()...)
	switch {
	case r.otherKind != "" || r.isEmpty || r.Policy.Err() != nil:
	case r.Google != nil && len(r.Google.Records) == 0:
		notes = append(notes, r.Name+" has no user-agent line that Google reads"+advice)
	case r.Google == nil && r.Policy.Records("user-agent") == nil:
		notes = append(notes, r.Name+" has no user-agent line"+advice)
	}
	return notes
}
