package lint_test

// These tests do what the findings advise, and compare the file before and after in both readings.

import (
	"flag"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/robots/robots"
	"github.com/robots/robots/diff"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/internal/google"
	"github.com/robots/robots/internal/input"
	"github.com/robots/robots/internal/witness"
	"github.com/robots/robots/lint"
)

var (
	lineEnd     = regexp.MustCompile(`\r\n|\r|\n`)
	laterKey    = regexp.MustCompile(`(?i)(\S)\s*((dis)?allow\s*:|user-agent\s*:|crawl-delay\s*:|sitemap\s*:)`)
	nextPath    = regexp.MustCompile(`[\s\pZ,;]+([/*])`)
	keyAndValue = regexp.MustCompile(`^[\s\x{FEFF}]*[\pL_-]*(?: agent)?\s*[:：]?[\s\pZ]*([^#]*[^#\s\pZ])?`)
	firstWord   = regexp.MustCompile(`(?i)^[\s\x{FEFF}]*[\pL_-]+( agent| delay)?`)
	invisible   = regexp.MustCompile(`[\p{Cf}\x{A0}\x{3000}]`)
)

// noEdit has the codes whose advice is no edit that could be made without the owner: it
// asks for a value that only they know, for another file, or for a change to the pages.
var noEdit = strings.Fields(`bad-content-signal bad-content-usage bad-crawl-delay bad-license bad-request-rate bad-visit-time
	html-page local-sitemap noindex not-utf8 regexp-syntax relative-sitemap rich-text several-sitemaps too-large`)

// An edit is a file that is being changed at the line of a finding. A line that goes leaves
// a blank, and one that is added or moves joins another, so the rest keep their places.
type edit struct {
	lines []string
	line  *string
	found []string // what the advice's expression matched
}

func (e edit) key() string   { return firstWord.FindString(*e.line) + ": " }
func (e edit) value() string { return keyAndValue.FindStringSubmatch(*e.line)[1] }

func (e edit) text(i int) string {
	text, _ := strconv.Unquote(e.found[i])
	return text
}

func (e edit) replace(old, with string) { *e.line = strings.Replace(*e.line, old, with, 1) }

func (e edit) otherLine() *string {
	n, _ := strconv.Atoi(e.found[1])
	return &e.lines[n-1]
}

func splitRecords(line string) string {
	if i := laterKey.FindStringSubmatchIndex(line); i != nil && !strings.EqualFold(strings.TrimSpace(line[:i[4]]), "dis") {
		return line[:i[4]] + "\n" + line[i[4]:i[5]] + splitRecords(line[i[5]:])
	}
	return line
}

// An effect is what a piece of advice says that it changes.
type effect int

const (
	nothing      effect = iota
	googleAgrees        // only Google's verdicts, to what the file means
	thisRule            // only what this line decided, or comes to decide, and never for the whole site unless that is said
	theseAgents         // whom a group binds
)

const quoted = `("(?:[^"\\]|\\.)*")`

