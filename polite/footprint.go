package polite

// This file estimates the memory of an entry. A policy grows when it is first
// asked, so it is charged at once for the indexes that it may build.

import (
	"crypto/tls"
	"errors"
)

// Bytes of heap besides text. TestFootprint holds them to the real figures.
const (
	entryBytes  = 640 // with its Policy and its place in the list
	outageBytes = 512
)

func (e *entry) footprint(k key) int64 {
	r := &e.receipt
	n := entryBytes + 2*len(k.location) + len(k.userAgent) + len(r.Source) + len(r.ETag) + len(r.LastModified)
	if e.outage != nil {
		n += outageBytes + 3*len(e.outage.Err().Error()) // each wrapper may hold a copy
		if failed := (*tls.CertificateVerificationError)(nil); errors.As(e.outage.Err(), &failed) {
			for _, cert := range failed.UnverifiedCertificates {
				n += 2048 + 4*len(cert.Raw)
			}
		}
	}
	return int64(n) + e.goodBytes
}
