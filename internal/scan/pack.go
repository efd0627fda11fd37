package scan

// This file packs a file's records: the values end to end, and 8 bytes for each.
//
// Nearly every line is either "Disallow: /one-ascii-word" or plainly no record,
// such as a comment or HTML. Each sort has a loop that takes a run of them,
// reading eight bytes at a time. Any other line is left to Scanner.Next.

import (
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
}

// Pack replaces the contents of p with the rest of the file's records.
func (s *Scanner) Pack(p *Packed) {
	p.Text, p.Entries = p.Text[:0], p.Entries[:0]
	for {
		s.packUsual(p)
		if s.skipNoise() {
			continue
		}
		if !s.Next() {
			return
		}
		if s.Kind < Other {
			continue
		}
		text := p.Text
		if s.Kind == Other {
			for _, c := range s.Key {
				text = append(text, lower(c))
			}
			text = append(text, ':')
		}
		p.Text = append(text, s.Value...)
		p.Entries = append(p.Entries, entry(len(p.Text), s.Number, s.Kind))
	}
}

// Each byte of these holds the same value.
const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
	lowerBit = 0x20 * eachByte
)

func load(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

// A view is the bytes from some place on. No uint8 can index past it, which
// spares the bounds checks. Buffers have this much spare capacity.
type view [256 + 32]byte

func (v *view) word(i uint8) uint64 { return load(v[i:]) }

// valueEnd returns the place, from i, of a byte below '$' or beyond ASCII:
// a line end, a blank, a comment. It is 0 if there is none in reach.
func (v *view) valueEnd(i uint8) uint8 {
	for ; i < 240; i += 8 {
		w := v.word(i)
		if stops := (w - '$'*eachByte | w) & highBits; stops != 0 {
			return i + uint8(bits.TrailingZeros64(stops)>>3)
		}
	}
	return 0
}

// packUsual packs lines for as long as they are empty or usual. The zero byte
// after the buffer's end stops it at a line that is not all there.
func (s *Scanner) packUsual(p *Packed) {
	for {
		line := (*view)(s.buf[s.pos : s.pos+len(view{})])
		var kind Kind
		var start, end uint8
		switch w := line.word(0); {
		case w|lowerBit == load([]byte("disallow")) && line[8] == ':':
			kind, start = Disallow, uint8(len("disallow:"))
		case (w|lowerBit>>24)<<16 == load([]byte("\x00\x00allow:")):
			kind, start = Allow, uint8(len("allow:"))
		case w|0x20_00_00_00_00_20 == load([]byte("user-age")) && string(line[8:11]) == "nt:":
			kind, start = UserAgent, uint8(len("user-agent:"))
		case w|lowerBit>>8 == load([]byte("sitemap:")):
			kind, start = Sitemap, uint8(len("sitemap:"))
		}
		if kind != Blank {
			if line[start] == ' ' {
				start++
			}
			end = line.valueEnd(start)
		}
		switch uint16(line.word(end)) {
		case '\r' | '\n'<<8:
			s.pos += int(end) + 2
		default:
			if line[end] != '\n' {
				return
			}
			s.pos += int(end) + 1
		}
		s.Number++
		if kind == Blank {
			continue
		}
		used, size := len(p.Text), end-start
		if cap(p.Text)-used < len(view{}) {
			p.Text = slices.Grow(p.Text, len(view{}))
		}
		if out := p.Text[used : used+len(view{})]; size <= 32 {
			*(*[16]byte)(out) = [16]byte(line[start:]) // a fixed size needs no call
			*(*[16]byte)(out[16:]) = [16]byte(line[start:][16:])
		} else {
			copy(out, line[start:end])
		}
		p.Text = p.Text[:used+int(size)]
		p.Entries = append(p.Entries, entry(len(p.Text), s.Number, kind))
	}
}

// skipNoise skips lines whose first visible byte shows that they are no
// records, and reports whether there were any.
func (s *Scanner) skipNoise() bool {
	buf, first := s.buf, s.pos
	for {
		// Find the first byte above ' ', which may be on a later line.
		visible := s.pos
		for ; visible+8 <= len(buf); visible += 8 {
			w := load(buf[visible : visible+8])
			if marks := (w + (0x80-'!')*eachByte | w) & highBits; marks != 0 {
				visible += bits.TrailingZeros64(marks) >> 3
				break
			}
		}
		keep := visible+8 > len(buf) || isKey[buf[visible]] || buf[visible] >= utf8.RuneSelf
		for s.pos <= visible {
			end, next := s.lineEnd()
			if end+1 >= len(buf) || keep && end >= visible {
				return s.pos > first
			}
			s.pos = next
			s.Number++
		}
	}
}