// advice has each thing that a message may tell an owner to do, by the codes that tell it.
var advice = []struct {
	codes, says string
	effect      effect
	do          func(edit)
}{
	{"duplicate-rule cancelled-disallow dead-rule", `remove this line$`, nothing, func(e edit) { *e.line = "" }},
	{"duplicate-rule cancelled-disallow dead-rule", `replace this line with an empty`, nothing, func(e edit) { *e.line = "Disallow:" }},
	{"cut-pattern url-pattern", `remove this line$`, thisRule, func(e edit) { *e.line = "" }},
	{"cut-pattern url-pattern", `replace this line with an empty`, thisRule, func(e edit) { *e.line = "Disallow:" }},
	{"cut-pattern", `put a blank before it`, nothing, func(e edit) { e.replace("#", " #") }},
	{"url-pattern", `write the path alone: ` + quoted + `$`, thisRule, func(e edit) { *e.line = e.key() + e.text(1) }},
	{"pattern-start", `start it with "/"`, thisRule, func(e edit) { *e.line = e.key() + "/" + e.value() }},
	{"several-paths", `give each its own line`, thisRule, func(e edit) { *e.line = e.key() + nextPath.ReplaceAllString(e.value(), "\n"+e.key()+"$1") }},
	{"several-paths", `both obeyed`, theseAgents, func(e edit) { *e.line = e.key() + splitRecords(e.value()) }},
	{"several-paths inner-dollar", `write ` + quoted + `(;|$)`, thisRule, func(e edit) { *e.line = e.key() + e.text(1) }},
	{"inner-dollar", `add a copy above`, googleAgrees, func(e edit) {
		text, end := e.value(), ""
		if strings.HasSuffix(text, "$") {
			text, end = text[:len(text)-1], "$"
		}
		*e.line = e.key() + strings.ReplaceAll(text, "$", "%24") + end + "\n" + *e.line
	}},
	{"blank-in-pattern", `escape it`, googleAgrees, func(e edit) { *e.line = e.key() + strings.ReplaceAll(e.value(), " ", "%20") }},
	{"blank-in-pattern agent-name misspelt-key", `retype (it|the line)$`, googleAgrees, func(e edit) { *e.line = invisible.ReplaceAllString(*e.line, "") }},
	{"full-width", `the colon is`, googleAgrees, func(e edit) { e.replace("：", ":") }},
	{"full-width", `^the full-width ` + quoted + `.*write ` + quoted, thisRule, func(e edit) { e.replace(e.text(1), e.text(2)) }},
	{"markup-in-value", `tag ` + quoted + `.*remove it`, theseAgents, func(e edit) { e.replace(e.text(1), "") }},
	{"misspelt-key", `^` + quoted + ` is misspelt.*write ` + quoted, googleAgrees, func(e edit) { e.replace(e.text(1), e.text(2)) }},
	{"misspelt-key", `^` + quoted + ` is no key.*write ` + quoted, theseAgents, func(e edit) { e.replace(e.text(1), e.text(2)) }},
	{"missing-colon", `skip the line; add ":"`, googleAgrees, func(e edit) { *e.line = firstWord.ReplaceAllString(*e.line, "$0:") }},
	{"missing-colon unreadable-line unknown-key", `start a comment with "#"$`, nothing, func(e edit) { *e.line = "#" + *e.line }},
	{"missing-colon unreadable-line unknown-key", `and then no longer would$`, googleAgrees, func(e edit) { *e.line = "#" + *e.line }},
	{"agent-name misspelt-agent", `write ` + quoted + `( if it is meant)?$`, theseAgents, func(e edit) { *e.line = e.key() + e.text(1) }},
	{"agent-name", `its own user-agent line`, googleAgrees, func(e edit) { *e.line = e.key() + strings.ReplaceAll(e.value(), ",", "\n"+e.key()) }},
	{"empty-group", `add an empty "Disallow:"`, nothing, func(e edit) { *e.line += "\nDisallow:" }},
	{"merged-groups", `add an empty "Disallow:" before this line, which frees`, theseAgents, func(e edit) { *e.line = "Disallow:\n" + *e.line }},
	{"outside-group", `move it to the end of a group`, thisRule, func(e edit) { e.lines[len(e.lines)-1] += "\n" + *e.line; *e.line = "" }},
	{"rule-on-agent-line", `so that they do not, move this line above line (\d+)`, googleAgrees, moveAbove},
	{"rule-on-agent-line", `alone, move this line above line (\d+)`, theseAgents, moveAbove},
	{"rule-on-agent-line", `ignore it; give it a line of its own`, googleAgrees, func(e edit) { *e.line = splitRecords(*e.line) }},
	{"rule-on-agent-line", `obeyed, give it a line of its own`, theseAgents, func(e edit) { *e.line = splitRecords(*e.line) }},
	{"google-differs", `add the line ` + quoted + `$`, thisRule, func(e edit) { *e.line += "\n" + e.text(1) }},
	{"google-differs", `correct line (\d+)`, googleAgrees, func(e edit) {
		e.line = e.otherLine()
		*e.line = "User-agent: " + strings.Join(slices.Collect(agent.Tokens(invisible.ReplaceAllString(e.value(), ""))), "\nUser-agent: ")
	}},
	{"google-differs", `start it with "#"`, googleAgrees, func(e edit) { *e.line = "#" + *e.line }},
}

