package robots

// This file turns a reader into a Policy.

import (
	"errors"
	"io"
)

// Parse reads a robots.txt. It never returns nil.
//
// Content never fails a parse: a line that cannot be read is skipped (RFC 9309
// section 2.3.1.5). The text is UTF-8, or UTF-16 with a byte order mark, and the
// first [MaxSize] bytes count. If r fails, [Policy.Err] reports it and the policy
// disallows everything, since the lost part could hold any rule. So it does if
// r holds gzip data, which would read as a file without rules.
func Parse(r io.Reader) *Policy {
	if r == nil {
		return Unreachable("", 0, errors.New("nil reader"))
	}
	p := &Policy{state: parsed}
	truncated, err := p.file.Read(r)
	if err != nil {
		return Unreachable("", 0, err)
	}
	p.truncated = truncated
	return p
}
