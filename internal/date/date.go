// Package date reads dates as sites write them. One without a zone is in UTC.
package date

import (
	"cmp"
	"regexp"
	"strings"
	"time"
)

// W3C reads a W3C Datetime of any precision. It also takes a blank for
// the "T", and a zone without its colon or after a blank.
func W3C(s string) (time.Time, error) {
	const full = "2006-01-02T15:04:05"
	s = strings.ToUpper(strings.ReplaceAll(s, "\u00A0", " "))
	zone, day := "", len(time.DateOnly)
	if i := strings.IndexAny(s[min(day, len(s)):], "Z+-"); i >= 0 {
		s, zone = strings.TrimSpace(s[:day+i]), s[day+i:]
	}
	if len(s) > day && s[day] == ' ' {
		s = s[:day] + "T" + s[day+1:]
	}
	layout := full
	switch len(s) {
	case len("2006"), len("2006-01"), day, len("2006-01-02T15:04"):
		layout = full[:len(s)]
	}
	switch len(zone) {
	case 0:
	case len("+07"):
		layout += "Z07"
	case len("+0700"):
		layout += "Z0700"
	default:
		layout += "Z07:00"
	}
	return time.ParseInLocation(layout, s+zone, time.UTC)
}

// mailDate matches the day, month, year, time and zone of RFC 822, 850 and 1123.
var mailDate = regexp.MustCompile(`^(?:[A-Z]+,? *)?(\d\d?)[ -]+([A-Z]{3})[A-Z]*[ -]+(\d{4}|\d\d)(?:,? +(\d\d?:\d\d)(:\d\d)? *(?:GMT|UTC?|Z)?([A-Z]*|[+-][\d:]+))?$`)

// zones has the names of RFC 822 section 5.1. Package time would take them all for UTC.
var zones = map[string]string{
	"EST": "-05", "EDT": "-04", "CST": "-06", "CDT": "-05", "MST": "-07", "MDT": "-06", "PST": "-08", "PDT": "-07",
}

// Any reads a date as in mail and HTTP, in any letter case, or else a W3C Datetime.
// A zone whose name it does not know counts as UTC (RFC 5322 section 4.3).
func Any(s string) (time.Time, error) {
	s = strings.Join(strings.Fields(s), " ") // no-break spaces too
	m := mailDate.FindStringSubmatch(strings.ToUpper(s))
	if m == nil {
		return W3C(s)
	}
	layout := "2 Jan 2006"
	if len(m[3]) == 2 {
		layout = "2 Jan 06"
	}
	day, err := time.Parse(layout, m[1]+" "+m[2]+" "+m[3])
	if err != nil {
		return time.Time{}, err
	}
	clock, zone := cmp.Or(m[4], "00:00"), m[6]
	if len(clock) < len("00:00") {
		clock = "0" + clock
	}
	if !strings.ContainsAny(zone, "+-") {
		zone = zones[zone]
	}
	return W3C(day.Format(time.DateOnly) + "T" + clock + m[5] + zone)
}
