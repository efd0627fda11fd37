package sitemap

// This file takes in a whole response before any of it is read. Left open while
// the caller works on its pages, a response would count against the host's
// MaxPerHost, and the server or the client's Timeout might cut it off.

import (
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/robots/robots/internal/input"
)

const maxInMemory = 1 << 20

// A stored body gives the bytes of a response, and then whatever error ended it.
type stored struct {
	io.Reader
	file *os.File  // nil if none was needed
	rest io.Closer // the response, if it had to stay open

	size int64 // of what was downloaded
	cut  error // why that is not all, unless it is the size limit

	isRemoved bool // the file has no name any more
}

// download reads body up to the size limit, and closes it. Where no temporary
// file can be written, the rest of a large one is left to be read as it comes.
func download(body io.ReadCloser) *stored {
	s := &stored{rest: body}
	source := &input.Limited{R: body, Left: maxSize, TooMuch: errSize} // it gives its error again and again
	chunk, _ := io.ReadAll(io.LimitReader(source, maxInMemory))
	if source.Err == nil {
		s.file, _ = os.CreateTemp("", "sitemap-")
	}
	// Where an open file can be removed, nothing is left even if the process is killed.
	s.isRemoved = s.file != nil && os.Remove(s.file.Name()) == nil
	size := int64(0) // of what is in the file, which comes before chunk
	for s.file != nil && source.Err == nil {
		if _, err := s.file.Write(chunk); err != nil {
			break
		}
		size += int64(len(chunk))
		n, _ := io.ReadFull(source, chunk[:maxInMemory])
		chunk = chunk[:n]
	}
	s.Reader = io.MultiReader(bytes.NewReader(chunk), source)
	if size > 0 {
		s.Reader = io.MultiReader(io.NewSectionReader(s.file, 0, size), s.Reader)
	}
	s.size = size + int64(len(chunk))
	if source.Err != io.EOF && source.Err != errSize {
		s.cut = source.Err
	}
	if source.Err != nil {
		body.Close()
		s.rest = nil
	}
	return s
}

func (s *stored) Close() (err error) {
	if s.rest != nil {
		err = s.rest.Close()
	}
	if s.file != nil {
		err = errors.Join(err, s.file.Close())
	}
	if s.file != nil && !s.isRemoved {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	return err
}
