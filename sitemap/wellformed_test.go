package sitemap_test

// This file holds the reader to XML wherever a file is well formed.

import (
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

const atom = "http://www.w3.org/2005/Atom"

func TestWellFormed(t *testing.T) {
	entry := "<url><loc>" + a + "</loc></url>"
	for name, c := range map[string]struct{ text, want, err string }{
		"a reference is a code point": {urlset(a + "&#x80;&#0000000000000000000000000000000000000000150;"), a + "\u0080\u0096", ""},
		"a break in the declaration":  {"<?xml\nversion='1.0'\tencoding = 'ISO-8859-1'?>" + urlset(a+"\xE9"), a + "é", ""},
		"a stylesheet's encoding":     {"<?xml-stylesheet encoding='x'?>" + urlset(a), a, ""},
		"entries in an instruction":   {"<urlset><?old > <? <url><loc>" + b + "</loc></url>?>" + entry + "</urlset>", a, ""},
		"a comment that ends in <!":   {"<urlset><!--<url><!-->" + entry + "<?pi --> ?></urlset>", a, ""},
		"an entry in such a comment":  {"<urlset><!--<url><loc>" + b + "</loc></url><!-->" + entry + " --></urlset>", a, ""},
		"an Atom link in RSS":         {`<rss xmlns:atom="` + atom + `"><item><atom:link rel="self" href="x"/><atom:link href="` + a + `"/></item></rss>`, a, ""},
		"an Atom link comes last":     {`<rss xmlns:a="` + atom + `"><item><a:link href="x"/><guid>` + a + `</guid></item><item><a:link href="x"/><link>` + b + `</link></item></rss>`, a + " " + b, ""},
		"a link of another kind":      {`<rss xmlns:a="urn:other"><item><a:link href="x"/></item></rss>`, "", "no URL"},
		"entries in the DOCTYPE":      {`<!DOCTYPE urlset [<!-- ' ]> --><?a " ?><!ENTITY e "]><urlset><url><loc>x</loc></url>">]><urlset>` + entry + "</urlset>", a, ""},
		"an entity with HTML's name":  {`<!DOCTYPE urlset [<!ENTITY copy "c">]>` + urlset(b+"&copy;", a+"&eacute;&amp;"), a + "é&", "entity"},
		"an entity for entries":       {`<!DOCTYPE urlset [<!ENTITY more SYSTEM "more.xml">]><urlset>&more;` + entry + "</urlset>", a, "entity"},
		"an entity in a link":         {`<!DOCTYPE feed SYSTEM "a.dtd"><feed><entry><link href="&site;/a"/></entry></feed>`, "", "entity"},
		"a default namespace":         {`<urlset xmlns="` + ns + `"><url xmlns="urn:x"><loc>` + b + "</loc></url>" + entry + "</urlset>", a, ""},
		"two prefixes for ours":       {`<s:urlset xmlns:s="` + ns + `"><t:url xmlns:t="` + ns + `"><s:loc>` + a + "</s:loc></t:url></s:urlset>", a, ""},
		"another spelling of ours":    {`<urlset xmlns="` + ns + `"><url xmlns="https://www.google.com/schemas/sitemap/0.84"><loc>` + a + "</loc></url></urlset>", a, ""},
		"RSS 1.0 in any namespace":    {`<r:RDF xmlns:r="urn:rdf" xmlns="urn:x"><item><link>` + a + "</link></item></r:RDF>", a, ""},
		"a link in a title":           {"<rss><item><title><link>" + b + "</link></title><p><link>" + b + "</link></p><link>" + a + "</link></item></rss>", a, ""},
		"a base on a link":            {`<feed xml:base="http://a.test/x/y"><entry><link xml:base="../z/" href="../a"/></entry></feed>`, a, ""},
		"a base in RSS":               {`<rss><channel xml:base="http://a.test/"><item><link>a</link></item><item><link>b</link></item></channel></rss>`, a + " " + b, ""},
		"a relative base alone":       {`<feed xml:base="news/"><entry><link href="a"/></entry><entry><link href="/b"/></entry></feed>`, "news/a /b", ""},
		"rel as an IRI":               {`<feed><entry><link rel="http://www.iana.org/assignments/relation/alternate" href="` + a + `"/></entry></feed>`, a, ""},
		"HTML comes first":            {`<feed><entry><link type="application/pdf" href="x"/><link type="text/html; charset=utf-8" href="` + a + `"/><link type="text/html" href="y"/></entry></feed>`, a, ""},
		"no HTML":                     {`<feed><entry><link type="application/pdf" href="` + a + `"/><link type="audio/mpeg" href="x"/></entry></feed>`, a, ""},
	} {
		t.Run(name, func(t *testing.T) {
			entries, err := readAll(t, strings.NewReader(c.text))
			equal(t, strings.Join(locs(entries), " "), c.want)
			wantError(t, err, c.err)
		})
	}
}

func TestBaseInAWalk(t *testing.T) {
	s := &site{files: map[string]string{"/feeds/atom": `<feed xml:base="../news/"><entry><link href="a"/></entry></feed>`}}
	equal(t, walk(t, s, home+"/feeds/atom"), []string{home + "/news/a"})
}

func TestWhichDateCounts(t *testing.T) {
	for fields, want := range map[string]string{
		"<published>2001</published><updated>2004</updated><modified>2003</modified>": "2004-01-01T00:00:00Z",
		"<modified>2003</modified><published>2002</published><issued>2001</issued>":   "2003-01-01T00:00:00Z",
		"<issued>2001</issued><published>2002</published><updated>never</updated>":    "2002-01-01T00:00:00Z",
		"<issued>2001</issued><x:date>2009</x:date>":                                  "2001-01-01T00:00:00Z",
		"<updated>Wed, 01 Jan 2020 13:00:00 CET</updated>":                            "2020-01-01T12:00:00Z",
		"<updated>Wed, 01 Jan 2020 13:00:00 +0100 (CET)</updated>":                    "2020-01-01T12:00:00Z",
	} {
		entries, err := readAll(t, strings.NewReader(`<feed><entry><link href="x"/>`+fields+"</entry></feed>"))
		wantError(t, err, "")
		equal(t, entries[0].LastMod.UTC().Format(time.RFC3339), want)
	}
}

// A writer writes one well-formed file, in the oddest ways that XML allows.
type writer struct {
	*rand.Rand
	prefix string // of the format's own elements
}

func (w writer) pick(from ...string) string { return from[w.IntN(len(from))] }

func (w writer) blank() string { return w.pick("", "", " ", "\n", "\t \r\n") }

// quoted returns text that looks like markup.
func (w writer) quoted() (text string) {
	for range w.IntN(5) {
		text += w.pick("<url><loc>"+b+"</loc></url>", "</item><item><link>"+b+"</link>", `</entry><entry><link href="`+b+`"/>`,
			">", "<", "'", `"`, "&", "<![CDATA[", "<? ", "</url>", "</loc>", "</description>", "] ", "- ", "<script>")
	}
	return text
}

// aside returns nothing, or markup that stands for no text.
func (w writer) aside() string {
	return w.pick("", "", "", "<!--"+w.quoted()+w.pick("", "<!")+"-->", "<?pi "+w.quoted()+w.pick("", "-->", "<")+"?>")
}

func (w writer) element(name, attributes, content string) string {
	attributes += w.pick("", "", ` a="> /> href='x'"`, "\nb = '\"rel=\"self\"'", ` x:href="`+b+`"`) + w.blank()
	if content == "" && w.IntN(2) == 0 {
		return "<" + name + attributes + "/>"
	}
	return "<" + name + attributes + ">" + content + "</" + name + w.blank() + ">"
}

// foreign returns an element of another vocabulary, which may hold the format's own.
func (w writer) foreign(depth int) string {
	content := w.pick("", b, "<![CDATA["+w.quoted()+"<!-- ]]>")
	for range w.IntN(3 - depth) {
		content += w.foreign(depth+1) + w.aside()
	}
	name := w.pick("url", "loc", "item", "link", "entry", "sitemap", "urlset", "feed", "p", "br", "title", "script", "é")
	if depth > 0 && w.IntN(2) == 0 {
		return w.element(w.prefix+name, "", content)
	}
	if w.IntN(4) == 0 {
		return w.element(name, ` xmlns="urn:y"`, content)
	}
	return w.element("x:"+name, "", content)
}

// between returns what may stand between the format's elements.
func (w writer) between() string {
	return w.blank() + w.aside() + w.pick("", "", w.foreign(0)) + w.blank()
}

// spell writes text with references and, in an element, with CDATA and markup between its characters.
func (w writer) spell(text string, inElement bool) (out string) {
	for _, r := range text {
		var plain strings.Builder
		_ = xml.EscapeText(&plain, []byte(string(r)))
		switch n := w.IntN(40); {
		case n == 0:
			out += fmt.Sprintf(w.pick("&#%d;", "&#x%x;", "&#x00%X;"), r)
		case n == 1 && inElement:
			out += "<![CDATA[" + string(r) + "]]>"
		case n == 2 && inElement:
			out += w.pick(w.aside(), w.foreign(0)) + plain.String()
		default:
			out += plain.String()
		}
	}
	return out
}

// A format names the elements from the root down to the one with the URL.
type format struct {
	space string
	path  []string
}

func (w writer) file(f format) string {
	own := func(name, attributes, content string) string { return w.element(w.prefix+name, attributes, content) }
	entry, field := f.path[len(f.path)-2], f.path[len(f.path)-1]
	content := w.between()
	for i := range w.IntN(4) {
		loc := fmt.Sprint("http://a.test/", i, w.pick("", "?a=1&copy=2&amp;", "/é\u0080語", `/<'">`))
		link := own(field, "", w.blank()+w.spell(loc, true)+w.blank())
		if f.space == atom {
			link = own(field, ` rel="self" href="`+b+`"`, "") + own(field, " href="+w.blank()+`'`+w.spell(loc, false)+`'`, "")
		}
		other := own("description", "", w.pick("<![CDATA["+w.quoted()+"]]>", own(entry, "", own(field, "", b)), w.foreign(0)))
		content += own(entry, "", w.between()+w.pick("", other)+link+w.between()+w.pick("", other)) + w.between()
	}
	if len(f.path) == 4 {
		content = w.between() + own(f.path[1], "", own("link", "", b)+content)
	}
	declaration := " xmlns" + strings.TrimSuffix(":"+w.prefix, ":")
	if w.prefix == "" {
		declaration = " xmlns"
	}
	return w.pick("", "<?xml version='1.0'?>", "<?xml\nversion=\"1.0\" encoding=\"utf-8\" ?>\n") + w.aside() +
		w.pick("", "<!DOCTYPE a>", `<!DOCTYPE a [<!ENTITY e "<url>]>"><!-- ' -->]>`) + w.aside() +
		own(f.path[0], declaration+`="`+f.space+`" xmlns:x="urn:x"`, content) + w.aside() + w.blank()
}

// A node is an element as encoding/xml reads it.
type node struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Text       string     `xml:",chardata"`
	Children   []node     `xml:",any"`
}

func (n node) attribute(name string) string {
	for _, attr := range n.Attributes {
		if attr.Name == (xml.Name{Local: name}) {
			return attr.Value
		}
	}
	return ""
}

func (n node) urls(space string, path []string) (urls []string) {
	switch {
	case n.XMLName != xml.Name{Space: space, Local: path[0]} || n.attribute("rel") != "":
		return nil
	case len(path) == 1:
		return []string{strings.TrimSpace(n.attribute("href") + n.Text)}
	}
	for _, child := range n.Children {
		urls = append(urls, child.urls(space, path[1:])...)
	}
	return urls
}

func TestReadsWhatEncodingXMLDoes(t *testing.T) {
	formats := []format{
		{ns, []string{"urlset", "url", "loc"}}, {ns, []string{"sitemapindex", "sitemap", "loc"}},
		{"", []string{"rss", "channel", "item", "link"}}, {atom, []string{"feed", "entry", "link"}},
	}
	for seed := range uint64(3000) {
		f, w := formats[seed%4], writer{Rand: rand.New(rand.NewPCG(seed, 16))}
		if f.space != "" {
			w.prefix = w.pick("", "s:")
		}
		text := w.file(f)
		var root node
		if err := xml.Unmarshal([]byte(text), &root); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, text)
		}
		entries, err := readAll(t, iotest.HalfReader(strings.NewReader(text)))
		if equal(t, locs(entries), root.urls(f.space, f.path)); t.Failed() || err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, text)
		}
	}
}
