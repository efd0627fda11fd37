package main

// These tests are of what a site's owner, or someone who audits many sites, asks.

import (
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
)

const star = "User-agent: *\n"

func write(tb testing.TB, name, text string) {
	tb.Helper()
	if err := os.WriteFile(name, []byte(text), 0o700); err != nil {
		tb.Fatal(err)
	}
}

func TestAsGoogleAndAudits(t *testing.T) {
	inFolder(t)
	write(t, "odd.txt", star+"Disallow:\u00A0/a\nDisallow: /b\nUser-agent: Googlebot\nDisallow: /g\nCrawl-delay: 5")
	write(t, "html.example.txt", "\n<!DOCTYPE html><title>Not found</title>")
	write(t, "large.example.txt", fixture.Read(t, "large.txt"))
	write(t, "all.warc", "WARC/1.0\r\n\r\n"+shop)
	runCases(t, []commandCase{
		{"check -as google -file odd.txt /a /robots.txt cart", "", 2, "allowed\t/a\tno rule applies\nallowed\t/robots.txt\tno rule applies\n", "neither a path"},
		{"check -as google -file odd.txt -agent Googlebot-Image /g /b", "", 1, "disallowed\t/g\tline 5 (disallow: /g) for user-agent googlebot\nallowed\t/b\tno rule applies\n", ""},
		{"check -as Google -file - /", fixture.UTF16(star+"Disallow: /", binary.BigEndian), 0, "allowed\t/\tno rule applies\n", "that Google reads"},
		{"check -as google -table -agents AdsBot-Google,a https://shop.example/cart https://down.example/ https://shop.example/", "", 1,
			"url\tAdsBot-Google\ta\nhttps://shop.example/cart\tallowed\tdisallowed\nhttps://down.example/\tunreachable\tunreachable\nhttps://shop.example/\tallowed\tallowed\n", ""},
		{"check -as bing /", "", 2, "", `only other reading is "google"`},
		{"diff -as google odd.txt -", star + "Disallow: /b\nUser-agent: Googlebot\nDisallow: /g\nCrawl-delay: 5", 0, "", ""},
		{"diff -as google - faulty.txt", star + "Disallow: /a:\nDisallow: /a%3A", 1,
			"for *:\n  opens /a:x\n    was disallowed by line 2 (disallow: /a:)\n    now allowed: no rule applies\n" +
				"  opens /a%3Ax\n    was disallowed by line 3 (disallow: /a%3A)\n    now allowed: no rule applies\n", ""},
		{"show -as google -json odd.txt", "", 0, `{"file":"odd.txt","agents":[{"agent":"*","access":"partly closed"},{"agent":"googlebot","access":"partly closed"}],` +
			`"group":"*","rules":[{"line":3,"key":"disallow","value":"/b"}]}` + "\n", "-agent Googlebot"},

		{"check -table -dir . -agents a,FooBot", "http://shop.example/\n=1+1\nhttp://none.example/\x1b\nhttp://shop.example/\t200", 2,
			"url\ta\tFooBot\nhttp://shop.example/\tallowed\tdisallowed\n'=1+1\tno answer\tno answer\nhttp://none.example/\\x1b\tno answer\tno answer\nhttp://shop.example/\\t200\tno answer\tno answer\n", "none.example.txt"},
		{"check -table -file shop.txt /cart", "", 1, "url\t*\n/cart\tdisallowed\n", ""},
		{"check -table -json /", "", 2, "", "not both"},
		{"check -table -dir . http://html.example/", "", 0, "url\t*\nhttp://html.example/\tallowed\n", "html.example.txt is an HTML"},
		{"check -table -dir . http://large.example/", "", 0, "url\t*\nhttp://large.example/\tallowed\n", "larger than 500 KiB"},
		{"check -table -file all.warc /", "", 0, "url\t*\n/\tallowed\n", "WARC"},
		{"check -table -file shop.txt", "URL,Status\n/a,200", 0, "url\t*\n/a\tallowed\n", ""},
		{"check -table", "https://shop.example/a;404;x", 0, "url\t*\nhttps://shop.example/a;404;x\tallowed\n", "looks like CSV"},
		{"check -table", "https://shop.example/a,b;1000", 0, "url\t*\nhttps://shop.example/a,b;1000\tallowed\n", ""},
		{"lint -ignore Pattern-Start,duplicate faulty.txt", "", 0, "", `"duplicate" in -ignore is no code`},

		{"show -agents GPTBot,FooBot/1.0 shop.txt faulty.txt none.txt https://down.example https://bare.example", "", 2,
			"file\tGPTBot\tFooBot/1.0\nshop.txt\tpartly closed\tclosed\nfaulty.txt\topen\topen\nnone.txt\tno answer\tno answer\n" +
				"https://down.example/robots.txt\tunreachable\tunreachable\nhttps://bare.example/robots.txt\topen\topen\n", "none.txt"},
		{"show -agents a -json -", star + "Disallow: /\nAllow: /robots.txt$\nAllow: /a/../b", 0, `{"file":"-","agents":[{"agent":"a","access":"closed"}]}` + "\n", ""},
		{"show -agents a -", star + "Disallow: http://other.example/", 0, "file\ta\n'-\tpartly closed\n", ""},
		{"show https://bare.example https://busy.example", "", 1, "file      https://bare.example/robots.txt\nstatus    HTTP 404 Not Found, so everything is allowed\n\n" +
			"file      https://busy.example/robots.txt\nstatus    unreachable, so everything is disallowed: HTTP 429 Too Many Requests\n", ""},
	})
}

