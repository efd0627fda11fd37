package guard

// This file watches the connections of one request. Package httptrace shows each one, new
// or pooled, before the request is written to it, and does so under any wrapper.

import (
	"context"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"sync"

	"github.com/robots/robots/internal/wire"
)

// A hop is one request of a chain. It is also that request's context, so that Dialer and SetExempt find it.
type hop struct {
	context.Context
	req       http.Request // the copy that Base is given
	isExempt  bool
	isGuarded bool // from its start
	watch     wire.Watch

	mu       sync.Mutex
	chain    Chain  // as it will be if the request is answered
	asked    string // the host and port that the next connection is for, if Base has said
	last     kind   // of the last connection
	isDirect bool   // some connection led straight to the request's own host
	refusal  *Error // nil unless the request was refused

	// These are about dialing; see dial.go.
	hasOutsideAddress, dialedInside bool
}

type hopKey struct{}

func (h *hop) Value(key any) any {
	if key == (hopKey{}) {
		return h
	}
	return h.Context.Value(key)
}

// SetExempt is for the Base of a Transport. It sets the Exempt of the chain of the request that has ctx, if there is one.
func SetExempt(ctx context.Context, isExempt func(*http.Request) bool) {
	if h, ok := ctx.Value(hopKey{}).(*hop); ok {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.chain.Exempt = isExempt
	}
}

// Send is RoundTrip with ctx in place of the request's context. An exempt request may go
// anywhere, but like any other it may make the chain public. One that fails changes no chain.
func (t Transport) Send(ctx context.Context, req *http.Request, isExempt bool) (*http.Response, error) {
	reach := t.Chain.ReachFor(req.URL)
	isGuarded := reach != Anywhere && !isExempt
	if isGuarded && IsInternalHost(req.URL) { // this needs no connection, and so holds for a hidden one too
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, NewError(req)
	}
	h := &hop{Context: ctx, isExempt: isExempt, isGuarded: isGuarded, chain: Chain{Reach: reach, Exempt: t.Chain.Exempt}}
	h.watch.Init(t.Cancel, h.getConn, h.gotConn)
	trace := &h.watch.Trace
	if isGuarded {
		trace.DNSDone, trace.ConnectStart, trace.WroteHeaderField = h.dnsDone, h.connectStart, h.watch.WroteHeaderField
	}
	h.req = *req.WithContext(httptrace.WithClientTrace(h, trace))
	resp, err := t.Base.RoundTrip(&h.req)
	if err != nil {
		*t.Progress, err = h.watch.End(ctx, err)
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	if err != nil && h.dialedInside && h.refusal == nil { // Base's error would tell what is there
		h.refusal = NewError(req)
	}
	switch {
	case h.refusal != nil:
		if err == nil && resp != nil && resp.Body != nil {
			resp.Body.Close()
		}
		return nil, h.refusal // in place of whatever Base made of it
	case err != nil || resp == nil:
		return resp, err
	case h.last == 0:
		h.chain = h.chain.AfterUnseen(req.URL)
	case h.last == hidden && !IsInternalHost(req.URL):
		h.chain.Reach = max(h.chain.Reach, Outside)
	}
	*t.Chain = h.chain
	if resp.Request == &h.req {
		resp.Request = req
	}
	return resp, nil
}

func (h *hop) getConn(hostPort string) {
	h.watch.GetConn(hostPort)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.asked = hostPort
}

func (h *hop) gotConn(info httptrace.GotConnInfo) {
	h.watch.GotConn(info)
	h.mu.Lock()
	defer h.mu.Unlock()
	k, isDirect := h.judge(peerOf(info.Conn))
	switch {
	case !isDirect: // it may be for something else that Base needs, such as a token
	case k != internal:
		h.chain.Reach = max(h.chain.Reach, Outside)
	case h.chain.Reach != Anywhere && !h.isExempt:
		h.refuse(info.Conn)
	}
	h.asked, h.last, h.isDirect, h.dialedInside = "", k, h.isDirect || isDirect, false
}

// judge returns the kind of a connection to address, and whether it leads straight to a site. The caller holds h.mu.
func (h *hop) judge(address netip.AddrPort) (k kind, isDirect bool) {
	site := h.req.URL
	if h.asked != "" && isForProxy(h.asked, site) {
		if !h.isDirect {
			return hidden, false
		}
		// After a direct connection, one to another host is no proxy: Base is following a redirect by itself.
		site = &url.URL{Host: h.asked}
	}
	if !isOnPortOf(site, address) {
		return hidden, false
	}
	return kindOf(address.Addr(), site, h.chain.Reach), true
}

// refuse ends the request, and keeps it from being written to conn, which may be nil. The caller holds h.mu.
func (h *hop) refuse(conn net.Conn) {
	h.refusal = NewError(&h.req)
	h.refusal.isRedirect = h.refusal.isRedirect || h.isDirect
	h.watch.Stop(h.refusal, conn)
}
