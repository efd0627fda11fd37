package guard

// This file says which addresses are internal.

import (
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/robots/robots/internal/normal"
)

// These ranges lead to no public host, though package netip calls them global and not private.
var reserved = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),      // "this network"
	netip.MustParsePrefix("100.64.0.0/10"),  // a carrier's NAT, and many clouds and VPNs
	netip.MustParsePrefix("192.0.0.0/24"),   // the IETF's protocols
	netip.MustParsePrefix("198.18.0.0/15"),  // benchmarks
	netip.MustParsePrefix("240.0.0.0/4"),    // future use
	netip.MustParsePrefix("fec0::/10"),      // site-local
	netip.MustParsePrefix("64:ff9b:1::/48"), // a network's own NAT64
}

// An address under nat64 stands for the IPv4 address in its last four bytes (RFC 6052).
var nat64 = netip.MustParsePrefix("64:ff9b::/96")

// IsInternal reports whether a is not an address on the public Internet.
func IsInternal(a netip.Addr) bool {
	a = a.Unmap().WithZone("") // no prefix contains an address with a zone
	if nat64.Contains(a) {
		a = netip.AddrFrom4([4]byte(a.AsSlice()[12:]))
	}
	return !a.IsGlobalUnicast() || a.IsPrivate() || slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(a) })
}

// IsInternalHost reports whether the host of u is an internal address or a name for loopback (RFC 6761 section 6.3).
func IsInternalHost(u *url.URL) bool {
	if u == nil {
		return false
	}
	host := u.Hostname()
	if strings.Contains(host, ":") {
		a, err := netip.ParseAddr(host)
		return err == nil && IsInternal(a)
	}
	host = nameOf(u)
	if host == "localhost" || strings.HasSuffix(host, ".localhost") {
		return true
	}
	a, ok := parseIPv4(host)
	return ok && IsInternal(a)
}

// nameOf returns the host of u in one spelling, and without its port.
func nameOf(u *url.URL) string { return strings.TrimSuffix(normal.ASCIIHost(u.Hostname()), ".") }

// parseIPv4 reads an address in any of the forms that a proxy's resolver may take. Besides
// "127.0.0.1" they include "127.1", "0x7f.1" and "2130706433": the last number fills the bytes that are left.
func parseIPv4(host string) (_ netip.Addr, ok bool) {
	if host == "" || host[0] < '0' || host[0] > '9' {
		return netip.Addr{}, false
	}
	parts := strings.SplitN(host, ".", 4)
	var sum uint64
	for i, part := range parts {
		bits := 8
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		n, err := strconv.ParseUint(part, 0, bits)
		if err != nil {
			return netip.Addr{}, false
		}
		sum = sum<<bits | n
	}
	return netip.AddrFrom4([4]byte{byte(sum >> 24), byte(sum >> 16), byte(sum >> 8), byte(sum)}), true
}
