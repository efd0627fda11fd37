// Package input turns the bytes of a file into text, however an editor saved it.
// It knows byte order marks, size limits and lists with one item a line.
package input

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The starts of gzip data, and of UTF-8 with a byte order mark.
const (
	GzipMark = "\x1F\x8B"
	UTF8Mark = "\xEF\xBB\xBF"
)

// ErrHTML is the error for a page where a sitemap should be. The command has advice for it.
var ErrHTML = errors.New("this is an HTML page, not a sitemap")

// IsUTF16 reports whether head starts with a UTF-16 byte order mark.
func IsUTF16(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xFF\xFE")) || bytes.HasPrefix(head, []byte("\xFE\xFF"))
}

// Decode returns r less any byte order mark, and in UTF-8 if that marked UTF-16.
func Decode(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// IsText reports whether head, the start of a file after Decode, is text and not an archive, a PDF or the like.
func IsText(head []byte) bool {
	switch kind := http.DetectContentType(head); {
	case strings.HasPrefix(kind, "text/"):
		return true
	case strings.HasPrefix(kind, "application/") && kind != "application/octet-stream":
		return false
	}
	// Text may have a control character, or start as "BM" does a bitmap, but it has no NUL.
	return bytes.IndexByte(head[:min(len(head), 512)], 0) < 0
}

const maxEmptyReads = 100 // as in package bufio

// A Limited reader fails with TooMuch if R has more than Left bytes. Unlike
// io.LimitReader, it reads one more byte to tell input that ends at the limit
// from input that goes on.
type Limited struct {
	R       io.Reader
	Left    int
	TooMuch error
	Err     error // sticky, since bufio.Reader.Peek drops an error
}

// Read fills some of p, or fails.
func (l *Limited) Read(p []byte) (int, error) {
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
