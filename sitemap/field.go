package sitemap

// This file reads the values of an entry's fields.

import (
	"bytes"
	"strconv"
	"strings"
	"time"
)

var frequencies = []string{"always", "hourly", "daily", "weekly", "monthly", "yearly", "never"}

// set leaves a field alone if its value is bad.
func (e *Entry) set(field string, value []byte) {
	switch strings.ToLower(field) {
	case "loc":
		if e.Loc == "" {
			e.Loc = string(value)
		}
	case "lastmod":
		if t, err := parseTime(string(value)); err == nil {
			e.LastMod = t
		}
	case "changefreq":
		for _, f := range frequencies {
			if bytes.EqualFold(value, []byte(f)) {
				e.ChangeFreq = f
			}
		}
	case "priority": // some sites write it in their locale, as "0,8"
		if p, err := strconv.ParseFloat(strings.Replace(string(value), ",", ".", 1), 64); err == nil && p >= 0 && p <= 1 {
			e.Priority = p
		}
	}
}

// parseTime reads a W3C Datetime of any precision. It also takes a blank for
// the "T", no zone, and a zone without its colon or after a blank.
func parseTime(s string) (time.Time, error) {
	const full = "2006-01-02T15:04:05"
	s = strings.ToUpper(s)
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
