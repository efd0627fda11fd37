package date

// This file reads the times in a response's header.

import (
	"errors"
	"math"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// RetryAfter returns the wait that a response asks for, or 0. Besides seconds and a
// date (RFC 9110 section 10.2.3), servers send a Unix time, or a length such as "2m10s".
func RetryAfter(h http.Header) time.Duration {
	value := strings.TrimSpace(h.Get("Retry-After"))
	if value == "" {
		return 0
	}
	d, ok := untilUnix(value, serverTime(h))
	if !ok {
		d, ok = length(value)
	}
	if !ok {
		d = Until(value, h)
	}
	return max(d, 0)
}

// untilUnix returns how far off a Unix time is, in seconds or milliseconds. A number
// is one only within a year of now, where as a count of seconds it would be decades.
func untilUnix(text string, now time.Time) (d time.Duration, ok bool) {
	const year = 365 * 24 * 60 * 60
	n, _ := strconv.ParseFloat(text, 64)
	for _, seconds := range []float64{n, n / 1000} {
		if left := seconds - float64(now.UnixMilli())/1000; n > year && math.Abs(left) < year {
			return time.Duration(left * float64(time.Second)), true
		}
	}
	return 0, false
}

// unitWord matches a unit as people spell it, with the letter that package time has for it.
var unitWord = regexp.MustCompile(`(h)(?:ou)?rs?|(m)in(?:ute)?s?|(s)ec(?:ond)?s?| `)

// length reads a time with units, as in "1.5m" or "90 seconds", or else a count of seconds.
func length(text string) (d time.Duration, ok bool) {
	if d, err := time.ParseDuration(unitWord.ReplaceAllString(strings.ToLower(text), "$1$2$3")); err == nil {
		return d, true
	}
	return Seconds(text)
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
	then, _ := Any(date)
	return then.Sub(serverTime(h))
}

func serverTime(h http.Header) time.Time {
	if sent, err := Any(h.Get("Date")); err == nil {
		return sent
	}
	return time.Now()
}
