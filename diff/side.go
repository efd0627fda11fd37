package diff

// This file prepares one agent's rules in one of the two files.

import (
	"iter"
	"slices"
	"strings"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/index"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/witness"
)

// A rule is an allow or disallow line that can match something.
type rule struct {
	robots.Record
	meaning
	site  string // if its value is a URL, what comes before the path
	host  string // of site
	head  string // what every path that it matches starts with
	globs []witness.Glob
}

// A meaning is the same for rules that say the same.
type meaning struct {
	allow   bool
	pattern string
}

func (m meaning) beats(other meaning) bool {
	return len(m.pattern) > len(other.pattern) || len(m.pattern) == len(other.pattern) && m.allow
}

// A side is the rules of one agent in one file.
type side struct {
	group robots.Group
	rules []*rule // in the file's order
	judge *witness.Judge
}

func recordsOf(g robots.Group) []robots.Record {
	records := slices.Concat(g.Records("allow"), g.Records("disallow"))
	if records == nil && !g.Allowed("/") { // the policy is closed
		return []robots.Record{{Key: "disallow", Value: "/"}}
	}
	slices.SortStableFunc(records, func(a, b robots.Record) int { return a.Line - b.Line })
	return records
}

func prepare(g robots.Group, records []robots.Record, b *witness.Budget) *side {
	s := &side{group: g}
	var indexed []index.Rule
	for _, record := range records {
		pattern, site := normal.Pattern(nil, record.Value)
		if pattern == "" {
			continue
		}
		r := &rule{Record: record, meaning: meaning{record.Key == "allow", pattern}, site: site, host: normal.HostPort(site)}
		r.head = pattern[:strings.IndexAny(pattern+"*", "*?$")]
		indexed = append(indexed, index.Rule{Value: record.Value, ID: len(s.rules), Allow: r.allow})
		s.rules = append(s.rules, r)
	}
	s.judge = witness.NewJudge(indexed, b)
	return s
}

// decide returns the rule that decides a witness on host, or nil.
func (s *side) decide(w string, host normal.Host, b *witness.Budget) *rule {
	rank := s.judge.Decide(w, host, b)
	if rank == 0 {
		return nil
	}
	return s.rules[rank.ID()]
}

func allows(r *rule) bool { return r == nil || r.allow }

// ownSite returns the site of the rules, among those written as URLs, that apply to a
// bare path. A Policy does not say where it came from, but its verdicts show it.
func (s *side) ownSite(b *witness.Budget) string {
	for _, r := range s.rules {
		if r.site == "" {
			continue
		}
		for _, g := range witness.Globs(r.pattern, false, b) {
			for _, filler := range []string{"x", "~", "%FF"} {
				path := strings.ReplaceAll(g.Witness(), witness.Unknown, filler)
				if s.judge.Charge(path, b) && s.group.Explain(path).Rule == r.Record {
					return r.site
				}
			}
		}
	}
	return ""
}

// A view is the rules of a side that hold on one host.
type view struct {
	*side
	host    normal.Host
	byHead  []*rule
	lengths []int // of the heads, each once
	has     map[meaning]bool
}

func (s *side) on(site string, b *witness.Budget) *view {
	v := &view{side: s, host: normal.HostOf(site), has: map[meaning]bool{}}
	for _, r := range s.rules {
		b.Spend(60 + len(r.pattern))
		if !v.has[r.meaning] && (r.site == "" || v.host.Is(r.host)) {
			v.has[r.meaning] = true
			v.byHead, v.lengths = append(v.byHead, r), append(v.lengths, len(r.head))
		}
	}
	slices.SortStableFunc(v.byHead, func(a, b *rule) int { return strings.Compare(a.head, b.head) })
	slices.Sort(v.lengths)
	v.lengths = slices.Compact(v.lengths)
	return v
}

// near yields the rules that could match a path which starts with head: those
// whose own head starts with it, or is a start of it.
func (v *view) near(head string) iter.Seq[*rule] {
	return func(yield func(*rule) bool) {
		from := func(start string, fits func(head, start string) bool) bool {
			i, _ := slices.BinarySearchFunc(v.byHead, start, func(r *rule, s string) int { return strings.Compare(r.head, s) })
			for ; i < len(v.byHead) && fits(v.byHead[i].head, start); i++ {
				if !yield(v.byHead[i]) {
					return false
				}
			}
			return true
		}
		for _, n := range v.lengths {
			if n < len(head) && !from(head[:n], func(head, start string) bool { return head == start }) {
				return
			}
		}
		from(head, strings.HasPrefix)
	}
}