func TestDiffSaysWhatOpensOrClosesAsAWhole(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range [][3]string{
		{"Disallow: /a", "Disallow: /", "closes the whole site for *"},
		{"Disallow: /*", "", "opens the whole site for *"},
		{"", "Disallow: /\nAllow: /*.css", "closes the whole site, with exceptions, for *"},
		{"Disallow: /\nAllow: /a/", "Disallow: /", "closes the whole site for *"},
		{"Disallow: /old/", "Disallow: /é/*\nDisallow: /é/b/", "opens the whole folder /old/ for *\ncloses the whole folder /é/ for *"},
		{"Allow: /*.js", "Allow: /*.js\nDisallow: /abc/\nDisallow: /a/", "closes the whole folder /a/, with exceptions, for *\ncloses the whole folder /abc/, with exceptions, for *"},
		{"Allow: /*.js", "Allow: /*.js\nDisallow: /long/", "closes the whole folder /long/ for *"},
		{"", "Disallow: /a\nDisallow: /b/$\nDisallow: /*/c/", ""},
		{"", "Allow: /\nUser-agent: a, b\nDisallow: /", "closes the whole site for a, b"},
	} {
		write(t, "old.txt", star+c[0])
		stdout, _, _ := run("diff old.txt -", star+c[1])
		if got, _, _ := strings.Cut("\n"+stdout, "\nfor "); strings.TrimPrefix(got, "\n") != c[2] {
			t.Errorf("%q to %q:\n%s", c[0], c[1], stdout)
		}
	}
}

func TestDiffNamesAFirstGroupOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	old := star
	for i := range 45 {
		old += fmt.Sprintf("Disallow: /%d/\n", i)
	}
	write(t, "old.txt", old)
	edited := old + "User-agent: FooBot\nDisallow: /new"
	stdout, _, _ := run("diff old.txt -", edited)
	if strings.Count(stdout, "\n") > 16 || strings.Count(stdout, "the rules for * no longer bind it (45 changes)") != 1 || !strings.Contains(stdout, "closes /newx") {
		t.Errorf("got\n%s", stdout)
	}
	if stdout, _, _ := run("diff - old.txt", edited); !strings.Contains(stdout, "the rules for * now bind it (45 changes)") {
		t.Errorf("got\n%s", stdout)
	}
	if stdout, _, _ := run("diff -json old.txt -", edited); strings.Count(stdout, "\n") != 46 || strings.Count(stdout, `"cause":"first-group"`) != 45 {
		t.Errorf("got\n%s", stdout)
	}
}

