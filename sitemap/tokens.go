package sitemap

// This file cuts XML into tags, text and the sections between "<!" or "<?" and
// their ends. Package encoding/xml will not do, since it stops at the first fault
// and cannot look ahead. Well-formed XML is cut exactly as XML 1.0 says.

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

type tokenKind int

const (
	text        tokenKind = iota
	startTag              // <a>
	emptyTag              // <a/>
	endTag                // </a>
	brokenTag             // a start tag that runs into the next '<'
	cdata                 // <![CDATA[ ]]>
	comment               // <!-- -->
	instruction           // <? ?>
	declaration           // <?xml ?>
	doctype               // <!DOCTYPE >
)

// A token's bytes are valid until the tokenizer advances.
type token struct {
	kind tokenKind
	raw  []byte

	// The file ended, or maxToken bytes went by, before the token did.
	// Then raw is all of those bytes.
	unclosed bool
}

const (
	cdataStart, cdataEnd = "<![CDATA[", "]]>"

	maxToken = maxValue + 16<<10 // so that a value at the limit fits
	readSize = 8 << 10
)

// sections has the marks that open and close each kind of token that may hold a "<".
var sections = [...][2]string{cdata: {cdataStart, cdataEnd}, comment: {"<!--", "-->"}, instruction: {"<?", "?>"}}

// content returns what stands between the marks of a section.
func (t token) content() []byte {
	marks := sections[t.kind]
	if t.unclosed {
		return t.raw[len(marks[0]):]
	}
	return t.raw[len(marks[0]) : len(t.raw)-len(marks[1])]
}

// instructionStart matches "<?" and a name that is whole, or that may go on past the bytes at hand.
var instructionStart = regexp.MustCompile(`^<\?[A-Za-z_:[:^ascii:]][\w:.[:^ascii:]-]*(\s|\?>|\??$)`)

// A tokenizer holds the part of a file that is being looked at.
type tokenizer struct {
	src     io.Reader
	err     error // why src has no more
	decoded bool  // src is known to give UTF-8, so a declared charset no longer counts

	buf      []byte
	pos      int // of the current token in buf
	position     // of the current token
	read     int // bytes before it
}

// peek returns the token that starts offset bytes after the current one does.
// It has no bytes if the file ends there.
func (z *tokenizer) peek(offset int) token {
	for {
		data := z.buf[z.pos+offset:]
		data = data[:min(len(data), maxToken)]
		if len(data) >= len(cdataStart) || z.err != nil {
			kind, n := cutToken(data)
			if n > 0 {
				return token{kind: kind, raw: data[:n]}
			}
			if len(data) == maxToken || z.err != nil {
				return token{kind, data, true}
			}
		}
		z.fill(len(data) + 1) // doubling keeps the time for a long token linear
	}
}

// fill reads at least n more bytes, if there are so many. It moves none, so tokens stay valid.
func (z *tokenizer) fill(n int) {
	z.buf = slices.Grow(z.buf, max(n, readSize))
	for end := len(z.buf) + n; len(z.buf) < end && z.err == nil; {
		n, z.err = z.src.Read(z.buf[len(z.buf):cap(z.buf)])
		z.buf = z.buf[:len(z.buf)+n]
	}
}

// advance moves past t, the current token.
func (z *tokenizer) advance(t token) {
	z.pass(t.raw)
	z.pos += len(t.raw)
	z.read += len(t.raw)
	if z.pos > len(z.buf)/2 {
		z.buf, z.pos = z.buf[:copy(z.buf, z.buf[z.pos:])], 0
	}
}

// decode reads what follows t, the current token, in a declared charset.
func (z *tokenizer) decode(t token, label string) error {
	encoding, name := charset.Lookup(label)
	switch {
	case z.decoded || label == "" || strings.HasPrefix(name, "utf-"): // text that could be read this far is not UTF-16
		return nil
	case encoding == nil:
		return fmt.Errorf("unsupported charset %.40q", label)
	}
	end := z.pos + len(t.raw)
	z.src = encoding.NewDecoder().Reader(io.MultiReader(bytes.NewReader(bytes.Clone(z.buf[end:])), z.src))
	z.buf, z.err, z.decoded = z.buf[:end], nil, true // src gives any error again
	return nil
}

