package sitemap

// This file tells the formats apart, and holds what they have in common.

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"strings"

	"github.com/robots/robots/internal/input"
	"github.com/robots/robots/internal/normal"
)

// A reader reads one file.
type reader struct {
	extensions bool
	base       *url.URL // if set, URLs are resolved against it and must be http(s)
	yield      func(Page) bool
	stopped    bool // yield has returned false

	interrupted func() error // if not nil, it is asked before each read

	emitted, skipped int
	firstSkipped     error
}

func (r *reader) emit(p Page) {
	r.emitted++
	r.stopped = r.stopped || !r.yield(p)
}

// addScheme returns ref as a whole URL if it starts with the file's own host, and otherwise "".
func (r *reader) addScheme(ref string) string {
	if r.base != nil {
		if whole, ok := normal.AddScheme(r.base, ref); ok {
			return whole
		}
	}
	return ""
}

func (r *reader) skip(line int, why error) {
	r.skipped++
	if r.skipped == 1 {
		r.firstSkipped = fmt.Errorf("line %d: %w", line, why)
	}
}

// readFrom returns nil as soon as yield returns false.
func (r *reader) readFrom(file io.Reader) error {
	err := r.readFormat(file)
	switch {
	case r.stopped || err == nil && r.skipped == 0:
		return nil
	case r.skipped == 0:
		return fmt.Errorf("sitemap: %w", err)
	case err == nil:
		return fmt.Errorf("sitemap: %w (entries skipped: %d)", r.firstSkipped, r.skipped)
	}
	return fmt.Errorf("sitemap: %w; and at %w (entries skipped: %d)", err, r.firstSkipped, r.skipped)
}

func (r *reader) readFormat(file io.Reader) error {
	plain, err := decompress(file)
	if err != nil {
		return err
	}
	mark, _ := plain.Peek(len(input.UTF8Mark)) // an error comes again
	marked := input.IsUTF16(mark) || string(mark) == input.UTF8Mark
	content := bufio.NewReaderSize(interruptible{input.Decode(plain), r.interrupted}, maxNotice)
	for at := (position{line: 1}); ; {
		c, _, err := content.ReadRune()
		switch {
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		case strings.ContainsRune(" \t\r\n\uFEFF", c):
			at.pass([]byte(string(c)))
		default:
			_ = content.UnreadRune() // it cannot fail after ReadRune
			if c != '<' && !isNotice(content) {
				return r.readList(content, at.line)
			}
			return (&xmlReader{reader: r, tokenizer: tokenizer{src: content, decoded: marked, position: at}}).readAll()
		}
	}
}

// A position is the line that a reader has reached. Lines end at LF, CR or CRLF.
type position struct {
	line    int
	afterCR bool // an LF that comes next ends no line of its own
}

// pass moves p to the end of text.
func (p *position) pass(text []byte) {
	for _, c := range text {
		if c == '\r' || c == '\n' && !p.afterCR {
			p.line++
		}
		p.afterCR = c == '\r'
	}
}

// maxNotice is how much plain text may come before XML.
const maxNotice = 16 << 10

var xmlStart = regexp.MustCompile(`(?i)<(\?xml|urlset|sitemapindex|rss|feed)[\s>]`)

// isNotice reports whether content is XML after some text, such as PHP's warnings.
func isNotice(content *bufio.Reader) bool {
	if start, _ := content.Peek(len("http")); bytes.EqualFold(start, []byte("http")) || start[0] == '#' {
		return false
	}
	start, _ := content.Peek(maxNotice)
	return xmlStart.Match(start)
}

// readList goes on past a line that is no URL, and reports the first at the end.
func (r *reader) readList(content io.Reader, firstLine int) error {
	var firstBad input.Line
	bad := 0
	for line, err := range input.Lines(content) {
		line, isItem := line.Item()
		switch {
		case err != nil && bad > 0:
			return fmt.Errorf("%w; and line %d is not an http(s) URL (lines skipped: %d)", err, firstLine-1+firstBad.Number, bad)
		case err != nil:
			return err
		case !isItem:
		case normal.IsHTTP(line.Text):
			r.emit(Page{Entry: Entry{Loc: line.Text, Priority: defaultPriority}})
		case r.addScheme(line.Text) != "":
			r.emit(Page{Entry: Entry{Loc: r.addScheme(line.Text), Priority: defaultPriority}})
		default:
			firstBad, bad = cmp.Or(firstBad, line), bad+1
		}
		if r.stopped {
			return nil
		}
	}
	switch {
	case bad == 0:
		return nil
	case r.emitted == 0:
		return fmt.Errorf("not a sitemap: neither XML nor a list of http(s) URLs, it starts with %.40q", firstBad.Text)
	}
	return fmt.Errorf("line %d, %.40q, is not an http(s) URL (lines skipped: %d)", firstLine-1+firstBad.Number, firstBad.Text, bad)
}
