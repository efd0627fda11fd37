package robots

// This file bounds the memory of a Policy before its tables and indexes are built.

import (
	"math/bits"
	"strings"
	"unsafe"

	"github.com/robots/robots/internal/index"
	"github.com/robots/robots/internal/scan"
)

// These are bytes of heap. TestSize holds them to the real figures.
const (
	errorBytes   = 128
	entryBytes   = 8
	tableBytes   = 128
	mentionBytes = 64 + 64 // with its places in chains and shared, and a link of a chain
	mapBytes     = 256
)

// Size returns the most bytes of memory that p may come to hold, for callers who
// keep many. It includes the indexes that checks build as they need them.
func (p *Policy) Size() int {
	if p == nil {
		return 0
	}
	size := int(unsafe.Sizeof(*p)) + len(p.url)
	if p.err != nil {
		size += errorBytes + 3*len(p.err.Error()) // each wrapper may hold a copy
	}
	if len(p.file.Entries) > 0 {
		built, merged := p.measure()
		size += len(p.file.Text) + entryBytes*len(p.file.Entries) + built + merged
	}
	return size + size/8 // the allocator rounds sizes up
}

// measure returns the most bytes of p's tables and shared indexes, and the room
// for its merged indexes, which is 0 if no name could need one.
func (p *Policy) measure() (built, merged int) {
	var sizer index.Sizer
	var kinds uint // one bit for each kind of preference
	table, names := tableBytes, map[int]int{}
	// A chain has an index for each set of names that holds its name. All but one of
	// those sets have other names too, so counting such groups bounds every chain.
	sets := 0
	for i, e := range p.file.Entries {
		kind, value := e.Kind(), p.file.Value(i)
		switch {
		case kind == scan.UserAgent:
			n := 1 + strings.Count(value, ",")
			table += n*mentionBytes + len(value)
			if before := names[e.Group()]; before < 2 && before+n >= 2 {
				sets++
			}
			names[e.Group()] += n
			sizer.Break()
		case kind.IsRule():
			if p.hasInnerGroups { // the rule before may be another group's
				sizer.Break()
			}
			sizer.Add(index.Rule{Value: value})
		case kind.IsPreference():
			sets++ // it may end a run of several names
			kinds |= 1 << kind
			value, _ = scan.CutPattern(value)
			sizer.Break()
			sizer.Add(index.Rule{Value: value, MayTie: true})
			sizer.Break()
		}
	}
	if sets >= maxChain {
		merged = sizer.Bytes()
	}
	return table + (table+mapBytes)*bits.OnesCount(kinds) + sizer.Bytes(), merged
}
