package polite

// This file estimates the memory of an entry.

import (
	"crypto/tls"
	"errors"
)

// Bytes of heap besides text and policies. TestFootprint holds them to the real figures.
const (
	entryBytes       = 768 // with its place in a list, and in a map that has seen many come and go
	errorBytes       = 256
	certificateBytes = 2048
)

func (e *entry) footprint(k key) int64 {
	g := &e.good
	n := entryBytes + len(k.scheme) + len(k.authority) + len(k.userAgent) + len(k.address) + g.size + len(g.Source) + len(g.ETag) + len(g.LastModified)
	if e.outage == nil {
		return int64(n)
	}
	n += errorBytes + e.outage.Size()
	var failed *tls.CertificateVerificationError // it keeps what the site sent
	if errors.As(e.outage.Err(), &failed) {
		for _, cert := range failed.UnverifiedCertificates {
			n += certificateBytes + 4*len(cert.Raw)
		}
	}
	return int64(n)
}
