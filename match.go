package robots

// This file is a check: choose the group, normalise the target, find the rule.

import (
	"github.com/robots/robots/internal/index"
	"github.com/robots/robots/internal/normal"
)

// Allowed reports whether agent may fetch path.
//
// The agent is a product token such as "FooBot", or a whole User-Agent header.
// The path is escaped and includes the query, as from [net/url.URL.RequestURI];
// an absolute URL will do too. The first of these that applies decides:
//
//  1. Any other kind of path, such as "example.com/a", is disallowed.
//  2. "/robots.txt" is allowed.
//  3. If the policy has an Err, the path is disallowed.
//  4. Among the rules of the agent's [Policy.Group], the longest pattern that
//     matches wins, and allow wins a tie.
//  5. The path is allowed.
//
// A path with dot segments, such as "/a/../b", must be allowed both as written
// and as a server resolves it.
func (p *Policy) Allowed(agent, path string) bool { return p.Group(agent).Allowed(path) }

// Explain is like [Policy.Allowed], and gives the reason.
func (p *Policy) Explain(agent, path string) Decision { return p.Group(agent).Explain(path) }

// Group returns the rules for the first of agents that the file names, or else
// those for "*", or else a Group that allows everything (RFC 9309 section 2.2.1).
// Tokens compare whole and ignoring case. A named group never falls back to
// "*", even when it has no rules.
func (p *Policy) Group(agents ...string) Group {
	if p == nil {
		return Group{}
	}
	return Group{p, p.file.Choose(agents)}
}

// Allowed is like [Policy.Allowed], for the group's agent.
func (g Group) Allowed(path string) bool {
	allowed, _, _ := g.decide(path)
	return allowed
}

// Explain is like [Policy.Explain], for the group's agent.
func (g Group) Explain(path string) Decision {
	allowed, rule, err := g.decide(path)
	d := Decision{Allowed: allowed, Err: err}
	if err == nil && !g.choice.IsNone() {
		d.Agent = g.policy.file.Name(g.choice)
	}
	if rule != 0 {
		d.Rule = g.policy.record(rule.ID())
	}
	return d
}

// decide is the one path of every check. It gives path its normal form, which
// most have already, and finds the rule.
func (g Group) decide(path string) (allowed bool, rule index.Rank, err error) {
	set := normal.SetOf(path)
	if set.IsPlain() && path != "" && path[0] == '/' {
		var t normal.Target
		t.Path, t.Folded, t.Bytes = path, path, set
		return g.findRule(&t, "")
	}
	return g.respellAndDecide(path)
}

func (g Group) respellAndDecide(path string) (allowed bool, rule index.Rank, err error) {
	var buf [512]byte // spares all but very long targets an allocation
	t, site, err := normal.ParseTarget(buf[:0], path)
	if err != nil {
		return false, 0, err
	}
	allowed, rule, err = g.findRule(&t, site)
	if allowed && t.Resolve() {
		if allowed, rule, err := g.findRule(&t, site); !allowed {
			return false, rule, err
		}
	}
	return allowed, rule, err
}

// findRule decides t. The site is what came before its path, if anything did.
func (g Group) findRule(t *normal.Target, site string) (allowed bool, rule index.Rank, err error) {
	p := g.policy
	switch {
	case t.Path == "/robots.txt": // RFC 9309 section 2.2.2
		return true, 0, nil
	case g.choice.IsNone():
		return p != nil && p.state == parsed, 0, p.Err()
	case p.file.HasURLs:
		if site == "" {
			site, _, _ = normal.SplitURL(p.url)
		}
		t.Host = normal.HostOf(site)
	}
	rule = p.file.Match(g.choice, t)
	return rule.Allows(), rule, nil
}
