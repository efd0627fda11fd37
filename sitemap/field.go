package sitemap

// This file reads the values of an entry's fields. A bad one leaves its field alone.

import (
	"bytes"
	"strconv"
	"strings"
	"time"

	"github.com/robots/robots/internal/date"
)

var frequencies = []string{"always", "hourly", "daily", "weekly", "monthly", "yearly", "never"}

func (e *Entry) set(field string, value []byte) {
	switch field {
	case "lastmod":
		setTime(&e.LastMod, date.W3C, value)
	case "pubdate", "updated", "date": // of RSS 2.0, Atom and RSS 1.0
		setTime(&e.LastMod, date.Any, value)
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
	}
}

func setTime(t *time.Time, parse func(string) (time.Time, error), value []byte) {
	if parsed, err := parse(string(value)); err == nil {
		*t = parsed
	}
}
