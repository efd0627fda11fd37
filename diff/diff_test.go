package diff_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/diff"
	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/lint"
)

func parse(text string) *robots.Policy { return robots.Parse(strings.NewReader(text)) }

const star, training = "User-agent: *\n", "__usage_ai-training"

func ExampleCompare() {
	before := robots.Parse(strings.NewReader("User-agent: *\nDisallow: /admin/\n"))
	after := robots.Parse(strings.NewReader("User-agent: *\nDisallow: /admin\n"))
	changes, err := diff.Compare(before, after)
	for _, c := range changes {
		fmt.Println(c.Agent, c.Path, "is now", c.New)
	}
	fmt.Println(err)
	// Output:
	// * /adminx is now disallowed by line 2 (disallow: /admin) for user-agent *
	// <nil>
}

func brief(t *testing.T, before, after *robots.Policy) string {
	changes, err := diff.Compare(before, after)
	var all []string
	for _, c := range changes {
		if c.Old.Allowed == c.New.Allowed || c.Old != before.Explain(c.Agent, c.Path) || c.New != after.Explain(c.Agent, c.Path) {
			t.Errorf("a false change: %+v", c)
		}
		all = append(all, fmt.Sprint(c.Agent, " ", c.Path, " ", c.Old.Rule.Line, ">", c.New.Rule.Line))
	}
	if err != nil {
		all = append(all, "error")
	}
	return strings.Join(all, ", ")
}

