package audit

import (
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

func TestResolveKeepsTheSpelling(t *testing.T) {
	for link, want := range map[string]string{
		"10:30-talk": "http://a.test/b(1)/10:30-talk", "../50%-off?a=%#x": "http://a.test/50%-off?a=%", " l'été|\n2 ": "http://a.test/b(1)/l'%C3%A9t%C3%A9|2",
		"": "http://a.test/b(1)/c%2f?d", "?": "http://a.test/b(1)/c%2f?", "//Ä.test": "http://Ä.test", "HTTPS://b.test?a b": "HTTPS://b.test/?a%20b",
		"mailto:a#b": "mailto:a#b", "/a//b/": "http://a.test/a//b/", "/*": "http://a.test/*",
	} {
		if got := resolve("http://a.test/b(1)/c%2f?d#e", link); got != want {
			t.Errorf("%q: got %q, want %q", link, got, want)
		}
	}
}

func TestResolveAgreesWithPackageURL(t *testing.T) {
	pieces := []string{"a", "b.c", "/", "/", ".", "..", "?q", "%2F", ";p"}
	for seed := range uint64(5000) {
		rng := rand.New(rand.NewPCG(seed, 34))
		text := func() (s string) {
			for range rng.IntN(6) {
				s += pieces[rng.IntN(len(pieces))]
			}
			return s
		}
		base, _ := url.Parse("http://a.test/x/y" + strings.ReplaceAll(text(), ".", "z"))
		link := text()
		want, err := base.Parse(link)
		if got := resolve(base.String(), link); err == nil && !strings.HasPrefix(link, "//") && got != want.String() {
			t.Fatalf("%q from %v: got %q, want %q", link, base, got, want)
		}
	}
}
