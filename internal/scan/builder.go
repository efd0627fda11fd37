package scan

// This file puts together Records that were stored one by one.

import (
	"slices"
	"strings"
)

// No file within MaxSize goes past these, and all that is built on Records relies on that.
const (
	maxRecords = MaxSize/len("a:\n") + 1
	maxText    = MaxSize * 3 / 2 // as when UTF-16 becomes UTF-8
	maxAgents  = 1<<16 - 1       // an Entry has 16 bits for its group
)

// A Builder makes Records. The zero Builder has none.
type Builder struct {
	packer
	agents int
}

// Add adds the next record, and reports false if no file could have had it.
func (b *Builder) Add(line int, key, value string) bool {
	isKey := key != "" && keyEnd([]byte(key), 0) == len(key)
	if !isKey || strings.ContainsAny(value, "\r\n#") || line < max(b.Number, 1) || line > MaxSize {
		return false
	}
	b.hasJoinedLines = b.hasJoinedLines || line == b.Number
	b.Line = Line{Number: line, Kind: KindOf([]byte(key)), Key: []byte(key), Value: []byte(value)}
	b.addLine()
	if b.Kind == UserAgent {
		b.agents++
	}
	return len(b.entries) <= maxRecords && len(b.text) <= maxText && b.agents <= maxAgents
}

// Records returns those that were added.
func (b *Builder) Records(truncated bool) Records {
	return Records{b.hasURLs, b.hasJoinedLines, truncated, string(b.text), slices.Clone(b.entries)}
}