func TestShowKnowsTheAccessOfManyAgents(t *testing.T) {
	var names, shared, own, long strings.Builder
	for i := range 1190 {
		fmt.Fprintf(&names, "User-agent: %s\n", fixture.Word(i, 3))
		fmt.Fprintf(&own, "User-agent: %s\nAllow: /own\n", fixture.Word(i, 3))
	}
	for i := range 2000 {
		fmt.Fprintf(&shared, "Disallow: /%d/*.html\n", i)
		fmt.Fprintf(&long, "Disallow: /*%s*%d\n", strings.Repeat(fixture.Word(i, 3), 70), i)
	}
	for text, want := range map[string]string{
		names.String() + shared.String() + own.String():                        ": partly closed",
		names.String() + shared.String() + "Disallow: /":                       ": closed",
		names.String() + long.String():                                         ": partly closed",
		names.String() + long.String() + "Allow: /" + strings.Repeat("*", 300): ": open",
	} {
		var stdout string
		allocated := fixture.Allocated(func() { stdout, _, _ = run("show -", text) })
		if n := strings.Count(stdout, want+"\n"); n != 1190 || allocated > 100<<20 {
			t.Errorf("%d agents are%s, with %d bytes allocated", n, want, allocated)
		}
	}
}

func TestEveryFileOfTheCorpus(t *testing.T) {
	queries := map[string][][]string{}
	for row := range strings.Lines(fixture.Read(t, fixture.Outside(t, "corpus/google.tsv"))) {
		fields := strings.Split(strings.TrimSuffix(row, "\n"), "\t")
		queries[fields[0]] = append(queries[fields[0]], fields[1:])
	}
	for _, f := range fixture.Corpus(t) {
		if testing.Short() && len(f.Text) > 1000 {
			continue
		}
		for _, line := range []string{"check -agent FooBot -file - /", "show -", "show -as google -"} {
			if stdout, stderr, status := run(line, f.Text); status == exitError || stdout == "" || strings.Contains(stdout, ": unknown\n") {
				t.Errorf("%s: robots %s: status %d, %s", f.Name, line, status, stderr)
			}
		}
		for _, q := range queries[f.Name] {
			status := newApp(strings.NewReader(f.Text), io.Discard, io.Discard).run([]string{"check", "-as", "google", "-file", "-", "-agent", q[0], q[1]})
			if fmt.Sprint(1-status) != q[2] {
				t.Errorf("%s: %q: status %d", f.Name, q, status)
			}
		}
	}
}

func TestTimeoutHoldsForAFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, start := newApp(nil, io.Discard, io.Discard), time.Now()
		a.transport = fixture.Fake(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		if status := a.run(strings.Fields("check -timeout 2s -file http://slow.example /")); status != exitFound || time.Since(start) != 2*time.Second {
			t.Errorf("status %d after %v", status, time.Since(start))
		}
	})
}

func TestIgnoreKnowsEveryCode(t *testing.T) {
	var want []string
	for _, m := range regexp.MustCompile("(?m)^\\| `([a-z0-9-]+)` ").FindAllStringSubmatch(fixture.Read(t, "../../docs/lint.md"), -1) {
		want = append(want, m[1])
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), lintCodes); diff != "" {
		t.Error(diff)
	}
}

// recipe returns what pattern's first group matches in docs/owners.md, as one script.
func recipe(t *testing.T, pattern string) (script string) {
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(fixture.Read(t, "../../docs/owners.md"), -1) {
		script += m[1] + "\n"
	}
	if script == "" {
		t.Fatalf("no recipe matches %s", pattern)
	}
	return script
}

