package group

// This file bounds the memory of a File before its table and indexes are built.

import (
	"math/bits"
	"strings"

	"github.com/robots/robots/internal/index"
	"github.com/robots/robots/internal/scan"
)

// Bytes of heap. The root package's tests hold Size to the real figures.
const (
	entryBytes   = 8
	tableBytes   = 128
	mentionBytes = 56 + 64 // with its places in chains and shared, and a link of a chain
	mapBytes     = 256
)

// Size returns the most bytes that f can come to hold, besides the struct itself.
func (f *File) Size() int {
	tables, indexes, room := measure(&f.Records)
	return len(f.Text) + entryBytes*len(f.Entries) + tables + indexes + room
}

// measure returns the most bytes of a file's tables, and of its shared indexes.
// The room for merged indexes is as much again, if any name could need one.
func measure(records *scan.Records) (tables, indexes, room int) {
	var sizer index.Sizer
	var kinds uint                          // one bit for each kind of preference
	table, names, lists := tableBytes, 0, 0 // lists counts the groups of several names
	for i, e := range records.Entries {
		kind, value := e.Kind(), records.Value(i)
		switch {
		case kind == scan.UserAgent:
			n := 1 + strings.Count(value, ",")
			table += n*mentionBytes + len(value)
			if names < 2 && names+n >= 2 {
				lists++
			}
			names += n
			sizer.Break()
		case kind.IsRule():
			names = 0
			sizer.Add(index.Rule{Value: value})
		case kind.IsPreference():
			lists++ // it may end a run of several names
			kinds |= 1 << kind
			value, _ = scan.CutPattern(value)
			sizer.Break()
			sizer.Add(index.Rule{Value: value, MayTie: true})
			sizer.Break()
		}
	}
	if lists >= maxChain { // only one of a name's audiences can be that name alone
		room = sizer.Bytes()
	}
	return table + (table+mapBytes)*bits.OnesCount(kinds), sizer.Bytes(), room
}
