package main

// This file audits a site on loopback that has large files among its pages.

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/robots/robots/internal/fixture"
)

// A meter notes the most bytes that any of its connections has read for one request.
type meter struct {
	mu   sync.Mutex
	most int
}

type meteredConn struct {
	net.Conn
	*meter
	read int // since the last request
}

func (c *meteredConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	c.read = 0
	c.mu.Unlock()
	return c.Conn.Write(p)
}

func (c *meteredConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.read += n
	c.most = max(c.most, c.read)
	return n, err
}

// auditLargeFiles audits 1,000 pages, a tenth of them files of 20 MB. It returns the most bytes that were read of one.
func auditLargeFiles(tb testing.TB, file []byte) int {
	transport, m := fixture.Serve(tb, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "0") {
			w.Header().Set("Content-Type", "application/pdf")
			w.Write(file)
		} else if r.URL.Path != "/robots.txt" {
			io.WriteString(w, "<html><title>A page</title>")
		}
	}), new(meter)
	dial := transport.DialContext
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		return &meteredConn{Conn: conn, meter: m}, err
	}
	if stdout, stderr, status := runOn(transport, "page -list -", urlList(1000, 1)); status != exitOK || strings.Count(stdout, "\n") != 1000 {
		tb.Errorf("status %d: %s", status, stderr)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.most
}

func largeFile() []byte { return bytes.Repeat([]byte("%PDF-1.7\r\n"), 2_000_000) }

func TestLargeFilesAreNotDownloaded(t *testing.T) {
	if most := auditLargeFiles(t, largeFile()); most >= 1_000_000 {
		t.Errorf("%d bytes were read of one file", most)
	}
}

func BenchmarkLargeFiles(b *testing.B) {
	file, most := largeFile(), 0
	for b.Loop() {
		most = max(most, auditLargeFiles(b, file))
	}
	b.ReportMetric(float64(most), "bytes/file")
}
