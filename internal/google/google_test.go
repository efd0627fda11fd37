package google

import (
	"encoding/binary"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/internal/witness"
)

const star = "User-agent: *\n"

func TestReading(t *testing.T) {
	const both = "User-agent: Googlebot\nUser-agent: GoogleOther\nDisallow: /g\n" + star + "Disallow: /any\n"
	for _, c := range []struct {
		text, agent, target string
		allowed             bool
	}{
		{"\xEF\xBB" + star + "Disallow: /", "a", "/", false},
		{fixture.UTF16(star+"Disallow: /", binary.LittleEndian), "a", "/", true},
		{star + "Disallow:\u00A0/", "a", "/", true},
		{star + "Disallow: /a\x00b", "a", "/ac", false},
		{star + "Disallow: /" + strings.Repeat("a", 16_663-11) + "b", "a", "/" + strings.Repeat("a", 16_663-11), false},
		{star + strings.Repeat("#\r", 256_000) + "Disallow: /", "a", "/", true},
		{star + "Disallow /a", "a", "/a", false},
		{star + "Disallow /a b", "a", "/a", true},
		{star + "DISALLOWANCE : /a", "a", "/a", false},
		{"User_agent: *\nDisallow: /", "a", "/", true},
		{"User-agent: * Disallow: /", "a", "/", true},
		{"User-agent: * b\rDisallow: /", "a", "/", false},
		{"User-agent: Googlebot2\nDisallow: /", "Mozilla/5.0 (compatible; Googlebot/2.1)", "/", false},
		{"User-agent: a\nCrawl-delay: 1\nUser-agent: b\nDisallow: /", "a", "https://h.test#x", false},
		{star + "Disallow: /é", "a", "/%C3%A9", false},
		{star + "Disallow: /%c3%a9", "a", "/é", false},
		{star + "Disallow: /%c3%a9", "a", "/%c3%a9", true},
		{star + "Disallow: /a:", "a", "/a%3A", true},
		{star + "Disallow: /a b", "a", "/a b", true},
		{star + "Disallow: /a$*", "a", "/a$b", false},
		{star + "Disallow: /a$*", "a", "/a", true},
		{star + "Disallow: /?a/b", "a", "/?a%2Fb", true},
		{star + "Disallow: /b", "a", "/a/../b", true},
		{star + "Disallow: /", "a", "/robots.txt", false},
		{star + "Disallow: /\nAllow: /d/index.html", "a", "/d/", true},
		{star + "Disallow: /\nAllow: /d/index.html", "a", "/d/e", false},
		{both, "Googlebot-Image", "/g", false},
		{both, "Applebot", "/any", true},
		{both, "GoogleOther-Video", "/g", false},
		{both + "User-agent: Googlebot-Image\nAllow: /", "Googlebot-Image", "/g", true},
		{star + "Disallow: /", "Googlebot-News", "/", false},
		{both, "AdsBot-Google", "/any", true},
		{both, "AdsBot-Google-Mobile", "/any", true},
		{both, "APIs-Google", "/any", true},
		{both, "Mediapartners-Google", "/any", true},
		{both, "Googlebot-News", "/g", false},
		{both, "Googlebot-Video", "/g", false},
		{both, "Google-InspectionTool", "/g", false},
		{both, "Google-CloudVertexBot", "/g", false},
		{both, "GoogleOther-Image", "/g", false},
		{star + "Disallow: /" + strings.Repeat("a", 16_663-12) + "b", "a", "/" + strings.Repeat("a", 16_663-12), true},
	} {
		if got, _ := Parse([]byte(c.text)).Explain(c.agent, c.target); got != c.allowed {
			t.Errorf("%.60q for %s: %.40q is allowed: %v", c.text, c.agent, c.target, got)
		}
	}
}

// plainVerdict reads rules that are ASCII and have no escapes.
func plainVerdict(rules []string, path string) (allowed bool, line int) {
	allowed, longest := true, 0
	for i, rule := range rules {
		key, value, _ := strings.Cut(rule, ": ")
		patterns := []string{value}
		if folder, ok := strings.CutSuffix(strings.TrimRight(value, "ab$*:"), "/index.htm"); ok && key == "Allow" {
			patterns = append(patterns, folder+"/$")
		}
		for _, p := range patterns {
			text, anchored := strings.CutSuffix(p, "$")
			expr := "^" + strings.ReplaceAll(regexp.QuoteMeta(text), `\*`, ".*") + map[bool]string{true: "$"}[anchored]
			if compiled[expr] == nil {
				compiled[expr] = regexp.MustCompile(expr)
			}
			if (len(p) > longest || len(p) == longest && key == "Allow" && !allowed) && compiled[expr].MatchString(path) {
				allowed, line, longest = key == "Allow", i+2, len(p)
			}
		}
	}
	return allowed, line
}

var compiled = map[string]*regexp.Regexp{}

// Compare and IsUniform must find all that trying every short path does.
func TestAgainstEveryShortPath(t *testing.T) {
	letters := []string{"a", "/", "$", "/index.htm"}
	paths := []string{"/"}
	for i := 0; len(paths) < 781; i++ { // up to four letters
		for _, letter := range append(letters, "z") {
			paths = append(paths, paths[i]+letter)
		}
	}
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 18))
		var rules [2][]string
		for range 1 + rng.IntN(6) {
			rule, only := []string{"Allow: ", "Disallow: "}[rng.IntN(2)]+[]string{"/", "/", "/*", "*"}[rng.IntN(4)], rng.IntN(4)
			for range rng.IntN(3) {
				rule += append(letters, "*")[rng.IntN(5)]
			}
			for i := range rules {
				if only != 1-i {
					rules[i] = append(rules[i], rule)
				}
			}
		}
		before, after := Parse([]byte(star+strings.Join(rules[0], "\n"))), Parse([]byte(star+strings.Join(rules[1], "\n")))
		changes, err := witness.Compare(&before.File, &after.File)
		found := map[[2]int]bool{}
		for _, c := range changes {
			was, oldLine := plainVerdict(rules[0], c.Path)
			is, newLine := plainVerdict(rules[1], c.Path)
			if found[[2]int{oldLine, newLine}] = true; was == is {
				t.Fatalf("seed %d: %s is no change in %q", seed, c.Path, rules)
			}
		}
		budget := witness.Budget(witness.MaxSteps)
		home, isUniform := after.IsUniform("a", "", "/", &budget)
		for _, path := range paths {
			was, oldLine := plainVerdict(rules[0], path)
			is, newLine := plainVerdict(rules[1], path)
			if got, by := after.Explain("a", path); got != is || by.Line != newLine || isUniform && is != home {
				t.Fatalf("seed %d: %s is %v by line %d in %q", seed, path, got, by.Line, rules[1])
			}
			if was != is && !found[[2]int{oldLine, newLine}] || err != nil {
				t.Fatalf("seed %d: %v lacks %s in %q: %v", seed, changes, path, rules, err)
			}
		}
	}
}
