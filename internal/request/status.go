package request

// This file sorts statuses into the classes that several packages share.

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/robots/robots/internal/scan"
)

// IsSuccess reports whether the body is what was asked for: a robots.txt, a sitemap or a page.
func IsSuccess(code int) bool { return code/100 == 2 }

// NoFile reports whether the RFC takes code to mean that there is no robots.txt (section 2.3.1.3).
func NoFile(code int) bool { return code/100 == 4 }

// NoFileForGoogle is NoFile as Google has it. It is also the 4xx that a Store may hold.
func NoFileForGoogle(code int) bool { return NoFile(code) && code != http.StatusTooManyRequests }

// IsDenial reports whether code is NoFile without saying that there is none.
// Such a status often comes from a firewall or a proxy, and not from the site.
func IsDenial(code int) bool { return NoFile(code) && !IsGone(code) }

// IsGone reports whether code says that there is nothing at the URL.
func IsGone(code int) bool { return code == http.StatusNotFound || code == http.StatusGone }

// IsAnswer reports whether a response tells a crawler that can retry what the file
// is, or that there is none. A site that says "slow down" has not said "take everything".
func IsAnswer(code int, body []byte) bool {
	switch code {
	case http.StatusProxyAuthRequired, http.StatusRequestTimeout, http.StatusMisdirectedRequest,
		http.StatusTooEarly, http.StatusTooManyRequests:
		return false
	case http.StatusAccepted: // unless it is plainly a robots.txt, it is a firewall's challenge
		return hasUserAgentLine(body)
	}
	return IsSuccess(code) || NoFile(code)
}

func hasUserAgentLine(body []byte) bool {
	var lines scan.Scanner
	for lines.Reset(bytes.NewReader(body)); lines.Next(); {
		if lines.Kind == scan.UserAgent {
			return true
		}
	}
	return false
}

// HasNoBody reports whether a response with this code never has a body.
func HasNoBody(code int) bool { return code == http.StatusNoContent || code == http.StatusNotModified }

// StatusText returns code in words: "HTTP 404 Not Found".
func StatusText(code int) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", code, http.StatusText(code)))
}

// StatusError returns the error for a status that says nothing of the file.
func StatusError(code int) error { return errors.New(StatusText(code)) }

// IsRedirect reports whether code sends a client on to the response's Location.
func IsRedirect(code int) bool {
	switch code {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return true
	}
	return false
}
