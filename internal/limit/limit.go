// Package limit bounds a reader. Unlike io.LimitReader, it tells input that ends
// at the limit from input that goes on.
package limit

import "io"

const maxEmptyReads = 100 // as in package bufio

// A Reader fails with TooMuch if R has more than Left bytes. It reads one more to tell.
type Reader struct {
	R       io.Reader
	Left    int
	TooMuch error
	Err     error // sticky, since bufio.Reader.Peek drops an error
}

// Read fills some of p, or fails.
func (l *Reader) Read(p []byte) (int, error) {
	n := 0
	for tries := 0; n == 0 && l.Err == nil && len(p) > 0; tries++ {
		if tries == maxEmptyReads {
			l.Err = io.ErrNoProgress
			break
		}
		n, l.Err = l.R.Read(p[:min(len(p), l.Left+1)])
	}
	if n > l.Left {
		n, l.Err = l.Left, l.TooMuch
	}
	l.Left -= n
	return n, l.Err
}
