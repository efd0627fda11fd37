package scan

// This file reads the values of records other than rules.

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Delay reads a Crawl-delay value: seconds, as in "5", ".5", "0,5", "5s" or
// "5 seconds". A value too large for a Duration saturates.
func Delay(value string) (d time.Duration, ok bool) {
	// Leaving other characters to the unit shuts out NaN, Inf and hex.
	unit := strings.TrimLeft(value, "0123456789.,+-eE")
	number := value[:len(value)-len(unit)]
	switch strings.ToLower(strings.TrimSpace(unit)) {
	case "", "s", "sec", "secs", "second", "seconds":
	default:
		return 0, false
	}
	// Before three digits a comma may mark thousands, so it stays and fails.
	whole, part, _ := strings.Cut(number, ",")
	if len(part) == 1 || len(part) == 2 {
		number = whole + "." + part
	}
	seconds, err := strconv.ParseFloat(number, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) || math.Signbit(seconds) {
		return 0, false
	}
	if ns := math.Round(seconds * float64(time.Second)); ns < math.MaxInt64 {
		return time.Duration(ns), true
	}
	return math.MaxInt64, true
}

// CutPattern cuts any pattern from the start of a preference's value.
func CutPattern(value string) (pattern, rest string) {
	if !strings.HasPrefix(value, "/") {
		return "", value
	}
	if i := strings.IndexFunc(value, unicode.IsSpace); i >= 0 {
		return value[:i], strings.TrimSpace(value[i:])
	}
	return value, ""
}

var (
	rate      = regexp.MustCompile(`^(?i)(\d+)\s*/\s*(\d+)\s*([smhd]?)$`)
	timeRange = regexp.MustCompile(`^(?i)(\d\d?):?([0-5]\d)\s*[-–]\s*(\d\d?):?([0-5]\d)\s*(?:utc|gmt)?$`)
)

// Rate reads a Request-rate value such as "1/5" or "10/1m". A time too long for a Duration saturates.
func Rate(value string) (requests int, per time.Duration, ok bool) {
	m := rate.FindStringSubmatch(value)
	if m == nil {
		return 0, 0, false
	}
	requests, _ = strconv.Atoi(m[1]) // too large a number gives the largest
	count, _ := strconv.ParseInt(m[2], 10, 64)
	unit := cmp.Or(map[string]time.Duration{"m": time.Minute, "h": time.Hour, "d": 24 * time.Hour}[strings.ToLower(m[3])], time.Second)
	if requests == 0 || count == 0 {
		return 0, 0, false
	}
	if count > int64(math.MaxInt64/unit) {
		return requests, math.MaxInt64, true
	}
	return requests, time.Duration(count) * unit, true
}

// TimeRange reads a Visit-time value such as "0600-0845" or "23:00-04:00", as times since midnight.
func TimeRange(value string) (from, to time.Duration, ok bool) {
	m := timeRange.FindStringSubmatch(value)
	if m == nil {
		return 0, 0, false
	}
	from, _ = time.ParseDuration(m[1] + "h" + m[2] + "m") // they are digits
	to, _ = time.ParseDuration(m[3] + "h" + m[4] + "m")
	if max(from, to) > 24*time.Hour {
		return 0, 0, false
	}
	return from, to, true
}
