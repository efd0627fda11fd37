package scan

// This file reads the values of records other than rules.

import (
	"errors"
	"math"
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