// inShell moves to an empty folder, and returns a function that runs a script as GitHub does, with the command on its path.
func inShell(t *testing.T) (bash func(script string) ([]byte, error)) {
	self, err := os.Executable()
	if _, noBash := exec.LookPath("bash"); err != nil || noBash != nil {
		t.Skip(err, noBash)
	}
	bin := t.TempDir()
	write(t, filepath.Join(bin, "robots"), "#!/bin/sh\n"+asCommand+"=1 exec '"+self+"' \"$@\"\n")
	t.Chdir(t.TempDir())
	return func(script string) ([]byte, error) {
		cmd := exec.Command("bash", "-e", "-c", script)
		cmd.Env = append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=/dev/null")
		return cmd.CombinedOutput()
	}
}

func TestRecipeToCompareWithTheBaseBranch(t *testing.T) {
	script := recipe(t, `name: No verdict.*\n(?:.*\n)*?  run: \|((\n    .*)+)`)
	bash := inShell(t)
	if out, err := bash(`git init -q -b main site; cd site; git config user.name a; git config user.email a@a.test
		save() { printf "$1" > robots.txt; git add .; git commit -qm edit; }
		save 'User-agent: *\nDisallow: /cart\n'
		git checkout -qb respelt main; save '# Our rules\nUser-agent: *\nDisallow: /cart*\n'
		git checkout -qb closed main; save 'User-agent: *\nDisallow: /\n'
		git checkout -qb emptied main; save ''`); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for i, c := range []struct{ branch, base, want string }{
		{"respelt", "main", ""}, {"closed", "main", "closes the whole site"}, {"emptied", "main", "opens /cart"},
		{"emptied", "missing", "fatal"}, {"closed", "", "GITHUB_BASE_REF"},
	} {
		// As on GitHub, the clone has one commit of one branch.
		out, err := bash(fmt.Sprintf("git clone -q --depth 1 -b %s file://$PWD/site %d; cd %[2]d; RUNNER_TEMP=.. GITHUB_BASE_REF=%s\n%s", c.branch, i, c.base, script))
		if (err == nil) != (c.want == "") || !strings.Contains(string(out), c.want) {
			t.Errorf("%+v: %v\n%s", c, err, out)
		}
	}
}

func TestRecipeForASiteThatAdmitsOnlyGooglebot(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		io.WriteString(w, map[string]string{
			"/robots.txt": star + "Disallow: /\nUser-agent: Googlebot\nAllow: /\nSitemap: /map.xml", "/map.xml": "<urlset><url><loc>/shoes</loc></url></urlset>",
		}[r.URL.Path])
	}))
	defer site.Close()
	script := strings.ReplaceAll(recipe(t, `(?m)^(robots sitemap .*https://shop.example.*)`), "https://shop.example", site.URL)
	bash := inShell(t)
	if out, err := bash(script); err != nil || !strings.Contains(string(out), "indexable\t"+site.URL+"/shoes") {
		t.Errorf("%v\n%s", err, out)
	}
	if out, err := bash("robots sitemap " + site.URL); err == nil || !strings.Contains(string(out), "-agent") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestRecipeForCI(t *testing.T) {
	script := recipe(t, `name: (?:Lint|Googlebot).*\n(?:.*\n)*?  run: \|?((\n    .*)+|.*)`)
	bash := inShell(t)
	for text, want := range map[string]string{
		shop:                 "",
		star + "Disallow: /": "disallowed\t/\t",
		star + "Disallow: /b/*%2B*\nDisallow: /b/*%2b*\n\nUser-agent: Pinterest\nCrawl-delay: 1": "",
		fixture.UTF16(star+"Disallow: /cart", binary.LittleEndian):                               "::error file=robots.txt,line=2::Googlebot may fetch",
		star + "Disallow:\u00A0/100%25":                                                          `::error file=robots.txt,line=2::Googlebot may fetch "/100%2525x"`,
		"User-agent: * Disallow: /cart":                                                          "::warning file=robots.txt,line=1::",
	} {
		write(t, "robots.txt", text)
		out, err := bash(script)
		if (err == nil) != (want == "") || !strings.Contains(string(out), want) {
			t.Errorf("%q: %v\n%s", text, err, out)
		}
	}
}

