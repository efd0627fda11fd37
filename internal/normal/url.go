package normal

// This file cuts a URL before its path. The path never goes through url.Parse,
// which rejects a stray '%' and respells the rest.

import (
	"fmt"
	"strings"
)

// endsAuthority marks the bytes that can follow a URL's host and port.
var endsAuthority = [256]bool{'/': true, '?': true, '#': true}

// SplitURL cuts "scheme://authority" from the start of s.
func SplitURL(s string) (site, rest string, ok bool) {
	i := len("https://")
	if !strings.HasPrefix(s, "https://") { // most URLs need no look at each letter of their scheme
		i = 0
		for i < len(s) && ((s[i]|0x20)-'a' < 26 || i > 0 && (s[i]-'0' < 10 || s[i] == '+' || s[i] == '-' || s[i] == '.')) {
			i++
		}
		if i == 0 || !strings.HasPrefix(s[i:], "://") {
			return "", "", false
		}
		i += len("://")
	}
	for i < len(s) && !endsAuthority[s[i]] {
		i++
	}
	return s[:i], s[i:], true
}

// IsHTTP reports whether s starts as an http or https URL with a host does.
func IsHTTP(s string) bool {
	site, _, _ := SplitURL(s)
	return defaultPort(site) != "" && !strings.HasSuffix(site, "/")
}

// IsNeverSent reports whether r is one of the ASCII characters that a browser always escapes.
func IsNeverSent(r rune) bool { return r <= ' ' || r == 0x7F || r == '"' || r == '<' || r == '>' }

// Sent returns a path or a query as a browser would send it: "/my café" is "/my%20caf%C3%A9".
func Sent(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= 0x80 || IsNeverSent(r) }) {
		return s
	}
	var out []byte
	for _, c := range []byte(s) {
		if c >= 0x80 || IsNeverSent(rune(c)) {
			out = fmt.Appendf(out, "%%%02X", c)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}

// defaultPort returns ":80" or ":443", or "" if site is not http or https.
func defaultPort(site string) string {
	scheme, _, _ := strings.Cut(site, ":")
	switch {
	case strings.EqualFold(scheme, "http"):
		return ":80"
	case strings.EqualFold(scheme, "https"):
		return ":443"
	}
	return ""
}