func moveAbove(e edit) {
	*e.otherLine(), *e.line = splitRecords(*e.line)+"\n"+*e.otherLine(), ""
}

var says = func() (all []*regexp.Regexp) {
	for _, a := range advice {
		all = append(all, regexp.MustCompile(a.says))
	}
	return all
}()

// follow yields the lines after each piece of the advice of d.
func follow(lines []string, d lint.Diagnostic) iter.Seq2[[]string, effect] {
	return func(yield func([]string, effect) bool) {
		for i, a := range advice {
			if !slices.Contains(strings.Fields(a.codes), d.Code) || !says[i].MatchString(d.Message) {
				continue
			}
			edited := slices.Clone(lines)
			a.do(edit{edited, &edited[d.Line-1], says[i].FindStringSubmatch(d.Message)})
			if !yield(edited, a.effect) {
				return
			}
		}
	}
}

func TestEveryCodeIsFollowedOrHasNoEdit(t *testing.T) {
	for code, c := range codes {
		followed := 0
		for _, f := range c.fires {
			if len(f.text) < 1000 {
				followed += tryAdvice(t, strconv.Quote(f.text), f.text)[code]
			}
		}
		if (followed == 0) != slices.Contains(noEdit, code) {
			t.Errorf("the advice of %s was followed %d times", code, followed)
		}
	}
}

// wantSafe checks that each change is one that d announces.
func wantSafe(t *testing.T, name string, before, after []string, d lint.Diagnostic, said effect) {
	texts := [2]string{strings.Join(before, "\n"), strings.Join(after, "\n")}
	ours := [2]*robots.Policy{robots.Parse(strings.NewReader(texts[0])), robots.Parse(strings.NewReader(texts[1]))}
	theirs := [2]*google.File{google.Parse([]byte(texts[0])), google.Parse([]byte(texts[1]))}
	judge := func(who, agent, path string, was, is witness.Line) {
		announced := false
		switch said {
		case googleAgrees:
			got, _ := theirs[1].Explain(agent, path)
			announced = who == "Google" && (got == ours[0].Allowed(agent, path))
		case thisRule:
			isOurs := is.Line != 0 && !slices.ContainsFunc(before, func(line string) bool {
				return line == strings.Split(texts[1], "\n")[is.Line-1] && line != before[d.Line-1]
			})
			announced = was.Line == d.Line || isOurs && (strings.Trim(is.Value, "/*") != "" || d.Code == "outside-group" || strings.Contains(d.Message, "whole site"))
		case theseAgents: // the site must not close to everyone unless that is said, or is the line's plain meaning
			closesAll := agent == "*" && is.Key == "disallow" && strings.Trim(is.Value, "/*") == "" && is.Line == d.Line && d.Code == "several-paths"
			announced = !closesAll || strings.Contains(d.Message, "whole site")
			if d.Code == "merged-groups" { // it only frees
				announced = was.Line > d.Line
			}
		}
		if !announced {
			t.Errorf("%s: following %+v changes %s for %s, as %s reads it: %v, and then %v", name, d, path, agent, who, was, is)
		}
	}
	changes, err := diff.Compare(ours[0], ours[1])
	for _, c := range changes {
		judge("this library", c.Agent, c.Path, witness.Line(c.Old.Rule), witness.Line(c.New.Rule))
	}
	theirChanges, theirErr := witness.Compare(&theirs[0].File, &theirs[1].File)
	for _, c := range theirChanges {
		_, was := theirs[0].Explain(c.Agent, c.Path)
		_, is := theirs[1].Explain(c.Agent, c.Path)
		judge("Google", c.Agent, c.Path, was, is)
	}
	if err != nil || theirErr != nil {
		t.Errorf("%s: %v, %v", name, err, theirErr)
	}
}

