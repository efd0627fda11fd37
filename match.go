package robots

// This file chooses the group for an agent and the rule for a target.

import (
	"cmp"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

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
func (p *Policy) Group(agents ...string) Group {
	if p == nil || p.state != parsed {
		return Group{policy: p}
	}
	r := p.roster.Load()
	if r == nil {
		r = p.rosterFor(agents)
	}
	for _, a := range agents {
		if !r.names.MayHave(a) {
			continue
		}
		if i := r.names.Find(a); i >= 0 {
			return Group{p, r, i}
		}
	}
	if r.fallback < 0 {
		return Group{policy: p}
	}
	return Group{p, r, r.fallback}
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
	if g.roster != nil && err == nil {
		d.Agent = g.roster.names.Name(g.agent)
	}
	if rule != 0 {
		d.Rule = g.policy.record(rule.ID())
	}
	return d
}

func (g Group) spans() []agent.Span {
	if g.roster == nil {
		return nil
	}
	return g.roster.names.Spans(g.agent)
}

// decide is the one path of every check.
func (g Group) decide(path string) (allowed bool, rule index.Rank, err error) {
	if set := normal.SetOf(path); set.IsPlain() && path != "" && path[0] == '/' {
		var t normal.Target
		t.Path, t.Folded, t.Bytes = path, path, set
		if !normal.MayHaveDotSegment(path, set) {
			return g.decideNormal(&t, "")
		}
	}
	return g.respellAndDecide(path)
}

func (g Group) respellAndDecide(path string) (allowed bool, rule index.Rank, err error) {
	var buf [512]byte // spares all but very long targets an allocation
	t, site, err := normal.ParseTarget(buf[:0], path)
	if err != nil {
		return false, 0, err
	}
	allowed, rule, err = g.decideNormal(&t, site)
	if resolved, differs := t.Resolved(); allowed && differs {
		if allowed, rule, err := g.decideNormal(&resolved, site); !allowed {
			return false, rule, err
		}
	}
	return allowed, rule, err
}

func (g Group) decideNormal(t *normal.Target, site string) (allowed bool, rule index.Rank, err error) {
	p := g.policy
	switch {
	case t.Path == "/robots.txt": // RFC 9309 section 2.2.2
		return true, 0, nil
	case g.roster == nil:
		return p != nil && p.state == parsed, 0, p.Err()
	case p.hasURLs:
		if site == "" {
			site, _, _ = normal.SplitURL(p.url)
		}
		t.Host = normal.HostOf(site)
	}
	if x := g.roster.indexes[g.agent].Load(); x != nil {
		rule = x.Match(t)
	} else {
		rule = g.matchCold(t)
	}
	return rule.Allows(), rule, nil
}

// firstCheckWork bounds lines times target bytes for a check without an index.
const firstCheckWork = 1 << 20

// matchCold serves an agent that has no index yet. Many policies are asked only
// once, so the first check just tries each rule.
func (g Group) matchCold(t *normal.Target) (best index.Rank) {
	p := g.policy
	if len(t.Path) > firstCheckWork/len(p.lines) || g.roster.asked.Swap(true) {
		return g.index().Match(t)
	}
	for r := range g.rules() {
		best = max(best, r.Try(t))
	}
	return best
}

func (g Group) rules() iter.Seq[index.Rule] {
	return func(yield func(index.Rule) bool) {
		for _, s := range g.spans() {
			for i := s.From; i < s.To; i++ {
				kind := g.policy.lines[i].Kind()
				if kind.IsRule() && !yield(index.Rule{Value: g.policy.value(i), ID: i, Allow: kind == scan.Allow}) {
					return
				}
			}
		}
	}
}

// A roster is the agents that a file names, with the indexes built for them.
// Its size depends on the file alone, not on the names that callers ask about.
type roster struct {
	indexes  []atomic.Pointer[index.Index] // by agent
	fallback int                           // the agent "*", or -1
	names    agent.Table
	asked    atomic.Bool

	mu     sync.Mutex // held to build an index, never to use one
	owners []int      // the agents that indexes were built for
	weight int        // of those indexes
}

// rosterFor returns a roster that has those of agents that the file names. Many
// policies are asked only once, so the first leaves out the rest and is not kept.
func (p *Policy) rosterFor(agents []string) *roster {
	again := p.asked.Swap(true)
	if !again && len(agents) == 1 {
		var buf [1]string
		if names := agent.Names(&buf, agents[0]); len(names) == 1 {
			return newRoster(p.groups(cmp.Or(names[0], agent.Any)))
		}
	}
	r := newRoster(p.groups(""))
	r.asked.Store(again)
	p.roster.CompareAndSwap(nil, r)
	return p.roster.Load()
}

func newRoster(names agent.Table) *roster {
	r := &roster{names: names, indexes: make([]atomic.Pointer[index.Index], names.Len())}
	r.fallback = r.names.Find(agent.Any)
	return r
}

// lineWeight is a rule's weight besides the bytes of its value.
const lineWeight = 8

// index returns the agent's index. Agents with the same groups share one.
func (g Group) index() *index.Index {
	p, r := g.policy, g.roster
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, owner := range r.owners {
		if slices.EqualFunc(r.names.Spans(owner), g.spans(), func(a, b agent.Span) bool { return a.To == b.To }) {
			x := r.indexes[owner].Load()
			r.indexes[g.agent].Store(x)
			return x
		}
	}
	rules, weight := slices.Collect(g.rules()), 0
	for _, rule := range rules {
		weight += len(rule.Value) + lineWeight
	}
	// A file can give each of thousands of agents its own mix of large groups.
	// Past twice the file's weight, start again rather than keep them all.
	if r.weight+weight > max(2*(len(p.text)+lineWeight*len(p.lines)), 8<<10) {
		for i := range r.indexes {
			r.indexes[i].Store(nil)
		}
		r.owners, r.weight = nil, 0
	}
	x := index.New(rules)
	r.indexes[g.agent].Store(x)
	r.owners, r.weight = append(r.owners, g.agent), r.weight+weight
	return x
}
