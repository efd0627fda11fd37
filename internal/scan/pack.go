package scan

// This file reads a whole file into Records.
//
// Scanner.Next can read any line, but nearly all are of a few plain shapes. So a
// tighter loop takes all the buffered lines at once. It seeks only LF, compares
// a line's first eight bytes as one number, and leaves the unusual to Line.split:
//
//	Disallow: /cart        starts with "disallow" and ':', so "/cart" is copied
//	<p>Not found</p>       no key starts with '<', so it is skipped
//	Disallow : /a # old    goes to Line.split

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"sync"
	"unicode/utf8"
)

// A packer is scratch space, pooled so that Records are allocated once and at their final size.
type packer struct {
	Scanner
	packed
}

// packed is what a packer has made of the file so far.
type packed struct {
	text    []byte
	entries []Entry

	hasURLs, hasJoinedLines bool
}

var packers = sync.Pool{New: func() any { return new(packer) }}

// Read sets r to the records of file.
func (r *Records) Read(file io.Reader) error {
	p := packers.Get().(*packer)
	p.Reset(file)
	p.packed = packed{text: p.text[:0], entries: p.entries[:0]}
	fast := p.packBuffered()
	for p.Next() {
		p.addLine()
		fast = fast && p.packBuffered()
	}
	err := p.Err()
	if err == nil {
		entries := make([]Entry, len(p.entries)) // an empty slices.Clone would keep the scratch space alive
		copy(entries, p.entries)
		*r = Records{p.hasURLs, p.hasJoinedLines, p.Truncated(), string(p.text), entries}
	}
	p.Scanner = Scanner{buf: p.buf} // the pool must not hold on to the reader
	packers.Put(p)
	return err
}

// addLine adds the current record and any others on its line.
func (p *packer) addLine() {
	for ; ; p.split(p.rest) {
		if p.Kind == Other {
			for _, c := range p.Key {
				p.text = append(p.text, lower(c))
			}
			p.text = append(p.text, ':')
		}
		if p.Kind >= Other {
			p.hasURLs = p.hasURLs || p.Kind.IsRule() && len(p.Value) > 0 && lower(p.Value[0]) == 'h'
			p.text = append(p.text, p.Value...)
			p.endRecord(p.Kind)
		}
		if len(p.rest) == 0 {
			return
		}
		p.hasJoinedLines = true
	}
}

// endRecord adds the entry for a record whose value is the last in p.text.
func (p *packer) endRecord(kind Kind) {
	p.entries = append(p.entries, newEntry(kind, len(p.text), p.Number))
}

// packBuffered packs the buffered lines that end in LF. A CR without an LF ends a
// line too, which packLines does not notice. So if there turn out to be more CRs than
// CRLFs, it undoes its work and returns false, and Scanner.Next reads the rest of the file.
func (p *packer) packBuffered() bool {
	p.lineEnd()
	if p.lf == len(p.buf) {
		return true
	}
	before, pos, number, hash := p.packed, p.pos, p.Number, p.hash
	p.text = slices.Grow(p.text, len(p.buf)+slack)
	crlfs := p.packLines()
	if p.cr < p.pos && bytes.Count(p.buf[p.cr:p.pos], []byte("\r")) != crlfs {
		p.packed, p.pos, p.Number, p.hash = before, pos, number, hash
		return false
	}
	return true
}

// slack is the spare capacity that lets a short line be read and copied in whole words.
const slack = 64

// load returns the first eight bytes of b as one number, with the first of them lowest.
func load(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

// lowerBit is all that a lower-case ASCII letter has and its capital lacks.
const lowerBit = 0x20

// packLines packs each buffered line that ends in LF, and returns how many ended in CRLF.
// It may look past the end of a short line, but a key cannot match there, since none holds a line end.
func (p *packer) packLines() (crlfs int) {
	for {
		start := p.pos
		n := bytes.IndexByte(p.buf[start:], '\n')
		if n < 0 {
			return crlfs
		}
		line := p.buf[start : start+n]
		p.pos += n + 1
		p.Number++
		if n > 0 && line[n-1] == '\r' {
			line = line[:n-1]
			crlfs++
		}
		for len(line) > 0 && line[len(line)-1] == ' ' {
			line = line[:len(line)-1]
		}
		if len(line) == 0 {
			continue
		}
		head := (*[slack]byte)(line[:slack])
		kind, at := Blank, 0 // where the value starts
		switch {
		case load(head[:])|lowerBit == load([]byte("disallow")) && head[8] == ':':
			kind, at = Disallow, len("disallow:")
		case head[0]|lowerBit == 'a' && string(head[1:6]) == "llow:":
			kind, at = Allow, len("allow:")
		case head[0]|lowerBit == 'u' && string(head[1:5]) == "ser-" && head[5]|lowerBit == 'a' && string(head[6:11]) == "gent:":
			kind, at = UserAgent, len("user-agent:")
		case load(head[:])|lowerBit == load([]byte("sitemap:")):
			kind, at = Sitemap, len("sitemap:")
		case !mayBeRecord(line):
			continue
		}
		if head[at] == ' ' {
			at++
		}
		if p.hash < start {
			p.hash = find(p.buf, start, '#')
		}
		// The long way is for other keys, comments, stray blanks and URLs as rules.
		first := head[at]
		if kind == Blank || at > len(line) || p.hash < start+len(line) || !isVisible(line[len(line)-1]) ||
			first != '/' && (!isVisible(first) || first|lowerBit == 'h' && kind.IsRule()) ||
			kind == UserAgent && mayHoldColon(line[at:]) {
			p.split(p.uncommented(start, start+len(line)))
			p.addLine()
			continue
		}
		value, used := line[at:], len(p.text)
		if len(value) <= 32 { // a copy of a fixed size needs no call, which saves a tenth of Parse
			to, from := (*[32]byte)(p.text[used:used+32]), (*[32]byte)(value[:32])
			*(*[16]byte)(to[:]), *(*[16]byte)(to[16:]) = [16]byte(from[:]), [16]byte(from[16:])
			p.text = p.text[:used+len(value)]
		} else {
			p.text = append(p.text, value...)
		}
		p.endRecord(kind)
	}
}

// mayHoldColon reports whether value has a ':', or a byte beyond ASCII that could be
// part of a wide colon. A user-agent line without one has no second record on it.
func mayHoldColon(value []byte) bool {
	for _, c := range value {
		if c == ':' || c >= utf8.RuneSelf {
			return true
		}
	}
	return false
}

// mayBeRecord reports whether a key could start at line's first byte after any
// indentation. Most lines of an HTML page fail this, and so do comments.
func mayBeRecord(line []byte) bool {
	for _, c := range line {
		if c > ' ' {
			return isKey[c] || c >= utf8.RuneSelf
		}
	}
	return false
}
