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
	"slices"
	"time"

	"github.com/robots/robots/internal/request"
)

// maxSkew is how far another machine's clock may be ahead. A value dated
// later than that would stay fresh too long.
const maxSkew = time.Minute

const fileFormat = "robots/1"

// put stores a value that has its format and a checksum, then header as a line of JSON, and then body.
func put[T metadata | storedHold](ctx context.Context, s Store, key, format string, header T, body []byte, ttl time.Duration) error {
	line, err := json.Marshal(header)
	if err != nil {
		return err
	}
	ctx, cancel := withBackendTimeout(ctx)
	defer cancel()
	rest := slices.Concat(line, []byte("\n"), body)
	return s.Set(ctx, key, slices.Concat(firstLine(format, rest), []byte("\n"), rest), ttl)
}

func firstLine(format string, rest []byte) []byte {
	return fmt.Appendf(nil, "%s %08x", format, crc32.ChecksumIEEE(rest))
}

// unseal checks the sum, since a value cut short would read as a file with fewer rules.
func unseal[T metadata | storedHold](format string, value []byte, header *T) (body []byte, err error) {
	first, rest, _ := bytes.Cut(value, []byte("\n"))
	line, body, ok := bytes.Cut(rest, []byte("\n"))
	if !ok || !bytes.Equal(first, firstLine(format, rest)) || json.Unmarshal(line, header) != nil {
		return nil, errors.New("the stored value is damaged, or of an unknown version")
	}
	return body, nil
}

func decode(value []byte) (m metadata, body []byte, err error) {
	body, err = unseal(fileFormat, value, &m)
	switch {
	case err != nil:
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
	ctx, cancel := withBackendTimeout(ctx)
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
	if r.noteStore(err); err != nil {
		return goodCopy{}, nil, storeWorks
	}
	return stored, body, true
}

func (r *renewal) save(ctx context.Context, m metadata, body []byte) {
	if r.cache.Store != nil {
		m.Fetched, m.Expires = m.Fetched.UTC(), m.Expires.UTC()
		r.noteStore(put(ctx, r.cache.Store, r.key.String(), fileFormat, m, body, maxStale)) // it costs another machine one fetch
	}
}

// noteStore reports the Store's error, if err is one.
func (r *renewal) noteStore(err error) {
	if err != nil {
		r.note(Event{Kind: KindStoreFailed, Err: err})
	}
}
