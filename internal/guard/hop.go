package guard

// This file watches the connection of one request. Package httptrace shows each one, new
// or pooled, before the request is written to it, and does so under any wrapper.

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync"
)

// A hop is one request of a chain.
type hop struct {
	Transport
	req      *http.Request
	isExempt bool
	trace    httptrace.ClientTrace

	mu       sync.Mutex
	dialed   string // the host and port that the next connection is for, if net/http has said
	isDirect bool   // some connection led to the request's own host
	refusal  *Error
}

// Send is RoundTrip with ctx in place of the request's context. An exempt request may
// go anywhere, but like any other it may make the chain public.
func (t Transport) Send(ctx context.Context, req *http.Request, isExempt bool) (*http.Response, error) {
	if t.Chain.IsPublic() && !isExempt && IsInternalHost(req.URL) { // this needs no connection, and so holds through a proxy too
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, NewError(req)
	}
	h := &hop{Transport: t, isExempt: isExempt}
	h.trace.GetConn, h.trace.GotConn = h.getConn, h.gotConn
	h.req = req.WithContext(httptrace.WithClientTrace(ctx, &h.trace))
	resp, err := t.Base.RoundTrip(h.req)

	h.mu.Lock()
	defer h.mu.Unlock()
	if h.refusal != nil {
		if err == nil && resp != nil && resp.Body != nil {
			resp.Body.Close()
		}
		return nil, h.refusal // in place of whatever net/http made of it
	}
	if !h.isDirect && !IsInternalHost(req.URL) { // with its address hidden, a host is judged by its name
		t.Chain.MakePublic()
	}
	if resp != nil && resp.Request == h.req {
		resp.Request = req
	}
	return resp, err
}

func (h *hop) getConn(hostPort string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.dialed = hostPort
}

func (h *hop) gotConn(info httptrace.GotConnInfo) {
	h.mu.Lock()
	defer h.mu.Unlock()
	dialed := h.dialed
	h.dialed = ""
	address, hasAddress := addressOf(info.Conn)
	// After a direct connection, one to another host is no proxy: Base is following a redirect by itself.
	if !hasAddress || !h.isDirect && h.isThroughProxy(dialed, info.Conn, address) {
		return
	}
	switch {
	case !IsInternal(address.Addr()):
		h.Chain.MakePublic()
	case !h.Chain.IsPublic():
		h.Chain.startsInside.Store(true)
	case !h.isExempt:
		h.refuse(info.Conn)
	}
	h.isDirect = true
}

// refuse keeps the request from being written to conn.
func (h *hop) refuse(conn net.Conn) {
	h.refusal = NewError(h.req)
	h.refusal.isRedirect = h.refusal.isRedirect || h.isDirect
	h.Cancel(h.refusal)
	if !isHTTP2(conn) { // HTTP/1 writes a request even if its context has ended
		_ = conn.Close() // it is closed even if this fails
		return
	}
	// HTTP/2 does not, and its connection may be carrying others' requests. So that is closed only if
	// the header is being put together after all, as when a wrapper has given the request another context.
	h.trace.WroteHeaderField = func(string, []string) { _ = conn.Close() }
}

func isHTTP2(conn net.Conn) bool {
	secure, ok := conn.(interface{ ConnectionState() tls.ConnectionState })
	return ok && secure.ConnectionState().NegotiatedProtocol == "h2"
}
