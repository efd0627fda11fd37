package date

// This file reads the times in a response's header.

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// RetryAfter returns the wait that a response asks for, or 0.
func RetryAfter(h http.Header) time.Duration {
	value := strings.TrimSpace(h.Get("Retry-After"))
	d, ok := Seconds(value)
	if !ok {
		d = Until(value, h)
	}
	return max(d, 0)
}

// Seconds reads a count of seconds. A huge one saturates, and some servers add a fraction.
func Seconds(text string) (d time.Duration, ok bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	n, err := strconv.ParseInt(whole, 10, 32)
	if err != nil && !errors.Is(err, strconv.ErrRange) || strings.Trim(whole, "+-0123456789") != "" {
		return 0, false
	}
	if strings.Trim(fraction, "0") != "" {
		n++
	}
	return time.Duration(n) * time.Second, true
}

// Until returns how far off a date is by the clock of the server that sent h.
// An invalid date is long past (RFC 9111 section 5.3).
func Until(date string, h http.Header) time.Duration {
	now, err := Any(h.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	then, _ := Any(date)
	return then.Sub(now)
}
