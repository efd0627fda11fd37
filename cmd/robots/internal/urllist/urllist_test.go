package urllist

import (
	"cmp"
	"strings"
	"testing"
)

func FuzzList(f *testing.F) {
	f.Add("Title\n\na,\"b\nc\";URL\n#1,\"x\"\"\",https://a.test/\n")
	f.Fuzz(func(t *testing.T, list string) {
		targets := 0
		_ = Read(strings.NewReader(list), "", func(Target) { targets++ })
		if targets > 1+strings.Count(list, "\n")+strings.Count(list, "\r") {
			t.Errorf("%d targets, which is more than one a line", targets)
		}
	})
}

func TestListWithNoURLIsNotReadToItsEndFirst(t *testing.T) {
	list, read := strings.NewReader(strings.Repeat("junk\n", 100_000)), 0
	err := Read(list, "", func(Target) { read = cmp.Or(read, int(list.Size())-list.Len()) })
	if err != nil || read == 0 || read > 64<<10 {
		t.Errorf("the first line came after %d bytes: %v", read, err)
	}
}
