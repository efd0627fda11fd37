// Package status says what an HTTP status means for a robots.txt (RFC 9309 section 2.3.1).
package status

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// HasFile reports whether the body is the file.
func HasFile(code int) bool { return code/100 == 2 }

// NoFile reports whether the RFC takes code to mean that there is no file.
func NoFile(code int) bool { return code/100 == 4 }

// IsAnswer reports whether a response tells a crawler that can retry what the file
// is, or that there is none. A site that says "slow down" has not said "take everything".
func IsAnswer(code int, body []byte) bool {
	switch code {
	case http.StatusProxyAuthRequired, http.StatusRequestTimeout, http.StatusMisdirectedRequest,
		http.StatusTooEarly, http.StatusTooManyRequests:
		return false
	case http.StatusAccepted: // without a body, it is a firewall's challenge
		return len(body) > 0
	}
	return HasFile(code) || NoFile(code)
}

// Text returns code in words: "HTTP 404 Not Found".
func Text(code int) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", code, http.StatusText(code)))
}

// Error returns the error for a status that says nothing of the file.
func Error(code int) error { return errors.New(Text(code)) }
