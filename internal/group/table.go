package group

// This file lists where each name stands in a file. Records are never copied
// for each name: 15,000 names can share a group of 15,000 rules.

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/scan"
)

// A mention is a name on a user-agent line, with the records that follow it in its group.
type mention struct {
	name     string // in lower case
	from, to uint32
	audience uint32 // the same for groups that have the same names
	delay    uint32 // the name's first valid Crawl-delay record, or 0
}

// A table is the mentions of a file, by name and then in the file's order. Its
// size depends on the file alone, not on the names that callers ask about.
type table struct {
	mentions []mention
	chains   []atomic.Pointer[chain] // for each name, at the place that search gives
	records  *scan.Records

	// Preferences end a run of user-agent lines too, so their groups differ from
	// those of rules. Each kind that the file has gets a table of its own.
	kind        scan.Kind // what is indexed; Disallow stands for all rules
	preferences map[scan.Kind]*table

	mu     sync.Mutex    // held to build an index, never to use one
	shared []*chain      // by audience
	room   *atomic.Int64 // bytes left for merged indexes, in all of a file's tables
}

// names returns the table for rules, which it builds if need be.
func (f *File) names() *table {
	if f.table.Load() == nil {
		f.buildTable()
	}
	return f.table.Load()
}

func (f *File) buildTable() {
	_, _, bytes := measure(&f.Records)
	room := new(atomic.Int64)
	room.Store(int64(bytes))
	t := newTable(&f.Records, scan.Disallow, room)
	absent := ^uint64(0)
	for _, m := range t.mentions {
		absent &^= agent.Initial(m.name)
	}
	f.table.CompareAndSwap(nil, t)
	f.absent.Store(absent)
}

func newTable(records *scan.Records, indexed scan.Kind, room *atomic.Int64) *table {
	t := &table{records: records, kind: indexed, room: room}
	var found []mention
	delays := map[string]uint32{}
	open, undelayed := 0, 0 // the first mentions that still lack an end, and a delay
	endGroup := func(end int) {
		for ; open < len(found); open++ {
			found[open].to = uint32(end)
		}
		undelayed = open
	}
	inRun := false
	for i, e := range records.Entries {
		kind := e.Kind()
		switch {
		case kind == scan.UserAgent:
			if !inRun {
				endGroup(i)
			}
			inRun = true
			for token := range agent.Tokens(records.Value(i)) {
				found = append(found, mention{name: strings.ToLower(token), from: uint32(i + 1)})
			}
		case kind == scan.CrawlDelay:
			_, valid := scan.Delay(records.Value(i))
			for ; valid && undelayed < len(found); undelayed++ {
				name := found[undelayed].name
				delays[name] = cmp.Or(delays[name], uint32(i))
			}
		case kind.IsRule(), kind.IsPreference() && indexed.IsPreference():
			inRun = false
		case kind.IsPreference() && t.preferences[kind] == nil:
			if t.preferences == nil {
				t.preferences = map[scan.Kind]*table{}
			}
			t.preferences[kind] = newTable(records, kind, room)
		}
	}
	endGroup(len(records.Entries))

	slices.SortFunc(found, func(a, b mention) int { return cmp.Or(agent.Compare(a.name, b.name), int(a.from)-int(b.from)) })
	t.mentions = slices.Clone(slices.CompactFunc(found, func(a, b mention) bool { return a.to == b.to && a.name == b.name }))
	for i, m := range t.mentions {
		t.mentions[i].delay = delays[m.name]
	}
	t.chains, t.shared = make([]atomic.Pointer[chain], len(t.mentions)), make([]*chain, len(t.mentions))
	t.setAudiences()
	return t
}

// search returns the place of a mention of token, the same one each time, or -1.
func (t *table) search(token string) int {
	for lo, hi := 0, len(t.mentions); lo < hi; {
		mid := (lo + hi) / 2
		order := agent.Compare(t.mentions[mid].name, token)
		switch {
		case order == 0:
			return mid
		case order < 0:
			lo = mid + 1
		default:
			hi = mid
		}
	}
	return -1
}

// mentionsOf returns all the mentions of the name that stands at a place.
func (t *table) mentionsOf(place int) []mention {
	from, to, name := place, place, t.mentions[place].name
	for from > 0 && t.mentions[from-1].name == name {
		from--
	}
	for to < len(t.mentions) && t.mentions[to].name == name {
		to++
	}
	return t.mentions[from:to]
}

// RecordsOf returns the numbers of the records of the given kind that belong
// to c, which must not be none.
func (f *File) RecordsOf(c Choice, kind scan.Kind) (numbers []int) {
	t := cmp.Or(f.names().preferences[kind], f.names())
	for _, m := range t.mentionsOf(t.search(c.name)) {
		for i := int(m.from); i < int(m.to); i++ {
			if f.Entries[i].Kind() == kind {
				numbers = append(numbers, i)
			}
		}
	}
	return numbers
}

// CrawlDelay returns the first valid Crawl-delay of c, which must not be none, or 0.
func (f *File) CrawlDelay(c Choice) (d time.Duration) {
	t := f.names()
	if i := t.mentions[t.search(c.name)].delay; i != 0 {
		d, _ = scan.Delay(f.Value(int(i)))
	}
	return d
}
