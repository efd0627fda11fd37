package urllist

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/csv"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
)

const cart, shoes = "https://shop.example/cart", "https://shop.example/shoes"

// read returns the targets of a list, with a "!" before each that can get no answer, and all that the user is told.
func read(list, column string) (targets, told []string) {
	err := Read(strings.NewReader(list), column, func(t Target) {
		if t.Note != "" {
			told = append(told, t.Note)
		}
		if err := t.Check(); err != nil {
			t.Text, told = "!"+t.Text, append(told, err.Error())
		}
		targets = append(targets, t.Text)
	})
	if err != nil {
		told = append(told, "failed: "+err.Error())
	}
	return targets, told
}

type listCase struct {
	list, column string
	want         string // the targets, with " | " between them
	told         string // a part of what the user is told, or "" for nothing
}

func runCases(t *testing.T, cases []listCase) {
	t.Helper()
	for _, c := range cases {
		targets, told := read(c.list, c.column)
		got, all := strings.Join(targets, " | "), strings.Join(told, "\n")
		if got != c.want || !strings.Contains(all, c.told) || c.told == "" && all != "" {
			t.Errorf("%.200q: got %.200q, want %q; the user is told %.300q, want %q", c.list, got, c.want, all, c.told)
		}
	}
}

func TestPlainLists(t *testing.T) {
	const pdf = "https://shop.example/f.pdf"
	var cases []listCase
	for _, row := range []string{pdf + ";12", pdf + ",1200", pdf + ";A title", pdf + ";"} {
		cases = append(cases, listCase{row, "", row, "add a header"})
	}
	runCases(t, append(cases, []listCase{
		{"www.shop.example/a,9\n/cart,1", "", "!www.shop.example/a,9 | /cart,1", "add a header"},
		{"#1001," + cart, "", "!#1001," + cart, "add a header"},
		{"# old, " + shoes + "\n#" + shoes + "\n" + cart, "", cart, ""},
		{"about-page\n" + shoes, "", "!about-page | " + shoes, "about-page"},
		{"shop.example\n" + shoes, "", "!shop.example | " + shoes, `add "https://"`},
		{"cart\n" + shoes, "", "!cart | " + shoes, `"cart"`},
	}...))
}

func TestEncodings(t *testing.T) {
	runCases(t, []listCase{
		{"URL,Title\n/caf\xE9,x", "", "!/caf\xE9", "save it as CSV UTF-8"},
		{"/caf\xE9", "", "!/caf\xE9", "line 1"},
		{"/cafe\u0301", "", "/cafe\u0301", "another URL"},
		{"a,b\n/cafe\u0301,/b", "", "/cafe\u0301", "another URL"},
		{"URL,Caf\xE9\n" + cart + ",caf\xE9", "", cart, ""},
	})
}

func TestListWithNoTargetIsAnError(t *testing.T) {
	for _, list := range []string{"", "\n# none\n", "URL\n", "URL,Status\n,\n"} {
		runCases(t, []listCase{{list, "", "", "failed: it has no URLs"}})
	}
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	const one, two = "https://shop.example/a", "https://shop.example/b,c;d"
	for _, list := range []string{
		`"` + one + `"` + "\n" + `"` + two + `"`,
		"URL\n" + one + "\n" + two,
		"Top pages,Clicks\n" + one + ",1\n\"" + two + "\",2\n",
		"Seite;Klicks, gesamt\r\n" + one + ";1,5\r\n;\r\n\r\n\"" + two + "\";2\r\n",
		"ページ\tクリック\r" + one + "\t1\r" + two + "\t2",
		"\"Internal - All\"\n\n\"Address\",\"Title\"\n\"" + one + "\",\"two\nlines\"\n\"" + two + "\",\"a \"\"b\"\"\"",
		"sep=;\nPage report;;\n;;\n#;Referrer;URL\n1;direct;" + one + "\n2;;\"" + two + "\"",
		"\tid\tlink\n\t1\t" + one + "\n\t2\t " + two + " \n",
		"Crawl of https://shop.example/\nurl, size\n" + one + ", 12\" tall\nurl, size\n\"" + two + "\", 1",
		"# url, status\n" + one + "\n" + two,
	} {
		runCases(t, []listCase{{list, "", one + " | " + two, ""}})
	}
}

func FuzzList(f *testing.F) {
	f.Add("Title\n\na,\"b\nc\";URL\n#1,\"x\"\"\",https://a.test/\n")
	f.Add("URL\n\"https://a.test/b\nc\"\n")
	f.Fuzz(func(t *testing.T, list string) {
		targets := 0
		_ = Read(strings.NewReader(list), "", func(target Target) {
			if targets++; strings.ContainsAny(target.Text, "\r\n") && target.Problem == nil {
				t.Errorf("%q has a line break", target.Text)
			}
		})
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

func TestFileThatIsNotTextGetsOneMessage(t *testing.T) {
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	sheet, _ := archive.CreateHeader(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml"})
	io.WriteString(sheet, "\n"+cart+"\n")
	archive.Close()
	for _, file := range []string{
		zipped.String(), "PK\x03\x04\n\x00", "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1\x00\x00\n/a", fixture.Gzip(cart), "%PDF-1.4\n/Type /Page", "/\x00a\x00\n\x00",
	} {
		for _, column := range []string{"", "URL"} {
			if targets, told := read(file, column); targets != nil || !slices.Equal(told, []string{"failed: it is not text; save it as CSV UTF-8"}) {
				t.Errorf("%.40q: got %q and %q", file, targets, told)
			}
		}
	}
	runCases(t, []listCase{{"BMW model,URL\nX1," + cart, "", cart, ""}, {"ID3,URL\na\vb," + cart, "", cart, ""}})
}
