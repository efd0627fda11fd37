package normal

// This file gives an origin one spelling, under which its file is fetched and kept.

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// maxHost is more than any DNS name needs in UTF-8. It bounds the time of
// Punycode, which is quadratic.
const maxHost = 1024

// Origin returns the one spelling of an http or https URL's "scheme://host[:port]".
func Origin(rawURL string) (string, error) {
	site, _, _ := SplitURL(rawURL)
	standard := defaultPort(site)
	if standard == "" {
		return "", errors.New(`it does not start with "http://" or "https://"`)
	}
	if scheme, authority, _ := strings.Cut(site, "://"); IsUsual(scheme, authority) {
		return site, nil
	}
	u, err := url.Parse(site)
	if err != nil {
		return "", errors.Unwrap(err) // the wrapper would repeat any password
	}
	host := u.Hostname()
	switch {
	case len(host) > maxHost:
		return "", fmt.Errorf("its host is longer than %d bytes", maxHost)
	case strings.HasPrefix(u.Host, "["):
		address, _, _ := strings.Cut(host, "%") // a zone keeps its case
		host = "[" + strings.ToLower(address) + host[len(address):] + "]"
	case strings.ContainsAny(host, ":[]") || !utf8.ValidString(host):
		return "", fmt.Errorf("invalid host %q", host)
	default:
		host, err = toASCII(host)
		if err != nil {
			return "", err
		}
	}
	if host == "" || len(host) > maxHost {
		return "", errors.New("it has no usable host")
	}
	if u.Port() != "" {
		n, err := strconv.ParseUint(u.Port(), 10, 16)
		if err != nil {
			return "", fmt.Errorf("invalid port %q", u.Port())
		}
		if port := ":" + strconv.Itoa(int(n)); port != standard {
			host += port
		}
	}
	// Package url reads some hosts that it cannot write, such as an IPv6 zone beyond ASCII.
	origin := (&url.URL{Scheme: u.Scheme, Host: host}).String()
	if again, err := url.Parse(origin); err != nil || again.Host != host {
		return "", fmt.Errorf("invalid host %q", host)
	}
	return origin, nil
}

// wideDots are the other characters that end a label (RFC 3490 section 3.1).
var wideDots = strings.NewReplacer("。", ".", "．", ".", "｡", ".")

// toASCII converts only the labels that need it, since idna.Lookup rejects real
// ASCII ones such as "a_b" and "r3---sn-x".
func toASCII(host string) (_ string, err error) {
	labels := strings.Split(wideDots.Replace(host), ".")
	for i := 0; i < len(labels) && err == nil; i++ {
		if !isASCII(labels[i]) {
			labels[i], err = idna.Lookup.ToASCII(labels[i])
		}
	}
	return strings.ToLower(strings.Join(labels, ".")), err
}

// IsUsual reports whether an origin is plainly in its one spelling already, as most are.
func IsUsual(scheme, authority string) bool {
	if scheme != "http" && scheme != "https" {
		return false
	}
	host, port, hasPort := strings.Cut(authority, ":")
	if hasPort {
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || port[0] == '0' || port == defaultPort(scheme)[1:] {
			return false
		}
	}
	for _, c := range []byte(host) {
		if c-'a' >= 26 && c-'0' >= 10 && c != '.' && c != '-' {
			return false
		}
	}
	return host != "" && len(host) <= maxHost
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
