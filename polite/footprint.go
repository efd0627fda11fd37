package polite

// This file estimates the memory of an entry. A policy grows when it is first
// asked, so it is charged at once for the indexes that it may build.

import (
	"bytes"
	"crypto/tls"
	"errors"
	"sync"

	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/scan"
)

// Bytes of heap besides text. TestFootprint holds them to the real figures.
const (
	entryBytes  = 640 // with its Policy and its place in the list
	outageBytes = 512
	agentsBytes = 320 // the first group's table and index
	recordBytes = 8
	nameBytes   = 32
	ruleBytes   = 40
	starBytes   = 48
	urlBytes    = 128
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

var scanners = sync.Pool{New: func() any { return new(scan.Scanner) }}

func policyBytes(body []byte) int64 {
	s := scanners.Get().(*scan.Scanner)
	defer scanners.Put(s)
	defer s.Release()
	n, hasAgents := 0, false
	for s.Reset(bytes.NewReader(body)); s.Next(); {
		switch s.Kind {
		case scan.Blank, scan.Unreadable:
			continue
		case scan.Other:
			n += len(s.Key) + len(":")
		case scan.UserAgent:
			n += len(s.Value) + nameBytes*(1+bytes.Count(s.Value, []byte(",")))
			hasAgents = true
		case scan.Allow, scan.Disallow:
			pattern, site := normal.Pattern(nil, string(s.Value))
			n += ruleBytes + len(pattern) + starBytes*bytes.Count(s.Value, []byte("*"))
			if site != "" {
				n += urlBytes + len(site)
			}
		}
		n += recordBytes + len(s.Value)
	}
	if hasAgents {
		n += agentsBytes
	}
	return int64(n + n/8) // the allocator rounds sizes up
}