// tryAdvice follows each finding by itself, and then all that remove a needless line at once. It counts them by code.
func tryAdvice(t *testing.T, name, text string) (followed map[string]int) {
	if len(text) > robots.MaxSize { // or a shorter file would bring in more of the rest
		text = text[:strings.LastIndex(text[:robots.MaxSize-1000], "\n")]
	}
	if input.IsUTF16([]byte(text)) {
		return nil // the first thing to do is to save it as UTF-8
	}
	lines := lineEnd.Split(text, -1)
	all, followed := lines, map[string]int{}
	for _, d := range check(t, text) {
		if len(lines) <= *mostLines || followed[d.Code] == 0 {
			for edited, said := range follow(lines, d) {
				followed[d.Code]++
				wantSafe(t, name, lines, edited, d, said)
			}
		}
		if d.Code == "duplicate-rule" || d.Code == "cancelled-disallow" || d.Code == "dead-rule" {
			for edited := range follow(all, d) {
				all = edited
			}
		}
	}
	if !slices.Equal(all, lines) {
		wantSafe(t, name, lines, all, lint.Diagnostic{}, nothing)
	}
	return followed
}

var mostLines = flag.Int("lines", 100, "in longer files, follow only the first finding of each code by itself")

func TestAdviceIsSafe(t *testing.T) {
	const closed = "\nUser-agent: BadBot\nDisallow: /"
	for _, text := range []string{
		star + "User-agent: GPTBot Disallow: /\nUser-agent: CCBot Disallow: /\nDisallow: /admin",
		star + "User-agent: GPTBotDisallow: /\nDisallow: /admin",
		"User-agent: * Disallow: /a" + closed,
		star + "Disallow: /a\nDisallow: /b\n" + star + "Disallow: /a\nDisallow: /b" + closed,
		star + "Disallow: /a\n" + star + "Disallow：/b\nDisallow: /a" + closed,
		star + "Disallow: /a:\nDisallow: /a%3A\nDisallow：/b\nDisallow: /b\nDisallow: /b",
		star + "Allow: /a\nAllow: /b:\n" + star + "Disallow: /a" + closed + "\n" + star + "Disallow: /b%3A",
		star + "Allow: /a*\nAllow: /b:*\nDisallow: /b%3A\n" + star + "Disallow: /a" + closed,
		star + "Disallow: /d/*.html*********\nDisallow: /d/\nAllow: /d/index.html\nDisallow: /d/",
		star + "Disallow: /#/admin" + closed,
		star + "Disallow: http://other.example/" + closed,
		"Disallow: /a\n" + star + "Allow: /",
		star + "Disallow: / *reviews\nDisallow: /, /a\nDisallow: /b /*\nDisallow: /;/c",
		star + "Disallow: /a$b/",
	} {
		if len(tryAdvice(t, strconv.Quote(text), text)) == 0 {
			t.Errorf("%q gets no advice", text)
		}
	}
}

func TestAdviceInTheCorpusIsSafe(t *testing.T) {
	followed := 0
	for _, f := range fixture.Corpus(t) {
		if !testing.Short() || len(f.Text) < 2000 {
			for _, n := range tryAdvice(t, f.Name, f.Text) {
				followed += n
			}
		}
	}
	t.Logf("%d findings were followed", followed)
	if followed < 200 { // fewer would mean that the messages have been reworded, and the advice is no longer recognised
		t.Fail()
	}
}
