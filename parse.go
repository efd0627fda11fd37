package robots

// This file turns lines into a Policy. It does little more than copy: values go
// into one string and each record becomes 8 bytes. Patterns are read only when
// a check needs them, since most of a file is for other agents or other paths.

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/scan"
)

// A line is a record of the file. Its value runs from the end of the line
// before to end; that of a scan.Other is preceded by its key and a colon.
type line struct {
	end  uint32
	info uint32 // line number << 8 | kind
}

func (l line) kind() scan.Kind { return scan.Kind(l.info) }

func (p *Policy) value(i uint32) string {
	start := uint32(0)
	if i > 0 {
		start = p.lines[i-1].end
	}
	return p.text[start:p.lines[i].end]
}

func (p *Policy) record(i uint32) Record {
	l := p.lines[i]
	r := Record{Line: int(l.info >> 8), Key: l.kind().Key(), Value: p.value(i)}
	if l.kind() == scan.Other {
		r.Key, r.Value, _ = strings.Cut(r.Value, ":")
	}
	return r
}

// A parser is scratch space, pooled so that a Policy is allocated once and at its final size.
type parser struct {
	scanner scan.Scanner
	text    []byte
	lines   []line
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

// Parse reads a robots.txt. It never returns nil.
//
// Content never fails a parse: a line that cannot be read is skipped (RFC 9309
// section 2.3.1.5). The text is UTF-8, or UTF-16 with a byte order mark, and the
// first [MaxSize] bytes count. If r fails, [Policy.Err] reports it and the policy
// disallows everything, since the lost part could hold any rule.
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
	s, text, lines, hasURLs := &ps.scanner, ps.text[:0], ps.lines[:0], false
	for s.Reset(r); s.Next(); {
		switch s.Kind {
		case scan.Blank, scan.Unreadable:
			continue
		case scan.Other:
			text = append(append(text, bytes.ToLower(s.Key)...), ':')
		case scan.Allow, scan.Disallow:
			hasURLs = hasURLs || len(s.Value) > 0 && s.Value[0]|0x20 == 'h'
		}
		text = append(text, s.Value...)
		lines = append(lines, line{uint32(len(text)), uint32(s.Number)<<8 | uint32(s.Kind)})
	}
	ps.text, ps.lines = text, lines
	if err := s.Err(); err != nil {
		return failed(err)
	}
	p := &Policy{state: parsed, hasURLs: hasURLs, truncated: s.Truncated()}
	if len(lines) > 0 { // an empty clone would keep the scratch space alive
		p.text, p.lines = string(text), slices.Clone(lines)
	}
	return p
}

func failed(err error) *Policy {
	return &Policy{state: closed, err: fmt.Errorf("robots.txt is unreachable: %w", err)}
}

// groups finds the file's groups. One is a run of user-agent lines and what
// follows; only a rule ends the run (RFC 9309 section 2.2.4).
func (p *Policy) groups() agent.Table {
	mentions := make([]agent.Mention, 0, 32)
	open, hasRules := 0, false // the current group's first mention, and its state
	closeAt := func(end int) {
		for ; open < len(mentions); open++ {
			mentions[open].To = uint32(end)
		}
	}
	for i, l := range p.lines {
		if l.kind() != scan.UserAgent {
			hasRules = hasRules || l.kind().IsRule()
			continue
		}
		if hasRules {
			closeAt(i)
			hasRules = false
		}
		for token := range agent.Tokens(p.value(uint32(i))) {
			mentions = append(mentions, agent.Mention{Token: token, Span: agent.Span{From: uint32(i + 1)}})
		}
	}
	closeAt(len(p.lines))
	return agent.NewTable(mentions)
}
