package guard

// This file tells the three kinds of connection apart.

import (
	"crypto/tls"
	"net"
	"net/netip"
	"net/url"
	"strconv"

	"github.com/robots/robots/internal/normal"
)

// A kind is what a connection leads to. The zero kind is no connection.
type kind uint8

const (
	public kind = iota + 1
	internal
	hidden
)

// Some VPNs answer every lookup with an address from this range, and carry its traffic to the real site.
var vpn = netip.MustParsePrefix("198.18.0.0/15")

// kindOf returns the kind of a connection that leads straight to an address of the host of u.
func kindOf(address netip.Addr, u *url.URL, reach Reach) kind {
	switch {
	case !IsInternal(address):
		return public
	case vpn.Contains(address.Unmap()) && reach != PublicOnly && !IsInternalHost(u):
		return hidden
	}
	return internal
}

// isForProxy reports whether hostPort, as httptrace's GetConn gives it, is another host than that of u.
func isForProxy(hostPort string, u *url.URL) bool {
	if host, port, _ := net.SplitHostPort(hostPort); host == u.Hostname() && port == normal.Port(u) {
		return false
	}
	// These may still be two spellings of one host.
	asked, _ := normal.Origin(u.Scheme + "://" + hostPort)
	own, err := normal.Origin(u.Scheme + "://" + u.Host)
	return err == nil && asked != own
}

// isOnPortOf reports whether address has the port of u. If not, it is a tunnel's, or that of a proxy in the dialer.
func isOnPortOf(u *url.URL, address netip.AddrPort) bool {
	port, _ := strconv.Atoi(normal.Port(u)) // as a number, since "080" is port 80 too
	return address.IsValid() && int(address.Port()) == port
}

// peerOf returns the address at the other end of conn. It is not valid for a pipe or a Unix socket,
// which have none, or for TLS within TLS, whose address is that of an https proxy.
func peerOf(conn net.Conn) netip.AddrPort {
	if conn == nil {
		return netip.AddrPort{}
	}
	if secure, ok := conn.(*tls.Conn); ok {
		if _, isTunnel := secure.NetConn().(*tls.Conn); isTunnel {
			return netip.AddrPort{}
		}
	}
	switch remote := conn.RemoteAddr().(type) {
	case nil:
		return netip.AddrPort{}
	case *net.TCPAddr:
		return remote.AddrPort()
	default:
		address, _ := netip.ParseAddrPort(remote.String())
		return address
	}
}
