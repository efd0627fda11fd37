package main

// This file is about the group in which a site opts out of AI training.

import (
	"strings"
	"testing"
)

func TestOptOutFromTraining(t *testing.T) {
	const token, who = "__usage_ai-training", "AI training (__usage_ai-training)"
	const closed, group = star + "Disallow: /\n", "User-agent: " + token + "\n"
	t.Chdir(t.TempDir())
	write(t, "closed.txt", closed)
	write(t, "out.txt", closed+group+"Disallow: /\nAllow: /press-kit/")
	write(t, "in.txt", closed+group+"Allow: /")
	const rules = "AI use    line 4: disallow: / (for training)\n          line 5: allow: /press-kit/ (for training)\n"
	for _, as := range []string{"", " -as google"} {
		runCases(t, []commandCase{
			{"check -agent " + token + " -file closed.txt /a" + as, "", 0, "allowed\t/a\tno rule applies\n", ""},
			{"check -table -agents a," + token + " -file closed.txt /a" + as, "", 1, "url\ta\t" + token + "\n/a\tdisallowed\tallowed\n", ""},
			{"show -agents " + token + " closed.txt out.txt" + as, "", 0, "file\t" + token + "\nclosed.txt\topen\nout.txt\tpartly closed\n", ""},
			{"diff closed.txt out.txt" + as, "", 1, "closes the whole site, with exceptions, for " + who + "\nfor " + who +
				":\n  closes /x\n    was allowed: no rule applies\n    now disallowed by line 4 (disallow: /)\n", ""},
			{"diff closed.txt in.txt" + as, "", 0, "AI preferences for " + who + ":\n  + allow: /\n", ""},
			{"diff out.txt out.txt" + as, "", 0, "", ""},
			{"page -agent " + token + " https://shop.example/cart" + as, "", 2, "", "names a use"},
		})
		if stdout, _, _ := run("show out.txt"+as, ""); !strings.Contains(stdout, rules) || !strings.HasSuffix(stdout, "access    *: closed\n") {
			t.Errorf("show%s:\n%s", as, stdout)
		}
	}
	const want = `"preferences":[{"line":4,"key":"disallow","value":"/"},{"line":5,"key":"allow","value":"/press-kit/"}]`
	if stdout, _, _ := run("show -json out.txt", ""); !strings.Contains(stdout, want) || strings.Contains(stdout, token) {
		t.Error(stdout)
	}
}
