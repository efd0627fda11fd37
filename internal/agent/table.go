package agent

// This file maps each name in a file to spans of its lines. Lines are never
// copied per name: 15,000 names can share a group of 15,000 rules.

import (
	"cmp"
	"slices"
)

// A Span is the lines From up to To: those after a user-agent line in its
// group. Spans with the same To are of the same group.
type Span struct{ From, To uint32 }

// A Mention is a token on a user-agent line, with the lines that follow it.
type Mention struct {
	Token string
	Span
	key uint64 // sorts as compare does, up to the fifth byte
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
	size := 0
	for i := range mentions {
		m := &mentions[i]
		m.key, size = uint64(len(m.Token))<<40, size+len(m.Token)
		for j := range min(len(m.Token), 5) {
			m.key |= uint64(lower[m.Token[j]]) << (32 - 8*j)
		}
	}
	slices.SortFunc(mentions, func(a, b Mention) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return cmp.Or(compare(a.Token, b.Token), int(a.From)-int(b.From))
	})
	t := Table{
		initials: initial('M') | initial(' '), // after "Mozilla/", a quote or a blank, the token comes later
		names:    make([]name, 0, len(mentions)+1),
		spans:    make([]Span, 0, len(mentions)),
	}
	text := slices.Grow(make([]byte, 0, 256), size)
	for i, m := range mentions {
		if i == 0 || m.key != mentions[i-1].key || compare(m.Token, mentions[i-1].Token) != 0 {
			t.names = append(t.names, name{uint32(len(text)), uint32(len(t.spans))})
			t.initials |= initial(m.Token[0])
			text = append(text, m.Token...)
		} else if m.To == mentions[i-1].To {
			continue // the group named it before
		}
		t.spans = append(t.spans, m.Span)
	}
	for i, c := range text {
		text[i] = max(c, lower[c])
	}
	t.text, t.names = string(text), append(t.names, name{uint32(len(text)), uint32(len(t.spans))})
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

// Find returns the number of the first name that userAgent stands for, or -1.
func (t *Table) Find(userAgent string) int {
	var buf [1]string
	for _, token := range Names(&buf, userAgent) {
		if i := t.find(token); i >= 0 {
			return i
		}
	}
	return -1
}

func (t *Table) find(token string) int {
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
