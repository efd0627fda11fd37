package sitemap

// This file reads the values of an entry's fields. A bad one leaves its field alone.

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robots/robots/internal/date"
)

var frequencies = []string{"always", "hourly", "daily", "weekly", "monthly", "yearly", "never"}

// feedDates are the fields that can give a feed's entry its date, the best last.
var feedDates = []string{"issued", "published", "modified", "date", "pubdate", "updated"}

func (x *xmlReader) setField(field string, value []byte) {
	e := &x.page.Entry
	switch field {
	case "lastmod":
		setTime(&e.LastMod, value)
	case "changefreq":
		for _, f := range frequencies {
			if bytes.EqualFold(value, []byte(f)) {
				e.ChangeFreq = f
			}
		}
	case "priority": // some sites write it in their locale, as "0,8"
		p, err := strconv.ParseFloat(strings.Replace(string(value), ",", ".", 1), 64)
		if err == nil && p >= 0 && p <= 1 {
			e.Priority = p
		}
	default:
		rank := slices.Index(feedDates, field)
		if when, err := date.Any(string(value)); err == nil && rank >= x.dateRank {
			e.LastMod, x.dateRank = when, rank
		}
	}
}

func setTime(t *time.Time, value []byte) {
	if parsed, err := date.Any(string(value)); err == nil {
		*t = parsed
	}
}