// savedSites saves the files of some sites, and returns URLs on them, sorted by site.
func savedSites(tb testing.TB, texts []string, sites, urls int) (dir string, list []string) {
	dir = tb.TempDir()
	for i := range sites {
		write(tb, filepath.Join(dir, fmt.Sprintf("host-%d.test.txt", i)), texts[i%len(texts)])
	}
	for i := range urls {
		list = append(list, fmt.Sprintf("https://host-%d.test/%s/%d", i*sites/urls, []string{"cart", "products/shoes", "search?q=a", "wp-admin"}[i%4], i))
	}
	return dir, list
}

func shuffled(list []string) []string {
	list = slices.Clone(list)
	rand.New(rand.NewPCG(1, 18)).Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

func TestTableOfMoreSitesThanFit(t *testing.T) {
	dir, list := savedSites(t, []string{shop, edited, ""}, 200, 5000)
	line, stdin := "check -table -agents a,FooBot,BarBot -dir "+dir, strings.Join(shuffled(append(list, "junk", "http://none.test/")), "\n")
	want, _, _ := run(line, stdin)
	defer func(cache, batch int) { maxFolderBytes, maxBatchBytes = cache, batch }(maxFolderBytes, maxBatchBytes)
	maxFolderBytes, maxBatchBytes = 20_000, 100_000
	if got, _, status := run(line, stdin); got != want || status != exitError || strings.Count(got, "\n") != 5003 {
		t.Errorf("status %d, and the tables differ: %v", status, got != want)
	}
}

// BenchmarkTable checks two million URLs for twelve crawlers. It reports the command's time as a
// multiple of a loop over the library, and that for shuffled URLs as a multiple of that for sorted ones.
func BenchmarkTable(b *testing.B) {
	var texts []string
	for _, f := range fixture.Corpus(b) {
		texts = append(texts, f.Text)
	}
	agents := strings.Fields("Googlebot Bingbot GPTBot CCBot ClaudeBot Bytespider Amazonbot Applebot YandexBot Baiduspider AhrefsBot MJ12bot")
	for _, sites := range []int{5000, 100_000} {
		b.Run(fmt.Sprint("sites=", sites), func(b *testing.B) {
			dir, list := savedSites(b, texts, sites, 2_000_000)
			command := func(list []string, out io.Writer) float64 {
				a := newApp(strings.NewReader(strings.Join(list, "\n")), out, io.Discard)
				start := time.Now()
				a.run([]string{"check", "-table", "-dir", dir, "-agents", strings.Join(agents, ",")})
				return time.Since(start).Seconds()
			}
			for b.Loop() {
				start, host := time.Now(), ""
				var policy *robots.Policy
				for _, url := range list {
					if next := strings.SplitN(url, "/", 4)[2]; next != host {
						host, policy = next, robots.Parse(strings.NewReader(fixture.Read(b, filepath.Join(dir, next+".txt"))))
					}
					for _, agent := range agents {
						policy.Allowed(agent, url)
					}
				}
				library, sorted, mixed := time.Since(start).Seconds(), command(list, io.Discard), shuffled(list)
				b.ReportMetric(sorted, "s")
				b.ReportMetric(sorted/library, "x-library")
				b.ReportMetric(command(mixed, io.Discard)/sorted, "x-shuffled")
				g, before := new(gauge), fixture.Heap()
				command(mixed, g)
				b.ReportMetric(float64(g.peak-before)/(1<<20), "peak-MiB")
			}
		})
	}
}
