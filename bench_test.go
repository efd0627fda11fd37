package robots_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
)

// These benchmarks show costs that must not grow with a file.
// The comparisons with other libraries are in the module integration.

func numbered(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

func BenchmarkSharedRules(b *testing.B) {
	p := parse("User-agent: a\nUser-agent: b\nUser-agent: c\n" + numbered(20_000, "Disallow: /p/%d/\n") +
		"User-agent: a\nAllow: /a\nUser-agent: b\nAllow: /b\nUser-agent: c\nAllow: /c\n")
	for _, agents := range [][]string{{"a"}, {"a", "b", "c"}} {
		b.Run(fmt.Sprint("agents=", len(agents)), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				p.Allowed(agents[i%len(agents)], "/p/12345/x")
			}
		})
	}
}

func BenchmarkCrawlDelay(b *testing.B) {
	for _, n := range []int{200, 20_000} {
		g := parse("User-agent: *\n" + numbered(n, "Disallow: /p/%d/\n") + "Crawl-delay: 5\n").Group("a")
		b.Run(fmt.Sprint("lines=", n), func(b *testing.B) {
			for b.Loop() {
				g.CrawlDelay()
			}
		})
	}
}

func BenchmarkAgent(b *testing.B) {
	p := parse(fixture.Read(b, "testdata/shop.txt") + "User-agent: Amazonbot\nDisallow: /cart\n")
	for _, c := range [][2]string{
		{"named-token", "Amazonbot"}, {"named-header", amazonbot},
		{"other-token", "OtherBot"}, {"other-header", strings.ReplaceAll(amazonbot, "Amazon", "Other")},
	} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				p.Allowed(c[1], "/products/shoes?size=10")
			}
		})
	}
}

func BenchmarkSize(b *testing.B) {
	text := fixture.Read(b, "testdata/shop.txt")
	b.Run("parse", func(b *testing.B) {
		for b.Loop() {
			parse(text)
		}
	})
	b.Run("size", func(b *testing.B) {
		for p := parse(text); b.Loop(); {
			p.Size()
		}
	})
}
