// Package robots reads robots.txt files (RFC 9309) and tells a crawler which
// URLs it is asked to leave alone.
//
//	policy := robots.Parse(file)
//	if policy.Allowed("FooBot", u.RequestURI()) { ... }
//
// [Fetch] gets a site's file over HTTP. Package polite adds caching and pacing
// to any http.Client.
//
// A robots.txt is a request, not access authorisation: "allowed" settles
// neither a site's terms nor the law.
package robots

import (
	"errors"
	"fmt"

	"github.com/robots/robots/internal/display"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/internal/scan"
)

// MaxSize is how many bytes of a file are used: 500 KiB (RFC 9309 section 2.5).
const MaxSize = 512_000

// A Policy is what one robots.txt says. It never changes and is safe for
// concurrent use. A nil or zero Policy disallows everything and has an Err.
//
// A *Policy can be stored as text or JSON: see [Policy.MarshalText].
type Policy struct {
	state          state
	hasInnerGroups bool // some line is a group by itself, within another

	built lookups // see names.go

	file   scan.Records // empty unless the state is parsed
	status int
	url    string // where the file came from, if known
	err    error
}

type state uint8

const (
	unset  state = iota
	parsed       // the lines decide
	closed       // everything is disallowed
)

var errUnset = errors.New("robots: nil or zero Policy")

// AllowAll returns a policy that allows everything, as an empty file does.
func AllowAll() *Policy { return &Policy{state: parsed} }

// DisallowAll returns a policy that disallows everything but /robots.txt.
// Its Err is nil.
func DisallowAll() *Policy { return &Policy{state: closed} }

// Unreachable returns the policy for a site whose file the caller failed to fetch
// (RFC 9309 section 2.3.1.4). It disallows everything, whatever the status, and
// [Policy.Err] wraps cause. The status is 0 if none came; cause may be nil.
func Unreachable(robotsURL string, status int, cause error) *Policy {
	switch {
	case cause != nil:
	case status == 0:
		cause = errors.New("no response")
	default:
		cause = request.StatusError(status)
	}
	return &Policy{state: closed, url: robotsURL, status: status, err: fmt.Errorf("robots.txt is unreachable: %w", cause)}
}

// Status returns the HTTP status that the policy came with, or 0.
func (p *Policy) Status() int {
	if p == nil {
		return 0
	}
	return p.status
}

// Truncated reports whether the file went on past [MaxSize], or ended within a line at
// just that size, as it does behind an [io.LimitReader]. That is no error: the whole
// lines before the limit are used.
func (p *Policy) Truncated() bool { return p != nil && p.file.Truncated }

// Err returns why the file could not be read or fetched, or nil.
// A policy with an error disallows everything but /robots.txt.
func (p *Policy) Err() error {
	if p == nil || p.state == unset {
		return errUnset
	}
	return p.err
}

// A Group is the part of a [Policy] that applies to one agent: all the groups
// of the file that name it, merged. It is safe for concurrent use.
// The zero Group disallows everything.
type Group struct {
	policy  *Policy
	name    string // the token whose groups apply, or "" if none do
	indexes *chain // of its rules, if they were built when the Group was chosen
}

// A Record is a "key: value" line of a file.
type Record struct {
	Line  int    // from 1
	Key   string // in lower case and correctly spelt
	Value string // as written, less any comment and surrounding blanks
}

// A Decision is a verdict with its reason.
type Decision struct {
	Allowed bool
	Agent   string // the name of the group that applied, in lower case, such as "foobot" or "*"; empty if none did
	Rule    Record // the line that decided; zero if none did
	Err     error  // why no rules were consulted: a malformed target, or the policy's Err
}

// String describes d in one line that is safe to print: control characters
// from the site are escaped.
func (d Decision) String() string {
	word := display.Verdict(d.Allowed)
	switch {
	case d.Err != nil:
		return word + ": " + display.Safe(d.Err.Error())
	case d.Rule.Line != 0:
		return word + " by " + display.Safe(display.Rule(d.Rule.Line, d.Rule.Key, d.Rule.Value, d.Agent))
	case d.Allowed:
		return word + ": " + display.NoRule
	}
	return word + ": the policy allows nothing"
}
