// Package marks knows the first bytes that tell how a file is encoded.
package marks

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The starts of gzip data, and of UTF-8 with a byte order mark.
const (
	Gzip = "\x1F\x8B"
	UTF8 = "\xEF\xBB\xBF"
)

// IsUTF16 reports whether head starts with a UTF-16 byte order mark.
func IsUTF16(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xFF\xFE")) || bytes.HasPrefix(head, []byte("\xFE\xFF"))
}

// Decode returns r less any byte order mark, and in UTF-8 if that marked UTF-16.
func Decode(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }
