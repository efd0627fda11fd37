package polite

// This file is the format of a Store's values, which testdata/README.md describes.
// Values outlive the program that wrote them: every version must stay readable.

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/robots/robots/internal/request"
)

// maxSkew is how far another machine's clock may be ahead. A value dated
// later than that would stay fresh too long.
const maxSkew = time.Minute

func firstLine(rest []byte) []byte {
	return fmt.Appendf(nil, "robots/1 %08x", crc32.ChecksumIEEE(rest))
}

func encode(m metadata, body []byte) ([]byte, error) {
	m.Fetched, m.Expires = m.Fetched.UTC(), m.Expires.UTC()
	rest, err := json.Marshal(m)
	rest = append(append(rest, '\n'), body...)
	return append(append(firstLine(rest), '\n'), rest...), err
}

// decode checks the sum, since a value cut short would read as a file with fewer rules.
func decode(value []byte) (m metadata, body []byte, err error) {
	first, rest, _ := bytes.Cut(value, []byte("\n"))
	header, body, ok := bytes.Cut(rest, []byte("\n"))
	switch {
	case !ok || !bytes.Equal(first, firstLine(rest)) || json.Unmarshal(header, &m) != nil:
		err = errors.New("the stored value is damaged, or of an unknown version")
	case !request.IsSuccess(m.Status) && !request.NoFileForGoogle(m.Status):
		err = fmt.Errorf("the stored value has the status %d, which is never stored", m.Status)
	case time.Until(m.Fetched) > maxSkew:
		err = errors.New("the stored value is dated in the future")
	}
	return m, body, err
}

// load returns the Store's copy, if it has a usable one, and whether it answered.
func (r *renewal) load(ctx context.Context) (stored goodCopy, body []byte, storeWorks bool) {
	if r.cache.Store == nil {
		return goodCopy{}, nil, false
	}
	ctx, cancel := context.WithTimeout(ctx, backendTimeout)
	defer cancel()
	value, err := r.cache.Store.Get(ctx, r.key.String())
	storeWorks = err == nil
	if err == nil && len(value) > 0 {
		var m metadata
		m, body, err = decode(value)
		if err == nil {
			stored = newCopy(r.key, m, body)
			err = stored.policy.Err()
		}
	}
	if err != nil {
		r.note(Event{Kind: KindStoreFailed, Err: err})
		return goodCopy{}, nil, storeWorks
	}
	return stored, body, true
}

func (r *renewal) save(ctx context.Context, m metadata, body []byte) {
	if r.cache.Store == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, backendTimeout)
	defer cancel()
	value, err := encode(m, body)
	if err == nil {
		err = r.cache.Store.Set(ctx, r.key.String(), value, maxStale)
	}
	if err != nil { // it costs another machine one fetch
		r.note(Event{Kind: KindStoreFailed, Err: err})
	}
}
