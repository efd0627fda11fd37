package guard

// This file tells a connection to a proxy from one to the site. A proxy often has an
// internal address, which says nothing of the site's.

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"sync"

	"github.com/robots/robots/internal/normal"
)

// IsForProxy reports whether a connection to hostPort, as httptrace's GetConn gives it, leads to a proxy and not to u.
func IsForProxy(hostPort string, u *url.URL) bool {
	if host, port, _ := net.SplitHostPort(hostPort); host == u.Hostname() && port == normal.Port(u) {
		return false
	}
	// These may still be two spellings of a host beyond ASCII.
	dialed, _ := normal.Origin(u.Scheme + "://" + hostPort)
	own, _ := normal.Origin(u.Scheme + "://" + u.Host)
	return dialed != own
}

// tunnels has the address of each internal proxy that was seen to carry HTTP/2. When net/http
// uses such a connection again, it names the site and no longer the proxy. This cannot be kept
// with a client, since Fetch is given the caller's. Only the program's own proxies add to it.
var tunnels sync.Map // of netip.AddrPort

// isThroughProxy reports whether conn, which was asked for as dialed and has the given address, leads to a proxy.
func (h *hop) isThroughProxy(dialed string, conn net.Conn, address netip.AddrPort) bool {
	mayMislead := isHTTP2(conn) && IsInternal(address.Addr())
	if dialed != "" && IsForProxy(dialed, h.req.URL) {
		if mayMislead {
			tunnels.Store(address, true)
		}
		return true
	}
	if !mayMislead {
		return false
	}
	_, isKnown := tunnels.Load(address)
	return isKnown || h.hasProxyAt(address)
}

// hasProxyAt is for a tunnel that some other request opened. It reports whether address is not on
// the site's port, and is on that of the proxy which Base, or else the environment, has for the request.
func (h *hop) hasProxyAt(address netip.AddrPort) bool {
	port, proxyFor := strconv.Itoa(int(address.Port())), http.ProxyFromEnvironment
	if base, ok := h.Base.(*http.Transport); ok {
		proxyFor = base.Proxy
	}
	if proxyFor == nil || port == normal.Port(h.req.URL) {
		return false
	}
	proxy, _ := proxyFor(h.req)
	return proxy != nil && normal.Port(proxy) == port
}
