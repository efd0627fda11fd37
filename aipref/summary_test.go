package aipref_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/robots/robots"
	"github.com/robots/robots/aipref"
)

func TestSharedOptOutFromTraining(t *testing.T) {
	const token = "User-agent: __usage_ai-training\n"
	const optOut = token + "Disallow: /\nAllow: /press-kit/\n"
	for name, c := range map[string]struct {
		text, path, header string
		want               aipref.Answer
	}{
		"its Disallow":             {optOut, "/a", "", aipref.No},
		"its Allow":                {optOut, "/press-kit/a", "", aipref.Yes},
		"a whole URL":              {optOut, "https://a.test/press-kit/a", "", aipref.Yes},
		"beside other groups":      {"User-agent: *\nAllow: /\nUser-agent: GPTBot\nAllow: /\n" + optOut, "/a", "", aipref.No},
		"in any case":              {"User-agent: __Usage_AI-Training\nDisallow: /a", "/a", "", aipref.No},
		"no rule":                  {token + "Disallow: /b", "/a", "", aipref.Unsaid},
		"an empty Disallow":        {token + "Disallow:", "/a", "", aipref.Unsaid},
		"no such group":            {"User-agent: *\nAllow: /", "/a", "", aipref.Unsaid},
		"a longer name":            {"User-agent: __usage_ai-training2\nDisallow: /", "/a", "", aipref.Unsaid},
		"out of the folder":        {token + "Allow: /press-kit/", "/press-kit/../a", "", aipref.Unsaid},
		"its no wins":              {optOut + "User-agent: *\nUser-agent: GPTBot\nContent-Signal: ai-train=yes", "/a", "train-ai=y", aipref.No},
		"the file's other no wins": {optOut + "User-agent: *\nUser-agent: GPTBot\nContent-Signal: ai-train=no", "/press-kit/a", "", aipref.No},
		"a header's no wins":       {optOut, "/press-kit/a", "train-ai=n", aipref.No},
	} {
		policy := robots.Parse(strings.NewReader(c.text))
		for _, crawler := range []string{"GPTBot", "FooBot", "*"} {
			got := aipref.Summarize(policy.Group(crawler), c.path, http.Header{"Content-Usage": {c.header}})
			if got != (aipref.Summary{Train: c.want}) || !policy.Allowed(crawler, c.path) {
				t.Errorf("%s, for %s: %+v", name, crawler, got)
			}
		}
	}
}
