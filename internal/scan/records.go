package scan

// This file is how a parsed file is kept: the values end to end in one string,
// and 8 bytes for each record. Patterns are read only when a check needs them,
// since most of a file is for other agents or other paths.
//
//	User-agent: *         Text      */cart/cart/helphost:a.test
//	Disallow: /cart       Entries   end 1, line 1, UserAgent
//	# A comment                     end 6, line 2, Disallow
//	Allow: /cart/help               end 16, line 4, Allow
//	Host: a.test                    end 27, line 5, Other

// Records are the records of a file.
type Records struct {
	HasURLs        bool // some rule may be a URL
	HasJoinedLines bool // some line holds several records
	Truncated      bool // the file went on past MaxSize
	Text           string
	Entries        []Entry
}

// Value returns the value of record i. That of an Other is preceded by its key,
// in lower case, and a colon.
func (r *Records) Value(i int) string {
	start := 0
	if i > 0 {
		start = r.Entries[i-1].end()
	}
	return r.Text[start:r.Entries[i].end()]
}

// An Entry is a record less its value. From the top it packs the number of its
// group (16 bits), that of its line (20), where its value ends (24) and its kind (4).
// No file within MaxSize needs more.
type Entry uint64

func newEntry(kind Kind, end, line int) Entry { return Entry(line)<<28 | Entry(end)<<4 | Entry(kind) }

func (e Entry) end() int { return int(e >> 4 & (1<<24 - 1)) }

// Kind returns the kind of record.
func (e Entry) Kind() Kind { return Kind(e & 15) }

// Line returns the record's line number.
func (e Entry) Line() int { return int(e >> 28 & (1<<20 - 1)) }

// Group returns the number that InGroup gave, or 0.
func (e Entry) Group() int { return int(e >> 48) }

// InGroup returns e, which has no group yet, with the given one.
func (e Entry) InGroup(group int) Entry { return e | Entry(group)<<48 }
