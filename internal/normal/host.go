package normal

// This file tells which spellings of a host are the same host, for rules that are
// written as URLs, for pacing and for sitemaps. All rest on Origin.

import (
	"cmp"
	"net/url"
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

// Server returns the one name of the server with the authority of an [Origin], with a final dot or without.
func Server(authority string) string {
	return strings.Replace(strings.TrimSuffix(authority, "."), ".:", ":", 1)
}

// Authority returns the host and any port of a URL, as they are written.
func Authority(rawURL string) string {
	site, _, _ := SplitURL(rawURL)
	_, authority, _ := strings.Cut(site, "://")
	return authority
}

// Hostname returns the host of rawURL in its one spelling and without a port, or "" if it has none.
func Hostname(rawURL string) string {
	origin, _ := Origin(rawURL)
	u, _ := url.Parse(origin) // an origin always parses, and so does ""
	return u.Hostname()
}

// AddScheme returns ref with the scheme of base, and whether that is all that it
// lacks: it starts with the host of base, give or take "www." and a port.
func AddScheme(base *url.URL, ref string) (whole string, ok bool) {
	whole = base.Scheme + "://" + ref
	host := strings.TrimPrefix(Hostname(whole), "www.")
	own := strings.TrimPrefix(Hostname(base.Scheme+"://"+base.Host), "www.")
	return whole, host != "" && host == own && !strings.Contains(Authority(whole), "@")
}

// Port returns the port of u, or else its scheme's.
func Port(u *url.URL) string {
	return cmp.Or(u.Port(), strings.TrimPrefix(defaultPort(u.Scheme), ":"))
}

// ASCIIHost returns a host's name as DNS has it, or as it is if that cannot be done.
func ASCIIHost(name string) string {
	if isASCII(name) {
		return strings.ToLower(name)
	}
	if len(name) <= maxHost {
		if ascii, err := toASCII(name); err == nil {
			return ascii
		}
	}
	return name
}