func TestCompare(t *testing.T) {
	for _, c := range [][3]string{
		{star + "Disallow: /é\nAllow: /b", "USER-AGENT:*\nAllow:/%62*\nDisallow: /%c3%a9\nDisallow: /é/more", ""},
		{star + "Disallow: /a", star + "Disallow: /a\nUser-agent: B\nCrawl-delay: 1", "b /ax 2>0"},
		{"User-agent: a, b\nDisallow: /", star + "Disallow: /x", "* /xx 0>2, a /y 2>0, b /y 2>0"},
		{"User-agent: a Disallow: /a User-agent: b Disallow: /b", "User-agent: a, b\nDisallow: /a", "b /bx 1>0, b /ax 0>2"},
		{star + "Disallow: /*a\nAllow: /*bb", star + "Disallow: /*a**\nAllow: /*bb", "* /xaxbbx 3>2"},
		{star + "User-agent: a Disallow: /\nDisallow: /b", star + "Disallow: /b\nUser-agent: a\nDisallow: /", ""},
		{star + "User-agent: a Allow: /\nUser-agent: b\nDisallow: /b", "", "* /bx 4>0, b /bx 4>0"},
		{star + "Disallow: /robots.txt$", "", ""},
		{star + "Disallow: /", star + "Disallow: /\nUser-agent: " + training + "\nDisallow: /", training + " /x 0>4"},
		{star + "Disallow: /", star + "Disallow: /\nUser-agent: " + training + "\nDisallow:", ""},
		{star + "Disallow: /?a/b", star + "Disallow: /?a%2fb", ""},
		{star + "Disallow: /?a/b\nAllow: /*a/b*", "", "* /?a%2Fbx 2>0"},
		{star + "Disallow: http://a.test/a", star + "Disallow: HTTPS://A.test/a", ""},
		{star + "Disallow: http://a.test/a", star + "Disallow: /a", "* /ax 0>2"},
		{star + "Disallow: http://a.test/a", "", "* http://a.test/ax 2>0"},
		{star + "Disallow: /", star + "Disallow: /\nAllow: /a/../b", "error"},
	} {
		if got := brief(t, parse(c[0]), parse(c[1])); got != c[2] {
			t.Errorf("%q to %q: %s; want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestPoliciesThatAreNoFile(t *testing.T) {
	text := star + "Disallow: http://a.test/a"
	fetched := robots.ParseResponse("http://a.test/robots.txt", 200, strings.NewReader(text))
	for _, c := range []struct {
		before, after *robots.Policy
		want          string
	}{
		{nil, robots.DisallowAll(), ""},
		{robots.Unreachable("", 503, nil), parse(star + "Disallow: /"), ""},
		{parse(star + "Disallow: /a\nAllow: /ab"), parse("\x1F\x8B"), "* /x 0>0, * /abx 3>0"},
		{robots.AllowAll(), nil, "* /x 0>0"},
		{parse("User-agent: " + training + "\nDisallow: /a"), nil, "* /x 0>0, " + training + " /x 0>0"},
		{fetched, parse(text), "* /ax 2>0"},
		{fetched, parse(star + "Disallow: /a"), "* http://other.invalid/ax 0>2"},
	} {
		if got := brief(t, c.before, c.after); got != c.want {
			t.Errorf("got %s; want %s", got, c.want)
		}
	}
}

// Compare must find every pair of deciding lines that trying all short paths finds.
func TestAgainstEveryShortPath(t *testing.T) {
	for name, letters := range map[string][]string{"paths": {"a", "b", "/"}, "queries": {"?", "/", "%2F"}} {
		paths := []string{"/"}
		for i := 0; len(paths) < 1365; i++ { // up to five letters
			for _, letter := range append(letters, "z") {
				paths = append(paths, paths[i]+letter)
			}
		}
		for seed := range uint64(seeds) {
			rng := rand.New(rand.NewPCG(seed, 13))
			rule := func() string {
				text := []string{"Allow: ", "Disallow: "}[rng.IntN(2)] + []string{"/", "/", "/*", "*"}[rng.IntN(4)]
				for range rng.IntN(4) {
					text += append(letters, "*")[rng.IntN(4)]
				}
				return text + []string{"\n", "\n", "$\n"}[rng.IntN(3)]
			}
			texts, asked := [2]string{star, star}, []string{"a", "a", training}[rng.IntN(3)]
			rules := 1 + rng.IntN(7)
			named := rng.IntN(3 * rules) // a group for that name may start before one of the rules, in either file or both
			for n := range rules {
				line, to := rule(), rng.IntN(5)
				if n == named || n == 0 && asked == training && named >= rules {
					line = "User-agent: " + asked + "\n" + line
				}
				for i := range texts {
					if to != i {
						texts[i] += line
					}
				}
			}
			policies := [2]*robots.Policy{parse(texts[0]), parse(texts[1])}
			want := map[[2]int]string{}
			for _, path := range paths {
				if a, b := policies[0].Explain(asked, path), policies[1].Explain(asked, path); a.Allowed != b.Allowed {
					want[[2]int{a.Rule.Line, b.Rule.Line}] = path
				}
			}
			for i := range policies {
				got := brief(t, policies[i], policies[1-i]) + ","
				listed := "*"
				if strings.Contains(texts[0]+texts[1], "User-agent: "+asked) {
					listed = asked
				}
				for lines, path := range want {
					change := regexp.MustCompile(fmt.Sprintf(`(?:^| )%s \S+ %d>%d,`, regexp.QuoteMeta(listed), lines[i], lines[1-i]))
					if len(change.FindAllString(got, -1)) != 1 || strings.Contains(got, "error") {
						t.Fatalf("%s, seed %d, from file %d: %s lacks %s, by lines %v\n%s\n%s", name, seed, i, got, path, lines, texts[0], texts[1])
					}
				}
				if strings.Contains(got, "error") {
					t.Fatalf("%s, seed %d: an error for %q", name, seed, texts)
				}
			}
		}
	}
}

const seeds = 400

var ruleLine = regexp.MustCompile(`(?i)^(dis)?allow:[^\r]*\r?$`)

// reorder reverses each run of rules.
func reorder(text string) string {
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		start := i
		for i < len(lines) && ruleLine.MatchString(lines[i]) {
			i++
		}
		slices.Reverse(lines[start:i])
	}
	return strings.Join(lines, "\n")
}

// edit makes one rule broader, or returns "" if text has no rule to edit.
func edit(text string, rng *rand.Rand) string {
	lines := strings.Split(text, "\n")
	for _, i := range rng.Perm(len(lines)) {
		if line := strings.TrimSpace(lines[i]); ruleLine.MatchString(line) && strings.Contains(line, "/") {
			lines[i] = line[:len(line)-1]
			return strings.Join(lines, "\n")
		}
	}
	return ""
}

func TestCorpusReordered(t *testing.T) {
	for _, f := range fixture.Corpus(t) {
		if len(f.Text) > robots.MaxSize { // other rules would fall past the limit
			f.Text = f.Text[:strings.LastIndex(f.Text[:robots.MaxSize], "\n")]
		}
		if got := brief(t, parse(f.Text), parse(reorder(f.Text))); got != "" {
			t.Errorf("%s: %.200s", f.Name, got)
		}
	}
}

func TestBudget(t *testing.T) {
	if !*fixture.Full {
		t.Skip("it spends the whole budget")
	}
	// The two can overlap in more ways than could ever be tried, and a third rule wins on all.
	a, b := "/"+strings.Repeat("*a", 30), "/"+strings.Repeat("*b", 30)
	shared := star + "Allow: /*a*b" + strings.Repeat("*", 99) + "\nAllow: /*b*a" + strings.Repeat("*", 99) + "\n"
	changes, err := diff.Compare(parse(shared+"Disallow: "+a), parse(shared+"Allow: "+b))
	if len(changes) != 1 || err == nil || !strings.Contains(err.Error(), "budget") {
		t.Errorf("%d changes, %v", len(changes), err)
	}
}

// BenchmarkOneEdit reports Compare's time, with its two parses, as a multiple of lint.Check's.
func BenchmarkOneEdit(b *testing.B) {
	files := fixture.Corpus(b)
	fastest := func(f func()) time.Duration {
		best := time.Hour
		for range 5 {
			start := time.Now()
			f()
			best = min(best, time.Since(start))
		}
		return best
	}
	var ratios []float64
	errs := 0
	for rng := rand.New(rand.NewPCG(1, 1)); b.Loop(); {
		for _, f := range files {
			edited := edit(f.Text, rng)
			if edited == "" {
				continue
			}
			var err error
			compare := fastest(func() { _, err = diff.Compare(parse(f.Text), parse(edited)) })
			check := fastest(func() { _, _ = lint.Check(strings.NewReader(f.Text)) })
			ratios = append(ratios, float64(compare)/float64(check))
			if err != nil {
				errs++
			}
		}
	}
	slices.Sort(ratios)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ratios[len(ratios)/2], "x-median")
	b.ReportMetric(ratios[len(ratios)*99/100], "x-p99")
	b.ReportMetric(float64(errs), "errors")
}

// BenchmarkWorst compares each costly file with an edit of it, with its opposite and with the next.
func BenchmarkWorst(b *testing.B) {
	cases := fixture.WorstCases(robots.MaxSize)
	for i, w := range cases {
		for _, other := range [][2]string{
			{"edited", strings.Replace(w.Text, "Disallow:", "Allow:", 1)},
			{"opposite", strings.ReplaceAll(w.Text, "Disallow:", "Allow:")},
			{"next", strings.ReplaceAll(cases[(i+1)%len(cases)].Text, "Disallow:", "Allow:")},
		} {
			b.Run(w.Name+"/"+other[0], func(b *testing.B) {
				for b.Loop() {
					changes, err := diff.Compare(parse(w.Text), parse(other[1]))
					b.ReportMetric(float64(len(changes)), "changes")
					if err != nil {
						b.ReportMetric(1, "past-budget")
					}
				}
			})
		}
	}
}

// longWildcards returns n rules of 100 to 400 bytes, as a shop's filters have.
func longWildcards(n int, separators ...string) string {
	rng := rand.New(rand.NewPCG(1, 18))
	text := []byte(star)
	for i := range n {
		text = fmt.Appendf(text, "%s: /*", []string{"Allow", "Disallow"}[min(i%4, 1)])
		for end := len(text) + 100 + rng.IntN(240); len(text) < end; {
			text = fmt.Appendf(text, "%s=%d%s", fixture.Word(rng.IntN(50), 6), rng.IntN(100), separators[rng.IntN(len(separators))])
		}
		text = append(text, '\n')
	}
	return string(text)
}

func TestNoFileReachesTheBudgetAgainstTheExtremes(t *testing.T) {
	run := func(t *testing.T, name, text string) {
		for _, extreme := range []string{"", star + "Disallow: /"} {
			_, err := diff.Compare(parse(text), parse(extreme))
			_, errBack := diff.Compare(parse(extreme), parse(text))
			if err := errors.Join(err, errBack); err != nil && strings.Contains(err.Error(), "budget") {
				t.Errorf("%s against %q: %v", name, extreme, err)
			}
		}
	}
	t.Run("generated", func(t *testing.T) {
		if !*fixture.Full {
			t.Skip("it takes seconds")
		}
		run(t, "2,000 long wildcards", longWildcards(2000, "&", "&", "/", "*"))
		run(t, "2,000 with slashes in their queries", longWildcards(2000, "%20", "?", "%2F", "*"))
	})
	t.Run("corpus", func(t *testing.T) {
		for _, f := range fixture.Corpus(t) {
			run(t, f.Name, f.Text)
		}
	})
}

func TestCheapChangesComeFirst(t *testing.T) {
	if !*fixture.Full {
		t.Skip("it spends the whole budget")
	}
	shared := star + "Allow: /*a*b" + strings.Repeat("*", 99) + "\nAllow: /*b*a" + strings.Repeat("*", 99) + "\n"
	before := shared + "Disallow: /" + strings.Repeat("*a", 30) + "\nUser-agent: late\nDisallow: /old"
	after := shared + "Allow: /" + strings.Repeat("*b", 30) + "\nDisallow: /new\nUser-agent: late\nDisallow:"
	if got := brief(t, parse(before), parse(after)); !strings.Contains(got, "* /newx 0>5") || !strings.HasSuffix(got, "late /oldx 6>0, error") {
		t.Errorf("got %s", got)
	}
}
