package agent

// This file maps each name in a file to spans of its lines. Lines are never
// copied per name: 15,000 names can share a group of 15,000 rules.

import (
	"cmp"
	"slices"
	"strings"
)

// A Span is the lines From up to To: those after a user-agent line in its
// group. Spans with the same To are of the same group.
type Span struct{ From, To uint32 }

// A Mention is a token on a user-agent line, with the lines that follow it.
type Mention struct {
	Token string
	Span
}

// A Table numbers the distinct names of a file from 0.
type Table struct {
	initials uint64 // one bit for each name's first character
	text     string // the names, in lower case
	names    []name // by length and then text; one more marks the end
	spans    []Span
}

// A name starts at these offsets and ends where the next one starts.
type name struct{ text, spans uint32 }

// NewTable returns the table of mentions, which it reorders.
func NewTable(mentions []Mention) Table {
	slices.SortFunc(mentions, func(a, b Mention) int {
		if c := compare(a.Token, b.Token); c != 0 {
			return c
		}
		return cmp.Compare(a.From, b.From)
	})
	mentions = slices.CompactFunc(mentions, func(a, b Mention) bool {
		return a.To == b.To && compare(a.Token, b.Token) == 0
	})
	isNew := func(i int) bool { return i == 0 || compare(mentions[i-1].Token, mentions[i].Token) != 0 }
	count, size := 0, 0
	for i, m := range mentions {
		if isNew(i) {
			count, size = count+1, size+len(m.Token)
		}
	}
	t := Table{names: make([]name, 0, count+1), spans: make([]Span, len(mentions))}
	t.initials = initial('M') | initial(' ') // after "Mozilla/" or a blank, the token comes later
	var text strings.Builder
	text.Grow(size)
	for i, m := range mentions {
		t.spans[i] = m.Span
		if !isNew(i) {
			continue
		}
		t.names = append(t.names, name{uint32(text.Len()), uint32(i)})
		t.initials |= initial(m.Token[0])
		for j := range len(m.Token) {
			text.WriteByte(cmp.Or(lower[m.Token[j]], m.Token[j]))
		}
	}
	t.names = append(t.names, name{uint32(size), uint32(len(mentions))})
	t.text = text.String()
	return t
}

func initial(c byte) uint64 { return 1 << (lower[c] & 63) }

// compare orders tokens by length and then by their lower case.
func compare(a, b string) int {
	if len(a) != len(b) {
		return len(a) - len(b)
	}
	for i := range len(a) {
		if x, y := lower[a[i]], lower[b[i]]; x != y {
			return int(x) - int(y)
		}
	}
	return 0
}

// Len returns the number of names.
func (t *Table) Len() int { return len(t.names) - 1 }

// Name returns name i, in lower case.
func (t *Table) Name(i int) string { return t.text[t.names[i].text:t.names[i+1].text] }

// Spans returns the lines that belong to name i, in the file's order.
func (t *Table) Spans(i int) []Span { return t.spans[t.names[i].spans:t.names[i+1].spans] }

// MayHave reports whether Find could succeed. Most files do not name the
// caller, and its first letter usually shows it.
func (t *Table) MayHave(userAgent string) bool {
	return userAgent != "" && t.initials&initial(userAgent[0]) != 0
}

// Find returns the number of the token in userAgent, or -1.
func (t *Table) Find(userAgent string) int {
	token := Token(userAgent)
	for lo, hi := 0, t.Len(); lo < hi; {
		mid := (lo + hi) / 2
		switch c := compare(t.Name(mid), token); {
		case c == 0:
			return mid
		case c < 0:
			lo = mid + 1
		default:
			hi = mid
		}
	}
	return -1
}
