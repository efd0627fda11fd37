// Package date reads dates as sites write them. One without a zone is in UTC.
package date

import (
	"regexp"
	"strings"
	"time"
)

// w3c reads a W3C Datetime of any precision. It also takes a blank for
// the "T", and a zone without its colon or after a blank.
func w3c(s string) (time.Time, error) {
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

const (
	clock = `(?P<hours>\d\d?):(?P<minutes>\d\d?)(?::(?P<seconds>\d\d?(?:\.\d+)?))?`
	zone  = ` *(?:GMT|UTC?|Z)?(?P<zone>[A-Z]{0,5}|[+-][\d:]+)(?: [A-Z]{3,5})?`
	month = `(?P<month>[A-Z]{3})[A-Z]*`
)

// spellings match a date in upper case, less any comment.
var spellings = []*regexp.Regexp{
	// RFC 822, 850 and 1123: "Fri, 25 Jun 2010 15:00:00 GMT"
	regexp.MustCompile(`^(?:[A-Z]+,? *)?(?P<day>\d\d?)[ -]+` + month + `[ -]+(?P<year>\d{4}|\d\d)(?:,? +` + clock + zone + `)?$`),
	// C's asctime, and JavaScript: "Fri Jun 25 15:00:00 2010" and "Fri Jun 25 2010 15:00:00 GMT+0200"
	regexp.MustCompile(`^[A-Z]+,? ` + month + ` (?P<day>\d\d?) ` + clock + zone + ` (?P<year>\d{4})$`),
	regexp.MustCompile(`^[A-Z]+,? ` + month + ` (?P<day>\d\d?),? (?P<year>\d{4}),? ` + clock + zone + `$`),
	// ISO 8601 with a zone's name, or without leading zeros: "2010-6-25 15:00:00 UTC"
	regexp.MustCompile(`^(?P<year>\d{4})-(?P<month>\d\d?)-(?P<day>\d\d?)(?:[T ]` + clock + zone + `)?$`),
	// ISO 8601 without separators: "20100625T150000Z"
	regexp.MustCompile(`^(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?:T(?P<hours>\d\d)(?P<minutes>\d\d)(?P<seconds>\d\d)?` + zone + `)?$`),
}

// zones has the names of RFC 822 section 5.1, and others that have one meaning.
// Package time would take them all for UTC.
var zones = map[string]string{
	"EST": "-05", "EDT": "-04", "CST": "-06", "CDT": "-05", "MST": "-07", "MDT": "-06", "PST": "-08", "PDT": "-07",
	"AKST": "-09", "AKDT": "-08", "HST": "-10", "BRT": "-03", "ART": "-03", "NDT": "-0230",
	"WEST": "+01", "CET": "+01", "CEST": "+02", "MET": "+01", "MEST": "+02", "MEZ": "+01", "MESZ": "+02", "EET": "+02", "EEST": "+03",
	"WAT": "+01", "CAT": "+02", "SAST": "+02", "EAT": "+03", "MSK": "+03", "TRT": "+03", "IDT": "+03", "PKT": "+05",
	"ICT": "+07", "WIB": "+07", "HKT": "+08", "SGT": "+08", "PHT": "+08", "JST": "+09", "KST": "+09",
	"AWST": "+08", "ACST": "+0930", "ACDT": "+1030", "AEST": "+10", "AEDT": "+11", "NZST": "+12", "NZDT": "+13",
}

// Any reads a date as in mail, HTTP or ISO 8601, in any letter case. A comment
// after it, as in "+0100 (CET)", is dropped. A zone whose name is unknown or has
// several meanings counts as UTC (RFC 5322 section 4.3).
func Any(s string) (time.Time, error) {
	if t, err := w3c(s); err == nil {
		return t, nil
	}
	if before, _, ok := strings.Cut(s, "("); ok && strings.HasSuffix(s, ")") {
		s = before
	}
	s = strings.ToUpper(strings.Join(strings.Fields(s), " ")) // no-break spaces too
	for _, spelling := range spellings {
		if m := spelling.FindStringSubmatch(s); m != nil {
			return fromParts(func(name string) string { return m[spelling.SubexpIndex(name)] })
		}
	}
	return w3c(s)
}

// fromParts puts the named parts of a spelling together as a W3C Datetime.
func fromParts(part func(name string) string) (time.Time, error) {
	layout := "2 Jan "
	if len(part("month")) <= 2 {
		layout = "2 1 "
	}
	layout += "2006"[4-len(part("year")):]
	day, err := time.Parse(layout, part("day")+" "+part("month")+" "+part("year"))
	if err != nil {
		return time.Time{}, err
	}
	padded := func(name string) string {
		whole, _, _ := strings.Cut(part(name), ".")
		return "00"[len(whole):] + part(name)
	}
	zone := part("zone")
	if !strings.ContainsAny(zone, "+-") {
		zone = zones[zone]
	}
	return w3c(day.Format(time.DateOnly) + "T" + padded("hours") + ":" + padded("minutes") + ":" + padded("seconds") + zone)
}
