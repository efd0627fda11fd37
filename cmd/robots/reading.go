package main

// This file gives the commands one view of a robots.txt, whether it is read as this
// library does or, with -as google, as Google does.

import (
	"bytes"
	"net/http"
	"strings"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/google"
	"github.com/robots/robots/internal/input"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/internal/witness"
)

// A reading is a robots.txt that has been parsed.
type reading struct {
	policy *robots.Policy
	google *google.File  // nil unless its verdicts count in place of the policy's
	file   *witness.File // the policy's rules, once they are needed
	isLoop bool          // as in its source
}

// read parses a source. It is safe to call from any goroutine.
func (a *app) read(s source) *reading {
	if s.failure != nil {
		return &reading{policy: robots.Unreachable(s.name, s.status, s.failure)}
	}
	r := reading{isLoop: s.isLoop}
	if s.status != 0 {
		r.policy = robots.ParseResponse(s.name, s.status, bytes.NewReader(s.body))
	} else {
		r.policy = robots.Parse(bytes.NewReader(s.body))
	}
	if a.asGoogle {
		r.google = google.Parse(s.body)
		if r.policy.Err() != nil { // to Google, gzip data is a file like any other
			r.policy = robots.AllowAll()
			if s.status != 0 {
				r.policy = robots.ParseResponse(s.name, s.status, nil)
			}
		}
	}
	return &r
}

// readAndWarn is read, with a note for whatever would make the verdicts a surprise.
func (a *app) readAndWarn(s source) *reading {
	r := a.read(s)
	switch {
	case a.warn(s, r), len(s.body) == 0, r.policy.Err() != nil:
	case r.google != nil && len(r.google.Records) == 0:
		a.note(s.name + ` has no user-agent line that Google reads, so it allows everything; if it should have one, try "robots lint"`)
	case r.google == nil && r.policy.Records("user-agent") == nil:
		a.note(s.name + ` has no user-agent line, so it allows everything; if it should have one, try "robots lint"`)
	}
	return r
}

// warn notes a source that is cut, or is some other kind of file. It reports whether it is the latter.
func (a *app) warn(s source, r *reading) (isOtherKind bool) {
	a.noteSurprises(s.name, r)
	if r.policy.Truncated() {
		a.note(s.name + " is larger than 500 KiB, and the rest is ignored")
	}
	start := bytes.TrimPrefix(s.body, []byte(input.UTF8Mark))
	switch kind := http.DetectContentType(start); {
	case bytes.HasPrefix(start, []byte("WARC/")):
		a.note(s.name + ` is a WARC archive, and all its sites' rules are read as one file; save each as HOST.txt and use "check -dir"`)
	case !strings.HasPrefix(kind, "text/html") && !strings.HasPrefix(kind, "text/xml"):
		return false
	case r.policy.Records("user-agent") == nil:
		a.note(s.name + " is an HTML or XML page with no user-agent line, so it allows everything")
	default:
		a.note(s.name + " is an HTML or XML page, and only the lines that its markup leaves whole count")
	}
	return true
}

// noteSurprises says, once, why the verdicts from a file may not be those that were asked for.
func (a *app) noteSurprises(name string, r *reading) {
	text := ""
	switch {
	case r.isLoop:
		text = name + " redirects in a loop, which Google takes to mean that there is no file"
	case r.policy.Err() == nil && request.IsDenial(r.policy.Status()):
		text = name + " answers " + request.StatusText(r.policy.Status()) + ", which counts as no file; if that comes from a firewall, other crawlers may get rules"
	case r.google != nil && !a.hasAgent && r.google.Choose("googlebot") == "googlebot":
		text = `these verdicts are for "*", but Googlebot has rules of its own; add -agent Googlebot`
	}
	if text == "" || a.noted[text] {
		return
	}
	if a.noted == nil || len(a.noted) > maxNoted {
		a.noted = map[string]bool{}
	}
	a.noted[text] = true
	a.note(text)
}

const maxNoted = 10_000

func (r *reading) explain(agent, target string) robots.Decision {
	if r.google == nil {
		return r.policy.Explain(agent, target)
	}
	name := r.google.Choose(agent)
	allowed, by, err := r.google.Check(name, target)
	if err != nil {
		return robots.Decision{Err: err}
	}
	return robots.Decision{Allowed: allowed, Agent: name, Rule: robots.Record(by)}
}

// rules returns the rules, for questions about all paths at once.
func (r *reading) rules() *witness.File {
	if r.google != nil {
		return &r.google.File
	}
	if r.file == nil {
		r.file = witness.FromGroups(r.policy.Groups(), func(agent, target string) (bool, witness.Line) {
			d := r.policy.Explain(agent, target)
			return d.Allowed, witness.Line(d.Rule)
		})
	}
	return r.file
}
