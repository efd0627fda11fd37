package sitemap

// This file gets at a sitemap's bytes, and holds them to the limits.

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/robots/robots/internal/input"
)

const (
	maxSize    = 100 << 20 // twice the protocol's limit
	maxValue   = input.MaxLine
	maxNesting = 100
)

var (
	errSize       = errors.New("the file is larger than the limit of 100 MiB")
	errValue      = errors.New("a value is longer than the limit of 1 MiB")
	errExtensions = errors.New("an entry's extensions are larger than the limit of 1 MiB")
	errNesting    = errors.New("elements are nested deeper than the limit of 100 levels")
)

// decompress limits the raw bytes too, since gzip data can go on without output.
func decompress(r io.Reader) (*bufio.Reader, error) {
	raw := bufio.NewReader(&input.Limited{R: r, Left: maxSize, TooMuch: errSize})
	g := &gunzip{raw: raw}
	err := g.nextMember()
	switch err {
	case nil:
		return bufio.NewReader(&input.Limited{R: g, Left: maxSize, TooMuch: errSize}), nil
	case io.EOF:
		return raw, nil
	default:
		return nil, fmt.Errorf("reading: %w", err)
	}
}

// A gunzip reads gzip members until something else follows, which it ignores.
type gunzip struct {
	raw    *bufio.Reader
	member gzip.Reader
}

func (g *gunzip) nextMember() error {
	if magic, _ := g.raw.Peek(2); string(magic) != input.GzipMark {
		if _, err := g.raw.Peek(1); err != nil {
			return err
		}
		return io.EOF
	}
	err := g.member.Reset(g.raw)
	g.member.Multistream(false)
	return err
}

func (g *gunzip) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		n, err = g.member.Read(p)
		if err == io.EOF {
			err = g.nextMember()
		}
	}
	if err != nil && err != io.EOF {
		err = fmt.Errorf("decompressing: %w", err)
	}
	return n, err
}

// An interruptible reader lets a walk end within a file that yields nothing for long.
type interruptible struct {
	io.Reader
	interrupted func() error // may be nil
}

func (r interruptible) Read(p []byte) (int, error) {
	if r.interrupted != nil && r.interrupted() != nil {
		return 0, r.interrupted()
	}
	return r.Reader.Read(p)
}
