// Package sitemap reads the formats of sitemaps.org, feeds included, as a stream and
// in constant memory. A fault in a file costs only the entry that it is in.
//
//	for page, err := range sitemap.Walk(ctx, client, "https://example.com/robots.txt") {
//		if err != nil {
//			log.Print(err) // one sitemap failed; the walk goes on
//			continue
//		}
//		fmt.Println(page.Loc)
//	}
package sitemap

import (
	"io"
	"iter"
	"time"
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

// Read yields the entries of a urlset, a sitemapindex, an RSS or Atom feed or a
// list with one URL a line, any of them gzipped. The content tells them apart.
//
// An error comes last, after all the entries that could be read. It tells of any
// that were skipped, with the first one's line, and of a file that is cut short.
// Past 100 MiB of decompressed text, 1 MiB in one value or 100 levels of nesting,
// Read stops with an error that names the limit. The sequence can be used once.
func Read(r io.Reader) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		err := (&reader{yield: func(p Page) bool { return yield(p.Entry, nil) }}).readFrom(r)
		if err != nil {
			yield(Entry{}, err)
		}
	}
}

// ReadPages is like [Read], and also reads each entry's images, videos, news and
// alternates. It stops with an error if those of one entry take more than 1 MiB.
func ReadPages(r io.Reader) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		err := (&reader{extensions: true, yield: func(p Page) bool { return yield(p, nil) }}).readFrom(r)
		if err != nil {
			yield(Page{}, err)
		}
	}
}
