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
	HasURLs bool // some rule may be a URL
	Text    string
	Entries []Entry
}

// Value returns the value of record i. That of an Other is preceded by its key,
// in lower case, and a colon.
func (r *Records) Value(i int) string {
	start := uint32(0)
	if i > 0 {
		start = r.Entries[i-1].end
	}
	return r.Text[start:r.Entries[i].end]
}

// An Entry is a record less its value.
type Entry struct {
	end  uint32 // of the value
	info uint32 // line number << 8 | kind
}

// Kind returns the kind of record.
func (e Entry) Kind() Kind { return Kind(e.info) }

// Number returns the record's line number.
func (e Entry) Number() int { return int(e.info >> 8) }
