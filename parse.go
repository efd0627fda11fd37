package robots

// This file turns lines into a Policy. It does little more than copy: values go
// into one string and each record becomes 8 bytes. Patterns are read only when
// a check needs them, since most of a file is for other agents or other paths.

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/scan"
)

func (p *Policy) value(i uint32) string {
	start := uint32(0)
	if i > 0 {
		start = p.lines[i-1].End
	}
	return p.text[start:p.lines[i].End]
}

func (p *Policy) record(i uint32) Record {
	l := p.lines[i]
	r := Record{Line: l.Number(), Key: l.Kind().Key(), Value: p.value(i)}
	if l.Kind() == scan.Other {
		r.Key, r.Value, _ = strings.Cut(r.Value, ":")
	}
	return r
}

// A parser is scratch space, pooled so that a Policy is allocated once and at its final size.
type parser struct {
	scanner scan.Scanner
	packed  scan.Packed
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

// Parse reads a robots.txt. It never returns nil.
//
// Content never fails a parse: a line that cannot be read is skipped (RFC 9309
// section 2.3.1.5). The text is UTF-8, or UTF-16 with a byte order mark, and the
// first [MaxSize] bytes count. If r fails, [Policy.Err] reports it and the policy
// disallows everything, since the lost part could hold any rule. So it does if
// r holds gzip data, which would read as a file without rules.
func Parse(r io.Reader) *Policy {
	if r == nil {
		return failed(errors.New("nil reader"))
	}
	ps := parsers.Get().(*parser)
	p := ps.parse(r)
	ps.scanner.Release()
	parsers.Put(ps)
	return p
}

func (ps *parser) parse(r io.Reader) *Policy {
	s := &ps.scanner
	s.Reset(r)
	s.Pack(&ps.packed)
	if err := s.Err(); err != nil {
		return failed(err)
	}
	entries := ps.packed.Entries
	lines := make([]scan.Entry, len(entries)) // an empty slices.Clone would keep the scratch space alive
	copy(lines, entries)
	return &Policy{state: parsed, hasURLs: ps.packed.HasURLs, truncated: s.Truncated(), text: string(ps.packed.Text), lines: lines}
}

func failed(err error) *Policy {
	return &Policy{state: closed, err: fmt.Errorf("robots.txt is unreachable: %w", err)}
}

// groups finds the file's groups. One is a run of user-agent lines and what
// follows; only a rule ends the run (RFC 9309 section 2.2.4). Unless only
// is "", it leaves out all names but that one and "*".
func (p *Policy) groups(only string) agent.Table {
	mentions := make([]agent.Mention, 0, 32)
	open, hasRules := 0, false // the current group's first mention, and its state
	closeAt := func(end int) {
		for ; open < len(mentions); open++ {
			mentions[open].To = uint32(end)
		}
	}
	for i, l := range p.lines {
		if l.Kind() != scan.UserAgent {
			hasRules = hasRules || l.Kind().IsRule()
			continue
		}
		if hasRules {
			closeAt(i)
			hasRules = false
		}
		for token := range agent.Tokens(p.value(uint32(i))) {
			if only == "" || token == agent.Any || len(token) == len(only) && strings.EqualFold(token, only) {
				mentions = append(mentions, agent.Mention{Token: token, Span: agent.Span{From: uint32(i + 1)}})
			}
		}
	}
	closeAt(len(p.lines))
	return agent.NewTable(mentions)
}
