package date

import (
	"testing"
	"time"
)

func TestAny(t *testing.T) {
	for in, want := range map[string]string{
		"Sun, 06 Sep 2009 16:20:00 +0200": "2009-09-06T16:20:00+02:00", "25 Jun 2010 15:00:00 PST": "2010-06-25T15:00:00-08:00",
		"friday, 25-jun-10 15:00:01 gmt": "2010-06-25T15:00:01Z", "Mon,6 September 2010 9:05 GMT+01:00": "2010-09-06T09:05:00+01:00",
		"25 Jun 10 15:00 XYZ": "2010-06-25T15:00:00Z", "1\u00A0Jan\n 2020": "2020-01-01T00:00:00Z", "2020-05-06": "2020-05-06T00:00:00Z",
		"31 Feb 2020": "", "1 Foo 2020": "", "1 Jan 2020 25:00": "", "": "",
	} {
		got, err := Any(in)
		if (err != nil) != (want == "") || err == nil && got.Format(time.RFC3339) != want {
			t.Errorf("Any(%q) = %v, %v", in, got, err)
		}
	}
}
