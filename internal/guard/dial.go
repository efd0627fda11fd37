package guard

// This file is about a guarded request that has no connection yet. How a dial of an internal
// address ends would tell an open port from a closed one, so that must never show.

import (
	"context"
	"net"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"strings"
)

func (h *hop) dnsDone(info httptrace.DNSDoneInfo) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.hasOutsideAddress = len(h.outside(info.Addrs)) > 0
}

// outside returns those of a lookup's addresses that the request may use. The caller holds h.mu.
func (h *hop) outside(found []net.IPAddr) (allowed []string) {
	for _, a := range found {
		if address, _ := netip.AddrFromSlice(a.IP); kindOf(address, h.req.URL, h.chain.Reach) != internal {
			allowed = append(allowed, a.String())
		}
	}
	return allowed
}

// connectStart refuses a request as soon as an internal address is dialed for it. In two cases it lets the dial go on.
// Some public sites have a stray internal address, and the dialer may yet try a better one.
// And quic-go would give the error of a cancelled dial to the next request for that host.
func (h *hop) connectStart(network, hostPort string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.last != 0 && h.asked == "" { // the request found a pooled connection, and did not wait for this dial
		return
	}
	address, _ := netip.ParseAddrPort(hostPort)
	if k, _ := h.judge(address); k == internal && (h.hasOutsideAddress || strings.HasPrefix(network, "udp")) {
		h.dialedInside = true
	} else if k == internal {
		h.refuse(nil)
	}
}

// A DialFunc is the DialContext of an http.Transport.
type DialFunc = func(ctx context.Context, network, hostPort string) (net.Conn, error)

// Dialer wraps dial, so that a guarded request does not even connect to an internal address.
// It stops dial between its lookup and its connecting, so dial keeps its own resolver or proxy.
func Dialer(dial DialFunc) DialFunc {
	return func(ctx context.Context, network, hostPort string) (net.Conn, error) {
		h, ok := ctx.Value(hopKey{}).(*hop)
		if !ok || !h.isGuarded {
			return dial(ctx, network, hostPort)
		}
		watched, stop := context.WithCancel(ctx)
		defer stop()
		l := &lookup{hop: h, stop: stop}
		conn, err := dial(httptrace.WithClientTrace(watched, &httptrace.ClientTrace{DNSStart: l.start, DNSDone: l.done}), network, hostPort)
		h.mu.Lock()
		allowed, isStopped := l.allowed, l.isStopped
		h.mu.Unlock()
		if err == nil || !isStopped {
			return conn, err
		}
		_, port, _ := net.SplitHostPort(hostPort)
		err = NewError(&h.req)
		for i := 0; i < len(allowed) && err != nil; i++ {
			conn, err = dial(ctx, network, net.JoinHostPort(allowed[i], port))
		}
		return conn, err
	}
}

// A lookup watches the DNS queries of one dial, and stops that dial if the site has an internal address.
type lookup struct {
	hop  *hop
	stop context.CancelFunc

	// The hop's lock guards these.
	isForSite bool // and not for a proxy
	isStopped bool
	allowed   []string // the site's other addresses
}

func (l *lookup) start(info httptrace.DNSStartInfo) {
	l.hop.mu.Lock()
	defer l.hop.mu.Unlock()
	l.isForSite = nameOf(&url.URL{Host: info.Host}) == nameOf(l.hop.req.URL)
}

func (l *lookup) done(info httptrace.DNSDoneInfo) {
	l.hop.mu.Lock()
	defer l.hop.mu.Unlock()
	if allowed := l.hop.outside(info.Addrs); l.isForSite && len(allowed) < len(info.Addrs) {
		l.allowed, l.isStopped = allowed, true
		l.stop()
	}
}
