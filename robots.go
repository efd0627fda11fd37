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
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/safe"
	"github.com/robots/robots/internal/scan"
)

// MaxSize is how many bytes of a file are used (RFC 9309 section 2.5).
const MaxSize = 500 << 10

// A Policy is what one robots.txt says. It never changes and is safe for
// concurrent use. A nil or zero Policy disallows everything and has an Err.
type Policy struct {
	roster    atomic.Pointer[roster] // of all agents; built by the second question
	asked     atomic.Bool
	state     state
	hasURLs   bool // some rule may be a URL
	truncated bool
	status    int

	text  string // the values of lines, end to end
	lines []scan.Entry
	url   string // where the file came from, if known
	err   error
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

// Status returns the HTTP status that the policy came with, or 0.
func (p *Policy) Status() int {
	if p == nil {
		return 0
	}
	return p.status
}

// Truncated reports whether the file went on past [MaxSize]. That is no error:
// the whole lines before the limit are used.
func (p *Policy) Truncated() bool { return p != nil && p.truncated }

// Err returns why the file could not be read or fetched, or nil.
// A policy with an error disallows everything but /robots.txt.
func (p *Policy) Err() error {
	if p == nil || p.state == unset {
		return errUnset
	}
	return p.err
}

// Records returns the file's lines that have the given key, in order, whatever
// their group. The key may be in any letter case, and may be any key: "host",
// "clean-param", "user-agent", "disallow".
func (p *Policy) Records(key string) []Record {
	if p == nil {
		return nil
	}
	return p.appendRecords(nil, key, 0, uint32(len(p.lines)))
}

func (p *Policy) appendRecords(records []Record, key string, from, to uint32) []Record {
	kind := scan.KindOf([]byte(key))
	for i := from; i < to; i++ {
		if p.lines[i].Kind() != kind {
			continue
		}
		if r := p.record(i); kind != scan.Other || strings.EqualFold(r.Key, key) {
			records = append(records, r)
		}
	}
	return records
}

// Sitemaps returns the URLs of the file's Sitemap lines, in order and without
// duplicates. A relative one is resolved if the file's own URL is known.
func (p *Policy) Sitemaps() []string {
	var urls []string
	seen := map[string]bool{"": true}
	for _, r := range p.Records("sitemap") {
		if u := p.resolve(r.Value); !seen[u] {
			seen[u] = true
			urls = append(urls, u)
		}
	}
	return urls
}

func (p *Policy) resolve(ref string) string {
	if _, _, absolute := normal.SplitURL(ref); absolute || ref == "" || p.url == "" {
		return ref
	}
	u, err := url.Parse(p.url)
	if err == nil {
		u, err = u.Parse(ref)
	}
	if err != nil {
		return ref
	}
	return u.String()
}

// A Group is the part of a [Policy] that applies to one agent: all the groups
// of the file that name it, merged. It is safe for concurrent use.
// The zero Group disallows everything.
type Group struct {
	policy *Policy
	roster *roster // nil if no group applies
	agent  int     // in roster
}

// Records is like [Policy.Records], for the lines that follow the agent's
// user-agent line within a group. Once the agent has a Content-Usage or
// Content-Signal record, those after the next user-agent line are not its own.
func (g Group) Records(key string) []Record {
	var records []Record
	for _, s := range g.spans() {
		if scan.KindOf([]byte(key)).IsPreference() {
			records = g.appendPreferences(records, key, s)
		} else {
			records = g.policy.appendRecords(records, key, s.From, s.To)
		}
	}
	return records
}

func (g Group) appendPreferences(records []Record, key string, s agent.Span) []Record {
	own, hasOne := true, false
	for i := s.From; i < s.To; i++ {
		switch kind := g.policy.lines[i].Kind(); {
		case kind == scan.UserAgent:
			own, hasOne = own && !hasOne, false
			for token := range agent.Tokens(g.policy.value(i)) {
				own = own || strings.EqualFold(token, g.roster.names.Name(g.agent))
			}
		case kind.IsPreference() && own:
			records, hasOne = g.policy.appendRecords(records, key, i, i+1), true
		}
	}
	return records
}

// CrawlDelay returns the agent's first valid Crawl-delay, or 0.
// The site chooses it, so it can be as long as a Duration allows.
func (g Group) CrawlDelay() time.Duration {
	for _, s := range g.spans() {
		for i := s.From; i < s.To; i++ {
			if g.policy.lines[i].Kind() != scan.CrawlDelay {
				continue
			}
			if d, ok := scan.Delay(g.policy.value(i)); ok {
				return d
			}
		}
	}
	return 0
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
	Agent   string // the token whose rules applied, in lower case; "*"; or "" if none did or Err is set
	Rule    Record // the line that decided; zero if none did
	Err     error  // why no rules were consulted: a malformed target, or the policy's Err
}

// String describes d in one line that is safe to print: control characters
// from the site are escaped.
func (d Decision) String() string {
	verdict := "disallowed"
	if d.Allowed {
		verdict = "allowed"
	}
	switch {
	case d.Err != nil:
		return verdict + ": " + safe.Text(d.Err.Error())
	case d.Rule.Line != 0:
		return safe.Text(fmt.Sprintf("%s by line %d (%s: %s) for user-agent %s", verdict, d.Rule.Line, d.Rule.Key, d.Rule.Value, d.Agent))
	case d.Allowed:
		return verdict + ": no rule applies"
	}
	return verdict + ": the policy allows nothing"
}
