package robotstest_test

import (
	"fmt"
	"testing"

	"github.com/robots/robots/robotstest"
)

// printer stands in for a test's *testing.T.
type printer struct{ testing.TB }

func (printer) Helper()                           {}
func (printer) Errorf(format string, args ...any) { fmt.Printf(format+"\n", args...) }

func ExampleCheckGoogle() {
	var t printer
	robotstest.CheckGoogle(t, "User-agent: *\nDisallow: /my files/\n", "Googlebot", map[string]bool{"/": true, "/my%20files/a": false})
	// Output: robots.txt, as Google reads it: want "/my%20files/a" disallowed for "Googlebot", but it is allowed: no rule applies
}