// cutToken returns the kind of token that data starts with, and its length,
// or 0 if data does not hold its end.
func cutToken(data []byte) (kind tokenKind, n int) {
	starts := func(s string) bool { return len(data) >= len(s) && string(data[:len(s)]) == s }
	switch {
	case len(data) < len("<a>"):
		return text, 0
	case data[0] != '<':
	case startsName(data[1]):
		return cutTag(data)
	case data[1] == '/' && startsName(data[2]):
		_, n = cutTag(data)
		return endTag, n
	case starts("<?xml") && len(data) > 5 && data[5] <= ' ': // it can hold no '>', so a lost '?' does no harm
		return declaration, bytes.IndexByte(data, '>') + 1
	case data[1] == '?' && !instructionStart.Match(data[:min(len(data), maxName)]): // as in "what is <? for"
	case data[1] == '!' && startsName(data[2]):
		return doctype, doctypeLength(data)
	default:
		for kind, marks := range sections {
			if marks[0] != "" && starts(marks[0]) {
				return tokenKind(kind), lengthTo(data, len(marks[0]), marks[1])
			}
		}
	}
	return text, bytes.IndexByte(data[1:], '<') + 1 // a '<' that starts nothing, as in "1 < 2", is text
}

func startsName(c byte) bool { return (c|0x20)-'a' < 26 || c == '_' || c == ':' || c >= utf8.RuneSelf }

// lengthTo returns the length of data up to and with the first mark from offset on, or 0.
func lengthTo(data []byte, offset int, mark string) int {
	i := bytes.Index(data[offset:], []byte(mark))
	if i < 0 {
		return 0
	}
	return offset + i + len(mark)
}

// cutTag ends a tag at the first '>' outside quotes. XML allows no '<' within a
// tag, so one shows that a quote or the '>' was lost, and the tag ends before it.
// Only a '<' that its value closes on before any '>', as in title="a < b", is let pass.
func cutTag(data []byte) (kind tokenKind, n int) {
	var quote, last byte // last is the byte before, blanks aside
	bracket := 0         // the first '<' in this value
	for i := 1; i < len(data); i++ {
		switch c := data[i]; {
		case quote != 0 && c == quote:
			quote, bracket, last = 0, 0, c
		case quote != 0 && c == '<' && bracket == 0:
			bracket = i
		case quote != 0 && c == '>' && bracket != 0:
			return brokenTag, bracket
		case quote != 0 || c <= ' ':
		case c == '<':
			return brokenTag, i
		case c == '>' && data[i-1] == '/':
			return emptyTag, i + 1
		case c == '>':
			return startTag, i + 1
		case (c == '"' || c == '\'') && last == '=':
			quote = c
		default:
			last = c
		}
	}
	return brokenTag, 0
}

// doctypeLength finds the '>' that ends a DOCTYPE, past those of the declarations,
// comments and quoted text within it. It returns 0 if data does not hold it.
func doctypeLength(data []byte) int {
	for i, depth := 0, 0; i < len(data); {
		next := i + 1
		switch c := data[i]; {
		case c == '"' || c == '\'':
			next = lengthTo(data, i+1, string(c))
		case bytes.HasPrefix(data[i:], []byte("<!--")):
			next = lengthTo(data, i+4, "-->")
		case bytes.HasPrefix(data[i:], []byte("<?")):
			next = lengthTo(data, i+2, "?>")
		case c == '[':
			depth++
		case c == ']':
			depth--
		case c == '>' && depth <= 0:
			return next
		}
		if next == 0 {
			return 0
		}
		i = next
	}
	return 0
}
