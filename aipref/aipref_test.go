package aipref_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/robots/robots"
	"github.com/robots/robots/aipref"
	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

func group(text string) robots.Group {
	return robots.Parse(strings.NewReader("User-agent: *\n" + text)).Group("FooBot")
}

// TestChoice runs each case for both records. In them "@" is the key, and Y and N are yes and no.
func TestChoice(t *testing.T) {
	var many strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&many, "@ /*a*%s x=Y\n", fixture.Word(i, 3))
	}
	for name, c := range map[string]struct{ text, path, want string }{
		"nothing said":           {"", "/", ""},
		"no pattern":             {"@ a=Y, new-label=N", "/x", "a:Y new-label:N"},
		"pattern":                {"@ /x a=Y\n@ /y a=N", "/x/1", "a:Y"},
		"no match":               {"@ /x a=Y", "/X", ""},
		"longest is whole":       {"@ /x/1\tb=Y\n@ /x a=N\n@ c=N", "/x/1", "b:Y"},
		"slash beats none":       {"@ a=N\n@ / a=Y", "/", "a:Y"},
		"empty is whole too":     {"@ a=N\n@ /x", "/x", ""},
		"tie":                    {"@ /ab a=Y, b=N, c=Y\n@ /*b a=N, b=Y, d=Y", "/ab", "a:N b:N c:Y d:Y"},
		"tie of none":            {"@ a=Y\n@ a=N\n@ a=Y", "/", "a:N"},
		"normal form":            {"@ /café/*.pdf$ a=N\n@ /%63af%c3%a9/ a=Y", "https://h.test/caf%C3%A9/1.pdf#x", "a:N"},
		"unreadable":             {"@ a=Y\n@ /x ???", "/x", ""},
		"unreadable tie":         {"@ /x a=N\n@ /x ???", "/x", "a:N"},
		"ends at the next agent": {"Allow: /\nUser-agent: FooBot\n@ a=N\nUser-agent: *\n@ /x a=Y\nAllow: /\n@ b=Y", "/x", "a:N"},
		"either record ends it":  {"User-agent: FooBot\nContent-Usage: /y a=n\nUser-agent: b\n@ a=Y", "/x", ""},
		"not before it has one":  {"User-agent: FooBot\nCrawl-delay: 1\nUser-agent: b\n@ a=N", "/x", "a:N"},
		"named again":            {"User-agent: FooBot\n@ a=N\nUser-agent: b\n@ b=Y\nUser-agent: c, FooBot\nUser-agent: d\n@ c=N", "/x", "a:N c:N"},
		"dot segments":           {"@ /x/ a=Y\n@ /y a=N", "/x/../y", "a:N"},
		"disallowed":             {"@ a=Y\nDisallow: /x", "/x", ""},
		"malformed path":         {"@ a=Y", "x", ""},
		"own group only":         {"@ a=N\nAllow: /\nUser-agent: FooBot\n@ b=Y", "/", "b:Y"},
		"follows its agent":      {"@ a=N\nUser-agent: FooBot\n@ b=Y", "/", "b:Y"},
		"merged groups":          {"@ a=N\nAllow: /\nUser-agent: *\n@ b=Y", "/", "a:N b:Y"},
		"many and long":          {many.String() + "@ /*Z*end x=N", "/" + strings.Repeat("a", 8000) + "Zend", "x:N"},
	} {
		want := "map[" + c.want + "]"
		g := group(strings.NewReplacer("@", "Content-Usage:", "Y", "y", "N", "n").Replace(c.text))
		if got := fmt.Sprint(aipref.Usage(g, c.path, nil)); got != strings.NewReplacer("Y", "true", "N", "false").Replace(want) {
			t.Errorf("%s: Usage = %s, want %s", name, got, want)
		}
		words := strings.NewReplacer("@", "content-signal:", "Y", "yes", "N", "no")
		if got := fmt.Sprint(aipref.Signals(group(words.Replace(c.text)), c.path)); got != words.Replace(want) {
			t.Errorf("%s: Signals = %s, want %s", name, got, want)
		}
	}
}

func TestUsage(t *testing.T) {
	type usage = map[string]bool
	for _, c := range []struct {
		record string
		header []string
		want   usage
	}{
		{`a=y;p=1,b=n, c=yes, d="n", e, f=?0, g=(n), h=N`, nil, usage{"a": true, "b": false}},
		{"a=n, a=y, b=n, b=maybe", nil, usage{"a": true}},
		{"a=n, B=n", nil, nil},
		{"a=n b=n", nil, nil},
		{"a=y, b=n, c=y", []string{"a=n, b=y", "d=y"}, usage{"a": false, "b": false, "c": true, "d": true}},
		{"a=y", []string{"a=n,,"}, usage{"a": true}},
		{"", []string{"a=n"}, usage{"a": false}},
		{"a=y\nDisallow: /", []string{"b=n"}, usage{"b": false}},
	} {
		got := aipref.Usage(group("Content-Usage: "+c.record), "/", http.Header{"Content-Usage": c.header})
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%q and %q (-want +got):\n%s", c.record, c.header, diff)
		}
	}
	if got := aipref.Usage(robots.Group{}, "/", nil); got != nil {
		t.Errorf("the zero Group gave %v", got)
	}
}

