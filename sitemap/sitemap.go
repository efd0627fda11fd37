// Package sitemap reads the formats of sitemaps.org as a stream, in constant memory.
//
//	for page, err := range sitemap.Walk(ctx, client, policy.Sitemaps()...) {
//		if err != nil {
//			log.Print(err) // one sitemap failed; the walk goes on
//			continue
//		}
//		fmt.Println(page.Loc)
//	}
package sitemap

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/robots/robots/internal/lines"
	"github.com/robots/robots/internal/marks"
	"github.com/robots/robots/internal/normal"
)

// An Entry is a page, or a sitemap that an index lists. A field that the file
// leaves out or gets wrong has its default.
type Entry struct {
	Loc        string    // as written, less surrounding blanks
	LastMod    time.Time // in UTC if the file gives no zone
	ChangeFreq string    // "always", "hourly", "daily", "weekly", "monthly", "yearly", "never" or ""
	Priority   float64   // from 0 to 1; 0.5 by default
	IsSitemap  bool
}

const defaultPriority = 0.5

// Read yields the entries of a urlset, a sitemapindex or a list with one URL a
// line, any of them gzipped. The content tells them apart.
//
// An error comes last, after the entries read before it. Past 100 MiB of
// decompressed text, 1 MiB in one value or 100 levels of nesting, Read stops
// with an error that names the limit. The sequence can be used once.
func Read(r io.Reader) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		if err := read(r, func(e Entry) bool { return yield(e, nil) }); err != nil {
			yield(Entry{}, fmt.Errorf("sitemap: %w", err))
		}
	}
}

// read returns nil as soon as yield returns false.
func read(r io.Reader, yield func(Entry) bool) error {
	plain, err := decompress(r)
	if err != nil {
		return err
	}
	mark, _ := plain.Peek(2) // an error comes again
	marked := slices.Contains([]string{"\xEF\xBB", "\xFF\xFE", "\xFE\xFF"}, string(mark))
	text := bufio.NewReader(marks.Decode(plain))
	for skipped := 0; ; {
		switch c, _, err := text.ReadRune(); {
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		case c == '\n':
			skipped++
		case !strings.ContainsRune(" \t\r\uFEFF", c):
			if err := text.UnreadRune(); err != nil {
				return err
			}
			if c == '<' {
				return readXML(text, marked, skipped, yield)
			}
			return readList(text, skipped, yield)
		}
	}
}

// readList goes on past a line that is no URL, and reports the first at the end.
func readList(r io.Reader, skippedLines int, yield func(Entry) bool) error {
	var firstBad lines.Line
	good, bad := 0, 0
	for line, err := range lines.All(r) {
		switch {
		case err != nil:
			return err
		case normal.IsHTTP(line.Text):
			if good++; !yield(Entry{Loc: line.Text, Priority: defaultPriority}) {
				return nil
			}
		default:
			if bad++; bad == 1 {
				firstBad = line
			}
		}
	}
	switch {
	case bad == 0:
		return nil
	case good == 0:
		return fmt.Errorf("not a sitemap: neither XML nor a list of http(s) URLs, it starts with %.40q", firstBad.Text)
	}
	return fmt.Errorf("line %d, %.40q, is not an http(s) URL (lines skipped: %d)", skippedLines+firstBad.Number, firstBad.Text, bad)
}
