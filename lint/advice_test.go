package lint_test

// These tests do what the findings advise, and compare the file before and after in both readings.

import (
	"flag"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/robots/robots"
	"github.com/robots/robots/diff"
	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/internal/google"
	"github.com/robots/robots/internal/witness"
	"github.com/robots/robots/lint"
)

var (
	lineEnd   = regexp.MustCompile(`\r\n|\r|\n`)
	moveAbove = regexp.MustCompile(`move this line above line (\d+)`)
	laterKey  = regexp.MustCompile(`(?i)(\S)\s*((dis)?allow:)`)
	editWord  = regexp.MustCompile(`\b(remove|move|replace|split) (it|this|the|one|a)\b`)
)

// follow returns the lines with the advice of d taken, or nil if that is not to remove or move one.
// A line that goes leaves a blank, and one that moves joins another, so the rest keep their places.
func follow(t *testing.T, lines []string, d lint.Diagnostic) []string {
	lines, at := slices.Clone(lines), d.Line-1
	split := func(line string) string {
		if i := laterKey.FindStringSubmatchIndex(line); i != nil {
			return line[:i[4]] + "\n" + line[i[4]:]
		}
		return line
	}
	switch m := moveAbove.FindStringSubmatch(d.Message); {
	case strings.HasSuffix(d.Message, "remove this line"):
		lines[at] = ""
	case strings.Contains(d.Message, `replace this line with an empty "Disallow:"`):
		lines[at] = "Disallow:"
	case m != nil:
		above, _ := strconv.Atoi(m[1])
		lines[above-1], lines[at] = split(lines[at])+"\n"+lines[above-1], ""
	case d.Code == "rule-on-agent-line":
		lines[at] = split(lines[at])
	case strings.Contains(d.Message, "move it to the end of a group"):
		lines = append(lines, lines[at])
		lines[at] = ""
	case editWord.MatchString(d.Message) && d.Code != "markup-in-value" && d.Code != "inner-dollar": // those two edit within a line
		t.Fatalf("this test does not know how to follow %+v", d)
	default:
		return nil
	}
	return lines
}

// wantSafe checks that each change is one that d announces. A nil d announces none.
func wantSafe(t *testing.T, name string, before, after []string, d *lint.Diagnostic) {
	texts := [2]string{strings.Join(before, "\n"), strings.Join(after, "\n")}
	ours := [2]*robots.Policy{robots.Parse(strings.NewReader(texts[0])), robots.Parse(strings.NewReader(texts[1]))}
	theirs := [2]*google.File{google.Parse([]byte(texts[0])), google.Parse([]byte(texts[1]))}
	judge := func(who, agent, path string, was, is witness.Line) {
		announced := false
		switch {
		case d == nil:
		case d.Code == "cut-pattern" || d.Code == "url-pattern": // "to end the rule"
			announced = was.Line == d.Line
		case d.Code == "outside-group" || d.Code == "rule-on-agent-line" && d.Severity == lint.Error: // "to have it obeyed"
			announced = is.Line != 0 && strings.Contains(before[d.Line-1], is.Value) || agent != "*" && d.Code != "outside-group"
		case d.Code == "rule-on-agent-line": // others are to read it as it is read here
			got, _ := theirs[1].Explain(agent, path)
			announced = who == "Google" && got == ours[0].Allowed(agent, path)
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

// tryAdvice follows each finding by itself, and then all that announce no change at once.
func tryAdvice(t *testing.T, name, text string) (followed int) {
	if len(text) > robots.MaxSize { // or a shorter file would bring in more of the rest
		text = text[:strings.LastIndex(text[:robots.MaxSize-1000], "\n")]
	}
	lines := lineEnd.Split(text, -1)
	all := lines
	for _, d := range check(t, text) {
		edited := follow(t, lines, d)
		if edited == nil {
			continue
		}
		followed++
		if d.Code == "duplicate-rule" || d.Code == "cancelled-disallow" || d.Code == "dead-rule" {
			all = follow(t, all, d)
			if len(lines) > *mostLines {
				continue
			}
		}
		wantSafe(t, name, lines, edited, &d)
	}
	if followed > 0 {
		wantSafe(t, name, lines, all, nil)
	}
	return followed
}

var mostLines = flag.Int("lines", 100, "in longer files, remove the needless lines only all at once")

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
	} {
		if tryAdvice(t, strconv.Quote(text), text) == 0 {
			t.Errorf("%q gets no advice", text)
		}
	}
}

func TestAdviceInTheCorpusIsSafe(t *testing.T) {
	followed := 0
	for _, f := range fixture.Corpus(t) {
		if !testing.Short() || len(f.Text) < 2000 {
			followed += tryAdvice(t, f.Name, f.Text)
		}
	}
	t.Logf("%d findings were followed", followed)
}