func TestSignals(t *testing.T) {
	for record, want := range map[string]string{
		"search=yes,ai-input=no,use=reference":  "map[ai-input:no search:yes use:reference]",
		"Search = YES ,\u00A0AI-Train=No, # hi": "map[ai-train:no search:yes]",
		"a=yes, b, =no, c=, d=no e=no, f=\x1b":  "map[a:yes]",
		"a=no, a=yes, use=full, use=reference":  "map[a:no use:full]",
	} {
		if got := fmt.Sprint(aipref.Signals(group("Content-Signal: "+record), "/")); got != want {
			t.Errorf("%q: got %s, want %s", record, got, want)
		}
	}
}

func FuzzUsage(f *testing.F) {
	for _, seed := range []string{"a=y", `a=%"x", b=@1, c=:YQ==:, d=(1.5 "s");p`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if allowed, said := aipref.Usage(group("Content-Usage: a=n"), "/", http.Header{"Content-Usage": {value}})["a"]; allowed || !said {
			t.Errorf("the header %q undid a no", value)
		}
	})
}

func Example() {
	group := robots.Parse(strings.NewReader(`
User-agent: *
Content-Usage: train-ai=n, search=y
Content-Usage: /open/ train-ai=y
Content-Signal: search=yes, ai-train=no
`)).Group("FooBot")

	fmt.Println(aipref.Usage(group, "/news", nil))
	fmt.Println(aipref.Usage(group, "/open/data", nil))
	fmt.Println(aipref.Signals(group, "/news"))
	// Output:
	// map[search:true train-ai:false]
	// map[train-ai:true]
	// map[ai-train:no search:yes]
}

func TestSummarize(t *testing.T) {
	const unsaid, yes, no = aipref.Unsaid, aipref.Yes, aipref.No
	for _, c := range []struct {
		file   string
		header http.Header
		want   [3]aipref.Answer
	}{
		{"", nil, [3]aipref.Answer{}},
		{"Content-Usage: train-ai=y, search=n", nil, [3]aipref.Answer{yes, no, unsaid}},
		{"Content-Usage: train-ai=y\nContent-Signal: ai-train=no, ai-input=yes, search=maybe", nil, [3]aipref.Answer{no, unsaid, yes}},
		{"Content-Usage: train-ai=n\nContent-Signal: ai-train=yes", nil, [3]aipref.Answer{no, unsaid, unsaid}},
		{"Content-Signal: ai-train=yes, search=no", http.Header{"Content-Signal": {"search=yes, ai-input=yes", "AI-Train = No"}}, [3]aipref.Answer{no, no, yes}},
		{"Content-Signal: /other search=no", http.Header{"Content-Usage": {"search=y"}}, [3]aipref.Answer{unsaid, yes, unsaid}},
		{"Disallow: /a", http.Header{"Content-Usage": {"train-ai=y"}}, [3]aipref.Answer{no, no, no}},
	} {
		got := aipref.Summarize(group(c.file), "/a", c.header)
		if [3]aipref.Answer{got.Train, got.Search, got.Input} != c.want {
			t.Errorf("%q and %v: %+v, want %v", c.file, c.header, got, c.want)
		}
	}
}

func ExampleSummarize() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/robots.txt" {
			fmt.Fprint(w, "User-agent: *\nContent-Usage: train-ai=y, search=y\n")
			return
		}
		w.Header().Set("Content-Signal", "ai-train=no")
	}))
	defer site.Close()

	transport := &polite.Transport{UserAgent: "FooBot/1.0"}
	resp, err := (&http.Client{Transport: transport}).Get(site.URL + "/article")
	if err != nil {
		log.Fatal(err)
	}
	defer resp.Body.Close()

	page := resp.Request.URL.String()                         // after any redirect
	policy, _ := transport.Policy(context.Background(), page) // one that failed says no to everything
	may := aipref.Summarize(policy.Group("FooBot"), page, resp.Header)
	fmt.Println("train:", may.Train != aipref.No, "search:", may.Search != aipref.No)
	// Output: train: false search: true
}

func BenchmarkRecords(b *testing.B) {
	for _, n := range []int{120, 12_000} {
		text := []byte("User-agent: *\n")
		for i := range n / 2 {
			text = fmt.Appendf(text, "Content-Usage: /%d/ train-ai=n\nContent-Signal: /%d/ search=no\n", i, i)
		}
		g := robots.Parse(bytes.NewReader(text)).Group("a")
		b.Run(fmt.Sprint("lines=", n), func(b *testing.B) {
			for b.Loop() {
				if aipref.Usage(g, "/42/a", nil) == nil || aipref.Signals(g, "/42/a") == nil {
					b.Fatal("no preference")
				}
			}
		})
	}
}

func TestAIUseIsInput(t *testing.T) {
	for record, want := range map[string]string{"Content-Usage: ai-use=n": "no", "Content-Usage: ai-use=y": "yes", "Content-Signal: ai-use=no, ai-input=yes": "no", "": "unsaid"} {
		g := robots.Parse(strings.NewReader("User-agent: *\n" + record)).Group("FooBot")
		if got := fmt.Sprint(aipref.Summarize(g, "/", nil).Input); got != want {
			t.Errorf("%q: %s", record, got)
		}
	}
}
