package scan

// This file packs a file's records: the values end to end, and 8 bytes for each.
//
// Scanner.Next can read any line, but nearly all are either "Disallow: /x" or
// plainly no record, such as a comment or HTML. A tighter loop takes all the
// buffered lines at once, seeking only LF and reading eight bytes at a time.

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"
)

// An Entry is a packed record. Its value runs from the End of the entry before.
// That of an Other is preceded by its key, in lower case, and a colon.
type Entry struct {
	End  uint32
	info uint32 // line number << 8 | kind
}

func entry(end, number int, kind Kind) Entry {
	return Entry{uint32(end), uint32(number)<<8 | uint32(kind)}
}

// Kind returns the kind of record.
func (e Entry) Kind() Kind { return Kind(e.info) }

// Number returns the record's line number.
func (e Entry) Number() int { return int(e.info >> 8) }

// Packed is the records of a file.
type Packed struct {
	Text    []byte
	Entries []Entry
	HasURLs bool // some rule may be a URL
}

// Pack replaces the contents of p with the rest of the file's records.
func (s *Scanner) Pack(p *Packed) {
	*p = Packed{Text: p.Text[:0], Entries: p.Entries[:0]}
	for fast := true; ; {
		fast = fast && s.packBuffered(p)
		if !s.Next() {
			return
		}
		p.addAll(&s.Line)
	}
}

// addAll adds the record in l and any others on its line.
func (p *Packed) addAll(l *Line) {
	p.add(l)
	for len(l.rest) > 0 {
		l.split(l.rest)
		p.add(l)
	}
}

func (p *Packed) add(l *Line) {
	text := p.Text
	switch l.Kind {
	case Blank, Unreadable:
		return
	case Other:
		text = append(append(text, l.Key...), ':')
		for i := len(p.Text); i < len(text); i++ {
			text[i] = lower(text[i])
		}
	case Allow, Disallow:
		p.HasURLs = p.HasURLs || len(l.Value) > 0 && lower(l.Value[0]) == 'h'
	}
	p.Text = append(text, l.Value...)
	p.Entries = append(p.Entries, entry(len(p.Text), l.Number, l.Kind))
}

// packBuffered packs the buffered lines that end in LF. It does so hoping that
// no CR stands alone; if a count shows otherwise, it undoes that and returns false.
func (s *Scanner) packBuffered(p *Packed) bool {
	if s.lineEnd(); s.lf == len(s.buf) {
		return true
	}
	before, pos, number, hash := *p, s.pos, s.Number, s.hash
	p.Text = slices.Grow(p.Text, len(s.buf)-pos+slack)
	crlfs := s.packLines(p)
	if s.cr < s.pos && bytes.Count(s.buf[s.cr:s.pos], []byte("\r")) != crlfs {
		*p, s.pos, s.Number, s.hash = before, pos, number, hash
		return false
	}
	return true
}

// slack is the spare capacity that lets a short line be read and copied in whole words.
const slack = 64

// Each byte of these holds the same value.
const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
	lowerBit = 0x20 * eachByte
)

func load(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

func (s *Scanner) packLines(p *Packed) (crlfs int) {
	for {
		line := s.buf[s.pos:] // and what follows it
		n := bytes.IndexByte(line, '\n')
		if n < 0 {
			return crlfs
		}
		pos := s.pos
		s.pos += n + 1
		s.Number++
		if n == 0 {
			continue
		}
		last := line[n-1]
		if last == '\r' {
			if crlfs, n = crlfs+1, n-1; n == 0 {
				continue
			}
			last = line[n-1]
		}
		head := (*[slack]byte)(line[:slack])
		var kind Kind
		var start uint8 // of the value
		switch w := load(head[:]); {
		case w|lowerBit == load([]byte("disallow")) && head[8] == ':':
			kind, start = Disallow, uint8(len("disallow:"))
		case (w|lowerBit>>24)<<16 == load([]byte("\x00\x00allow:")):
			kind, start = Allow, uint8(len("allow:"))
		case w|0x20_00_00_00_00_20 == load([]byte("user-age")) && string(head[8:11]) == "nt:":
			kind, start = UserAgent, uint8(len("user-agent:"))
		case w|lowerBit>>8 == load([]byte("sitemap:")):
			kind, start = Sitemap, uint8(len("sitemap:"))
		case !mayBeRecord(line[:n]):
			continue
		}
		if head[start] == ' ' {
			start++
		}
		if s.hash < pos {
			s.hash = find(s.buf, pos, '#')
		}
		// The long way is for other keys, comments, stray blanks and URLs as rules.
		if c := head[start]; kind == Blank || s.hash < pos+n || !isVisible(last) ||
			c != '/' && (!isVisible(c) || c|0x20 == 'h' && kind.IsRule()) || kind == UserAgent && mayHoldColon(line[start:n]) {
			s.split(s.uncommented(pos, pos+n))
			p.addAll(&s.Line)
			continue
		}
		used, size := len(p.Text), n-int(start)
		if out := p.Text[used : used+32]; size <= 32 { // a fixed size needs no call
			value := (*[32]byte)(head[start&15:])
			*(*[16]byte)(out), *(*[16]byte)(out[16:]) = [16]byte(value[:]), [16]byte(value[16:])
		} else {
			copy(out[:size], line[start:n])
		}
		p.Text = p.Text[:used+size]
		p.Entries = append(p.Entries, entry(used+size, s.Number, kind))
	}
}

func mayHoldColon(value []byte) bool {
	for _, c := range value {
		if c == ':' || c >= utf8.RuneSelf {
			return true
		}
	}
	return false
}

// mayBeRecord judges line by its first byte above ' '.
func mayBeRecord(line []byte) bool {
	for i := 0; i < len(line); i += 8 {
		w := load(line[i : i+8])
		if marks := (w + (0x80-'!')*eachByte | w) & highBits; marks != 0 {
			c := byte(w >> (bits.TrailingZeros64(marks) & 56))
			return isKey[c] || c >= utf8.RuneSelf
		}
	}
	return false
}
