package robots

// This file is a check, in the order of RFC 9309: choose the group (Group), normalise
// the target (decide), and find the longest rule that matches (findRule).
//
// A pattern matches from the target's first byte. A "*" takes any text, and a final
// "$" is the end. [index.Rule.Try] does that for one rule:
//
//	pattern   /shop/   *       .php   $
//	target    /shop/   a/b     .php        matches, with a length of 12
//	target    /shop/   a       .php   ?x   does not, since the target goes on
//
// That is all that a policy's first check needs. Later ones get the same answer
// faster from what names.go and indexes.go build, which a first reading can skip.

import (
	"strings"

	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/index"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/scan"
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
//
// "*" never stands for the token "__usage_ai-training", which names a use and no crawler. Package aipref reads its group.
func (p *Policy) Group(agents ...string) Group {
	if p == nil {
		return Group{}
	}
	uses := 0 // of agents, those that are the token for training
	for _, userAgent := range agents {
		if p.surelyLacks(userAgent) {
			continue
		}
		var buf [1]string
		tokens := agent.Names(&buf, userAgent)
		for _, token := range tokens {
			if g := p.groupNamed(token); g.name != "" {
				return g
			}
		}
		if agent.IsTraining(tokens[0]) {
			uses++
		}
	}
	if uses > 0 && uses == len(agents) {
		return Group{policy: p}
	}
	return p.groupForAny()
}

// hasName reports whether some user-agent line names token.
func (p *Policy) hasName(token string) bool {
	for i, e := range p.file.Entries {
		if e.Kind() == scan.UserAgent && agent.Mentions(p.file.Value(i), token) {
			return true
		}
	}
	return false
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
	if err == nil && g.name != "" {
		d.Agent = g.lowerName()
	}
	if rule != 0 {
		d.Rule = g.policy.record(rule.ID())
	}
	return d
}

// decide puts the target in normal form, which most are in already, and finds its rule.
func (g Group) decide(target string) (allowed bool, rule index.Rank, err error) {
	site, path := "", target
	if !strings.HasPrefix(target, "/") {
		site, path, _ = normal.SplitURL(target)
	}
	if set := normal.SetOf(path); set.IsPlain() && strings.HasPrefix(path, "/") {
		var t normal.Target
		t.Path, t.Folded, t.Bytes = path, path, set
		return g.findRule(&t, site)
	}
	return g.normaliseAndDecide(target)
}

func (g Group) normaliseAndDecide(target string) (allowed bool, rule index.Rank, err error) {
	var buf [512]byte // spares all but very long targets an allocation
	t, site, err := normal.ParseTarget(buf[:0], target)
	if err != nil {
		return false, 0, err
	}
	allowed, rule, err = g.findRule(&t, site)
	if allowed && t.Resolve() { // "/pub/../private" must be allowed as "/private" too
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
	case g.name == "":
		return p != nil && p.state == parsed, 0, p.Err()
	case p.file.HasURLs: // only a rule that is written as a URL needs the host
		if site == "" {
			site, _, _ = normal.SplitURL(p.url)
		}
		t.Host = normal.HostOf(site)
	}
	if indexes := g.indexesFor(t); indexes != nil {
		rule = indexes.match(t, nil)
	} else {
		rule = p.tryEachRule(g.name, t)
	}
	return rule.Allows(), rule, nil
}

// tryEachRule returns the best of name's rules that match t, or 0. It follows one
// group at a time, so it is not for a file that has a group within another.
func (p *Policy) tryEachRule(name string, t *normal.Target) (best index.Rank) {
	group := -1 // the last one that has the name
	for i, e := range p.file.Entries {
		switch kind := e.Kind(); {
		case kind == scan.UserAgent && e.Group() != group && agent.Mentions(p.file.Value(i), name):
			group = e.Group()
		case kind.IsRule() && e.Group() == group:
			best = max(best, index.Rule{Value: p.file.Value(i), ID: i, Allow: kind == scan.Allow}.Try(t))
		}
	}
	return best
}
