package login

// This file finds the password in a URL, even one that is mistyped.

import (
	"errors"
	"regexp"
	"strings"

	"github.com/robots/robots/internal/normal"
)

const mask = "xxxxx" // as in url.URL.Redacted

// password finds one within text. If what follows the colon cannot be a port, it may hold
// even a blank or a "/", which makes the URL unusable but is still a secret.
var password = regexp.MustCompile(`(://[^/?#:\[\s]*:)(?:[^/?#\s]*|[^\d/?#\s][^/?#]*|\d*[^\d/?#\s]\S*)@`)

// RedactText hides the password of each URL in text that has a scheme.
func RedactText(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	return password.ReplaceAllString(text, "${1}"+mask+"@")
}

// Redact hides the password in what was given as one URL. In one that is malformed, such as
// "qa:secret@a.test/", that is taken to be all between the user name's colon and the last "@".
func Redact(rawURL string) string {
	at := strings.LastIndexByte(rawURL, '@')
	isPath := strings.HasPrefix(rawURL, "/") && !strings.HasPrefix(rawURL, "//")
	if at < 0 || isPath || isSound(rawURL) {
		return RedactText(rawURL)
	}
	before, secret, hasColon := strings.Cut(rawURL[:at], ":")
	if strings.HasPrefix(secret, "//") { // that colon was the scheme's
		_, secret, hasColon = strings.Cut(secret, ":")
		before = strings.TrimSuffix(rawURL[:at], ":"+secret)
	}
	if !hasColon {
		return rawURL
	}
	return before + ":" + mask + rawURL[at:]
}

// Strip returns rawURL without its login. From a malformed one, it hides the password.
func Strip(rawURL string) string {
	site, rest, _ := normal.SplitURL(rawURL)
	if !strings.Contains(rawURL, "@") || !isSound(rawURL) {
		return Redact(rawURL)
	}
	scheme, authority, _ := strings.Cut(site, "://")
	return scheme + "://" + authority[strings.LastIndexByte(authority, '@')+1:] + rest
}

// isSound reports whether the host of rawURL is beyond doubt. In "http://qa:#secret@a.test/" it is
// not, though package url would take it to be "qa".
func isSound(rawURL string) bool {
	_, err := normal.Origin(rawURL)
	return err == nil && !strings.HasSuffix(normal.Authority(rawURL), ":")
}

// Origin is normal.Origin, with an error that quotes no part of a password.
func Origin(rawURL string) (string, error) {
	if strings.Contains(rawURL, "@") && normal.IsHTTP(rawURL) && !isSound(rawURL) && Redact(rawURL) != rawURL {
		return "", errors.New(`it is malformed; in a password, write special characters as escapes, such as %2F for "/"`)
	}
	return normal.Origin(rawURL)
}
