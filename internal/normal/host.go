package normal

// This file tells whether a rule written as a URL is for the host in question.

import (
	"strings"

	"golang.org/x/net/idna"
)

// HostPort returns site's host in lower case, with its port unless that is the default.
func HostPort(site string) string {
	_, host, _ := strings.Cut(site, "://")
	host = host[strings.LastIndexByte(host, '@')+1:]
	return strings.ToLower(strings.TrimSuffix(strings.TrimSuffix(host, defaultPort(site)), ":"))
}

// A Host is a host and port in both spellings that a rule might use. Converting
// the one host asked about spares converting the hosts of many rules.
// The zero Host is unknown.
type Host struct{ ascii, unicode string }

// HostOf returns the host of site, which is "scheme://authority" or "".
func HostOf(site string) Host {
	host := HostPort(site)
	if isASCII(host) && !strings.Contains(host, "xn--") {
		return Host{host, host}
	}
	origin, err := Origin(site)
	if err != nil {
		return Host{host, host}
	}
	ascii := HostPort(origin)
	name, _, _ := strings.Cut(ascii, ":")
	if decoded, err := idna.ToUnicode(name); err == nil {
		host = decoded + ascii[len(name):]
	}
	return Host{ascii, host}
}

// Is reports whether h is known and is hostPort, a result of HostPort.
func (h *Host) Is(hostPort string) bool {
	return hostPort != "" && (hostPort == h.ascii || hostPort == h.unicode)
}
