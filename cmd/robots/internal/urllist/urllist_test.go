package urllist

import (
	"cmp"
	"encoding/csv"
	"math/rand/v2"
	"slices"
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

func TestReadsBackWhatCSVWrote(t *testing.T) {
	pieces := []string{"a", "é", " ", ",", ";", "\t", `"`, `""`, "\n", "\n\n", "\r\n", "#", "12", "/x", "https://b.test/", "URL"}
	for seed := range uint64(3000) {
		rng := rand.New(rand.NewPCG(seed, 34))
		text := func(from []string) (s string) {
			for range rng.IntN(5) {
				s += from[rng.IntN(len(from))]
			}
			return s
		}
		var file strings.Builder
		w := csv.NewWriter(&file)
		w.Comma, w.UseCRLF = rune(",;\t"[rng.IntN(3)]), rng.IntN(2) == 0
		header := []string{"Id", "Title", "Note", "Clicks"}[:2+rng.IntN(3)]
		column := rng.IntN(len(header))
		header[column] = "URL"
		w.Write(header)
		var want, got []string
		for range 1 + rng.IntN(6) {
			row := make([]string, len(header))
			for i := range row {
				row[i] = text(pieces)
			}
			row[column] = []string{"/", "https://a.test/"}[rng.IntN(2)] + text(pieces[:8]) + "z"
			w.Write(row)
			want = append(want, row[column])
		}
		w.Flush()
		err := Read(strings.NewReader(file.String()), []string{"", "url"}[seed%2], func(target Target) {
			got = append(got, target.Text)
			if target.Problem != nil {
				t.Error(target.Problem)
			}
		})
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %q, %v from\n%s", seed, got, err, &file)
		}
	}
}
