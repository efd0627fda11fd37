package sitemap

// This file reads the XML formats. An element's depth says what it is:
//
//	<urlset>  <url>  <loc>
//	   1        2      3
//
// Anything deeper belongs to an extension. Namespaces are too often wrong to go
// by, so tokens are read raw and only prefixes are compared.

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/robots/robots/internal/limit"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/safe"
)

const (
	rootDepth = 1 + iota
	entryDepth
	fieldDepth
)

// maxName keeps the open elements small. No name that matters is near it.
const maxName = 256

type xmlReader struct {
	open    []xml.Name
	sawRoot bool

	inEntry, inField bool
	entry            Entry
	bare, value      []byte // the text directly within the entry, and within the field
}

// readXML ignores a declared charset if r is already decoded.
func readXML(r io.Reader, decoded bool, skippedLines int, yield func(Entry) bool) error {
	// A Decoder holds a whole token, so each gets a budget, with room for its read-ahead.
	const budget = maxValue + 16<<10
	input := &limit.Reader{R: r, TooMuch: errValue}
	d := xml.NewDecoder(input)
	d.Strict = false // for the bare "&"
	d.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		// Text that could be read this far is not UTF-16, whatever it declares.
		if decoded || strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return r, nil
		}
		decoded = true
		return charset.NewReaderLabel(label, r)
	}
	var x xmlReader
	for {
		input.Left = budget
		token, err := d.RawToken()
		switch t := token.(type) {
		case xml.StartElement:
			err = x.start(t)
		case xml.CharData:
			err = x.text(t)
		case xml.EndElement:
			var done bool
			if done, err = x.end(t.Name); done && !yield(x.entry) {
				return nil
			}
		}
		if err != nil {
			line, _ := d.InputPos()
			return x.explain(err, input.Err, skippedLines+line)
		}
	}
}

// explain turns what stopped the reading into its result.
func (x *xmlReader) explain(err, inputErr error, line int) error {
	var syntax *xml.SyntaxError
	switch {
	case inputErr != nil && inputErr != io.EOF && errors.Is(err, inputErr):
	case x.sawRoot && len(x.open) == 0:
		return nil // servers append all sorts of things
	case err == io.EOF && !x.sawRoot:
		return errors.New("not a sitemap: the XML has no element")
	case err == io.EOF, errors.As(err, &syntax) && strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		err = fmt.Errorf("the file is cut short: %w", io.ErrUnexpectedEOF)
	case syntax != nil && syntax.Msg == "invalid UTF-8":
		err = errors.New("the text is not UTF-8, and the file declares no other encoding")
	case syntax != nil:
		err = fmt.Errorf("malformed XML: %s", safe.Text(fmt.Sprintf("%.100s", syntax.Msg)))
	}
	return fmt.Errorf("line %d: %w", line, err)
}

func is(name xml.Name, local string) bool { return strings.EqualFold(name.Local, local) }

func (x *xmlReader) start(t xml.StartElement) error {
	switch depth := len(x.open) + 1; {
	case depth > maxNesting:
		return errNesting
	case len(t.Name.Space)+len(t.Name.Local) > maxName:
		return fmt.Errorf("an element's name is longer than the limit of %d bytes", maxName)
	case depth == rootDepth:
		if err := checkRoot(t.Name); err != nil {
			return err
		}
		x.sawRoot = true
	case depth == entryDepth:
		x.entry, x.bare = Entry{Priority: defaultPriority, IsSitemap: is(t.Name, "sitemap")}, x.bare[:0]
		x.inEntry = x.entry.IsSitemap || is(t.Name, "url")
	case depth == fieldDepth:
		x.inField, x.value = x.inEntry && !isExtension(t, x.open[entryDepth-1]), x.value[:0]
	}
	x.open = append(x.open, t.Name)
	return nil
}

func checkRoot(name xml.Name) error {
	switch strings.ToLower(name.Local) {
	case "urlset", "sitemapindex":
		return nil
	case "html", "head", "body", "meta", "title", "script", "div", "p", "br", "h1":
		return errors.New("this is an HTML page, not a sitemap")
	case "rss", "feed", "rdf":
		return errors.New("this is an RSS or Atom feed, not a sitemap")
	}
	return fmt.Errorf("not a sitemap: the root element is %q, not urlset or sitemapindex", name.Local)
}

// isExtension reports whether an entry's child has a prefix, or declares a
// namespace, of its own.
func isExtension(child xml.StartElement, entry xml.Name) bool {
	for _, a := range child.Attr {
		if a.Name == (xml.Name{Local: "xmlns"}) && a.Value != "" && !strings.Contains(a.Value, "/schemas/sitemap/") {
			return true
		}
	}
	return child.Name.Space != "" && child.Name.Space != entry.Space
}

func (x *xmlReader) text(t xml.CharData) error {
	switch {
	case len(x.open) == fieldDepth && x.inField:
		x.value = append(x.value, t...)
	case len(x.open) == entryDepth && x.inEntry:
		x.bare = append(x.bare, bytes.TrimSpace(t)...)
	}
	if max(len(t), len(x.value), len(x.bare)) > maxValue {
		return errValue
	}
	return nil
}

// end reports whether x.entry is complete.
func (x *xmlReader) end(name xml.Name) (done bool, err error) {
	depth := len(x.open)
	if depth == 0 {
		return false, fmt.Errorf("malformed XML: an end tag %.40q closes nothing", name.Local)
	}
	if opened := x.open[depth-1]; !is(name, opened.Local) {
		return false, fmt.Errorf("malformed XML: the element %q is closed as %.40q", opened.Local, name.Local)
	}
	x.open = x.open[:depth-1]
	switch {
	case depth == fieldDepth && x.inField:
		x.entry.set(name.Local, bytes.TrimSpace(x.value))
	case depth == entryDepth && x.inEntry:
		if x.entry.Loc == "" && normal.IsHTTP(string(x.bare)) { // some indexes leave out <loc>
			x.entry.Loc = string(x.bare)
		}
		return x.entry.Loc != "", nil
	}
	return false, nil
}
