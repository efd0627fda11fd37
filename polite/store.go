package polite

// This file is the format of a Store's values, which docs/crawling.md describes.
// Values outlive the program that wrote them: every version must stay readable.

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/robots/robots/internal/status"
)

// maxSkew is how far another machine's clock may be ahead. A value dated
// later than that would stay fresh too long.
const maxSkew = time.Minute

func firstLine(rest []byte) []byte {
	return fmt.Appendf(nil, "robots/1 %08x", crc32.ChecksumIEEE(rest))
}

func encode(r receipt, body []byte) ([]byte, error) {
	r.Fetched, r.Expires = r.Fetched.UTC(), r.Expires.UTC()
	rest, err := json.Marshal(r)
	rest = append(append(rest, '\n'), body...)
	return append(append(firstLine(rest), '\n'), rest...), err
}

// decode checks the sum, since a value cut short would read as a file with fewer rules.
func decode(value []byte) (r receipt, body []byte, ok bool) {
	first, rest, _ := bytes.Cut(value, []byte("\n"))
	header, body, ok := bytes.Cut(rest, []byte("\n"))
	ok = ok && bytes.Equal(first, firstLine(rest)) && json.Unmarshal(header, &r) == nil && status.IsAnswer(r.Status)
	return r, body, ok
}

func (c *Cache) load(ctx context.Context, k key) (r receipt, body []byte, ok bool) {
	if c.Store == nil {
		return r, nil, false
	}
	ctx, cancel := context.WithTimeout(ctx, backendTimeout)
	defer cancel()
	value, err := c.Store.Get(ctx, k.String())
	if err != nil {
		return r, nil, false
	}
	r, body, ok = decode(value)
	return r, body, ok && time.Until(r.Fetched) <= maxSkew
}

func (c *Cache) save(ctx context.Context, k key, r receipt, body []byte) {
	if c.Store == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, backendTimeout)
	defer cancel()
	if value, err := encode(r, body); err == nil {
		_ = c.Store.Set(ctx, k.String(), value, maxStale) // a failure costs another machine one fetch
	}
}
