package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
)

// MaxLine is the most bytes in a line.
const MaxLine = 1 << 20

// A Line is an item of a list.
type Line struct {
	Number int // from 1
	Text   string
}

// Item returns l trimmed, and whether it is neither blank nor a "#" comment.
func (l Line) Item() (trimmed Line, ok bool) {
	l.Text = strings.TrimSpace(l.Text)
	return l, l.Text != "" && l.Text[0] != '#'
}

// Lines yields the lines of r, and then any error. They end at LF, CR or CRLF.
// One that an error cuts is dropped.
func Lines(r io.Reader) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		s := bufio.NewScanner(r)
		s.Buffer(nil, MaxLine+1)
		searched, afterCR, number := 0, false, 0
		s.Split(func(data []byte, atEOF bool) (advance int, token []byte, err error) {
			i := bytes.IndexAny(data[searched:], "\r\n")
			if i < 0 {
				searched = len(data)
				if atEOF && s.Err() == nil && len(data) > 0 {
					number++
					return len(data), data, bufio.ErrFinalToken
				}
				return 0, nil, nil
			}
			i += searched
			if i > 0 || !afterCR || data[0] == '\r' {
				number++
			}
			searched, afterCR = 0, data[i] == '\r'
			return i + 1, data[:i], nil
		})
		for last := 0; s.Scan(); last = number {
			if number > last && !yield(Line{number, s.Text()}, nil) { // the LF of a CRLF ends no line
				return
			}
		}
		if err := s.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(Line{}, fmt.Errorf("line %d is longer than the limit of 1 MiB", number+1))
		} else if err != nil {
			yield(Line{}, err)
		}
	}
}
