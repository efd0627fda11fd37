// Package scan reads a robots.txt line by line, for the parser and the linter.
//
// bufio.Scanner will not do: it cannot tell a last line from one that the size
// limit or a broken connection cut, and "Allow: /public" cut to "Allow: /"
// would open the site.
package scan

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/robots/robots/internal/input"
)

// MaxSize is how many bytes of a file count (RFC 9309 section 2.5).
const MaxSize = 500 << 10

const window = 16 << 10 // the buffer's first size; it grows to the longest line

// ErrGzip is the error for gzip data. As text it would have no rules, and so allow everything.
var ErrGzip = errors.New("it is gzip data, not text")

var errTruncated = errors.New("size limit reached")

// A Scanner yields the lines of one file after a call to Reset.
type Scanner struct {
	Line       // the current line, valid until the next call to Next
	UTF16 bool // the file began with a UTF-16 byte order mark

	limit input.Limited
	src   io.Reader
	err   error  // why src has no more
	buf   []byte // with spare capacity, since pack.go reads past the end of a short line
	pos   int    // start of the unread part of buf

	// Where the next LF, CR and '#' lie in buf, or len(buf). Each is sought
	// again only once passed, so a file without them costs one search.
	lf, cr, hash int
}

// Reset starts reading r, keeping the buffer of any earlier file.
func (s *Scanner) Reset(r io.Reader) {
	*s = Scanner{limit: input.Limited{R: r, Left: MaxSize, TooMuch: errTruncated}, buf: slices.Grow(s.buf[:0], window)}
	s.src = &s.limit
	for len(s.buf) < len(input.UTF8Mark) && s.err == nil {
		s.fill()
	}
	switch {
	case bytes.HasPrefix(s.buf, []byte(input.GzipMark)):
		s.pos, s.err = len(s.buf), ErrGzip
	case input.IsUTF16(s.buf):
		s.src = input.Decode(io.MultiReader(bytes.NewReader(bytes.Clone(s.buf)), &s.limit))
		s.UTF16, s.buf, s.err = true, s.buf[:0], nil
		s.lf, s.cr, s.hash = 0, 0, 0
	default: // a partial mark is skipped too
		for s.pos < min(len(input.UTF8Mark), len(s.buf)) && s.buf[s.pos] == input.UTF8Mark[s.pos] {
			s.pos++
		}
	}
}

// Next advances to the next line and reports whether there is one.
func (s *Scanner) Next() bool {
	if len(s.rest) > 0 {
		s.split(s.rest)
		return true
	}
	for {
		buf, start := s.buf, s.pos
		end, next := s.lineEnd()
		switch {
		case end+1 < len(buf): // the line is whole, since more follows its end
		case end < len(buf) && (end == s.lf || s.err != nil): // so it is if it ends in LF, or in the last byte of the file
		case s.err == nil: // no line end yet, or a CR that an LF may follow
			s.fill()
			continue
		case start < end && s.err == io.EOF && s.limit.Left == 0: // the caller's own limit may have cut it
			s.err = errTruncated
			return false
		case start < end && s.err == io.EOF: // a last line needs no end, unless the file was cut
			next = end
		default:
			return false
		}
		s.pos = next
		s.Number++
		s.Text = buf[start:end]
		s.split(s.uncommented(start, end))
		return true
	}
}

// uncommented returns the line from start to end, less any comment.
func (s *Scanner) uncommented(start, end int) []byte {
	if s.hash < start {
		s.hash = find(s.buf, start, '#')
	}
	return s.buf[start:min(end, s.hash)]
}

// lineEnd returns where the line at pos ends, as far as buf shows, and where the next starts.
func (s *Scanner) lineEnd() (end, next int) {
	if s.lf < s.pos {
		s.lf = find(s.buf, s.pos, '\n')
	}
	if s.cr < s.pos {
		s.cr = find(s.buf, s.pos, '\r')
	}
	if s.cr+1 == s.lf && s.lf < len(s.buf) {
		return s.cr, s.lf + 1
	}
	end = min(s.lf, s.cr)
	return end, end + 1
}

// Truncated reports whether the file went on past MaxSize, or may have.
func (s *Scanner) Truncated() bool { return s.err == errTruncated }

// Err returns the read error that ended the scan, if any. An error that merely
// wraps io.EOF is one: it may stand for a dropped connection.
func (s *Scanner) Err() error {
	if s.err == io.EOF || s.Truncated() {
		return nil
	}
	return s.err
}

// fill reads more of the file, searching only the new bytes for line ends.
func (s *Scanner) fill() {
	if len(s.buf) == cap(s.buf)-slack {
		s.buf = s.buf[:copy(s.buf, s.buf[s.pos:])]
		s.buf = slices.Grow(s.buf, len(s.buf)+slack)
		s.lf, s.cr, s.hash, s.pos = s.lf-s.pos, s.cr-s.pos, s.hash-s.pos, 0
	}
	old := len(s.buf)
	n, err := s.src.Read(s.buf[old : cap(s.buf)-slack])
	s.buf, s.err = s.buf[:old+n], err
	if s.lf == old {
		s.lf = find(s.buf, old, '\n')
	}
	if s.cr == old {
		s.cr = find(s.buf, old, '\r')
	}
	if s.hash == old {
		s.hash = find(s.buf, old, '#')
	}
}

// find returns the place of the first c in buf at or after from, or else len(buf).
func find(buf []byte, from int, c byte) int {
	if i := bytes.IndexByte(buf[from:], c); i >= 0 {
		return from + i
	}
	return len(buf)
}
